import t from 'tap';
import { isSameValue, toJsonValue } from '../../../tree/model/value.ts';

t.test('isSameValue compares arrays by element, and treats NaN and signed zeros as equal', async (t) => {
  t.equal(isSameValue([NaN, 0], [NaN, -0]), true);
  for (const other of [[1, 3], [1, 2, 3], 1, undefined]) t.equal(isSameValue([1, 2], other), false);
  t.equal(isSameValue('a', ['a']), false);
});

t.test('values that JSON cannot represent become strings', async (t) => {
  t.strictSame(toJsonValue([2n ** 53n - 1n, 2n ** 53n, NaN, -Infinity, 1.5, true]), [
    2 ** 53 - 1,
    '9007199254740992',
    'NaN',
    '-Infinity',
    1.5,
    true,
  ]);
});
