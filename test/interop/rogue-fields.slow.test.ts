import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import t from 'tap';
import { formatConfig } from '../../tree/config/config-text.ts';
import { createField } from '../../tree/config/user-field.ts';
import { decode, encode } from '../../tree/model/codec.ts';
import { coerce, getValueRange } from '../../tree/model/coerce.ts';
import { device } from '../../tree/model/devices.ts';
import { openMemoryBoard } from '../support/memory-board.ts';
import { needsRogue, projectDirectory, roguePython } from '../support/paths.ts';
import { SEED, createRandomIntegers } from '../support/seeded.ts';

const WORD_COUNT = 8;
const BIG = { byteOrder: 'big' };
// Rogue derives the extent of a transaction from the first and the last range, so those are the lowest and the highest.
const RANGES = [
  { offset: 0, bit: 28, bits: 8 },
  { offset: 12, bit: 0, bits: 3 },
  { offset: 8, bit: 4, bits: 1 },
  { offset: 20, bit: 0, bits: 12 },
];
const SPLIT = { bitOffset: [28, 96, 68, 160], bitSize: [8, 3, 1, 12] };
const ENCODINGS = {
  Float16: 'float16',
  BFloat16: 'bfloat16',
  TensorFloat32: 'tensorFloat32',
  Float8: 'float8',
  Float6: 'float6',
  Float4: 'float4',
};

/** Each case is Rogue's model, the field in a map, and any options of the variable that the field does not imply. */
const CASES = [
  ...[1, 7, 8, 12, 16, 23, 24, 32, 40, 47, 60, 64].map((bits) => ['UIntBE', { ...BIG, bit: 3, bits }]),
  ...[5, 12, 16, 32, 64].map((bits) => ['IntBE', { ...BIG, type: 'int', bit: 8, bits }]),
  ...[1, 5, 12, 32, 70].map((bits) => ['UIntReversed', { bitOrder: 'reversed', bit: 2, bits }]),
  // Rogue reverses the bytes of an integer of over 64 bits twice, so it is little-endian.
  ['UIntBE', { bits: 96 }],
  ['FloatBE', { ...BIG, type: 'float' }],
  ['DoubleBE', { ...BIG, type: 'float', bits: 64 }],
  ...Object.entries(ENCODINGS).flatMap(([base, encoding]) => [
    [base, { encoding, bit: 8 }],
    [`${base}BE`, { ...BIG, encoding }],
  ]),
  ['Fixed', { bits: 12, fraction: 3, signed: true }, { binPoint: 3 }],
  ['UFixed', { bits: 12, fraction: 3 }, { binPoint: 3 }],
  ['UInt', { offset: undefined, ranges: RANGES }, SPLIT],
  ['Int', { offset: undefined, ranges: RANGES, type: 'int' }, SPLIT],
  ['UIntBE', { ...BIG, offset: undefined, ranges: RANGES }, SPLIT],
  [
    'UIntBE',
    { ...BIG, bits: 16, length: 3, strideBits: 24 },
    { numValues: 3, valueBits: 16, valueStride: 24, bitSize: 72 },
  ],
  ['Float16', { encoding: 'float16', length: 3 }, { numValues: 3, valueBits: 16, valueStride: 16, bitSize: 48 }],
];

function runRogue(cases) {
  const input = JSON.stringify(cases.map((entry) => ({ memories: [], values: [], files: [], ...entry })));
  const script = join(projectDirectory, 'test/interop/rogue_fields.py');
  const output = execFileSync(roguePython, [script], { input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 26 });
  return JSON.parse(/^RESULT (.*)$/m.exec(output)[1]);
}

const isReal = ({ type }) => type === 'float' || type === 'fixed';
const mapElements = (value, convert) => (Array.isArray(value) ? value.map(convert) : convert(value));
const parseReal = (text) => Number(text.replace('inf', 'Infinity'));
const formatReal = (value) => (Object.is(value, -0) ? '-0' : String(value));

