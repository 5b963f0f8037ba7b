// LCLS timestamps: seconds since 1990, and nanoseconds whose low 17 bits are the 360 Hz pulse id.

export interface Timestamp {
  readonly seconds: number;
  readonly nanoseconds: number;
}

const EPICS_EPOCH_SECONDS = 631_152_000;
export const PULSE_IDS = 131_040;
/** The pulse ID of a value that has no associated pulse. */
export const NO_PULSE_ID = 0x1_ffff;
/** Time window within which equal pulse IDs identify the same pulse. Pulse IDs wrap every 364 s. */
const SAME_PULSE_SECONDS = 240;

export const getPulseId = ({ nanoseconds }: Timestamp): number => nanoseconds & NO_PULSE_ID;

export function withPulseId({ seconds, nanoseconds }: Timestamp, pulseId: number): Timestamp {
  const taggedNanoseconds = (nanoseconds & ~NO_PULSE_ID) | pulseId;
  return taggedNanoseconds < 1e9
    ? { seconds, nanoseconds: taggedNanoseconds }
    : withPulseId({ seconds: seconds + 1, nanoseconds: taggedNanoseconds - 1e9 }, pulseId);
}

export function toTimestamp(unixMs: number, pulseId = NO_PULSE_ID): Timestamp {
  const seconds = Math.floor(unixMs / 1000);
  return withPulseId(
    { seconds: seconds - EPICS_EPOCH_SECONDS, nanoseconds: Math.floor((unixMs - 1000 * seconds) * 1e6) },
    pulseId,
  );
}

export function isSamePulse(a: Timestamp, b: Timestamp): boolean {
  return (
    getPulseId(a) === getPulseId(b) && getPulseId(a) < PULSE_IDS && Math.abs(a.seconds - b.seconds) < SAME_PULSE_SECONDS
  );
}

export const isBefore = (a: Timestamp, b: Timestamp): boolean =>
  (a.seconds - b.seconds || a.nanoseconds - b.nanoseconds) < 0;
