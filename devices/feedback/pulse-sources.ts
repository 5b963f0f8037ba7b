import type { Cancel, Clock } from '../../tree/base/clock.ts';
import { PULSE_IDS, toTimestamp, withPulseId } from '../../tree/base/pulse-time.ts';
import type { Node } from '../../tree/model/index.ts';
import type { Events } from '../daq/readout/events.ts';
import { readEvents } from '../daq/scripts.ts';
import { TIMING_RECORD_BYTES, TimingRecord } from '../timing/event-header.ts';
import { TIMESLOTS } from '../timing/rates.ts';
import type { Pulse } from './network/pulse-sender.ts';

export interface BeamPulse extends Pulse {
  /** The beam destination, or undefined if the source does not report it. */
  readonly destination: number | undefined;
  readonly hasBeam: boolean;
  /** The LCLS-II pulse id, if the pulse comes from an LCLS-II event. */
  readonly longPulseId?: number;
}

export type PulseListener = (pulse: BeamPulse, ageMs: number) => void;

const TIMESLOT_MS = 1000 / 360;
/** Conversion ratio between buckets and timeslots: 162,500 buckets equal 63 timeslots. */
const BUCKETS_PER_CYCLE = 162_500;
const TIMESLOTS_PER_CYCLE = 63;
/** Upper bound of the host clock's rate error against the timing system. */
const MAX_CLOCK_DRIFT = 2e-4;

/** Converts an LCLS-II pulse id to FCOM's 17-bit id: the count of 360 Hz periods, modulo 131,040. */
function convertToShortPulseId(pulseId: number): number {
  return Math.floor(
    ((pulseId % ((BUCKETS_PER_CYCLE * PULSE_IDS) / TIMESLOTS_PER_CYCLE)) * TIMESLOTS_PER_CYCLE) / BUCKETS_PER_CYCLE,
  );
}

/** Generates pulses with beam from the host's clock. */
export function startEmulatedPulses(clock: Clock, timeslots: readonly number[], listener: PulseListener): Cancel {
  const unixOffsetMs = Date.now() - clock.nowMs();
  let cancel: Cancel;
  const scheduleNextPulse = (previousSlot: number): void => {
    let slot = previousSlot + 1;
    while (!timeslots.includes((slot % TIMESLOTS) + 1)) slot++;
    const dueMs = slot * TIMESLOT_MS - unixOffsetMs;
    cancel = clock.after(Math.max(0, dueMs - clock.nowMs()), () => {
      scheduleNextPulse(slot);
      const pulse = { timestamp: toTimestamp(slot * TIMESLOT_MS, slot % PULSE_IDS), timeslot: (slot % TIMESLOTS) + 1 };
      listener({ ...pulse, hasBeam: true, destination: undefined }, Math.max(0, clock.nowMs() - dueMs));
    });
  };
  scheduleNextPulse(Math.floor(Date.now() / TIMESLOT_MS));
  return () => cancel();
}

/** Returns an event consumer that calls `listener` for the first event in each of `timeslots`. TDet's timing record contains the timeslot and the beam. */
export function createEventPulseDecoder(
  clock: Clock,
  timeslots: readonly number[],
  listener: PulseListener,
): (batch: Events) => void {
  let previous = { timeslot: 0, pulseId: 0, timeMs: 0 };
  // The minimum observed lag is treated as zero delay.
  let minLagMs = Infinity;
  return ({ count, pulseId, seconds, nanoseconds, timingRecords }) => {
    for (let row = 0; row < count; row++) {
      const id = convertToShortPulseId(pulseId[row]);
      const readRecordByte = (offset: number): number | undefined => timingRecords[row * TIMING_RECORD_BYTES + offset];
      const timeslot = readRecordByte(TimingRecord.timeSlot) ?? (id % TIMESLOTS) + 1;
      if (
        timeslot === previous.timeslot &&
        pulseId[row] - previous.pulseId < (2 * BUCKETS_PER_CYCLE) / TIMESLOTS_PER_CYCLE
      )
        continue;
      const timeMs = 1000 * seconds[row] + nanoseconds[row] / 1e6;
      const lagMs = clock.nowMs() - timeMs;
      minLagMs = Math.min(lagMs, minLagMs + MAX_CLOCK_DRIFT * (timeMs - previous.timeMs));
      previous = { timeslot, pulseId: pulseId[row], timeMs };
      if (!timeslots.includes(timeslot)) continue;
      const timestamp = withPulseId({ seconds: seconds[row], nanoseconds: nanoseconds[row] }, id);
      const beam = {
        hasBeam: readRecordByte(TimingRecord.ebeamPresent) !== 0,
        destination: readRecordByte(TimingRecord.ebeamDestn),
      };
      listener({ timestamp, timeslot, longPulseId: pulseId[row], ...beam }, lagMs - minLagMs);
    }
  };
}

export function subscribeToEventPulses(
  root: Node,
  receiver: string,
  timeslots: readonly number[],
  listener: PulseListener,
): Promise<Cancel> {
  return readEvents(root, receiver, { events: createEventPulseDecoder(root.tree.clock, timeslots, listener) });
}
