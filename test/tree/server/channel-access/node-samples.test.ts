import t from 'tap';
import { Alarm, Base, Severity } from '../../../../tree/protocol/channel-access/dbr.ts';
import { LONG_STRING, createMetadata, createSample } from '../../../../tree/server/channel-access/node-samples.ts';

const createEnumInfo = (labels) => ({ type: 'enum', bits: 8, enum: { ...labels } });
const createLabels = (count) => Array.from({ length: count }, (_, index) => `S${index}`);

for (const [title, info, expected] of [
  ['a 31-bit uint', { type: 'uint', bits: 31 }, { base: Base.long, precision: 0, alarmLimits: undefined }],
  ['a 32-bit uint', { type: 'uint', bits: 32 }, { base: Base.double, precision: 0 }],
  ['a 32-bit int', { type: 'int', bits: 32 }, { base: Base.long }],
  ['a 33-bit int', { type: 'int', bits: 33 }, { base: Base.double }],
  ['a 53-bit uint', { type: 'uint', bits: 53 }, { base: Base.double }],
  ['a 54-bit uint', { type: 'uint', bits: 54 }, { base: Base.string }],
  ['a 114-bit uint', { type: 'uint', bits: 114 }, LONG_STRING],
  ['a 64-bit float', { type: 'float', bits: 64 }, { base: Base.double, precision: 6 }],
  ['a fixed-point value', { type: 'fixed', bits: 8, fraction: 1, format: '.2f' }, { base: Base.double, precision: 2 }],
  ['a format with 30 decimals', { type: 'float', format: '.30f' }, { precision: 17 }],
  ['a maximum', { type: 'uint', bits: 8, max: 9 }, { displayRange: { min: 0, max: 9 } }],
  ['a 39-byte string', { type: 'string', bits: 39 * 8 }, { base: Base.string, count: 1 }],
  ['a 40-byte string', { type: 'string', bits: 40 * 8 }, LONG_STRING],
  ['an array of wide integers', { type: 'uint', bits: 128, length: 2 }, { base: Base.string, count: 2 }],
  ['a boolean', { type: 'bool' }, { base: Base.enum, states: ['False', 'True'] }],
  ['16 labels', createEnumInfo(createLabels(16)), { base: Base.enum }],
  ['17 labels', createEnumInfo(createLabels(17)), { base: Base.string }],
  ['a 25-byte label', createEnumInfo(['a'.repeat(25)]), { base: Base.enum }],
  ['a 26-byte label', createEnumInfo(['a'.repeat(26)]), { base: Base.string }],
  ['a command', { kind: 'command' }, { base: Base.long, controlRange: { min: 0, max: 1 } }],
  ['a command with an argument', { kind: 'command', argument: { type: 'string' } }, { base: Base.string }],
  ['a warning counter', { type: 'uint', alarm: 'warning' }, { alarmLimits: { high: 1, low: undefined } }],
]) {
  t.test(`the metadata of ${title}`, async (t) => {
    t.hasStrict(createMetadata(info), expected);
  });
}

function convertReading(info, reading, metadata = createMetadata(info)) {
  const node = { info, tree: { clock: { nowMs: () => 60_000 } } };
  return createSample({ node, timeMs: 60_000, ...reading }, metadata);
}

const MODE = { type: 'enum', bits: 4, enum: { 0: 'Off', 8: 'On' } };
const error = new Error('Timeout');

for (const [title, info, reading, values, alarm, severity] of [
  ['an enum label', MODE, { value: 'On' }, [1], Alarm.none, Severity.none],
  ['an unlabeled enum code', MODE, { value: '0x3' }, [0], Alarm.state, Severity.invalid],
  ['a stale unlabeled enum code', MODE, { value: '0x3', error }, [0], Alarm.comm, Severity.invalid],
  ['a boolean alarm', { type: 'bool', alarm: 'error' }, { value: true }, [1], Alarm.state, Severity.major],
  ['a positive warning', { type: 'int', alarm: 'warning' }, { value: 2 }, [2], Alarm.high, Severity.minor],
  ['a negative warning', { type: 'int', alarm: 'warning' }, { value: -1 }, [-1], Alarm.low, Severity.minor],
  ['a wide integer', { type: 'uint', bits: 64 }, { value: 5n }, ['5'], Alarm.none, Severity.none],
  ['an unread string', { type: 'string' }, { error }, [''], Alarm.comm, Severity.invalid],
  ['an unread number', { type: 'float' }, { error }, [0], Alarm.comm, Severity.invalid],
]) {
  t.test(`the sample of ${title}`, async (t) => {
    t.hasStrict(convertReading(info, reading), { values, alarm, severity });
  });
}

t.test('a long string is the text or the displayed value, with a NUL', async (t) => {
  const getText = (reading) => Buffer.from(convertReading({}, reading, LONG_STRING).values).toString();
  t.equal(getText({ value: 'a', display: 'b' }), 'a\0');
  t.equal(getText({ value: 1, display: '0x1' }), '0x1\0');
  t.equal(getText({ value: 'a'.repeat(5000) }), `${'a'.repeat(4095)}\0`);
});

t.test('the timestamp is the time of the read', async (t) => {
  t.capture(Date, 'now', () => Date.UTC(1990, 0, 1, 0, 10));
  t.equal(convertReading({ type: 'float' }, { value: 1, timeMs: 0 }).seconds, 540);
  t.equal(convertReading({ type: 'float' }, { error, timeMs: NaN }).seconds, 600);
});

t.test('a reading without a value is 0, or an empty string', async (t) => {
  const reading = { node: { info: {}, tree: { clock: { nowMs: () => 0 } } }, timeMs: NaN };
  t.strictSame(
    [Base.enum, Base.string].map((base) => createSample(reading, { base, states: ['Off'] }).values),
    [[0], ['']],
  );
});
