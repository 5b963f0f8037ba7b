import { inspect } from 'node:util';
import t from 'tap';
import { coerce, formatAllowedValues, getValueRange } from '../../../tree/model/coerce.ts';
import type { Value, ValueType } from '../../../tree/model/value.ts';

interface Case {
  readonly type: ValueType;
  readonly valid: readonly (readonly [input: unknown, expected: Value])[];
  readonly invalid: readonly unknown[];
}

const CASES: Record<string, Case> = {
  uint8: {
    type: { type: 'uint', bits: 8 },
    valid: [
      [-0, 0],
      [' 0xff ', 255],
      [7n, 7],
    ],
    invalid: [-1, 256, 1.5, NaN, true, '', null],
  },
  uint1: {
    type: { type: 'uint', bits: 1 },
    valid: [
      ['on', 1],
      [false, 0],
    ],
    invalid: [2],
  },
  int8: {
    type: { type: 'int', bits: 8 },
    valid: [
      [-128, -128],
      [127, 127],
    ],
    invalid: [-129, 128],
  },
  uint64: {
    type: { type: 'uint', bits: 64 },
    valid: [
      [1, 1n],
      ['0xffffffffffffffff', 2n ** 64n - 1n],
    ],
    invalid: [2n ** 64n, 2 ** 53],
  },
  int64: {
    type: { type: 'int', bits: 64 },
    valid: [[-(2n ** 63n), -(2n ** 63n)]],
    invalid: [2n ** 63n, -(2n ** 63n) - 1n],
  },
  bounded: {
    type: { type: 'uint', bits: 8, min: 2, max: 5 },
    valid: [
      [2, 2],
      [5, 5],
    ],
    invalid: [1, 6],
  },
  bool: {
    type: { type: 'bool' },
    valid: [
      ['YES', true],
      ['0x0', false],
    ],
    invalid: [2, 'y', [1]],
  },
  fixed: {
    type: { type: 'fixed', bits: 4, fraction: 2, signed: true },
    valid: [
      [0.4, 0.5],
      [-2, -2],
      ['1.75', 1.75],
    ],
    invalid: [1.8, -2.1],
  },
  float32: { type: { type: 'float', bits: 32 }, valid: [[0.1, Math.fround(0.1)]], invalid: [1e39, -1e39, NaN, true] },
  string: { type: { type: 'string', bits: 16 }, valid: [['é', 'é']], invalid: ['éa', 'a\0', 1] },
  enum: {
    type: { type: 'enum', enum: { 0: '929 kHz', 1: 'ab', 2: 'AB' } },
    valid: [
      ['929KHZ', '929 kHz'],
      ['AB', 'AB'],
      ['0x1', 'ab'],
    ],
    invalid: ['Ab', 3, true],
  },
  array: {
    type: { type: 'uint', bits: 8, length: 2 },
    valid: [
      ['[1, 2]', [1, 2]],
      [Uint8Array.of(3, 4), [3, 4]],
    ],
    invalid: [[1], [1, 2, 3], [1, 256], 1],
  },
};

for (const [name, { type, valid, invalid }] of Object.entries(CASES)) {
  t.test(`${name} converts valid input`, async (t) => {
    for (const [input, expected] of valid) t.strictSame(coerce(type, input, 'Gain'), expected, inspect(input));
  });

  t.test(`${name} rejects invalid input`, async (t) => {
    for (const input of invalid) t.throws(() => coerce(type, input, 'Gain'), { kind: 'input' }, inspect(input));
  });
}

t.test('the error names the element, the range and the input', async (t) => {
  t.throws(() => coerce(CASES.array.type, [1, 256], 'Gain'), {
    message: /^Gain\[1\] .* from 0 to 255; received 256\.$/,
  });
});

const ALLOWED_VALUES: [ValueType, string][] = [
  [{ type: 'bool' }, 'true or false'],
  [{ type: 'enum', enum: { 0: 'a', 1: 'b' } }, '"a" or "b"'],
  [{ type: 'string' }, 'text'],
  [{ type: 'string', bits: 16 }, 'text of at most 2 bytes'],
  [{ type: 'uint' }, 'an integer of at least 0'],
  [{ type: 'int' }, 'an integer'],
  [{ type: 'float', bits: 64 }, 'a number'],
  [{ type: 'float', min: 1 }, 'a number of at least 1'],
  [{ type: 'uint', max: 9 }, 'an integer from 0 to 9'],
  [{ type: 'uint', bits: 128 }, `an integer from 0 to ${2n ** 128n - 1n}`],
  [{ type: 'int', bits: 129 }, `an integer from -2^128 to ${2n ** 128n - 1n}`],
  [{ type: 'uint', bits: 129 }, 'an integer from 0 to 2^129 - 1'],
];

for (const [type, expected] of ALLOWED_VALUES) {
  t.test(`${JSON.stringify(type)} is described as ${expected}`, async (t) =>
    t.equal(formatAllowedValues(type), expected),
  );
}

for (const [input, expected] of [
  ['0x100', '0x100'],
  ['ten', '"ten"'],
  [1.5, '1.5'],
  [256, '256'],
  [null, 'no value'],
  [undefined, 'no value'],
  [[1], 'a list'],
  [{}, 'an object'],
  [2 ** 53, '9007199254740992 (a number of magnitude 2^53 or more is inexact: use a bigint)'],
] as const) {
  t.test(`the invalid input ${inspect(input)} is reported as ${expected}`, async (t) => {
    const message = `Gain must be an integer from 0 to 255; received ${expected}.`;
    t.throws(() => coerce(CASES.uint8.type, input, 'Gain'), { message, path: 'Gain' });
  });
}

t.test('a list error has the received length, or the received scalar', async (t) => {
  t.throws(() => coerce(CASES.array.type, [7], 'Gain'), /list of 2 values; received 1\.$/);
  t.throws(() => coerce(CASES.array.type, 7, 'Gain'), /list of 2 values; received 7\.$/);
});

t.test('a number selects an enum code, and a string or a boolean selects a label first', async (t) => {
  const type: ValueType = { type: 'enum', enum: { 0: '1', 1: 'True' } };
  t.strictSame(
    [1, 1n, '1', true].map((input) => coerce(type, input, 'Mode')),
    ['True', 'True', '1', 'True'],
  );
  for (const input of [false, [1], null]) t.throws(() => coerce(type, input, 'Mode'), { kind: 'input' });
});

t.test('integers are numbers up to 53 bits, and bigints above', async (t) => {
  t.strictSame(
    [53, 54].map((bits) => coerce({ type: 'int', bits }, '1', 'Count')),
    [1, 1n],
  );
  t.strictSame(getValueRange({ type: 'int' }), { min: -(2 ** 52), max: 2 ** 52 - 1 });
});
