import t from 'tap';
import { device, times, uint } from '../../../tree/model/index.ts';
import { selectDevices } from '../../../tree/registry/select-devices.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

for (const [selector, paths] of [
  [{ board: 'TEST' }, ['']],
  [{ board: 'other' }, []],
  [{ role: 'lane' }, ['Card.Lane[0]', 'Card.Lane[1]']],
  [{ board: 'other', role: 'lane' }, []],
]) {
  t.test(`${JSON.stringify(selector)} selects ${paths.length} devices`, async (t) => {
    const Lane = times(2, (index) => device('', { Gain: uint(4 * index, '') }, { role: 'lane' }));
    const { root } = await openMemoryBoard(t, { Card: device('', { Lane }) });
    t.strictSame(
      selectDevices(root, 'test', selector).map(({ path }) => path),
      paths,
    );
  });
}
