// The remote peer of each link scheme, with replies that are dropped, duplicated, delayed, truncated or corrupted.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { Pull, Push } from 'zeromq';
import { openPseudoTerminal } from '../../../tree/transport/serial/pty-server.ts';
import { SrpEndpoint } from '../../../tree/transport/srp/srp-endpoint.ts';
import { handleMemoryRequest, serveTcpStream } from '../../../tree/transport/tcp/tcp-server.ts';
import { UartEndpoint } from '../../../tree/transport/uart/uart-endpoint.ts';
import { serveUdp } from '../../../tree/transport/udp/udp-server.ts';
import { needsMockDriver, startDatadev } from '../../support/datadev/mock-driver.ts';
import { findFreePort } from '../../support/ports.ts';
import { SEED, createRandomIntegers } from '../../support/seeded.ts';
import { needsUmockdev, startCp2105 } from '../../support/usb/cp2105.ts';
import { createTestBus } from './test-board.ts';

/** Maps a reply to the replies that are delivered. `corrupt` must change a field that the protocol validates. */
function createFaultInjector(oneIn, corrupt) {
  const random = createRandomIntegers(SEED);
  let delayedReplies = [];
  const injectFault = (reply) => {
    const lateReplies = delayedReplies;
    delayedReplies = [];
    if (random(oneIn) > 0) return [...lateReplies, reply];
    injectFault.count++;
    const faults = [
      () => [],
      () => [reply, reply],
      () => {
        delayedReplies = [reply];
        return [];
      },
      () => [reply.slice(0, random(reply.length))],
      () => [corrupt(reply)],
    ];
    return [...lateReplies, ...faults[random(faults.length)]()];
  };
  injectFault.count = 0;
  return injectFault;
}

const createBitFlipper = (offset) => (bytes) =>
  Uint8Array.from(bytes, (byte, index) => (index === offset ? byte ^ 4 : byte));

/** The handler returns at most one frame, so an extra reply is deferred until a request whose reply is dropped. */
function createSrpPeer(oneIn) {
  const endpoint = new SrpEndpoint(createTestBus());
  const injectFault = createFaultInjector(oneIn, createBitFlipper(8));
  let deferredReply;
  const handleRequest = (request, flags) => {
    const replies = injectFault(endpoint.handleRequest(request, flags));
    if (replies.length === 0) return deferredReply;
    if (replies.length > 1) deferredReply = replies[0];
    return replies.at(-1);
  };
  return { handleRequest, injectFault };
}

async function startUartPeer(t, oneIn) {
  const endpoint = new UartEndpoint(createTestBus());
  const injectFault = createFaultInjector(oneIn, (text) => `${text.slice(0, 4)}#${text.slice(5)}`);
  const terminal = await openPseudoTerminal((text) => terminal.send(injectFault(endpoint.handleInput(text)).join('')));
  t.after(() => terminal.close());
  return { path: terminal.path, injectFault };
}

async function startRelay(t, port, injectFault) {
  const socket = createSocket('udp4');
  let client;
  socket.on('message', (datagram, from) => {
    if (from.port !== port) client = from.port;
    for (const packet of injectFault(datagram)) socket.send(packet, from.port === port ? client : port, '127.0.0.1');
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  t.after(() => socket.close());
  return socket.address().port;
}

export const REMOTE_PEERS = {
  tcp: {
    async start(t, oneIn) {
      const srp = createSrpPeer(oneIn);
      const server = await serveTcpStream({ bus: createTestBus(), srp });
      t.after(() => server.close());
      return { url: server.url, injectFault: srp.injectFault };
    },
  },
  // Uses libzmq, as Rogue does.
  'tcp+mem': {
    async start(t, oneIn) {
      const bus = createTestBus();
      const port = await findFreePort(2);
      const pull = new Pull();
      const push = new Push({ linger: 0 });
      const injectFault = createFaultInjector(oneIn, (parts) => parts.with(1, createBitFlipper(0)(parts[1])));
      await Promise.all([pull.bind(`tcp://127.0.0.1:${port}`), push.bind(`tcp://127.0.0.1:${port + 1}`)]);
      t.after(() => [pull, push].forEach((socket) => socket.close()));
      (async () => {
        for await (const request of pull)
          for (const reply of injectFault(handleMemoryRequest(bus, request)))
            if (reply.length > 0) await push.send(reply);
      })();
      return { url: `tcp+mem://127.0.0.1:${port}`, injectFault };
    },
  },
  udp: {
    async start(t, oneIn) {
      const server = await serveUdp({ bus: createTestBus() });
      t.after(() => server.close());
      const injectFault = createFaultInjector(oneIn, createBitFlipper(2));
      return {
        url: server.url.replace(`:${server.port}`, `:${await startRelay(t, server.port, injectFault)}`),
        injectFault,
      };
    },
  },
  serial: {
    async start(t, oneIn) {
      const { path, injectFault } = await startUartPeer(t, oneIn);
      return { url: `serial:${path}`, injectFault };
    },
  },
  usb: {
    options: needsUmockdev,
    async start(t, oneIn) {
      const { path, injectFault } = await startUartPeer(t, oneIn);
      return { url: 'usb:10c4:ea70?serial=00a1b2c3', injectFault, env: (await startCp2105(t, path)).env };
    },
  },
  pcie: {
    options: needsMockDriver,
    async start(t, oneIn) {
      const { handleRequest, injectFault } = createSrpPeer(oneIn);
      const driver = await startDatadev({ card: createTestBus(), destinations: { 256: handleRequest } });
      t.after(() => driver.close());
      return { url: 'pcie:/dev/datadev_0?lane=1', injectFault, env: driver.env };
    },
  },
};
