import * as fc from 'fast-check';
import t from 'tap';
import { convertFormat, convertVariable, locateField } from '../../../tools/import/convert-variable.ts';
import { describeVariable, encodeInteger, removeUndefined } from '../../support/class-descriptions.ts';

function convertOptions(options) {
  const mistakes = [];
  const field = convertVariable(describeVariable('Value', options), (message) => mistakes.push(message));
  const { offset: _offset, bit: _bit, bits: _bits, ...keys } = removeUndefined(field);
  return { keys, mistakes };
}
const getKeys = (options) => convertOptions(options).keys;
const createEnum = (...pairs) => pairs.map(([code, label]) => [encodeInteger(code), label]);
const createLimits = (min, max) => ({ minimum: encodeInteger(min), maximum: encodeInteger(max) });

t.test('a field at any byte offset keeps its bit address, in an aligned word', async (t) => {
  const property = fc.property(fc.nat(0xffff_0000), fc.nat(5000), (offset, bit) => {
    const field = locateField(describeVariable('Value', { offset, bit }));
    return field.offset % 4 === 0 && field.bit < 32 && 8 * field.offset + field.bit === 8 * offset + bit;
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1 }));
});

t.test('only adjacent bit ranges are joined', async (t) => {
  t.strictSame(locateField(describeVariable('Value', { bit: [28, 32], bits: [4, 4] })), {
    offset: 0,
    bit: 28,
    bits: 8,
  });
  t.strictSame(locateField(describeVariable('Value', { bit: [33, 0], bits: [4, 2] })).ranges, [
    { offset: 4, bit: 1, bits: 4 },
    { offset: 0, bit: 0, bits: 2 },
  ]);
});

t.test('numValues becomes a packed array', async (t) => {
  const variable = describeVariable('Value', { bits: 36, numValues: 3, valueBits: 12, valueStride: 16 });
  t.strictSame(locateField(variable), { offset: 0, bit: 0, bits: 12, length: 3, strideBits: 16 });
});

t.test('each base has a type and an encoding', async (t) => {
  const convertBase = (base) => getKeys({ base, binPoint: 4, disp: '' });
  t.strictSame(convertBase('IntBE'), { type: 'int', byteOrder: 'big' });
  t.strictSame(convertBase('UIntReversed'), { type: 'uint', bitOrder: 'reversed' });
  t.strictSame(convertBase('Fixed'), { type: 'fixed', signed: true, fraction: 4 });
  t.strictSame(convertBase('UFixed'), { type: 'fixed', fraction: 4 });
  t.strictSame(convertBase('BFloat16BE'), { type: 'float', encoding: 'bfloat16', byteOrder: 'big' });
  t.throws(() => convertBase('Gray'), /its base Gray is a custom model/);
});

t.test('disp becomes a format unless it is the default', async (t) => {
  const cases = [
    ['{:#x}', 'uint', true, undefined],
    ['{:#x}', 'uint', false, 'x'],
    ['{:#010x}', 'uint', true, '010x'],
    ['0x{:04X}', 'uint', true, '06x'],
    ['{:#_b}', 'uint', true, undefined],
    ['{:,d}', 'uint', true, 'd'],
    ['{}', 'uint', true, 'd'],
    ['{:d}', 'int', false, undefined],
    ['{:1.3f}', 'float', false, '.3f'],
    ['{:.2E}', 'fixed', false, '.2e'],
    ['{:f}', 'float', false, undefined],
    ['{}', 'string', false, undefined],
  ];
  for (const [disp, type, hasHexDefault, expected] of cases)
    t.equal(convertFormat(disp, type, hasHexDefault), expected, disp);
});

t.test('an enum of False and True is a bool, and other labels are kept', async (t) => {
  const convertLabels = (low, high) =>
    getKeys({
      base: 'Bool',
      bits: 1,
      disp: 'enum',
      enum: [
        [false, low],
        [true, high],
      ],
    });
  t.strictSame(convertLabels('False', 'True'), { type: 'bool' });
  t.strictSame(convertLabels('Off', 'On'), { type: 'enum', enum: { 0: 'Off', 1: 'On' } });
});

t.test("a negative enum code is stored as its two's complement", async (t) => {
  t.strictSame(getKeys({ base: 'Int', bits: 4, enum: createEnum([-8, 'Low'], [7, 'High']) }).enum, {
    8: 'Low',
    7: 'High',
  });
});

t.test('the order of an enum with a repeated label is kept', async (t) => {
  t.strictSame(Object.keys(getKeys({ enum: createEnum([10, 'A'], [1, 'A']) }).enum), ['0xa', '0x1']);
});

t.test('invalid enum codes are dropped, and reported once', async (t) => {
  const { keys, mistakes } = convertOptions({ bits: 2, enum: createEnum([3, 'A'], [4, 'B'], [-1, 'C']) });
  t.strictSame(keys.enum, { 3: 'A' });
  t.strictSame(mistakes, ['dropped the enum code 4 and 1 more, which 2 bits cannot represent']);
  t.strictSame(convertOptions({ base: 'Float', enum: [[1.5, 'A']] }).mistakes, ['dropped the enum of a float']);
});

t.test('only limits that are narrower than the type are kept', async (t) => {
  t.strictSame(getKeys({ bits: 8, ...createLimits(0, 255) }), { type: 'uint' });
  t.strictSame(getKeys({ bits: 8, ...createLimits(1, 254) }), { type: 'uint', min: 1, max: 254 });
  t.strictSame(getKeys({ bits: 64, ...createLimits(0, 2n ** 64n - 1n) }), { type: 'uint' });
  t.strictSame(getKeys({ base: 'Int', bits: 8, disp: '{:d}', ...createLimits(-128, 5) }), { type: 'int', max: 5 });
  t.strictSame(getKeys({ base: 'Float', minimum: -3.4e38, maximum: 2.5 }), { type: 'float', max: 2.5 });
  t.strictSame(getKeys(createLimits(0, 0)), { type: 'uint' });
  t.match(convertOptions(createLimits(5, 4)).mistakes[0], /minimum 5 exceeds the maximum 4/);
});

t.test('verify=False is volatile only for a read-write field, and bulkOpEn=False is bulk: false', async (t) => {
  t.strictSame(getKeys({ isVerified: false }), { type: 'uint', volatile: true });
  t.strictSame(getKeys({ isVerified: false, isBulk: false, mode: 'RO' }), { type: 'uint', access: 'ro', bulk: false });
});

t.test("a write-only field's reset value is its default or 0, if that is valid", async (t) => {
  t.equal(getKeys({ mode: 'WO' }).reset, 0);
  t.equal(getKeys({ mode: 'WO', default: encodeInteger(7) }).reset, 7n);
  t.equal(getKeys({ mode: 'WO', base: 'String' }).reset, '');
  t.equal(getKeys({ mode: 'WO', enum: createEnum([1, 'A']) }).reset, undefined);
  t.equal(getKeys({ mode: 'WO', ...createLimits(1, 5) }).reset, undefined);
  t.equal(getKeys({ default: encodeInteger(7) }).reset, undefined);
});
