import { randomUUID } from 'node:crypto';
import t from 'tap';
import { LinkStatus, createSingleFrameBatch } from '../../../../tree/transport/link.ts';
import { openSimulatorLink } from '../../../../tree/transport/tcp/simulator-link.ts';

const EVENT_CHANNEL = 1;

async function openMockSimulator(t, address = randomUUID()) {
  const bridge = { isClosed: false, receivers: new Map(), reply: Promise.withResolvers() };
  const status = new LinkStatus();
  const link = await openSimulatorLink(address, [EVENT_CHANNEL], async () => ({
    status,
    bus: { maxWords: 1, depth: 1, read: () => bridge.reply.promise },
    openStream: async (channel) => ({ status, receive: (receiver) => bridge.receivers.set(channel, receiver) }),
    close: async () => void (bridge.isClosed = true),
  }));
  t.after(() => link.close());
  const sendFrame = (byte, channel = EVENT_CHANNEL) =>
    bridge.receivers.get(channel)(createSingleFrameBatch(Uint8Array.of(byte)));
  return { link, bridge, sendFrame };
}

t.test('the event channel is connected when the link opens', async (t) => {
  const { bridge } = await openMockSimulator(t);
  t.strictSame([...bridge.receivers.keys()], [EVENT_CHANNEL]);
});

t.test('frames reach a user only while its stream is open, and are discarded otherwise', async (t) => {
  const { link, sendFrame } = await openMockSimulator(t);
  const received = [];
  await sendFrame(1);
  const stream = await link.openStream(EVENT_CHANNEL);
  const delivery = sendFrame(2);
  stream.receive((batch) => void received.push(batch.bytes[0]));
  await delivery;
  await stream.close();
  await sendFrame(3);
  t.strictSame(received, [2]);
});

t.test('another channel stays drained after its user has closed it', async (t) => {
  const { link, sendFrame } = await openMockSimulator(t);
  await (await link.openStream(2)).close();
  t.equal(sendFrame(1, 2), undefined);
});

t.test('closing waits for a pending reply', async (t) => {
  const { link, bridge } = await openMockSimulator(t);
  link.bus.read(0, 1);
  const closing = link.close();
  await new Promise(setImmediate);
  t.equal(bridge.isClosed, false);
  bridge.reply.resolve(Uint32Array.of(0));
  await closing;
  t.equal(bridge.isClosed, true);
});

t.test('a second client is rejected, and the first is named', async (t) => {
  const address = randomUUID();
  await openMockSimulator(t, address);
  await t.rejects(openMockSimulator(t, address), new RegExp(`in use by pid ${process.pid} `));
});
