// The data channels of each socket link, against its server on loopback.
import t from 'tap';
import { wallClock } from '../../../../tree/base/clock.ts';
import { FRAME_END_ERROR, FRAME_START, createSingleFrameBatch, getFrame } from '../../../../tree/transport/link.ts';
import { openTcpMemoryLink, openTcpStreamLink } from '../../../../tree/transport/tcp/tcp-link.ts';
import { serveTcpMemory, serveTcpStream } from '../../../../tree/transport/tcp/tcp-server.ts';
import { openUdpLink } from '../../../../tree/transport/udp/udp-link.ts';
import { serveUdp } from '../../../../tree/transport/udp/udp-server.ts';
import { createTestBus } from '../test-board.ts';

const OPTIONS = { clock: wallClock, timeoutMs: 5000, reach: 'srp' } as const;
const CHANNEL = 1;
const SCHEMES = {
  tcp: { serve: serveTcpStream, open: openTcpStreamLink },
  'tcp+mem': { serve: serveTcpMemory, open: openTcpMemoryLink },
  udp: { serve: serveUdp, open: openUdpLink },
  'udp with packetizer 2': { serve: (board) => serveUdp(board, { packetizer: 2 }), open: openUdpLink },
};

async function openEchoStream() {
  let receiver;
  return {
    send: (frame, flags) => receiver(createSingleFrameBatch(frame, flags)),
    receive: (callback) => (receiver = callback),
    close: async () => {},
  };
}

async function connectLink(t, { serve, open }, query = '', board = {}) {
  const server = await serve({
    bus: createTestBus(),
    channels: [{ channel: CHANNEL }],
    openStream: openEchoStream,
    ...board,
  });
  const link = await open(server.url + query, OPTIONS);
  t.after(() => link.close().then(() => server.close()));
  return link;
}

function receiveFrames(stream, frameCount: number) {
  const frames = [];
  return new Promise((resolve) => {
    stream.receive((batch) => {
      for (let index = 0; index < batch.count; index++)
        frames.push({ bytes: Buffer.from(getFrame(batch, index)).toString('hex'), flags: batch.flags[index] });
      if (frames.length === frameCount) resolve(frames);
    });
  });
}

for (const [name, scheme] of Object.entries(SCHEMES)) {
  t.test(`${name}: frames round-trip in order, with their flags`, async (t) => {
    const stream = await (await connectLink(t, scheme)).openStream(CHANNEL);
    await stream.send(Buffer.alloc(3000, 0xab));
    await stream.send(Uint8Array.of(2), FRAME_START | FRAME_END_ERROR);
    t.strictSame(await receiveFrames(stream, 2), [
      { bytes: 'ab'.repeat(3000), flags: FRAME_START },
      { bytes: '02', flags: FRAME_START | FRAME_END_ERROR },
    ]);
  });

  t.test(`${name}: a stream has one consumer, and can be reopened after it is closed`, async (t) => {
    const link = await connectLink(t, scheme);
    const stream = await link.openStream(CHANNEL);
    await t.rejects(link.openStream(CHANNEL), /already in use/);
    await stream.close();
    t.throws(() => stream.send(Uint8Array.of(1)), { reason: 'The link was closed.' });
    t.equal((await link.openStream(CHANNEL)).status.error, undefined);
    t.strictSame(await link.bus.read(0, 1), Uint32Array.of(0));
  });
}

t.test('tcp: a lane or channel out of range is rejected', async (t) => {
  const link = await connectLink(t, SCHEMES.tcp, '?laneStride=4');
  for (const [channel, lane] of [
    [2, 0],
    [-1, 0],
    [0, -1],
  ])
    await t.rejects(link.openStream(channel, lane), /channels 0 to 1; received/);
});

t.test('udp: a lane or channel out of range is rejected', async (t) => {
  const link = await connectLink(t, SCHEMES.udp);
  await t.rejects(link.openStream(0, 2), /has no lanes/);
  await t.rejects(link.openStream(256), /0 to 255; received 256/);
  await t.rejects(serveUdp({ bus: createTestBus(), channels: [{ channel: 0, lane: 2 }] }), /RSSI has no lanes/);
});

t.test('udp: a stream on the register port shares its connection', async (t) => {
  const server = await serveUdp({ bus: createTestBus() });
  const link = await openUdpLink(`${server.url}?streamPort=${server.port}`, OPTIONS);
  t.after(() => link.close().then(() => server.close()));
  const stream = await link.openStream(CHANNEL);
  t.equal(stream.status.error, undefined);
  await stream.close();
  t.strictSame(await link.bus.read(0, 1), Uint32Array.of(0));
});

t.test('udp: lane 1 receives raw datagrams', async (t) => {
  const openStream = async () => ({
    receive: (receiver) => receiver(createSingleFrameBatch(Uint8Array.of(7))),
    close: async () => {},
  });
  const link = await connectLink(t, SCHEMES.udp, '', { channels: [{ channel: 0, lane: 1 }], openStream });
  t.strictSame(await receiveFrames(await link.openStream(0, 1), 1), [{ bytes: '07', flags: FRAME_START }]);
});

t.test('udp: a datagram port above 65535 is rejected, and not bound modulo 65536', async (t) => {
  await t.rejects(
    serveUdp({ bus: createTestBus(), channels: [{ channel: 0, lane: 1 }] }, { port: 65_533 }),
    /the maximum port is 65535/,
  );
});

t.test('tcp: an empty frame is not forwarded', async (t) => {
  const openStream = async () => ({
    receive: (receiver) =>
      [new Uint8Array(0), Uint8Array.of(7)].forEach((frame) => receiver(createSingleFrameBatch(frame))),
    close: async () => {},
  });
  const link = await connectLink(t, SCHEMES.tcp, '', { openStream });
  t.strictSame(await receiveFrames(await link.openStream(CHANNEL), 1), [{ bytes: '07', flags: FRAME_START }]);
});
