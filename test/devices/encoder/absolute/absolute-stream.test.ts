import t from 'tap';
import { AbsoluteStream } from '../../../../devices/encoder/absolute/absolute-stream.ts';
import { PacketQueue } from '../../../../devices/encoder/absolute/packet-queue.ts';
import { createFit } from '../../../../devices/encoder/absolute/polynomial-fit.ts';
import { BUCKETS_PER_SECOND } from '../../../../devices/timing/buckets.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { createEventBatch } from '../quadrature/event-batch.ts';
import { PACKET } from './test-packet.ts';

const BOTH_GROUPS = 0b11;
const SPACING_100_HZ = 9100;
const LAST_PACKET_TIMEOUT_MS = 500;

/** `output` has the pulse ids that the interpolator forwards, and the names of the transitions. */
async function startStream(rateName = '100Hz', receiverGroup = 0) {
  const clock = new VirtualClock();
  const queue = new PacketQueue();
  const errors = [];
  const output = [];
  const consumer = {
    events: ({ pulseId, count }) => void output.push(...pulseId.subarray(0, count)),
    transition: ({ name }) => void output.push(name),
  };
  const rate = parseRate(rateName, 'slowest-first');
  const options = { clock, queue, rate, receiverGroup, group: 1, fit: await createFit(1, 2), cycleNs: 1e6 };
  const stream = new AbsoluteStream({ ...options, warn() {}, abort: (error) => errors.push(error) }, consumer);
  const observer = stream.createObserver(stream.interpolator);
  const addEvent = (pulseId, groups = BOTH_GROUPS) => observer.events(createEventBatch([{ pulseId, groups }]));
  stream.startMatching();
  return { stream, clock, queue, errors, output, consumer, observer, addEvent };
}

for (const [rateName, receiverGroup, expected] of [
  ['1kHz', 0, true],
  ['1kHz', 1, false],
  ['100Hz', 0, false],
  ['code272', 0, false],
]) {
  t.test(`at ${rateName} with the receiver in group ${receiverGroup}, needsMarkerCount is ${expected}`, async (t) => {
    t.equal((await startStream(rateName, receiverGroup)).stream.needsMarkerCount, expected);
  });
}

t.test('an event code that is too fast aborts the run once', async (t) => {
  const { addEvent, errors } = await startStream('code272');
  for (const pulseId of [1000, 5000]) addEvent(pulseId);
  t.equal(errors.length, 0);
  for (const pulseId of [5100, 5200]) addEvent(pulseId);
  t.equal(errors.length, 1);
});

t.test('without a trigger, an event is forwarded after 5 s', async (t) => {
  const { addEvent, output } = await startStream('code272');
  for (const pulseId of [10, 20, 15 + 5 * BUCKETS_PER_SECOND]) addEvent(pulseId, 1);
  t.strictSame(output, [10]);
});

for (const [transition, expectedCount] of [
  [{ name: 'SlowUpdate', merged: false }, 2],
  [{ name: 'SlowUpdate', merged: true }, 3],
  [{ name: 'BeginStep' }, 3],
]) {
  t.test(`${JSON.stringify(transition)} on the second of 3 markers leaves ${expectedCount} triggers`, async (t) => {
    const { stream, observer, addEvent } = await startStream();
    addEvent(SPACING_100_HZ);
    observer.transition({ ...transition, pulseId: 2 * SPACING_100_HZ });
    addEvent(3 * SPACING_100_HZ);
    t.equal(stream.log.count, expectedCount);
  });
}

for (const [arrivalMs, expectedMs] of [
  [0, 0],
  [12, 15],
  [1000, LAST_PACKET_TIMEOUT_MS],
]) {
  t.test(`if the last packet arrives at ${arrivalMs} ms, Disable is forwarded at ${expectedMs} ms`, async (t) => {
    const { stream, clock, queue, observer, addEvent } = await startStream();
    addEvent(SPACING_100_HZ);
    const addPacket = () => queue.addPacket(PACKET, clock.nowNs());
    if (arrivalMs === 0) addPacket();
    else t.teardown(clock.after(arrivalMs, addPacket));
    await observer.transition({ name: 'Disable', pulseId: SPACING_100_HZ + 1 });
    t.strictSame([clock.nowMs(), stream.finishing !== undefined], [expectedMs, arrivalMs > 0]);
  });
}

t.test("only the cross-checked stream's Disable waits for the pairing", async (t) => {
  const { stream, output, consumer } = await startStream();
  const checker = stream.createCrossChecker({ markDisable: () => output.push('marked') }, consumer);
  checker.transition({ name: 'SlowUpdate' });
  const pendingDisable = checker.transition({ name: 'Disable' });
  t.strictSame(output, ['SlowUpdate']);
  stream.release();
  await pendingDisable;
  t.strictSame(output, ['SlowUpdate', 'marked', 'Disable']);
});

for (const [markerCount, expected] of [
  [undefined, { count: 1, isComplete: false }],
  [3, { count: 3, isComplete: true }],
]) {
  t.test(`at Disable, a marker count of ${markerCount} results in ${expected.count} triggers`, async (t) => {
    const { stream, observer, addEvent } = await startStream();
    addEvent(SPACING_100_HZ);
    stream.markerCount = markerCount;
    await observer.transition({ name: 'Disable', pulseId: SPACING_100_HZ + 1 });
    t.strictSame({ count: stream.log.count, isComplete: stream.log.isComplete }, expected);
  });
}

t.test('packets are still queued after a SlowUpdate', async (t) => {
  const { queue, observer } = await startStream();
  await observer.transition({ name: 'SlowUpdate', pulseId: 1 });
  queue.addPacket(PACKET, 0);
  t.equal(queue.entries.length, 1);
});

t.test('at 1 Hz, the timeout of an event is longer than 5 s', async (t) => {
  const { addEvent, output } = await startStream('1Hz');
  for (const pulseId of [10, 6 * BUCKETS_PER_SECOND]) addEvent(pulseId, 1);
  t.strictSame(output, []);
  addEvent(12 * BUCKETS_PER_SECOND, 1);
  t.strictSame(output, [10]);
});
