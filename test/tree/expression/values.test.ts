import t from 'tap';
import { getBitLength, isTruthy, toFloat } from '../../../tree/expression/values.ts';

t.test('the bit length excludes the sign', async (t) => {
  t.strictSame([0n, 1n, -255n, 256n, 2n ** 100n].map(getBitLength), [0, 1, 8, 9, 101]);
});

t.test('NaN is true, and zero and the empty string are false', async (t) => {
  t.strictSame([NaN, '0', 0, -0, 0n, ''].map(isTruthy), [true, true, false, false, false, false]);
});

t.test('an integer converts to a float below 2^1024', async (t) => {
  t.equal(toFloat(2n ** 1023n), 2 ** 1023);
  t.throws(() => toFloat(2n ** 1024n), /too large/);
});
