import t from 'tap';
import { createEventPulseDecoder, startEmulatedPulses } from '../../../devices/feedback/pulse-sources.ts';
import { TIMING_RECORD_BYTES, TimingRecord } from '../../../devices/timing/event-header.ts';
import { PULSE_IDS, getPulseId } from '../../../tree/base/pulse-time.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';

/** 63 timeslots. */
const BUCKETS_PER_CYCLE = 162_500;

function createDecoder(timeslots) {
  const clock = new VirtualClock('manual');
  const pulses = [];
  const decodeEvents = createEventPulseDecoder(clock, timeslots, (pulse, ageMs) => pulses.push({ ...pulse, ageMs }));
  /** `record` has fields of TimingRecord. Without it, the event has no timing record. */
  const addEvent = (pulseId, record?, seconds = 1) => {
    const timingRecords = new Uint8Array(record ? TIMING_RECORD_BYTES : 0);
    for (const [name, value] of Object.entries(record ?? {})) timingRecords[TimingRecord[name]] = value;
    decodeEvents({ count: 1, pulseId: [pulseId], seconds: [seconds], nanoseconds: [0], timingRecords });
  };
  return { clock, pulses, addEvent };
}

t.test('emulated pulses occur in the selected timeslots until they are canceled', async (t) => {
  const clock = new VirtualClock('manual');
  const pulses = [];
  const cancel = startEmulatedPulses(clock, [1, 4], (pulse) => pulses.push(pulse));
  await clock.advance(50);
  const firstCount = pulses.length;
  await clock.advance(1000);
  cancel();
  await clock.advance(1000);
  t.ok(Math.abs(pulses.length - firstCount - 120) <= 1);
  const listDistinct = (getValue) => [...new Set(pulses.map(getValue))].toSorted((a, b) => a - b);
  t.strictSame(
    listDistinct(({ timeslot }) => timeslot),
    [1, 4],
  );
  t.strictSame(
    listDistinct(({ timestamp, timeslot }) => (getPulseId(timestamp) % 6) + 1 - timeslot),
    [0],
  );
});

t.test('the timing record supplies the timeslot, beam and destination', async (t) => {
  const { pulses, addEvent } = createDecoder([1, 4]);
  addEvent(100, { timeSlot: 1, ebeamPresent: 1, ebeamDestn: 3 });
  addEvent(200, { timeSlot: 2 });
  addEvent(300, { timeSlot: 4 });
  t.strictSame(
    pulses.map(({ longPulseId, timeslot, hasBeam, destination }) => [longPulseId, timeslot, hasBeam, destination]),
    [
      [100, 1, true, 3],
      [300, 4, false, 0],
    ],
  );
});

t.test('without a timing record, the timeslot follows from the short pulse id, which wraps', async (t) => {
  const { pulses, addEvent } = createDecoder([4]);
  addEvent(BUCKETS_PER_CYCLE * (PULSE_IDS / 63 + 1));
  t.hasStrict(pulses, [{ timestamp: { nanoseconds: 63 }, timeslot: 4, hasBeam: true, destination: undefined }]);
});

t.test('only the first event of a timeslot is a pulse', async (t) => {
  const { pulses, addEvent } = createDecoder([1]);
  const twoTimeslots = Math.ceil((2 * BUCKETS_PER_CYCLE) / 63);
  for (const pulseId of [0, twoTimeslots - 1, twoTimeslots]) addEvent(pulseId, { timeSlot: 1 });
  t.strictSame(
    pulses.map(({ longPulseId }) => longPulseId),
    [0, twoTimeslots],
  );
});

t.test('the age of a pulse is its lag above the minimum, less the drift allowance', async (t) => {
  const { clock, pulses, addEvent } = createDecoder([1, 4]);
  addEvent(100, { timeSlot: 1 }, 1);
  await clock.advance(1003);
  addEvent(200, { timeSlot: 4 }, 2);
  t.strictSame(
    pulses.map(({ ageMs }) => ageMs.toFixed(3)),
    ['0.000', '2.800'],
  );
});
