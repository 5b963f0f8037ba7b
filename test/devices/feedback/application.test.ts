import { join } from 'node:path';
import t from 'tap';
import { Application } from '../../../devices/feedback/application.ts';
import { FcomReceiver } from '../../../devices/feedback/fcom-receiver.ts';
import { SLOTS } from '../../../devices/feedback/network/data-area.ts';
import { QUALITIES } from '../../../devices/feedback/quality.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { createId } from '../../../tree/protocol/fcom.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { receiveBlobs } from './fcom-loopback.ts';
import { createPulse } from './network/test-area.ts';

/** The script passes its feed to the test. */
const SCRIPT = join(t.testdir({ 'feed.mjs': 'export default (feed) => feed.settings.onStart(feed);' }), 'feed.mjs');
const TIMEOUT_MS = 6;
const getTimestamp = (pulseId) => createPulse(pulseId).timestamp;

/** Starts an application with one device. Its clock is manual, so that only the test announces pulses. */
async function startApplication(t, settings = {}, deviceSettings = {}) {
  const clock = new VirtualClock('manual');
  const receiver = await FcomReceiver.open({ bind: '127.0.0.1:0' });
  let feed;
  const device = { name: 'A', location: 'f.yml:3:5', source: 'script', from: [SCRIPT], elements: ['X', 'Y'] };
  const application = new Application(
    {
      pulses: 'emulator',
      timeslots: [1],
      send: 'every',
      timeoutMs: TIMEOUT_MS,
      fcom: { to: `127.0.0.1:${receiver.port}` },
      devices: [{ ...device, id: createId(8, 8), type: 'double', onStart: (next) => (feed = next), ...deviceSettings }],
      ...settings,
    },
    clock,
  );
  t.teardown(() => Promise.all([application.close(), receiver.close()]));
  const root = await createSoftwareTree(t, { Feedback: application.nodes });
  await application.start(root);
  const registerPulse = (pulseId, beam = {}, ageMs = 0) =>
    application.registerPulse({ ...createPulse(pulseId), hasBeam: true, ...beam }, ageMs);
  return { application, nodes: root.Feedback, feed, receiver, registerPulse };
}

const DEFLECTED = { destination: 2 };
const NO_BEAM = { hasBeam: false };

for (const [title, beam, values, reportedQuality, expectedQuality] of [
  ['a complete measurement', {}, [1, 2], undefined, 'good'],
  ['a listed destination', { destination: 1 }, [1, 2], 'minor', 'minor'],
  ['an unlisted destination', DEFLECTED, [1, 2], 'good', 'noBeam'],
  ['a pulse without beam', NO_BEAM, [1, 2], 'major', 'noBeam'],
  ['a stale value without beam', NO_BEAM, [], 'stale', 'stale'],
  ['a missing element', {}, [1], 'good', 'invalid'],
  ['a NaN', {}, [1, NaN], 'good', 'invalid'],
  ['an unknown quality', {}, [1, 2], 'toString', 'invalid'],
]) {
  t.test(`${title} is sent as ${expectedQuality}`, async (t) => {
    const { feed, receiver, registerPulse } = await startApplication(t, {}, { destinations: [1] });
    registerPulse(3, beam);
    feed.put(getTimestamp(3), values, reportedQuality);
    t.equal((await receiveBlobs(receiver, 1))[0].status, QUALITIES[expectedQuality].status);
  });
}

t.test('a device without destinations is never deflected', async (t) => {
  const { feed, receiver, registerPulse } = await startApplication(t, { deflected: 'omit', notRunning: 'omit' });
  registerPulse(3, DEFLECTED);
  feed.put(getTimestamp(3), [1, 2]);
  t.hasStrict(await receiveBlobs(receiver, 1), [{ status: 0, values: [1, 2] }]);
});

for (const [type, placeholder] of [
  ['double', NaN],
  ['int32', 0],
]) {
  t.test(`a stopped ${type} device is sent as notRunning with ${placeholder}, and gets no pulse`, async (t) => {
    const { feed, receiver, registerPulse } = await startApplication(t, {}, { type });
    feed.onPulse(() => t.fail('The listener was called.'));
    feed.running = false;
    registerPulse(3);
    const [{ status, values }] = await receiveBlobs(receiver, 1);
    t.strictSame([status, values.map(String)], [QUALITIES.notRunning.status, [`${placeholder}`, `${placeholder}`]]);
  });
}

