import t from 'tap';
import { ColumnNames } from '../../../../devices/daq/export/table.ts';

t.test('a name in use gets the prefix, and then a number', async (t) => {
  const names = new ColumnNames().reserveNames(['step']);
  t.strictSame(
    ['charge', 'step', 'step'].map((name) => names.allocateName(name, 'diode')),
    ['charge', 'diode_step', 'diode_step_2'],
  );
});

t.test('a name has only word characters, and is never empty', async (t) => {
  const names = new ColumnNames();
  t.strictSame(
    ['a/b.c', '', 'a,b c'].map((name) => names.allocateName(name, 'x:y')),
    ['a_b_c', '_', 'x_y_a_b_c'],
  );
});
