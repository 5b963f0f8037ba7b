import t from 'tap';
import { divideIntegers, hasSignBit, roundScaledMagnitude } from '../../../tree/expression/rounding.ts';

t.test('integers beyond the range of a float are divided exactly', async (t) => {
  t.equal(divideIntegers(10n ** 400n, -4n * 10n ** 399n), -2.5);
  t.equal(divideIntegers(1n, 2n ** 1074n), Number.MIN_VALUE);
  t.equal(divideIntegers(1n, 2n ** 1075n), 0);
  t.equal(divideIntegers(2n ** 1024n, 2n), 2 ** 1023);
  t.throws(() => divideIntegers(2n ** 1025n, 2n), /too large for a float/);
});

t.test('a tie rounds to even', async (t) => {
  t.equal(divideIntegers(2n ** 53n + 1n, 1n), 2 ** 53);
  t.equal(divideIntegers(2n ** 53n + 3n, 1n), 2 ** 53 + 4);
  t.equal(roundScaledMagnitude(-0.125, 2), 12n);
  t.equal(roundScaledMagnitude(350n, -2), 4n);
});

t.test('negative zero has a sign bit', async (t) => {
  t.strictSame([-0, 0, -1n, NaN].map(hasSignBit), [true, false, true, false]);
});
