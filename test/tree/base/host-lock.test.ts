import { randomUUID } from 'node:crypto';
import t from 'tap';
import {
  HostMutex,
  acquireSharedLock,
  createHolderId,
  describeHolder,
  describeProcess,
  listSharedLocks,
  tryHostLock,
} from '../../../tree/base/host-lock.ts';

t.test('a held lock cannot be acquired', async (t) => {
  const key = randomUUID();
  t.after(await tryHostLock(key));
  t.equal(await tryHostLock(key), undefined);
});

t.test('a released lock can be acquired', async (t) => {
  const key = randomUUID();
  (await tryHostLock(key))();
  const release = await tryHostLock(key);
  t.type(release, 'function');
  release();
});

t.test('the holder identifies itself', async (t) => {
  const key = randomUUID();
  t.after(await tryHostLock(key));
  t.equal(await describeHolder(key), describeProcess());
});

t.test('a shared lock lists each holder until it releases', async (t) => {
  const key = randomUUID();
  const holderIds = [createHolderId(), createHolderId()];
  const releaseFirst = await acquireSharedLock(key, holderIds[0], () => 'first');
  t.after(await acquireSharedLock(key, holderIds[1], () => 'second'));
  t.strictSame(listSharedLocks().getHolderIds(key).toSorted(), holderIds.toSorted());
  t.equal(await describeHolder(key, holderIds[1]), 'second');
  releaseFirst();
  t.strictSame(listSharedLocks().getHolderIds(key), [holderIds[1]]);
});

t.test('a holder that does not reply is named by its pid', async (t) => {
  t.equal(await describeHolder(randomUUID(), '4321-ab'), 'pid 4321, which does not respond');
});

t.test("a holder's description is bounded, and has no control characters", async (t) => {
  const key = randomUUID();
  t.after(await tryHostLock(key, () => `\x1b[2J${'x'.repeat(100_000)}`));
  const description = await describeHolder(key);
  t.equal(description.includes('\x1b'), false);
  t.ok(description.length < 600);
});

t.test('the list of shared locks is not empty while one is held', async (t) => {
  t.after(await acquireSharedLock(randomUUID(), createHolderId(), describeProcess));
  t.equal(listSharedLocks().isEmpty, false);
});

t.test('an exclusive holder that does not reply has no pid', async (t) => {
  t.equal(await describeHolder(randomUUID()), 'a process that does not respond');
});

for (const [length, suffix] of [
  [160, ''],
  [161, '...'],
] as const) {
  t.test(`a command line of ${length} characters is described by its first 160`, async (t) => {
    const argument = 'x'.repeat(length - 'scamp '.length);
    t.intercept(process, 'argv', { value: ['node', '/bin/scamp.js', argument] });
    t.equal(describeProcess().replace(/^.*?\(/, ''), `${`scamp ${argument}`.slice(0, 160)}${suffix})`);
  });
}

function createMutexes(t) {
  const key = randomUUID();
  const mutexes = { first: new HostMutex(key), second: new HostMutex(key) };
  t.after(() => Object.values(mutexes).forEach((mutex) => mutex.release()));
  return mutexes;
}

t.test('a free mutex is acquired synchronously, and a held one times out', async (t) => {
  const { first, second } = createMutexes(t);
  t.equal(first.acquire(0), true);
  t.equal(await second.acquire(0), false);
});

t.test('a waiter acquires the mutex after its release', async (t) => {
  const { first, second } = createMutexes(t);
  await first.acquire(0);
  const acquisition = second.acquire(10_000);
  first.release();
  t.equal(await acquisition, true);
  t.equal(await first.acquire(0), false);
});

t.test('a holder that a waiter has contacted does not lock again before the waiter', async (t) => {
  const { first, second } = createMutexes(t);
  await first.acquire(0);
  await second.describeHolder();
  first.release();
  const reacquisition = first.acquire(0);
  t.equal(await second.acquire(0), true);
  t.equal(await reacquisition, false);
});

t.test('a waiter is not starved by a holder that locks again immediately', async (t) => {
  const { first, second } = createMutexes(t);
  await first.acquire(0);
  const acquisition = second.acquire(10_000);
  do {
    await new Promise(setImmediate);
    first.release();
  } while (await first.acquire(0));
  t.equal(await acquisition, true);
});

t.test('a synchronous loop of acquisitions yields to the event loop', async (t) => {
  const { first } = createMutexes(t);
  let hasYielded = false;
  setImmediate(() => (hasYielded = true));
  for (let count = 0; count < 256; count++) {
    await first.acquire(0);
    first.release();
  }
  t.equal(hasYielded, true);
});

t.test('a waiter requests a handover by connecting to the holder', async (t) => {
  const key = randomUUID();
  const mutex = new HostMutex(key);
  t.after(() => mutex.release());
  const release = await tryHostLock(key, () => {
    release();
    return 'holder';
  });
  t.equal(await mutex.acquire(10_000), true);
});
