import t from 'tap';
import { Events } from '../../../../devices/daq/readout/events.ts';
import { Interpolator } from '../../../../devices/encoder/absolute/interpolator.ts';
import { createFit } from '../../../../devices/encoder/absolute/polynomial-fit.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';

const SPACING = 100;

/** `output` has the forwarded events, and the names of the forwarded transitions. */
async function createInterpolator(order = 1) {
  const output = [];
  const warnings = [];
  const timeout = { expiredPulseId: -Infinity };
  const options = {
    fit: await createFit(order, order + 1),
    getSpacing: () => SPACING,
    getExpiredPulseId: () => timeout.expiredPulseId,
    warn: (message) => warnings.push(message),
  };
  const interpolator = new Interpolator(options, {
    events({ count, pulseId, damage, absolute }) {
      for (let row = 0; row < count; row++) {
        const value = absolute.hasInterpolated[row] ? absolute.interpolated[row] : undefined;
        const raw = absolute.hasRaw[row] ? absolute.raw[row] : undefined;
        output.push({ pulseId: pulseId[row], value, raw, damage: damage[row] });
      }
    },
    transition: ({ name }) => output.push(name),
  });
  const addSample = (time, { value = 2 * time, error = 0, followsGap = false, delay = 0 } = {}) => {
    const sample = { time, followsGap, trigger: { pulseId: time - delay }, packet: { value, error } };
    interpolator.addSample(sample);
    return sample;
  };
  const addEvents = (...pulseIds) => {
    const batch = new Events();
    batch.reserve(pulseIds.length);
    batch.pulseId.set(pulseIds);
    interpolator.events(Object.assign(batch, { count: pulseIds.length }));
  };
  const sendTransition = (name) => {
    const transition = { name };
    interpolator.transition(transition);
    return transition;
  };
  const listColumn = (key) => output.map((entry) => (typeof entry === 'string' ? entry : entry[key]));
  return { interpolator, warnings, timeout, addSample, addEvents, sendTransition, listColumn };
}

t.test('an event is forwarded when a sample at or after its pulse exists', async (t) => {
  const { addSample, addEvents, listColumn, warnings } = await createInterpolator();
  for (const time of [100, 200]) addSample(time);
  addEvents(150, 200, 201);
  t.strictSame(listColumn('value'), [300, 400]);
  addSample(300, { value: 300 });
  addEvents(250);
  t.strictSame(listColumn('value'), [300, 400, 399, 350]);
  t.strictSame([listColumn('damage'), warnings], [[0, 0, 0, 0], []]);
});

t.test('only the event that triggered the PLC has the raw value', async (t) => {
  const { addSample, addEvents, listColumn } = await createInterpolator();
  for (const time of [100, 200, 300, 400]) addSample(time, { delay: 10 });
  addEvents(190, 195, 280, 295, 380, 390);
  t.strictSame(listColumn('raw'), [400, undefined, undefined, undefined, undefined, 800]);
});

t.test('events before the first sample and after the last are damaged, with one warning', async (t) => {
  const { addSample, addEvents, sendTransition, listColumn, warnings } = await createInterpolator();
  for (const time of [100, 200]) addSample(time);
  addEvents(99, 150, 201);
  t.equal(sendTransition('Disable').damage, undefined);
  t.strictSame(listColumn('damage'), [DAMAGE.MissingData, 0, DAMAGE.MissingData, 'Disable']);
  t.equal(listColumn('value')[2], undefined);
  t.equal(warnings.length, 1);
  t.match(warnings[0], /sample is missing, first at pulse 99\./);
});

t.test('an expired event is forwarded without a value', async (t) => {
  const { timeout, addEvents, listColumn } = await createInterpolator();
  timeout.expiredPulseId = 20;
  addEvents(20, 21);
  t.strictSame([listColumn('pulseId'), listColumn('damage')], [[20], [DAMAGE.MissingData]]);
});

t.test("in a gap, an event is damaged where its error reaches a regular interval's maximum", async (t) => {
  const { addSample, addEvents, listColumn } = await createInterpolator();
  addSample(100);
  addSample(360, { followsGap: true });
  addEvents(109, 110, 350, 351);
  t.strictSame(listColumn('damage'), [0, DAMAGE.MissingData, DAMAGE.MissingData, 0]);
});

t.test('a quadratic fit uses no point from the other side of a gap', async (t) => {
  const { addSample, addEvents, listColumn } = await createInterpolator(2);
  for (const time of [100, 200, 400, 500, 600]) addSample(time, { value: time ** 2, followsGap: time === 400 });
  addEvents(201, 450, 550);
  t.strictSame(listColumn('value'), [200 ** 2 + 600, (400 ** 2 + 500 ** 2) / 2, 550 ** 2]);
});

