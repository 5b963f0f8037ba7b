import t from 'tap';
import {
  NO_PULSE_ID,
  PULSE_IDS,
  getPulseId,
  isBefore,
  isSamePulse,
  toTimestamp,
  withPulseId,
} from '../../../tree/base/pulse-time.ts';

const createTimestamp = (seconds: number, nanoseconds: number) => ({ seconds, nanoseconds });
const LAST_PULSE_FIELD_START = 1e9 & ~NO_PULSE_ID;

t.test('a timestamp counts from 1990, and has no pulse ID by default', async (t) => {
  const timestamp = toTimestamp(Date.UTC(1990, 0, 1, 0, 0, 2, 500));
  t.strictSame(timestamp, createTimestamp(2, 500_000_000 | NO_PULSE_ID));
  t.equal(getPulseId(timestamp), NO_PULSE_ID);
});

t.test('a pulse ID that makes the nanoseconds reach 1e9 carries into the seconds', async (t) => {
  const carryingId = 1e9 - LAST_PULSE_FIELD_START;
  const timestamp = createTimestamp(5, LAST_PULSE_FIELD_START);
  t.strictSame(withPulseId(timestamp, carryingId - 1), createTimestamp(5, 1e9 - 1));
  t.strictSame(withPulseId(timestamp, carryingId), createTimestamp(6, carryingId));
});

t.test('the same pulse has the same valid ID within 240 s', async (t) => {
  const lastId = PULSE_IDS - 1;
  t.equal(isSamePulse(createTimestamp(0, lastId), createTimestamp(239, lastId)), true);
  t.equal(isSamePulse(createTimestamp(0, lastId), createTimestamp(240, lastId)), false);
  t.equal(isSamePulse(createTimestamp(0, 1), createTimestamp(0, 2)), false);
  t.equal(isSamePulse(createTimestamp(0, PULSE_IDS), createTimestamp(0, PULSE_IDS)), false);
});

t.test('isBefore compares seconds, then nanoseconds', async (t) => {
  const others = [createTimestamp(2, 0), createTimestamp(1, 6), createTimestamp(1, 5), createTimestamp(0, 9)];
  t.strictSame(
    others.map((other) => isBefore(createTimestamp(1, 5), other)),
    [true, true, false, false],
  );
});
