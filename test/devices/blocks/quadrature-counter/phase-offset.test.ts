import t from 'tap';
import { measurePhaseOffset } from '../../../../devices/blocks/quadrature-counter/phase-offset.ts';

/** Each read consumes an entry of its list. The last entry repeats. */
function createCounter(values, isSimulated = false) {
  const readValue = async (list) => (list.length > 1 ? list.shift() : list[0]);
  return { tree: { clock: { isSimulated } }, node: (name) => ({ get: () => readValue(values[name]) }) };
}

const changeAfter = (count) => [...Array.from({ length: count }, () => 1), 2];

for (const [title, values, expectedOffset, expected] of [
  ['a stationary axis', { Position: [-5], Phase: [1] }, undefined, 2],
  ['a stationary axis with another expected offset', { Position: [-5], Phase: [1] }, 3, 2],
  ['a moving axis', { Position: [1, 2], Phase: [1] }, undefined, undefined],
  ['an axis that moves in the expected sample', { Position: [4, 5], Phase: [1] }, 3, undefined],
  ['a phase that changes in sample 8', { Position: [4], Phase: changeAfter(7) }, undefined, undefined],
  ['a phase that changes after sample 8', { Position: [4], Phase: changeAfter(8) }, undefined, 3],
  ['a first sample with the expected offset', { Position: [4], Phase: changeAfter(1) }, 3, 3],
]) {
  t.test(`the offset of ${title} is ${expected}`, async (t) => {
    t.equal(await measurePhaseOffset(createCounter(values), expectedOffset), expected);
  });
}

t.test('the offset is not measured on an HDL simulator', async (t) => {
  t.equal(await measurePhaseOffset(createCounter({ Position: [4], Phase: [1] }, true)), undefined);
});
