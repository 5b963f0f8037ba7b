import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { BatchDispatcher } from '../../../tree/transport/batch-dispatcher.ts';
import { createSingleFrameBatch } from '../../../tree/transport/link.ts';

function createDispatcher() {
  const events: string[] = [];
  const queue = [1, 2].map((byte) => ({
    batch: createSingleFrameBatch(Uint8Array.of(byte)),
    release: () => void events.push(`release ${byte}`),
  }));
  return { events, dispatcher: new BatchDispatcher(() => queue.shift()) };
}

t.test('batches are queued until a receiver is set, and each is released before the next', async (t) => {
  const { events, dispatcher } = createDispatcher();
  dispatcher.dispatchBatches();
  dispatcher.setReceiver(({ bytes }) => void events.push(`receive ${bytes[0]}`));
  t.strictSame(events, ['receive 1', 'release 1', 'receive 2', 'release 2']);
});

t.test('an asynchronous receiver holds its batch until its promise resolves', async (t) => {
  const { events, dispatcher } = createDispatcher();
  const { promise, resolve } = Promise.withResolvers<void>();
  dispatcher.setReceiver(() => promise);
  dispatcher.dispatchBatches();
  t.strictSame(events, []);
  resolve();
  await setImmediate();
  t.strictSame(events, ['release 1', 'release 2']);
});

t.test('an error of the receiver propagates, and does not block later batches', async (t) => {
  const { events, dispatcher } = createDispatcher();
  t.throws(() => dispatcher.setReceiver(() => JSON.parse('{')), SyntaxError);
  dispatcher.setReceiver(() => {});
  t.strictSame(events, ['release 1', 'release 2']);
});
