import * as fc from 'fast-check';
import t from 'tap';
import { selectIndices } from '../../../tree/config/subscript.ts';

const bound = fc.option(fc.integer({ min: -12, max: 12 }), { nil: undefined });
const arrayLength = fc.nat(9);
const listIndices = (length) => Array.from({ length }, (_, index) => index);

t.test('a slice with a positive step is every nth element of Array.slice', async (t) => {
  const matchesSlice = (length, start, stop, step) => {
    const expected = listIndices(length)
      .slice(start, stop)
      .filter((_, index) => index % step === 0);
    return String(selectIndices(`${start ?? ''}:${stop ?? ''}:${step}`, length)) === String(expected);
  };
  const property = fc.property(arrayLength, bound, bound, fc.integer({ min: 1, max: 5 }), matchesSlice);
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 1000 }));
});

t.test('a negative step selects from the end', async (t) => {
  const expected = { '::-1': [3, 2, 1, 0], '2::-2': [2, 0], '9:-3:-1': [3, 2], ':-9:-3': [3, 0], '0:3:-1': [] };
  for (const [slice, indices] of Object.entries(expected)) t.strictSame(selectIndices(slice, 4), indices, slice);
});

t.test('an index outside the array selects nothing', async (t) => {
  t.strictSame(
    ['-5', '-4', '3', '4'].map((index) => selectIndices(index, 4)),
    [[], [0], [3], []],
  );
});
