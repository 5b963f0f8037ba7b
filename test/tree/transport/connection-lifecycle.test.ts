import t from 'tap';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { ConnectionLifecycle } from '../../../tree/transport/connection-lifecycle.ts';

const MIN_DELAY_MS = 50;
const LONG_DELAY_MS = 10_000;

function createLifecycle(overrides = {}) {
  const clock = new VirtualClock('manual');
  const attempts = [];
  const events: string[] = [];
  const lifecycle = new ConnectionLifecycle<string>(clock, {
    open(accept, signal) {
      const attempt = Promise.withResolvers<string>();
      attempts.push({ ...attempt, signal, startMs: clock.nowMs() });
      return attempt.promise.then(accept);
    },
    release: (connection, reason) => void events.push(`release ${connection}: ${reason}`),
    onConnected: (connection) => void events.push(`connected ${connection}`),
    ...overrides,
  });
  const connect = () => {
    const connecting = lifecycle.connect();
    attempts[0].resolve('A');
    return connecting;
  };
  return { clock, lifecycle, attempts, events, connect };
}

t.test('an accepted connection becomes current', async (t) => {
  const { lifecycle, events, connect } = createLifecycle();
  await connect();
  t.equal(lifecycle.requireConnection(), 'A');
  t.strictSame(events, ['connected A']);
});

t.test('a failure of the first attempt propagates and is not retried', async (t) => {
  const { clock, lifecycle, attempts } = createLifecycle();
  const connecting = lifecycle.connect();
  attempts[0].reject(new Error('busy'));
  await t.rejects(connecting, { message: 'busy' });
  await clock.advance(LONG_DELAY_MS);
  t.equal(attempts.length, 1);
});

t.test('reconnect releases the connection, aborts its signal and sets the status down', async (t) => {
  const { lifecycle, attempts, events, connect } = createLifecycle();
  await connect();
  lifecycle.reconnect('reset');
  t.strictSame(events, ['connected A', 'release A: reset']);
  t.equal(attempts[0].signal.aborted, true);
  t.throws(() => lifecycle.requireConnection(), { kind: 'link-lost', reason: 'reset' });
});

t.test('the default retry delay doubles from 50 ms to 2 s', async (t) => {
  const timesMs: number[] = [];
  const { clock, lifecycle } = createLifecycle({
    async open() {
      timesMs.push(clock.nowMs());
      throw new Error('busy');
    },
  });
  lifecycle.reconnect('reset');
  await clock.advance(7200);
  t.strictSame(timesMs, [50, 150, 350, 750, 1550, 3150, 5150, 7150]);
  t.equal(lifecycle.status.error?.reason, 'reset');
});

t.test('a failed retry sets the reason that the driver returns', async (t) => {
  const { clock, lifecycle, attempts } = createLifecycle({ getFailureReason: ({ message }) => message });
  lifecycle.reconnect('reset');
  await clock.advance(MIN_DELAY_MS);
  attempts[0].reject(new Error('busy'));
  await clock.advance(0);
  t.equal(lifecycle.status.error?.reason, 'busy');
});

t.test('no attempt starts before the previous connection is released', async (t) => {
  const release = Promise.withResolvers<void>();
  const { clock, lifecycle, attempts, connect } = createLifecycle({ release: () => release.promise });
  await connect();
  lifecycle.reconnect('reset');
  await clock.advance(LONG_DELAY_MS);
  t.equal(attempts.length, 1);
  release.resolve();
  await clock.advance(0);
  t.equal(attempts.length, 2);
});

t.test('a second loss replaces the scheduled retry', async (t) => {
  const { clock, lifecycle, attempts } = createLifecycle();
  lifecycle.reconnect('first');
  await clock.advance(MIN_DELAY_MS - 1);
  lifecycle.reconnect('second');
  await clock.advance(LONG_DELAY_MS);
  t.strictSame(
    attempts.map(({ startMs }) => startMs),
    [2 * MIN_DELAY_MS - 1],
  );
});

t.test('close waits for an attempt in progress, and releases its connection', async (t) => {
  const { lifecycle, attempts, events } = createLifecycle();
  void lifecycle.connect();
  const closing = lifecycle.close();
  attempts[0].resolve('A');
  await closing;
  t.strictSame(events, ['release A: The link was closed.']);
  t.throws(() => lifecycle.requireConnection(), { reason: 'The link was closed.' });
});

t.test('neither a failed retry nor a loss starts an attempt after close', async (t) => {
  const { clock, lifecycle, attempts } = createLifecycle({ getFailureReason: ({ message }) => message });
  lifecycle.reconnect('reset');
  await clock.advance(MIN_DELAY_MS);
  const closing = lifecycle.close();
  attempts[0].reject(new Error('busy'));
  await closing;
  lifecycle.reconnect('late');
  await clock.advance(LONG_DELAY_MS);
  t.equal(attempts.length, 1);
  t.equal(lifecycle.status.error?.reason, 'reset');
});

t.test('close rejects with the error of the release', async (t) => {
  const { lifecycle, connect } = createLifecycle({ release: () => Promise.reject(new Error('incomplete')) });
  await connect();
  await t.rejects(lifecycle.close(), { message: 'incomplete' });
});
