import t from 'tap';
import { OMITTED } from '../../../devices/feedback/fcom-sender.ts';
import { MeasurementPvs } from '../../../devices/feedback/measurement-pvs.ts';
import { QUALITIES } from '../../../devices/feedback/quality.ts';
import { Alarm, Severity } from '../../../tree/protocol/channel-access/dbr.ts';
import { createData, createPulse, createTestArea } from './network/test-area.ts';

const DEVICES = [
  { name: 'A', elements: ['X', 'Y'], units: 'mm', toEpics: true },
  { name: 'B', elements: ['X'], toEpics: false },
];
const FIRST_SAMPLE = { values: [2], alarm: Alarm.state, severity: Severity.minor, seconds: 1, nanoseconds: 3 };
const EXPIRED_SAMPLE = { ...FIRST_SAMPLE, alarm: Alarm.timeout, severity: Severity.invalid };

/** Publishes one pulse, and records the samples of P:A:Y from that pulse on. */
function publishFirstPulse(t) {
  const pvs = new MeasurementPvs('P', DEVICES);
  const { area, clock } = createTestArea(t, ['A'], { send: (pulse) => pvs.publishPulse(pulse) });
  area.putData('A', { ...createData(3), value: [1, 2], quality: QUALITIES.minor.status });
  const samples = [];
  const unsubscribe = pvs.findPv('P:A:Y').subscribe((sample) => samples.push(sample));
  return { pvs, area, clock, samples, unsubscribe };
}

t.test('each element of an EPICS device has a PV, which is initially undefined', async (t) => {
  const pvs = new MeasurementPvs('P:', DEVICES);
  t.hasStrict(pvs.findPv('P:A:X').read(), { alarm: Alarm.undefined, severity: Severity.invalid });
  t.equal(pvs.findPv('P:A:Y').metadata.units, 'mm');
  t.equal(pvs.findPv('P:B:X'), undefined);
});

t.test('a sample has the element, alarm and timestamp of its pulse', async (t) => {
  t.strictSame(publishFirstPulse(t).samples, [FIRST_SAMPLE]);
});

t.test('a missing device is invalidated once, and recovers with its next value', async (t) => {
  const { area, clock, samples } = publishFirstPulse(t);
  for (const pulseId of [6, 9]) area.announce(createPulse(pulseId));
  await clock.advance(10);
  t.strictSame(samples, [FIRST_SAMPLE, EXPIRED_SAMPLE]);
  area.putData('A', { ...createData(12), value: [3, 4] });
  t.hasStrict(samples[2], { values: [4], severity: Severity.none });
});

t.test('an omitted device is invalidated', async (t) => {
  const { area, samples } = publishFirstPulse(t);
  area.putData('A', { ...createData(6), quality: OMITTED });
  t.strictSame(samples, [FIRST_SAMPLE, EXPIRED_SAMPLE]);
});

t.test('invalidateAll does not notify a removed listener', async (t) => {
  const { pvs, samples, unsubscribe } = publishFirstPulse(t);
  unsubscribe();
  pvs.invalidateAll();
  t.strictSame([pvs.findPv('P:A:Y').read(), samples.length], [EXPIRED_SAMPLE, 1]);
});

t.test('a value in the first row of the data area is published', async (t) => {
  const { area, samples } = publishFirstPulse(t);
  area.putData('A', { ...createData(0, 2), value: [3, 4] });
  t.hasStrict(samples[1], { values: [4], severity: Severity.none });
});
