import t from 'tap';
import { findChannel } from '../../../../tree/server/channel-access/record-fields.ts';
import { Alarm, Base, Severity } from '../../../../tree/protocol/channel-access/dbr.ts';
import { createMockVariable } from '../../../support/epics.ts';

const findIn = (records, name) => findChannel(name, (recordName) => new Map(Object.entries(records)).get(recordName));

t.test('an unknown field, or $ on a numeric field, is not found', async (t) => {
  for (const name of ['X.NOPE', 'X.desc', 'X.SEVR$', 'X.DESC.EGU', 'X.DESC$$', 'Y.DESC', '.DESC', ''])
    t.equal(findIn({ X: createMockVariable(1) }, name), undefined, name);
});

t.test('a record name may contain a dot', async (t) => {
  const records = { 'A.B': createMockVariable(1, { units: 'mm' }) };
  t.strictSame(findIn(records, 'A.B').read().values, [1]);
  t.strictSame(findIn(records, 'A.B.EGU').read().values, ['mm']);
});

t.test('only VAL is writable', async (t) => {
  const records = { X: { ...createMockVariable(1), write: async () => {} } };
  const names = ['X', 'X.', 'X.VAL', 'X.DESC', 'X.DESC$', 'X.SEVR', 'X.HIHI', 'X.DRVH'];
  t.strictSame(
    names.filter((name) => findIn(records, name).write),
    ['X', 'X.', 'X.VAL'],
  );
});

t.test('a constant field does not read or poll the record', async (t) => {
  const fail = () => t.fail('The record was accessed.');
  const record = { ...createMockVariable(1, { description: 'Gap' }), read: fail, subscribe: fail };
  const updates = [];
  findIn({ X: record }, 'X.DESC').subscribe(({ values }) => updates.push(values));
  t.strictSame(updates, [['Gap']]);
});

t.test('monitors of SEVR and STAT are updated by alarms and not by values', async (t) => {
  const record = createMockVariable(1);
  const updates = { SEVR: [], STAT: [] };
  const cancels = Object.keys(updates).map((field) =>
    findIn({ X: record }, `X.${field}`).subscribe(({ values }) => updates[field].push(...values)),
  );
  record.update({ values: [2] });
  record.update({ alarm: Alarm.comm, severity: Severity.invalid });
  record.update({ alarm: Alarm.timeout });
  t.strictSame(updates, { SEVR: [Severity.none, Severity.invalid], STAT: [Alarm.none, Alarm.comm, Alarm.timeout] });
  for (const cancel of cancels) cancel();
  t.equal(record.listeners.size, 0);
});

const readField = (record, field) => findIn({ X: record }, `X.${field}`).read().values[0];

t.test('RTYP depends on the native type and on write access', async (t) => {
  for (const [metadata, recordTypes] of [
    [{ count: 2 }, ['waveform', 'waveform']],
    [{ base: Base.string }, ['stringin', 'stringout']],
    [{ base: Base.enum, states: ['A', 'B'] }, ['bi', 'bo']],
    [{ base: Base.enum, states: ['A', 'B', 'C'] }, ['mbbi', 'mbbo']],
    [{ base: Base.double }, ['ai', 'ao']],
    [{ base: Base.long }, ['longin', 'longout']],
  ]) {
    const record = createMockVariable(1, metadata);
    t.strictSame([readField(record, 'RTYP'), readField({ ...record, write() {} }, 'RTYP')], recordTypes);
  }
});

t.test('the limit fields have the ranges, and an unset alarm limit is NaN with no severity', async (t) => {
  const ranges = { displayRange: { min: 1, max: 2 }, controlRange: { min: 3, max: 4 } };
  const record = createMockVariable(1, { ...ranges, precision: 3, alarmLimits: { hihi: 5, low: 6 } });
  const expected = { LOPR: 1, HOPR: 2, DRVL: 3, DRVH: 4, HIHI: 5, HIGH: NaN, LOW: 6, LOLO: NaN, PREC: 3, NAME: 'X' };
  const severities = { HHSV: Severity.major, HSV: Severity.none, LSV: Severity.minor, LLSV: Severity.none };
  for (const [field, value] of Object.entries({ ...expected, ...severities }))
    t.strictSame(readField(record, field), value, field);
});

t.test('a string field with $ is a NUL-terminated character array', async (t) => {
  t.strictSame(findIn({ X: createMockVariable(1, { units: 'V' }) }, 'X.EGU$').read().values, [86, 0]);
});