t.test('omit sends no blob for a deflected or stopped device', async (t) => {
  const settings = { deflected: 'omit', notRunning: 'omit' };
  const { feed, receiver, registerPulse } = await startApplication(t, settings, { destinations: [1] });
  feed.onPulse(({ timestamp }) => feed.put(timestamp, [1, 2]));
  registerPulse(3, DEFLECTED);
  feed.running = false;
  registerPulse(6);
  feed.running = true;
  registerPulse(9);
  t.equal((await receiveBlobs(receiver, 1))[0].tsLo, 9);
});

t.test('send: beam skips a pulse without beam, and does not count its value as late', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t, { send: 'beam' });
  const pulseIds = [];
  feed.onPulse(({ timestamp }) => pulseIds.push(timestamp.nanoseconds));
  registerPulse(3, NO_BEAM);
  feed.put(getTimestamp(3), [1, 2]);
  registerPulse(6);
  feed.put(getTimestamp(6), [1, 2]);
  t.strictSame([pulseIds, await nodes.Pulses.get(), await nodes.Late.get()], [[6], 1, 0]);
});

t.test('an early value is buffered until its pulse is announced', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t);
  feed.put(getTimestamp(6), [1, 2]);
  registerPulse(3);
  t.equal(await nodes.Sent.get(), 0);
  registerPulse(6);
  const counts = await nodes.readAll(['Pulses', 'TimedOut', 'Sent', 'Missing', 'Late', 'SendFailures']);
  t.strictSame(
    counts.map(({ value }) => value),
    [2, 1, 1, 1, 0, 0],
  );
});

t.test('an early value is late if it is replaced, or its pulse is skipped', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t);
  feed.put(getTimestamp(3), [1, 2]);
  feed.put(getTimestamp(6), [1, 2]);
  t.equal(await nodes.Late.get(), 1);
  registerPulse(9);
  registerPulse(12);
  t.equal(await nodes.Late.get(), 2);
});

t.test('a value is matched with the last 16 pulses only', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t, { send: 'beam' });
  for (let pulseId = 0; pulseId <= SLOTS; pulseId++) registerPulse(pulseId, NO_BEAM);
  feed.put(getTimestamp(1), [1, 2]);
  t.equal(await nodes.Late.get(), 0);
  feed.put(getTimestamp(0), [1, 2]);
  t.equal(await nodes.Late.get(), 1);
});

t.test('the latency is measured from the time of the pulse', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t);
  registerPulse(3, {}, 1.5);
  feed.put(getTimestamp(3), [1, 2]);
  t.equal(await nodes.LatencyMedian.get(), 1.5);
});

t.test('the health check fails after 1500 ms without a pulse', async (t) => {
  const { nodes, registerPulse } = await startApplication(t);
  registerPulse(3, {}, 1500);
  t.hasStrict(await nodes.health(), [{ severity: 'ok' }]);
  registerPulse(6, {}, 1501);
  t.match((await nodes.health())[0].message, /No pulse was received for 1500 ms/);
});

t.test('the error of a source has the location of its device', async (t) => {
  await t.rejects(startApplication(t, {}, { from: [`${SCRIPT}.missing`] }), { message: /^f.yml:3:5: Cannot start/ });
});

t.test('a value for a pulse that is newer than the last registered pulse is buffered', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t);
  registerPulse(3);
  feed.put(getTimestamp(6), [1, 2]);
  registerPulse(6);
  t.strictSame([await nodes.Sent.get(), await nodes.Late.get()], [1, 0]);
});

t.test('a value for an unknown earlier pulse is counted as late once', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t);
  registerPulse(6);
  feed.put(getTimestamp(3), [1, 2]);
  registerPulse(9);
  t.strictSame([await nodes.Sent.get(), await nodes.Late.get()], [0, 1]);
});

t.test('an application without FCOM counts its pulses', async (t) => {
  const { feed, nodes, registerPulse } = await startApplication(t, { fcom: undefined }, { id: undefined });
  registerPulse(3);
  feed.put(getTimestamp(3), [1, 2]);
  t.equal(await nodes.Pulses.get(), 1);
});
