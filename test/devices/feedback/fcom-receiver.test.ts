import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import t from 'tap';
import { FcomReceiver } from '../../../devices/feedback/fcom-receiver.ts';
import { OMITTED } from '../../../devices/feedback/fcom-sender.ts';
import { createId } from '../../../tree/protocol/fcom.ts';
import { openLoopback, receiveBlobs } from './fcom-loopback.ts';
import { createData } from './network/test-area.ts';

const IDS = [createId(8, 8), createId(8, 9), createId(8, 10)];
const TIMEOUT_MS = 100;

async function openReceiver(t) {
  const loopback = await openLoopback(
    t,
    IDS.map((id) => ({ id })),
  );
  /** Resolves when the blobs of the devices in `indexes` have been received. */
  const sendPulse = (pulseId, indexes) => {
    for (const index of IDS.keys())
      loopback.area.putData(index, { ...createData(pulseId), quality: indexes.includes(index) ? 0 : OMITTED });
    return receiveBlobs(loopback.receiver, indexes.length);
  };
  return { ...loopback, sendPulse };
}

const listPulseIds = ({ blobs }) => Array.from(blobs.values(), ({ tsLo }) => tsLo);

t.test('get returns the latest blob of a subscribed id', async (t) => {
  const { receiver, sendPulse } = await openReceiver(t);
  receiver.subscribe(IDS[0]);
  t.equal(receiver.get(IDS[0]), undefined);
  await sendPulse(3, [0, 1]);
  await sendPulse(6, [0]);
  t.strictSame(receiver.get(IDS[0]).values, [6]);
  t.strictSame(receiver.counts, { datagrams: 2, blobs: 3, dropped: 0 });
});

t.test('subscriptions are reference-counted, and unsubscribing is idempotent', async (t) => {
  const { receiver } = await openReceiver(t);
  const unsubscribeFirst = receiver.subscribe(IDS[0]);
  const unsubscribeSecond = receiver.subscribe(IDS[0]);
  unsubscribeFirst();
  unsubscribeFirst();
  t.equal(receiver.get(IDS[0]), undefined);
  unsubscribeSecond();
  t.throws(() => receiver.get(IDS[0]), /0x10080008 has no subscription/);
  t.throws(() => receiver.waitForSet([IDS[0]], TIMEOUT_MS), /has no subscription/);
});

t.test('waitForSet combines only the requested blobs of one pulse', async (t) => {
  const { receiver, sendPulse } = await openReceiver(t);
  for (const id of IDS) receiver.subscribe(id);
  const pendingSet = receiver.waitForSet([IDS[0], IDS[1]], TIMEOUT_MS);
  await sendPulse(3, [0]);
  await sendPulse(6, [1, 2]);
  await sendPulse(9, [0, 1]);
  const set = await pendingSet;
  t.strictSame([set.complete, listPulseIds(set)], [true, [9, 9]]);
});

t.test('at its timeout, waitForSet returns the partial set', async (t) => {
  const { receiver, clock, sendPulse } = await openReceiver(t);
  for (const id of IDS) receiver.subscribe(id);
  const pendingSet = receiver.waitForSet(IDS, TIMEOUT_MS);
  await sendPulse(3, [1]);
  await clock.advance(TIMEOUT_MS);
  const set = await pendingSet;
  t.strictSame([set.complete, listPulseIds(set)], [false, [3]]);
});

t.test('a malformed datagram is counted and dropped', async (t) => {
  const { receiver, sendPulse } = await openReceiver(t);
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  socket.send('abc', receiver.port, '127.0.0.1', () => socket.close());
  await once(socket, 'close');
  await sendPulse(3, [0]);
  t.strictSame(receiver.counts, { datagrams: 2, blobs: 1, dropped: 1 });
});

t.test('a port in use is an unavailable error', async (t) => {
  const { receiver } = await openReceiver(t);
  await t.rejects(FcomReceiver.open({ bind: `127.0.0.1:${receiver.port}` }), { kind: 'unavailable' });
});
