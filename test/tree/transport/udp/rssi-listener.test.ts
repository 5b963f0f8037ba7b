// The expected behaviour is that of surf's RssiRxFsm, RssiMonitor, RssiConnFsm and UdpEngineRx.
import t from 'tap';
import { Packetizer } from '../../../../tree/protocol/packetizer.ts';
import { Flag, LOCAL_PARAMETERS } from '../../../../tree/protocol/rssi.ts';
import * as srp from '../../../../tree/protocol/srp.ts';
import { FRAME_START } from '../../../../tree/transport/link.ts';
import { SYN, createPeer, startServer } from './rssi-peers.ts';

const SYN_ACK = Flag.syn | Flag.ack;

async function startConnected(t) {
  const server = await startServer(t);
  const holder = await createPeer(t, server);
  await holder.connect();
  return { advance: server.advance, holder, other: await createPeer(t, server) };
}

t.test('a SYN is ignored while a connection is open, and the connection survives', async (t) => {
  const { holder, other } = await startConnected(t);
  t.strictSame(await other.send({ ...SYN, sequence: 77 }), []);
  t.strictSame(await holder.send({ flags: Flag.ack | Flag.null, sequence: 11, ack: 128 }), [Flag.ack]);
});

t.test('each ignored SYN restarts the null timeout', async (t) => {
  const { advance, other } = await startConnected(t);
  for (let attempt = 0; attempt < 4; attempt++) {
    await advance(2200);
    t.strictSame(await other.send(SYN), []);
  }
  await advance(3500);
  t.strictSame(await other.send(SYN), [SYN_ACK]);
});

t.test('an unacknowledged reply is retransmitted to the last sender', async (t) => {
  const { advance, holder, other } = await startConnected(t);
  const request = srp.encodeRequest({ opcode: srp.Opcode.read, id: 1, address: 0, sizeBytes: 4, timeoutTicks: 0 });
  const [payload] = new Packetizer(1, 1024).split(request, 0, FRAME_START);
  await holder.send({ flags: Flag.ack, sequence: 11, ack: 128, payload });
  const reply = holder.received.find((segment) => segment.payload);
  await other.send(SYN);
  const holderCount = holder.received.length;
  await advance(100);
  t.strictSame(other.received.at(-1), reply);
  t.equal(holder.received.length, holderCount);
});

t.test('an idle server sends nothing until the RST of its null timeout', async (t) => {
  const { advance, holder } = await startConnected(t);
  await advance(3600);
  t.strictSame(
    holder.received.map(({ flags }) => flags),
    [SYN_ACK, Flag.reset],
  );
});

t.test('a RST closes the connection only if its sequence number is in range', async (t) => {
  const { holder, other } = await startConnected(t);
  await holder.send({ flags: Flag.reset, sequence: 12, ack: 128 });
  t.strictSame(await other.send(SYN), []);
  await holder.send({ flags: Flag.reset, sequence: 11, ack: 128 });
  t.strictSame(await other.send(SYN), [SYN_ACK]);
});

t.test('without a connection, a segment other than SYN gets no response', async (t) => {
  const peer = await createPeer(t, await startServer(t));
  t.strictSame(await peer.send({ flags: Flag.ack | Flag.null, sequence: 11, ack: 128 }), []);
});

for (const [name, segment] of [
  ['an ACK flag', { ...SYN, flags: SYN_ACK }],
  ['a window of 0', { ...SYN, parameters: { ...LOCAL_PARAMETERS, window: 0 } }],
] as const) {
  t.test(`a SYN with ${name} gets no response`, async (t) => {
    const peer = await createPeer(t, await startServer(t));
    t.strictSame(await peer.send(segment), []);
  });
}

t.test('a RST cancels the handshake', async (t) => {
  const peer = await createPeer(t, await startServer(t));
  await peer.send(SYN);
  await peer.send({ flags: Flag.reset, sequence: 11, ack: 128 });
  t.strictSame(await peer.send({ flags: Flag.ack | Flag.null, sequence: 11, ack: 128 }), []);
});

t.test('a register request to a destination other than 0 gets no reply', async (t) => {
  const { holder } = await startConnected(t);
  const request = srp.encodeRequest({ opcode: srp.Opcode.read, id: 1, address: 0, sizeBytes: 4, timeoutTicks: 0 });
  const [payload] = new Packetizer(1, 1024).split(request, 1, FRAME_START);
  await holder.send({ flags: Flag.ack, sequence: 11, ack: 128, payload });
  t.equal(
    holder.received.some((segment) => segment.payload),
    false,
  );
});
