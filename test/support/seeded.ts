import * as fc from 'fast-check';

export const SEED = 20_270_105;

/** Rejects with the smallest values for which `assertProperty` throws. */
export const forAll = (arbitraries, assertProperty, numRuns = 200) =>
  fc.assert(
    fc.property(
      ...arbitraries,
      async (...values) => void (await assertProperty(...values.slice(0, arbitraries.length))),
    ),
    { seed: SEED, numRuns },
  );

/** Returns a seeded generator of integers below `limit`. */
export function createRandomIntegers(seed) {
  let state = seed;
  return (limit) => Math.floor(((state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32) * limit);
}
