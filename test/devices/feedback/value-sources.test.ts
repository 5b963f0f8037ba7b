import t from 'tap';
import { createAngleConsumer, startSource } from '../../../devices/feedback/value-sources.ts';
import { SampleLatch } from '../../../devices/timing/event-header.ts';
import { UnavailableError } from '../../../tree/base/errors.ts';
import { toTimestamp } from '../../../tree/base/pulse-time.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { check, device, local, variable } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

async function startPvPair() {
  const listeners = {};
  const measurements = [];
  const feed = {
    settings: { source: 'pv', from: ['X', 'Y'] },
    running: true,
    put: (_, values, quality) => measurements.push({ values, quality }),
  };
  await startSource(feed, 0, () => ({ subscribe: (name, listener) => (listeners[name] = listener) }));
  return { feed, listeners, measurements };
}

const createSample = (pulseId, value, severity = 0) => ({
  seconds: 1,
  nanoseconds: pulseId,
  values: [value],
  severity,
});

t.test('PVs are combined only for one pulse, with the worst quality', async (t) => {
  const { listeners, measurements } = await startPvPair();
  listeners.X(createSample(3, 1));
  listeners.Y(createSample(6, 2, 2));
  t.strictSame(measurements, []);
  listeners.X(createSample(6, 3, 1));
  t.strictSame(measurements, [{ values: [3, 2], quality: 'major' }]);
});

t.test('a PV source is running only while every PV is connected', async (t) => {
  const { feed, listeners } = await startPvPair();
  t.equal(feed.running, false);
  listeners.X(createSample(3, 1));
  listeners.Y(createSample(3, 2));
  t.equal(feed.running, true);
  listeners.X(undefined);
  t.equal(feed.running, false);
});

const PERIOD_MS = 100;

/** The health of Axis is a warning at Position 1, and an error at 2. Reading it fails at -1. */
async function startPathSource(t, path = 'Axis.Position') {
  const clock = new VirtualClock('manual');
  const axis = { position: 0 };
  const getPosition = () => (axis.position < 0 ? Promise.reject(new UnavailableError('No reply.')) : axis.position);
  const checkPosition = (position) => [undefined, { warning: 'Warning.' }, 'Error.'][position];
  const nodes = {
    Position: variable('', { type: 'int', get: getPosition }),
    Name: local('', 'text'),
    Mode: variable('', { type: 'enum', enum: { 0: 'Off' }, get: () => 'Off' }),
  };
  const Axis = device('', nodes, { health: [check('Position', ['Position'], checkPosition)] });
  const root = await createSoftwareTree(t, { Axis }, clock);
  const source = {};
  const feed = {
    root,
    settings: { source: 'path', from: [path], periodMs: PERIOD_MS },
    onPulse: (listener) => (source.onPulse = listener),
    onClose: (cancel) => (source.stopPolling = cancel),
    put: (_, values, quality, measured) => Object.assign(source, { values, quality, measured }),
  };
  await startSource(feed, 0);
  const measureAfter = async (delayMs) => {
    await clock.advance(delayMs);
    source.onPulse({});
    return source.quality;
  };
  return { axis, source, measureAfter };
}

t.test("the quality of a path is its device's health", async (t) => {
  const { axis, source, measureAfter } = await startPathSource(t);
  for (const [position, quality] of ['good', 'minor', 'invalid'].entries()) {
    axis.position = position;
    t.strictSame([await measureAfter(2 * PERIOD_MS), source.values], [quality, [position]]);
  }
});

t.test('a path is stale after a failed read', async (t) => {
  const { axis, measureAfter } = await startPathSource(t);
  await measureAfter(PERIOD_MS / 2);
  axis.position = -1;
  t.equal(await measureAfter(PERIOD_MS), 'stale');
});

t.test('a path is stale after three periods without a read', async (t) => {
  const { source, measureAfter } = await startPathSource(t);
  await measureAfter(PERIOD_MS / 2);
  source.stopPolling();
  t.equal(await measureAfter(2.5 * PERIOD_MS), 'good');
  t.equal(await measureAfter(1), 'stale');
});

for (const path of ['Axis', 'Axis.Name', 'Axis.Mode']) {
  t.test(`the path ${path} is rejected`, (t) => t.rejects(startPathSource(t, path), /must be a numeric scalar/));
}

t.test('an emulated BPM has an amplitude of 0.1 mm', async (t) => {
  const measurements = [];
  const feed = {
    settings: { source: 'emulate' },
    onPulse: (listener) => listener({ timestamp: { seconds: 2, nanoseconds: 0 } }),
    put: (_, values) => measurements.push(values),
  };
  await startSource(feed, 0);
  t.strictSame(measurements, [[0, 0.1, 1.5e9]]);
});

function createAngleFeed() {
  const measurements = [];
  const source = { measurements };
  const feed = {
    onPulse: (listener) => (source.registerPulse = (longPulseId) => listener({ longPulseId, timestamp: longPulseId })),
    put: (...measurement) => measurements.push(measurement),
  };
  const processEvents = createAngleConsumer(feed, { sign: -1, countsPerMicroradian: 10, offsetMicroradians: 5 });
  source.processEvents = processEvents;
  source.addEvent = (pulseId, { damage = 0, errors = 0, latches = 0 } = {}) =>
    processEvents({
      count: 1,
      pulseId: [pulseId],
      position: [pulseId],
      damage: [damage],
      errors: [errors],
      latches: [latches],
    });
  return source;
}

t.test('the angle of a pulse is supplied once, whether its event or its announcement is first', async (t) => {
  const { registerPulse, addEvent, measurements } = createAngleFeed();
  for (const pulseId of [10, 20]) addEvent(pulseId);
  registerPulse(10);
  registerPulse(30);
  for (const pulseId of [25, 30, 30]) addEvent(pulseId);
  t.strictSame(measurements, [
    [10, [4], 'good'],
    [30, [2], 'good'],
  ]);
});

for (const [flags, quality] of [
  [{ damage: 1 }, 'invalid'],
  [{ latches: SampleLatch.E }, 'invalid'],
  [{ latches: SampleLatch.P }, 'minor'],
  [{ errors: 1 }, 'minor'],
]) {
  t.test(`the angle of an event with ${JSON.stringify(flags)} is ${quality}`, async (t) => {
    const { registerPulse, addEvent, measurements } = createAngleFeed();
    addEvent(10, flags);
    registerPulse(10);
    t.strictSame(measurements, [[10, [4], quality]]);
  });
}

t.test('the timestamp of a path is the time of its last read', async (t) => {
  const unixTimeMs = 1.8e12;
  t.capture(Date, 'now', () => unixTimeMs);
  const { source, measureAfter } = await startPathSource(t);
  await measureAfter(PERIOD_MS / 2);
  t.strictSame(source.measured, toTimestamp(unixTimeMs - PERIOD_MS / 2));
});

t.test("a row beyond the batch's count supplies no angle", async (t) => {
  const { registerPulse, processEvents, measurements } = createAngleFeed();
  registerPulse(20);
  processEvents({ count: 1, pulseId: [10, 20], position: [10, 20], damage: [], errors: [], latches: [] });
  t.strictSame(measurements, []);
});