t.test('a packet with an error damages each interval whose fit includes it, with one warning', async (t) => {
  const { addSample, addEvents, listColumn, warnings } = await createInterpolator();
  for (const time of [100, 200, 300, 400, 500, 600]) addSample(time, { error: time % 300 === 0 ? 3 : 0 });
  addEvents(150, 250, 350, 450, 550);
  t.strictSame(listColumn('damage'), [0, DAMAGE.UserDefined, DAMAGE.UserDefined, 0, DAMAGE.UserDefined]);
  t.strictSame(warnings, ['The PLC reports error 3 of its motion stage, first at pulse 300.']);
});

t.test('a SlowUpdate keeps its order among the pending events', async (t) => {
  const { addSample, addEvents, sendTransition, listColumn } = await createInterpolator();
  sendTransition('SlowUpdate');
  t.strictSame(listColumn('pulseId'), ['SlowUpdate']);
  addEvents(110);
  sendTransition('SlowUpdate');
  for (const time of [100, 200]) addSample(time);
  addEvents(120);
  t.strictSame(listColumn('pulseId'), ['SlowUpdate', 110, 'SlowUpdate', 120]);
});

t.test('the samples of a previous Enable are not used', async (t) => {
  const { addSample, addEvents, sendTransition, listColumn } = await createInterpolator(2);
  for (const time of [100, 200]) addSample(time, { value: 0 });
  addEvents(150);
  sendTransition('Disable');
  for (const time of [300, 400]) addSample(time);
  addEvents(350);
  t.strictSame(listColumn('value'), [0, 'Disable', 700]);
});

const SPAN_AFTER_200 = { firstIndex: 1, count: 2, undamagedCount: 2, firstPulseId: 250, lastPulseId: 350 };
const SPAN_OF_ALL = { firstIndex: 0, count: 3, undamagedCount: 3, firstPulseId: 150, lastPulseId: 350 };

for (const [lastValidIndexes, expectedSpans] of [
  [[1], [SPAN_AFTER_200]],
  [[undefined], [SPAN_OF_ALL]],
  [[1, 1], [SPAN_AFTER_200]],
  [[2, 1], [SPAN_AFTER_200]],
  [[3], undefined],
]) {
  t.test(`retractions to the samples ${JSON.stringify(lastValidIndexes)} are reported at Disable`, async (t) => {
    const { interpolator, addSample, addEvents, sendTransition, warnings } = await createInterpolator();
    const samples = [100, 200, 300, 400, 500].map((time) => addSample(time));
    addEvents(150, 250, 350);
    for (const index of lastValidIndexes) interpolator.retractSamples(samples[index]);
    const { damage, damagedSpans } = sendTransition('Disable');
    t.strictSame(damagedSpans, expectedSpans);
    t.strictSame([damage, warnings.length], expectedSpans ? [DAMAGE.OutOfSynch, 1] : [undefined, 0]);
  });
}

t.test('retracted samples are not used for later events, and valid ones are', async (t) => {
  const { interpolator, addSample, addEvents, sendTransition, listColumn } = await createInterpolator();
  const samples = [100, 200, 300, 400].map((time) => addSample(time));
  addEvents(150);
  interpolator.retractSamples(samples[2]);
  addEvents(160, 250);
  interpolator.retractSamples(samples[2]);
  addEvents(260);
  interpolator.retractSamples(samples[1]);
  addEvents(270, 350);
  sendTransition('Disable');
  t.strictSame(listColumn('value'), [300, 320, 500, 520, undefined, undefined, 'Disable']);
});

t.test('a retraction of events that are already damaged has no span', async (t) => {
  const { interpolator, addSample, addEvents, sendTransition } = await createInterpolator();
  addSample(100);
  addEvents(50);
  interpolator.retractSamples(undefined);
  t.equal(sendTransition('Disable').damagedSpans, undefined);
});

t.test('a SlowUpdate without pending events keeps the samples', async (t) => {
  const { addSample, addEvents, sendTransition, listColumn } = await createInterpolator();
  for (const time of [100, 200]) addSample(time);
  sendTransition('SlowUpdate');
  addEvents(150);
  t.strictSame(listColumn('value'), ['SlowUpdate', 300]);
});

t.test('an event at the time of the latest sample is forwarded without damage, also after a gap', async (t) => {
  const { addSample, addEvents, listColumn } = await createInterpolator();
  addSample(100);
  addSample(400, { followsGap: true });
  addEvents(400);
  t.strictSame([listColumn('value'), listColumn('damage')], [[800], [0]]);
});

t.test('an expired event does not damage the next event of its batch', async (t) => {
  const { timeout, addSample, addEvents, listColumn } = await createInterpolator();
  timeout.expiredPulseId = 20;
  addEvents(20, 150);
  for (const time of [100, 200]) addSample(time);
  addEvents(160);
  t.strictSame(listColumn('damage'), [DAMAGE.MissingData, 0, 0]);
});
