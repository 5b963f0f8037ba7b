import * as fc from 'fast-check';
import t from 'tap';
import { NdArray, PyTuple } from '../../../../../tree/protocol/pickle/index.ts';
import { createRogueType } from '../../../../../tree/server/rogue/client/value-types.ts';
import {
  coerceToRogueType,
  convertFromPython,
  convertResult,
  convertToPython,
} from '../../../../../tree/server/rogue/client/values.ts';
import { createException, createRegister, createVariable, toMap } from './mock-rogue.ts';

const createType = (properties) => createRogueType(toMap(properties));
const convertValue = (type, value) => convertFromPython(type, toMap({ value, valueDisp: 'text' }));

t.test('integers of any width survive a write and a read', async (t) => {
  const property = fc.property(fc.integer({ min: 2, max: 128 }), fc.bigInt(0n, 2n ** 128n), (bits, seed) => {
    const type = createType(createRegister({ typeStr: `Int${bits}`, valueBits: BigInt(bits) }));
    const integer = BigInt.asIntN(bits, seed);
    const value = coerceToRogueType(type, String(integer), 'A');
    return convertToPython(type, value) === integer && convertValue(type, integer) === value;
  });
  await t.resolves(async () => fc.assert(property, { seed: 1 }));
});

t.test('limits above 2^53 are exact', async (t) => {
  const limit = 2n ** 80n;
  const type = createType(createRegister({ valueBits: 96n, minimum: limit, maximum: limit + 1n }));
  t.equal(coerceToRogueType(type, limit + 1n, 'A'), limit + 1n);
  t.throws(() => coerceToRogueType(type, limit + 2n, 'A'), /A must be at most/);
  t.throws(() => coerceToRogueType(type, limit - 1n, 'A'), /A must be at least/);
});

t.test('a float with only a maximum has no minimum', async (t) => {
  const type = createType(createVariable(0, 'float', { maximum: 10 }));
  t.equal(coerceToRogueType(type, -50, 'A'), -50);
  t.throws(() => coerceToRogueType(type, 11, 'A'), { kind: 'input' });
});

t.test('a Python int is a number if it is safe, and else a bigint', async (t) => {
  const type = createType(createVariable(0n, 'int'));
  t.strictSame(
    ['-5', 2n ** 70n].map((input) => coerceToRogueType(type, input, 'A')),
    [-5, 2n ** 70n],
  );
});

t.test('an enum converts between labels and Python keys, and keeps an unknown code', async (t) => {
  const type = createType(
    createRegister({
      enum: new Map([
        [1n, 'One'],
        ['key', 'Text'],
      ]),
    }),
  );
  t.strictSame(
    [1n, true, 'key', 7n].map((value) => convertValue(type, value)),
    ['One', 'One', 'Text', 7],
  );
  t.strictSame(
    ['One', 'Text'].map((label) => convertToPython(type, label)),
    [1n, 'key'],
  );
});

t.test('a software array is an ndarray', async (t) => {
  const type = createType(createVariable([], 'uint16(2,)'));
  t.strictSame(convertToPython(type, [1, 2]), new NdArray('u2', [2], [1n, 2n]));
  t.strictSame(convertValue(type, new NdArray('u2', [2], [1n, 2n])), [1, 2]);
});

t.test("a value with no equivalent is Rogue's text", async (t) => {
  t.equal(convertValue(createType(createVariable(0n, 'int')), null), 'text');
  t.equal(convertValue(createType(createVariable([], 'uint16(2,)')), null), 'text');
  t.equal(convertValue(createType(createVariable(true, 'bool')), 'parent'), 'text');
});

t.test("a command's result is a value, or else text", async (t) => {
  const nested = toMap({ a: [null, createException(''), Uint8Array.of(1)] });
  t.strictSame([null, 3n, new PyTuple([1n, 'a']), nested].map(convertResult), [
    undefined,
    3,
    [1, 'a'],
    '{"a": [None, <Exception>, [1]]}',
  ]);
});
