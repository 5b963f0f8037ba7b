import t from 'tap';
import { SlowUpdateBarrier } from '../../../../devices/daq/readout/slow-update-barrier.ts';

/** Two streams behind one barrier. `forwarded` lists the transitions that each consumer received. */
function createStreams() {
  const timers = new Map();
  const clock = {
    after(delayMs, callback) {
      timers.set(callback, delayMs);
      return () => timers.delete(callback);
    },
  };
  const barrier = new SlowUpdateBarrier(clock);
  const forwarded = [[], []];
  const stages = forwarded.map((list) =>
    barrier.createStage({ events() {}, transition: ({ name, pulseId }) => list.push(`${name}@${pulseId}`) }),
  );
  const sendTransition = (stream, pulseId, name = 'SlowUpdate') => stages[stream].transition({ name, pulseId });
  const sendEvent = (stream, pulseId) => stages[stream].events({ count: 1, pulseId: [pulseId] });
  return { barrier, timers, forwarded, sendTransition, sendEvent };
}

t.test('a SlowUpdate is forwarded only when every stream has it', async (t) => {
  const { timers, forwarded, sendTransition } = createStreams();
  const pending = sendTransition(0, 10);
  await Promise.resolve();
  t.strictSame(forwarded, [[], []]);
  await Promise.all([pending, sendTransition(1, 10)]);
  t.strictSame(forwarded, [['SlowUpdate@10'], ['SlowUpdate@10']]);
  t.equal(timers.size, 0);
});

t.test('an event on the same pulse does not discard a SlowUpdate, since a merged one follows it', async (t) => {
  const { forwarded, sendTransition, sendEvent } = createStreams();
  const pending = sendTransition(0, 10);
  sendEvent(1, 10);
  await Promise.all([pending, sendTransition(1, 10)]);
  t.strictSame(forwarded, [['SlowUpdate@10'], ['SlowUpdate@10']]);
});

t.test('an event on the next pulse discards a SlowUpdate that its stream lacks', async (t) => {
  const { timers, forwarded, sendTransition, sendEvent } = createStreams();
  const pending = sendTransition(0, 10);
  sendEvent(1, 11);
  await pending;
  t.strictSame(forwarded, [[], []]);
  t.equal(timers.size, 0);
});

t.test('a SlowUpdate that one stream lost does not discard the next', async (t) => {
  const { forwarded, sendTransition } = createStreams();
  const lost = sendTransition(0, 10);
  const pending = sendTransition(1, 20);
  await lost;
  await Promise.all([pending, sendTransition(0, 20)]);
  t.strictSame(forwarded, [['SlowUpdate@20'], ['SlowUpdate@20']]);
});

t.test('other transitions are forwarded synchronously', async (t) => {
  const { forwarded, sendTransition } = createStreams();
  void sendTransition(0, 10, 'Disable');
  t.strictSame(forwarded, [['Disable@10'], []]);
});

t.test('a SlowUpdate is discarded after a timeout of 1 s', async (t) => {
  const { timers, forwarded, sendTransition } = createStreams();
  const pending = sendTransition(0, 10);
  const [[onTimeout, delayMs]] = timers;
  t.equal(delayMs, 1000);
  onTimeout();
  await pending;
  t.strictSame(forwarded, [[], []]);
});

t.test('release discards a pending SlowUpdate', async (t) => {
  const { barrier, timers, forwarded, sendTransition } = createStreams();
  const pending = sendTransition(1, 10);
  barrier.release();
  await pending;
  t.strictSame(forwarded, [[], []]);
  t.equal(timers.size, 0);
});
