import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import {
  type ConnectionEvents,
  ReconnectingConnection,
  checkFrameSize,
} from '../../../../tree/transport/socket/reconnecting-connection.ts';

const MIN_CONNECT_TIMEOUT_MS = 1000;

function startConnector(overrides = {}) {
  const clock = new VirtualClock('manual');
  const attempts: { events: ConnectionEvents; startMs: number; isDisconnected: boolean }[] = [];
  const connector = new ReconnectingConnection('PEER', { clock, timeoutMs: 100, reach: 'srp' }, (events) => {
    const attempt = { events, startMs: clock.nowMs(), isDisconnected: false };
    attempts.push(attempt);
    return {
      timeoutReason: 'timed out',
      hint: 'HINT',
      flush: async () => {},
      disconnect: () => void (attempt.isDisconnected = true),
      ...overrides,
    };
  });
  return { clock, connector, attempts, started: connector.start() };
}

t.test('the connection is available only after it connects', async (t) => {
  const { connector, attempts, started } = startConnector();
  t.equal(connector.current, undefined);
  t.throws(() => connector.requireConnection(), { kind: 'link-lost' });
  attempts[0].events.onConnected();
  await started;
  t.equal(connector.requireConnection(), connector.current);
});

t.test('start resolves after a connect timeout, with the link down', async (t) => {
  const { clock, connector, attempts, started } = startConnector();
  await clock.advance(MIN_CONNECT_TIMEOUT_MS - 1);
  t.equal(attempts[0].isDisconnected, false);
  await clock.advance(1);
  await started;
  t.equal(attempts[0].isDisconnected, true);
  t.equal(connector.status.error?.reason, 'Cannot reach PEER: timed out. HINT');
});

t.test("the retry delay doubles within the connection's backoff range", async (t) => {
  const { clock, attempts } = startConnector({ backoff: { minDelayMs: 100, maxDelayMs: 300 } });
  await clock.advance(5000);
  t.strictSame(
    attempts.map(({ startMs }) => startMs),
    [0, 1100, 2300, 3600, 4900],
  );
});

t.test('a lost connection is replaced', async (t) => {
  const { clock, connector, attempts } = startConnector();
  attempts[0].events.onConnected();
  await clock.advance(2 * MIN_CONNECT_TIMEOUT_MS);
  t.equal(connector.status.error, undefined);
  attempts[0].events.onLost('reset');
  t.equal(connector.status.error?.reason, 'Lost PEER: reset. HINT');
  await clock.advance(50);
  attempts[1].events.onConnected();
  t.equal(connector.status.error, undefined);
});

t.test('close cancels the next attempt', async (t) => {
  const { clock, connector, attempts, started } = startConnector();
  attempts[0].events.onLost('refused');
  await started;
  await connector.close();
  await clock.advance(10_000);
  t.equal(attempts.length, 1);
  t.equal(connector.status.error?.reason, 'The link was closed.');
});

t.test('close waits for the flush, up to the connect timeout', async (t) => {
  const { clock, connector, attempts } = startConnector({ flush: () => new Promise(() => {}) });
  attempts[0].events.onConnected();
  void connector.close();
  await clock.advance(MIN_CONNECT_TIMEOUT_MS - 1);
  t.equal(attempts[0].isDisconnected, false);
  await clock.advance(1);
  t.equal(attempts[0].isDisconnected, true);
});

t.test('a frame must have 1 to maxBytes bytes', async (t) => {
  for (const length of [1, 4]) t.doesNotThrow(() => checkFrameSize(new Uint8Array(length), 4));
  for (const length of [0, 5]) t.throws(() => checkFrameSize(new Uint8Array(length), 4), { kind: 'input' });
});
