import t from 'tap';
import { Flag, LOCAL_PARAMETERS, decodeSegment, encodeSegment } from '../../../../tree/protocol/rssi.ts';
import { openUdpLink } from '../../../../tree/transport/udp/udp-link.ts';
import { LOOPBACK, bindSocket, createPeer, startServer } from './rssi-peers.ts';

/** Opens a link through a relay that can drop datagrams, and that records the time of each SYN. */
async function openRelayedLink(t, { clock, port, advance }, options = {}) {
  const socket = await bindSocket(t);
  const relay = { dropCount: 0, synResponse: undefined, synTimesMs: [], ...options };
  let clientPort;
  socket.on('message', (datagram, sender) => {
    const isFromServer = sender.port === port;
    if (!isFromServer) clientPort = sender.port;
    if (decodeSegment(datagram).flags === Flag.syn) {
      relay.synTimesMs.push(clock.nowMs());
      if (relay.synResponse) return socket.send(encodeSegment(relay.synResponse), clientPort, LOOPBACK);
    }
    if (relay.dropCount > 0) relay.dropCount--;
    else socket.send(datagram, isFromServer ? clientPort : port, LOOPBACK);
  });
  const opening = openUdpLink(`udp://${LOOPBACK}:${socket.address().port}`, { clock, timeoutMs: 1000, reach: 'srp' });
  await advance(1100);
  const link = await opening;
  t.after(() => Promise.all([link.close(), advance(1100)]));
  return { link, relay };
}

const getIntervals = (timesMs) => timesMs.slice(1).map((timeMs, index) => timeMs - timesMs[index]);
const DIVERTED_SEGMENT = { flags: Flag.ack, sequence: 200, ack: 50 };

for (const outageMs of [1000, 2000, 2600, 3200, 8000]) {
  t.test(`the link is up again after an outage of ${outageMs} ms during a read`, async (t) => {
    const server = await startServer(t);
    const { link, relay } = await openRelayedLink(t, server);
    relay.dropCount = Infinity;
    const rejection = t.rejects(link.bus.read(0, 1));
    await server.advance(outageMs + 10);
    relay.dropCount = 0;
    await rejection;
    await server.advance(13_000);
    t.equal(link.status.error, undefined);
    t.strictSame(await link.bus.read(0, 1), Uint32Array.of(0));
  });
}

t.test('the first attempt survives the loss of one SYN', async (t) => {
  const { link } = await openRelayedLink(t, await startServer(t), { dropCount: 1 });
  t.equal(link.status.error, undefined);
});

t.test('after a killed client, the error names the likely holder and the next attempt connects', async (t) => {
  const server = await startServer(t);
  await (await createPeer(t, server)).connect();
  const { link, relay } = await openRelayedLink(t, server);
  t.match(link.status.error.message, /connection attempt timed out.*usually pyxpm/);
  await server.advance(3600);
  t.equal(link.status.error, undefined);
  t.equal(relay.synTimesMs.length, 3);
});

t.test('without a response, each retry is one SYN, after more than the null timeout', async (t) => {
  const server = await startServer(t);
  const { relay } = await openRelayedLink(t, server, { dropCount: Infinity });
  await server.advance(60_000);
  const intervalsS = getIntervals(relay.synTimesMs).map((intervalMs) => Math.round(intervalMs / 500) / 2);
  t.strictSame(intervalsS, [0.5, 4, 8, 15, 16, 16]);
});

t.test("a segment of another client's connection ends the attempt, and retries slow to one a minute", async (t) => {
  const server = await startServer(t);
  const { link, relay } = await openRelayedLink(t, server, { synResponse: DIVERTED_SEGMENT });
  t.match(link.status.error.message, /another client is connected.*usually pyxpm.*scamp serve/);
  await server.advance(170_000);
  const intervalsS = getIntervals(relay.synTimesMs).map((intervalMs) => Math.round(intervalMs / 1000));
  t.strictSame(intervalsS, [15, 30, 60, 60]);
});

t.test("a segment of the link's own previous connection is not attributed to another client", async (t) => {
  const server = await startServer(t);
  const { link, relay } = await openRelayedLink(t, server);
  Object.assign(relay, { dropCount: Infinity, synResponse: DIVERTED_SEGMENT });
  await Promise.all([t.rejects(link.bus.read(0, 1)), server.advance(1500)]);
  t.match(link.status.error.message, /not yet closed the previous connection/);
  Object.assign(relay, { dropCount: 0, synResponse: undefined });
  await server.advance(3500);
  t.equal(link.status.error, undefined);
});

t.test('a SYN response with invalid parameters is a failure', async (t) => {
  const parameters = { ...LOCAL_PARAMETERS, window: 0 };
  const synResponse = { flags: Flag.syn | Flag.ack, sequence: 128, ack: 0, parameters };
  const { link } = await openRelayedLink(t, await startServer(t), { synResponse });
  t.match(link.status.error.reason, /SYN has invalid connection parameters/);
});
