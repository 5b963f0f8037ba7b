import t from 'tap';
import { encodeElements } from '../../../../tree/protocol/pickle/dtypes.ts';
import { NdArray } from '../../../../tree/protocol/pickle/values.ts';

const encodeElement = (dtype, value) => encodeElements(new NdArray(dtype, [1], [value])).toHex();

for (const [dtype, validValue, hex, invalidValue] of [
  ['b1', 1, '01', 2],
  ['u1', 255, 'ff', 256],
  ['i2', -32768n, '0080', -32769n],
  ['u4', 1, '01000000', 1.5],
  ['u8', 0, '0000000000000000', -1n],
  ['i8', -1, 'ffffffffffffffff', NaN],
  ['f2', Infinity, '007c', 65520],
  ['f4', 1n, '0000803f', 1e39],
]) {
  t.test(`${dtype} accepts ${validValue} and rejects ${invalidValue}`, async (t) => {
    t.equal(encodeElement(dtype, validValue), hex);
    t.throws(() => encodeElement(dtype, invalidValue), { kind: 'input', message: `dtype ${dtype} cannot represent` });
  });
}

t.test('the shape must match the number of values', async (t) => {
  t.throws(() => encodeElements(new NdArray('u1', [2], [1])), /1 values with shape \(2\)/);
  t.throws(() => encodeElements(new NdArray('u1', [-1, -1], [1])), /shape \(-1, -1\)/);
});
