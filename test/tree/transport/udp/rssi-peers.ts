// An emulated RSSI port on a manual clock, and loopback sockets that send to it.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Flag, LOCAL_PARAMETERS, type Segment, decodeSegment, encodeSegment } from '../../../../tree/protocol/rssi.ts';
import { serveUdp } from '../../../../tree/transport/udp/udp-server.ts';
import { createTestBus } from '../test-board.ts';

export const LOOPBACK = '127.0.0.1';
export const SYN: Segment = { flags: Flag.syn, sequence: 10, ack: 0, parameters: LOCAL_PARAMETERS };

export async function startServer(t) {
  const clock = new VirtualClock('manual');
  const server = await serveUdp({ bus: createTestBus() }, { clock });
  t.after(() => server.close());
  /** In steps of 10 ms, each of which lets the sockets deliver their datagrams. */
  const advance = async (durationMs: number) => {
    for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 10) await clock.advance(10);
  };
  return { clock, port: server.port, advance };
}

export async function bindSocket(t) {
  const socket = createSocket('udp4');
  await once(socket.bind(0, LOOPBACK), 'listening');
  t.after(() => socket.close());
  return socket;
}

/** A socket that sends the segments that a test specifies, and records those that it receives. */
export async function createPeer(t, { port, advance }) {
  const socket = await bindSocket(t);
  const received: Segment[] = [];
  socket.on('message', (datagram) => received.push(decodeSegment(datagram)));
  /** Returns the flags of the segments received within 40 ms. */
  const send = async (segment: Segment) => {
    const previousCount = received.length;
    await new Promise((resolve) => socket.send(encodeSegment(segment), port, LOOPBACK, resolve));
    await advance(40);
    return received.slice(previousCount).map(({ flags }) => flags);
  };
  const connect = async () => {
    await send(SYN);
    await send({ flags: Flag.ack, sequence: 11, ack: 128 });
  };
  return { received, send, connect };
}
