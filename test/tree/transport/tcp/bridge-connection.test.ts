import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { connectBridge } from '../../../../tree/transport/tcp/bridge-connection.ts';
import { serveTcpStream } from '../../../../tree/transport/tcp/tcp-server.ts';
import { createTestBus } from '../test-board.ts';

const HEARTBEAT_MS = 500;
const MAX_MISSED_HEARTBEATS = 6;

/** PINGs are counted and not sent, so the peer never responds. */
async function connectUnresponsiveBridge(t) {
  const clock = new VirtualClock('manual');
  const server = await serveTcpStream({ bus: createTestBus() });
  const connector = connectBridge(server, { clock, timeoutMs: 1000, reach: 'srp' }, {});
  await connector.start();
  t.after(() => connector.close().then(() => server.close()));
  const { incoming } = connector.requireConnection();
  const counters = { pingCount: 0 };
  incoming.ping = () => void counters.pingCount++;
  return { clock, status: connector.status, incoming, counters };
}

t.test('the connection is lost after 6 heartbeat intervals without input', async (t) => {
  const { clock, status, counters } = await connectUnresponsiveBridge(t);
  // The handshake counts as input in the first interval.
  await clock.advance(MAX_MISSED_HEARTBEATS * HEARTBEAT_MS);
  t.strictSame([status.error, counters.pingCount], [undefined, MAX_MISSED_HEARTBEATS - 1]);
  await clock.advance(HEARTBEAT_MS);
  t.match(status.error?.reason, /^Lost the bridge at .*heartbeat timeout expired/);
});

t.test('a paused connection misses no heartbeat', async (t) => {
  const { clock, status, incoming, counters } = await connectUnresponsiveBridge(t);
  incoming.pause();
  await clock.advance(2 * MAX_MISSED_HEARTBEATS * HEARTBEAT_MS);
  t.strictSame([status.error, counters.pingCount], [undefined, 0]);
});

t.test('the port must be at most 65534', async (t) => {
  const createConnector = (port: number) =>
    connectBridge({ host: '127.0.0.1', port }, { clock: new VirtualClock('manual'), timeoutMs: 1, reach: 'srp' }, {});
  t.doesNotThrow(() => createConnector(65_534));
  t.throws(() => createConnector(65_535), /at most 65534; received 65535/);
});
