import t from 'tap';
import { decodeInteger, decodeScalar } from '../../../tools/import/python-value.ts';

t.test('decodeScalar keeps wide integers and non-finite floats', async (t) => {
  const values = [{ int: '18446744073709551615' }, { float: '-inf' }, { float: 'nan' }, 1.5, true, 'a'];
  t.strictSame(values.map(decodeScalar), [2n ** 64n - 1n, -Infinity, NaN, 1.5, true, 'a']);
});

t.test('decodeScalar returns undefined for None, a list and an object', async (t) => {
  t.strictSame([null, [1], { object: 'dict' }].map(decodeScalar), [undefined, undefined, undefined]);
});

t.test('decodeInteger accepts only values that Python compares equal to an int', async (t) => {
  t.strictSame([{ int: '-3' }, true, 8, 8.5, '8'].map(decodeInteger), [-3n, 1n, 8n, undefined, undefined]);
});
