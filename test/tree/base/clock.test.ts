import { mock } from 'node:test';
import t from 'tap';
import { wallClock } from '../../../tree/base/clock.ts';

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

t.test('a delay above the limit of setTimeout is split, and fires at its full length', async (t) => {
  let fireCount = 0;
  const delaysMs: number[] = [];
  const timers = mock.method(globalThis, 'setTimeout', (callback, delayMs, ...args) => {
    delaysMs.push(delayMs);
    callback(...args);
  });
  wallClock.after(2 * MAX_TIMEOUT_MS + 5, () => fireCount++);
  wallClock.after(MAX_TIMEOUT_MS, () => fireCount++);
  timers.mock.restore();
  t.strictSame(delaysMs, [MAX_TIMEOUT_MS, MAX_TIMEOUT_MS, 5, MAX_TIMEOUT_MS]);
  t.equal(fireCount, 2);
});

t.test('the wall clock is its own host, and does not scale margins', async (t) => {
  t.equal(wallClock.host, wallClock);
  t.equal(wallClock.scaleMargin(100), 100);
  t.equal(wallClock.synchronize(), undefined);
});
