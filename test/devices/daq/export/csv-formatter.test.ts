import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { CsvFormatter, formatCsvHeader } from '../../../../devices/daq/export/csv-formatter.ts';
import { createScalarColumn } from '../../../../devices/daq/export/table.ts';
import { forAll } from '../../../support/seeded.ts';

const formatColumns = (columns, rowCount) =>
  Array.from(new CsvFormatter(columns).formatRows(rowCount), (bytes) => Buffer.from(bytes).toString()).join('');

t.test('cells that repeat the previous row have the same text as formatted cells', async (t) => {
  const row = fc.array(fc.constantFrom(0, 0, 7, -12_345, 1 / 3, NaN), { minLength: 5, maxLength: 5 });
  await t.resolves(
    forAll([fc.array(row)], (rows) => {
      const column = { ...createScalarColumn('a', Float64Array.from(rows.flat())), shape: [5] };
      const expected = rows.map((cells) => `${cells.join().toLowerCase()}\n`).join('');
      assert.equal(formatColumns([column], rows.length), expected);
    }),
  );
});

t.test('rows continue across slices', async (t) => {
  const values = Int32Array.from({ length: 40_000 }, (_, row) => row >> 2);
  t.ok(formatColumns([createScalarColumn('a', values)], values.length) === `${values.join('\n')}\n`);
});

t.test('a missing integer is nan', async (t) => {
  const columns = [Int8Array.of(-1, 0), BigInt64Array.of(-2n, 0n)].map((values) => ({
    ...createScalarColumn('a', values),
    isPresent: Uint8Array.of(1, 0),
  }));
  t.equal(formatColumns(columns, 2), '-1,-2\nnan,nan\n');
});

t.test('text is quoted, and is never a formula', async (t) => {
  t.equal(formatColumns([createScalarColumn('a', ['=1+1', 'µ,"b"'])], 2), `'=1+1\n"µ,""b"""\n`);
});

t.test('the header has a name for each element of an array', async (t) => {
  t.equal(
    formatCsvHeader([
      { name: 'a', shape: [] },
      { name: 'b', shape: [2] },
    ]),
    'a,b[0],b[1]\n',
  );
});
