import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import t from 'tap';
import { PacketReceiver, convertToMicroradians } from '../../../../devices/encoder/absolute/packet-receiver.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { PACKET, createDatagram } from './test-packet.ts';

const clock = new VirtualClock('manual');

async function bindSocket(host) {
  const socket = createSocket('udp4');
  await once(socket.bind(0, host), 'listening');
  return socket;
}

/** Sends each `[host, datagram]` to a receiver on loopback, and resolves when the packet with frameCount 9 is received. */
async function receiveDatagrams(t, options, datagrams) {
  const probe = await bindSocket('127.0.0.1');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const unusedPlc = {};
  const receiver = new PacketReceiver({ listen: `127.0.0.1:${port}`, ...options }, unusedPlc, clock);
  t.teardown(() => receiver.close());
  await receiver.open();
  await receiver.open();
  const { promise, resolve } = Promise.withResolvers();
  receiver.listeners.add(({ frameCount }) => frameCount === 9 && resolve(receiver));
  for (const [host, datagram] of datagrams) {
    const socket = await bindSocket(host);
    socket.send(datagram, port, '127.0.0.1', () => socket.close());
    await once(socket, 'close');
  }
  return promise;
}

t.test('a denominator of 0 means an unscaled value', async (t) => {
  t.strictSame([convertToMicroradians(PACKET), convertToMicroradians({ ...PACKET, scaleDenominator: 0 })], [50, 100]);
});

t.test('the first host to send a valid packet is the PLC', async (t) => {
  const receiver = await receiveDatagrams(t, {}, [
    ['127.0.0.2', Buffer.alloc(3)],
    ['127.0.0.1', createDatagram()],
    ['127.0.0.2', createDatagram()],
    ['127.0.0.1', createDatagram({ frameCount: 9 })],
  ]);
  t.hasStrict(receiver, { unknownSenderCount: 1, queue: { counts: { received: 2, malformed: 1 } } });
});

t.test('`from` selects the PLC', async (t) => {
  const receiver = await receiveDatagrams(t, { from: '127.0.0.2' }, [
    ['127.0.0.1', createDatagram()],
    ['127.0.0.2', createDatagram({ frameCount: 9 })],
  ]);
  t.strictSame([receiver.unknownSenderCount, receiver.latest], [1, { ...PACKET, frameCount: 9 }]);
});

t.test(
  'an emulated PLC is connected from open to close, and a malformed datagram keeps the latest packet',
  async (t) => {
    const plc = {};
    const receiver = new PacketReceiver({ listen: 'sim:' }, plc, clock);
    await receiver.open();
    for (const datagram of [createDatagram(), createDatagram({ majorVersion: 4 })]) plc.send(datagram);
    receiver.close();
    t.strictSame([receiver.latest, plc.send], [PACKET, undefined]);
  },
);

t.test('a missing emulated PLC and a port in use are errors', async (t) => {
  await t.rejects(new PacketReceiver({ listen: 'sim:' }, undefined, clock).open(), /requires an emulated XPM/);
  const socket = await bindSocket('127.0.0.1');
  t.teardown(() => socket.close());
  const receiver = new PacketReceiver({ listen: `127.0.0.1:${socket.address().port}` }, undefined, clock);
  await t.rejects(receiver.open(), { kind: 'unavailable' });
});
