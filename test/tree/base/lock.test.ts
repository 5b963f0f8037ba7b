import t from 'tap';
import { Lock } from '../../../tree/base/lock.ts';

t.test('readers overlap, and a reader does not overtake a waiting writer', async (t) => {
  const lock = new Lock();
  const { promise, resolve } = Promise.withResolvers<void>();
  const order: string[] = [];
  const results = [
    lock.run(() => promise.then(() => order.push('first reader')), false),
    lock.run(() => order.push('second reader'), false),
    lock.run(() => order.push('writer')),
    lock.run(() => order.push('third reader'), false),
  ];
  resolve();
  await Promise.all(results.map(async (result) => result));
  t.strictSame(order, ['second reader', 'first reader', 'writer', 'third reader']);
});

t.test('a nested call that is not awaited ends before the next holder starts', async (t) => {
  const lock = new Lock();
  const order: string[] = [];
  const startNested = () => void lock.run(() => new Promise(setImmediate).then(() => order.push('nested')));
  void lock.run(() => Lock.runWithNestedLocks([lock], startNested));
  await lock.run(() => order.push('next'));
  t.strictSame(order, ['nested', 'next']);
});

t.test('a callback of an ended nested operation waits for the next holder', async (t) => {
  const lock = new Lock();
  const { promise, resolve } = Promise.withResolvers<void>();
  const order: string[] = [];
  let callback: Promise<unknown> | undefined;
  await lock.run(() =>
    Lock.runWithNestedLocks([lock], () => void (callback = promise.then(() => lock.run(() => order.push('callback'))))),
  );
  await lock.run(() =>
    Lock.runWithNestedLocks([lock], async () => {
      resolve();
      await new Promise(setImmediate);
      order.push('holder');
    }),
  );
  await callback;
  t.strictSame(order, ['holder', 'callback']);
});

t.test('a failed operation releases the lock', async (t) => {
  const lock = new Lock();
  const throwError = (): never => {
    throw new Error('failed');
  };
  t.throws(() => lock.run(throwError));
  t.equal(lock.isHeld, false);
  await t.rejects(async () => lock.run(async () => throwError()));
  t.equal(lock.isHeld, false);
  await t.rejects(Lock.runWithLocks([lock], throwError));
  t.equal(lock.isHeld, false);
});

t.test('runWithLocks calls with opposite lock orders run in call order', async (t) => {
  const locks = [new Lock(), new Lock()];
  const order: string[] = [];
  await Promise.all([
    Lock.runWithLocks([...locks, ...locks], () => new Promise(setImmediate).then(() => order.push('first'))),
    Lock.runWithLocks(locks.toReversed(), () => order.push('second')),
  ]);
  t.strictSame(order, ['first', 'second']);
});

t.test('enqueue defers each operation, keeps the order, and continues after an exception', async (t) => {
  const lock = new Lock();
  const started: string[] = [];
  const failed = lock.enqueue(() => {
    started.push('first');
    throw new Error('Failed.');
  });
  const second = lock.enqueue(() => started.push('second'));
  t.strictSame(started, []);
  await t.rejects(failed, /Failed/);
  await second;
  t.strictSame(started, ['first', 'second']);
});

t.test('consecutive waiting readers start together when the writer ends', async (t) => {
  const lock = new Lock();
  const started: string[] = [];
  const writer = lock.enqueue(() => {});
  const startReader = (name: string) => lock.run(() => new Promise(() => started.push(name)), false);
  void startReader('first');
  void startReader('second');
  void lock.run(() => started.push('writer'));
  await writer;
  await new Promise(setImmediate);
  t.strictSame(started, ['first', 'second']);
});

t.test('a nested request runs before the queued requests', async (t) => {
  const lock = new Lock();
  const order: string[] = [];
  const holder = lock.enqueue(() => Lock.runWithNestedLocks([lock], () => void lock.run(() => order.push('nested'))));
  await Promise.all([holder, lock.run(() => order.push('queued'))]);
  await new Promise(setImmediate);
  t.strictSame(order, ['nested', 'queued']);
});

t.test('requests are granted in order while the queue drains, and after it was empty', async (t) => {
  const lock = new Lock();
  const order: string[] = [];
  const enqueueName = (name: string) => lock.enqueue(() => order.push(name));
  void enqueueName('first');
  void lock.enqueue(() => void enqueueName('third'));
  void enqueueName('second');
  await new Promise(setImmediate);
  void enqueueName('fourth');
  void enqueueName('fifth');
  await new Promise(setImmediate);
  t.strictSame(order, ['first', 'second', 'third', 'fourth', 'fifth']);
});
