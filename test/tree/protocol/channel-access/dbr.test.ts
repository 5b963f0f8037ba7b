import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import {
  Base,
  CLASS_NAME,
  STSACK_STRING,
  TIME_DOUBLE,
  decodeDbr,
  encodeDbr,
  getDbrSize,
  isReadableType,
} from '../../../../tree/protocol/channel-access/dbr.ts';
import { forAll } from '../../../support/seeded.ts';

const GRAPHIC = 21;
const CONTROL = 28;
const LONG = { base: Base.long, count: 1 };
const createSample = (values) => ({ values, alarm: 4, severity: 1, seconds: 5, nanoseconds: 6 });
const readLimits = (bytes, method, offset, size, length) =>
  Array.from({ length }, (_, index) => bytes[method](offset + index * size));

const ELEMENTS = [
  fc.string({ maxLength: 39 }),
  fc.integer({ min: -(2 ** 15), max: 2 ** 15 - 1 }),
  fc.float(),
  fc.nat(2 ** 16 - 1),
  fc.nat(255),
  fc.integer(),
  fc.double(),
];
const typedValues = fc
  .nat(34)
  .chain((type) => fc.record({ type: fc.constant(type), values: fc.array(ELEMENTS[type % 7], { minLength: 1 }) }));

t.test('each value type decodes to the values that were encoded', (t) =>
  t.resolves(
    forAll([typedValues], ({ type, values }) => {
      const bytes = encodeDbr(type, values.length, createSample(values), { base: type % 7, count: values.length });
      assert.equal(bytes.length, getDbrSize(type, values.length));
      const sample = decodeDbr(type, values.length, bytes);
      assert.deepEqual(sample.values, values);
      assert.equal(sample.severity, type < 7 ? 0 : 1);
      assert.equal(sample.nanoseconds, type >= 14 && type < GRAPHIC ? 6 : 0);
    }),
  ),
);

t.test('decoding arbitrary bytes returns all elements or undefined', (t) =>
  t.resolves(
    forAll([fc.nat(34), fc.nat(5), fc.uint8Array({ maxLength: 500, size: 'max' })], (type, count, bytes) => {
      assert.equal(decodeDbr(type, count, Buffer.from(bytes))?.values.length ?? count, count);
    }),
  ),
);

t.test('only a single string may be truncated', async (t) => {
  t.strictSame(decodeDbr(Base.string, 1, Buffer.from('2.25\0\0\0\0')).values, ['2.25']);
  t.equal(decodeDbr(Base.string, 2, Buffer.alloc(48, '1')), undefined);
});

t.test('a value outside the requested type is not wrapped', async (t) => {
  t.equal(encodeDbr(Base.short, 1, createSample([40_000]), LONG), undefined);
  t.equal(encodeDbr(Base.char, 1, createSample([-1]), LONG), undefined);
});

t.test('STSACK_STRING has status, severity, ACKT and ACKS before the value', async (t) => {
  const bytes = encodeDbr(STSACK_STRING, 1, createSample([42]), LONG);
  t.equal(bytes.toString('hex'), '00040001000000013432'.padEnd(2 * 48, '0'));
});

t.test('CLASS_NAME is the record type', async (t) => {
  const bytes = encodeDbr(CLASS_NAME, 1, createSample([42]), { ...LONG, recordType: 'longin' });
  t.equal(bytes.toString(), 'longin'.padEnd(40, '\0'));
});

t.test('the acknowledgement types and unknown types cannot be read', async (t) => {
  t.strictSame([34, 35, 36, 37, 38, 39].filter(isReadableType), [34, 37, 38]);
});

t.test('limits are in the order display, alarm, control', async (t) => {
  const bytes = encodeDbr(CONTROL + Base.double, 1, createSample([0]), {
    ...LONG,
    displayRange: { min: -10, max: 10 },
    controlRange: { min: -9, max: 9 },
    alarmLimits: { hihi: 8, high: 7, low: 0, lolo: -8 },
  });
  t.strictSame(readLimits(bytes, 'readDoubleBE', 16, 8, 8), [10, -10, 8, 7, 0, -8, 9, -9]);
});

