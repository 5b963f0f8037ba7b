import t from 'tap';
import {
  andThen,
  forEachConcurrent,
  forEachSequential,
  tryCatch,
  tryFinally,
} from '../../../tree/base/maybe-promise.ts';

const FAILURE = new Error('operation failed');
const throwFailure = (): never => {
  throw FAILURE;
};
const FAILING_OPERATIONS = { synchronous: throwFailure, asynchronous: () => Promise.reject(FAILURE) };

t.test('andThen returns a promise only for a promise', async (t) => {
  t.equal(
    andThen(1, (value) => value + 1),
    2,
  );
  t.equal(await andThen(Promise.resolve(1), (value) => value + 1), 2);
});

for (const [kind, operation] of Object.entries(FAILING_OPERATIONS)) {
  t.test(`tryCatch recovers from ${kind} failure`, async (t) => {
    t.equal(await tryCatch<unknown>(operation, (error) => error), FAILURE);
  });

  t.test(`tryFinally cleans up once, and prefers ${kind} failure to that of the cleanup`, async (t) => {
    let cleanupCount = 0;
    const failCleanup = (): never => {
      throw new Error(`cleanup ${++cleanupCount} failed`);
    };
    await t.rejects(async () => tryFinally(operation, failCleanup), FAILURE);
    t.equal(cleanupCount, 1);
  });

  t.test(`tryFinally reports ${kind} cleanup failure after a success`, async (t) => {
    await t.rejects(async () => tryFinally(() => 1, operation), FAILURE);
  });

  t.test(`forEachSequential stops at ${kind} failure`, async (t) => {
    const visited: number[] = [];
    const visitItem = (item: number): unknown => {
      visited.push(item);
      return item === 2 ? operation() : undefined;
    };
    await t.rejects(async () => forEachSequential([1, 2, 3], visitItem), FAILURE);
    t.strictSame(visited, [1, 2]);
  });
}

t.test('forEachSequential awaits each item before the next', async (t) => {
  const visited: number[] = [];
  await forEachSequential([1, 2, 3, 4], (item) =>
    item % 2 ? visited.push(item) : new Promise(setImmediate).then(() => visited.push(item)),
  );
  t.strictSame(visited, [1, 2, 3, 4]);
});

t.test('forEachConcurrent limits the number of pending visits', async (t) => {
  const pendingCounts: number[] = [];
  let pendingCount = 0;
  await forEachConcurrent([1, 2, 3, 4, 5], 2, async () => {
    pendingCounts.push(++pendingCount);
    await new Promise(setImmediate);
    pendingCount--;
  });
  t.strictSame(pendingCounts, [1, 2, 2, 2, 2]);
  t.equal(pendingCount, 0);
});

t.test('forEachConcurrent returns no promise for synchronous visits', async (t) => {
  const visited: number[] = [];
  t.equal(
    forEachConcurrent([1, 2, 3], 1, (item) => void visited.push(item)),
    undefined,
  );
  t.strictSame(visited, [1, 2, 3]);
});

t.test('forEachSequential returns no promise for synchronous visits', async (t) => {
  const visited: number[] = [];
  t.equal(
    forEachSequential([1, 2, 3], (item) => visited.push(item)),
    undefined,
  );
  t.strictSame(visited, [1, 2, 3]);
});
