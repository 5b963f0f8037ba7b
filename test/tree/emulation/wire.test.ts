import t from 'tap';
import { Wire } from '../../../tree/emulation/wire.ts';

t.test('listeners run on a change of level only', async (t) => {
  const wire = new Wire(false);
  const levels: boolean[] = [];
  wire.onChange(() => levels.push(wire.on));
  for (const level of [false, true, true, false]) wire.on = level;
  t.strictSame(levels, [true, false]);
});