t.test('an unset alarm limit is NaN, or the bound of an integer type', async (t) => {
  const encode = (base) => encodeDbr(GRAPHIC + base, 1, createSample([0]), { ...LONG, alarmLimits: { high: 1 } });
  t.strictSame(readLimits(encode(Base.double), 'readDoubleBE', 32, 8, 4), [NaN, 1, NaN, NaN]);
  t.strictSame(readLimits(encode(Base.float), 'readFloatBE', 24, 4, 4), [NaN, 1, NaN, NaN]);
  t.strictSame(readLimits(encode(Base.long), 'readInt32BE', 20, 4, 4), [2 ** 31 - 1, 1, -(2 ** 31), -(2 ** 31)]);
  t.strictSame(readLimits(encode(Base.short), 'readInt16BE', 16, 2, 4), [32_767, 1, -32_768, -32_768]);
  t.strictSame(readLimits(encode(Base.char), 'readUInt8', 14, 1, 4), [255, 1, 0, 0]);
});

t.test('an enum lists 16 states, and converts any of its states to a string', async (t) => {
  const metadata = { base: Base.enum, count: 1, states: Array.from({ length: 22 }, (_, index) => `S${index}`) };
  t.equal(encodeDbr(CONTROL + Base.enum, 1, createSample([17]), metadata).readInt16BE(4), 16);
  t.strictSame(decodeDbr(Base.string, 1, encodeDbr(Base.string, 1, createSample([17]), metadata)).values, ['S17']);
});

for (const [value, base, expected] of [
  [1.5, Base.double, '1.50'],
  [1e16, Base.double, '10000000000000000'],
  [3, Base.long, '3'],
  ['text', Base.double, 'text'],
] as const) {
  t.test(`${value} of base type ${base} and precision 2 converts to the string "${expected}"`, async (t) => {
    const bytes = encodeDbr(Base.string, 1, createSample([value]), { base, count: 1, precision: 2 });
    t.strictSame(decodeDbr(Base.string, 1, bytes).values, [expected]);
  });
}

t.test('only a floating-point type has a precision before its units', async (t) => {
  const encode = (base, units) => encodeDbr(GRAPHIC + base, 1, createSample([0]), { ...LONG, precision: 3, units });
  t.equal(encode(Base.double, 'mm').toString('hex', 4, 12), '000300006d6d0000');
  t.equal(encode(Base.long, '').toString('hex', 4, 12), '0000000000000000');
});

t.test('a limit is clipped to the range of an integer type', async (t) => {
  const metadata = { ...LONG, displayRange: { min: -1e6, max: 1e6 } };
  const bytes = encodeDbr(GRAPHIC + Base.short, 1, createSample([0]), metadata);
  t.strictSame(readLimits(bytes, 'readInt16BE', 12, 2, 2), [32_767, -32_768]);
});

t.test('an empty string does not convert to a number', async (t) => {
  t.equal(encodeDbr(Base.long, 1, createSample(['']), LONG), undefined);
});

t.test('a fraction is truncated before the range of an integer type is checked', async (t) => {
  t.strictSame(encodeDbr(Base.char, 1, createSample([255.5]), LONG), Buffer.of(255));
});

t.test('a time type has an alarm and a timestamp, and a plain type has neither', async (t) => {
  const sample = createSample([0x7_0000]);
  const roundTrip = (type) => decodeDbr(type, 1, encodeDbr(type, 1, sample, LONG));
  t.strictSame(roundTrip(TIME_DOUBLE), sample);
  t.strictSame(roundTrip(Base.long), { ...sample, alarm: 0, severity: 0, seconds: 0, nanoseconds: 0 });
});