function encodeWords(field, input) {
  const words = Array.from({ length: WORD_COUNT }, () => 0);
  for (const { index, bits } of encode(field, coerce(field, input, 'Field'))) words[index] = bits >>> 0;
  return words;
}

/** Lists valid inputs. Those of a real field include values between its steps, and ties. */
function listInputs(field, values) {
  const scales = isReal(field) ? [1, 0.9999999999, 0.77, 0.5, 0.001] : [undefined];
  const { min, max } = getValueRange(field);
  const inputs = [...values, ...(isReal(field) && !field.length ? [min, max] : [])].flatMap((value) =>
    scales.map((scale) => (scale ? mapElements(value, (element) => element * scale) : value)),
  );
  const isValidInRogue = (element) =>
    element >= Math.max(min, -3.4e38) &&
    element <= Math.min(max, 3.4e38, 2 ** field.bits - 1 + (isReal(field) ? Infinity : 0));
  // Rogue does not read back the negative value that it writes to a big-endian field with a partial byte.
  const isAsymmetric = (element) => element < 0 && field.byteOrder && field.bits > 8 && field.bits % 8;
  return inputs.filter((input) => [input].flat().every((element) => isValidInRogue(element) && !isAsymmetric(element)));
}

t.test('Rogue and scamp read the same values and write the same words', needsRogue, async (t) => {
  const nextInteger = createRandomIntegers(SEED);
  const randomMemories = Array.from({ length: 40 }, () =>
    Array.from({ length: WORD_COUNT }, () => nextInteger(2 ** 32)),
  );
  const fillMemory = (byte) => Array.from({ length: WORD_COUNT }, () => byte * 0x0101_0101);
  const cases = CASES.map(([base, spec, options]) => {
    const field = createField({ offset: 0, ...spec }, 'Field');
    const bytes = field.encoding ? Array.from({ length: 256 }, (_, byte) => byte) : [0, 1, 3, 0xff];
    const memories = [...randomMemories, ...bytes.map(fillMemory)];
    const values = memories.map((words) => decode(field, Uint32Array.from(words), 0));
    const variable = { base, bitOffset: field.bit, bitSize: field.bits, ...options };
    return {
      title: `${base} ${JSON.stringify(spec)}`,
      field,
      variable,
      memories,
      values,
      inputs: listInputs(field, values),
    };
  });
  const results = runRogue(
    cases.map(({ field, variable, memories, inputs }) => ({
      variable,
      memories,
      values: inputs.map((input) =>
        mapElements(input, isReal(field) ? formatReal : (integer) => ({ integer: String(integer) })),
      ),
    })),
  );
  cases.forEach(({ title, field, values, inputs }, index) => {
    const formatActual = isReal(field) ? formatReal : String;
    const formatExpected = isReal(field) ? (text) => formatReal(parseReal(text)) : String;
    t.equal(
      values.flat().map(formatActual).join('\n'),
      results[index].values.flat().map(formatExpected).join('\n'),
      `reads of ${title}`,
    );
    t.not(inputs.length, 0);
    t.equal(
      inputs.map((input) => encodeWords(field, input)).join('\n'),
      results[index].memories.join('\n'),
      `writes of ${title}`,
    );
  });
});

t.test('Rogue loads the saved value of each code of a repeated label', needsRogue, async (t) => {
  const labels = [
    [3, 'Spare'],
    [0, 'Idle'],
    [2, 'Spare'],
    [1, 'Spare'],
  ];
  const spec = { offset: 0, bits: 2, enum: Object.fromEntries(labels.map(([code, label]) => [`0x${code}`, label])) };
  const { root } = await openMemoryBoard(t, { Device0: device('', { Field: createField(spec, 'Field') }) });
  const files = [];
  for (const input of [0, 1, 2, 3, 'Spare']) {
    await root.Device0.Field.set(input);
    files.push(formatConfig(root, await root.readAll(), new Set()));
  }
  const [{ loaded }] = runRogue([{ variable: { base: 'UInt', bitSize: 2, enum: labels }, files }]);
  t.strictSame(
    loaded.map(([word]) => word),
    [0, 1, 2, 3, 1],
  );
});
