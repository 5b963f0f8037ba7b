import t from 'tap';
import { detectLanes } from '../../../../devices/blocks/pcie-core/pcie-core.ts';

for (const [reported, expected] of [
  [2, 2],
  [9, 8],
  [0, 8],
  [undefined, 8],
]) {
  t.test(`a card that reports ${reported} of at most 8 lanes is mapped with ${expected}`, async (t) => {
    t.equal(await detectLanes(8, (lanes) => lanes)(async () => reported), expected);
  });
}
