import t from 'tap';
import { wallClock } from '../../../tree/base/clock.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';

t.test('timers fire by due time and then in creation order, each at its own time', async (t) => {
  const clock = new VirtualClock('manual');
  const fired = [];
  for (const [name, delayMs] of Object.entries({ late: 5, first: 2, second: 2, never: 11 })) {
    clock.after(delayMs, () => fired.push([name, clock.nowMs()]));
  }
  clock.after(3, () => fired.push(['cancelled']))();
  await clock.advance(10);
  t.strictSame(fired.flat(), ['first', 2, 'second', 2, 'late', 5]);
  t.equal(clock.nowMs(), 10);
});

t.test('a free clock jumps over a long sleep, firing background timers on the way', async (t) => {
  const clock = new VirtualClock();
  let polledAtMs;
  clock.after(60_000, () => (polledAtMs = clock.nowMs()), { background: true });
  await clock.sleep(3_600_000);
  t.equal(polledAtMs, 60_000);
  t.equal(clock.nowMs(), 3_600_000);
});

t.test('a free clock is paused while real I/O is pending', async (t) => {
  const clock = new VirtualClock();
  const pendingSleep = clock.sleep(1000);
  await clock.hold(new Promise((resolve) => setImmediate(() => setImmediate(resolve))));
  t.equal(clock.nowMs(), 0);
  await pendingSleep;
  t.equal(clock.nowMs(), 1000);
});

t.test('an aborted sleep rejects with the reason', async (t) => {
  const controller = new AbortController();
  const pendingSleep = new VirtualClock('manual').sleep(1000, controller.signal);
  controller.abort(new Error('stop'));
  await t.rejects(pendingSleep, { message: 'stop' });
});

t.test('advance fires a timer that is due exactly at its end, and no later one', async (t) => {
  const clock = new VirtualClock('manual');
  const firedMs: number[] = [];
  for (const delayMs of [5, 5.000_001]) clock.after(delayMs, () => firedMs.push(delayMs));
  await clock.advance(5);
  await clock.advance(0);
  t.strictSame(firedMs, [5]);
});

t.test('canceling a timer twice does not remove another timer', async (t) => {
  const clock = new VirtualClock('manual');
  const fired: string[] = [];
  clock.after(2, () => fired.push('kept'));
  const cancel = clock.after(1, () => fired.push('canceled'));
  cancel();
  cancel();
  await clock.advance(2);
  t.strictSame(fired, ['kept']);
});

t.test('a paced clock follows the wall clock, but not past a timer or inside runAtFixedTime', async (t) => {
  let wallTimeNs = 0;
  t.capture(wallClock, 'nowNs', () => wallTimeNs);
  const clock = new VirtualClock('paced');
  t.teardown(clock.atNs(50, () => {}));
  wallTimeNs = 10;
  clock.runAtFixedTime(() => {
    wallTimeNs = 20;
    t.equal(clock.nowNs(), 10);
  });
  t.equal(clock.nowNs(), 20);
  wallTimeNs = 100;
  t.equal(clock.nowNs(), 50);
});

t.test('a paced clock waits again if its wall timer fires early, and a free clock does not', async (t) => {
  const wakeUps: (() => void)[] = [];
  t.capture(wallClock, 'nowNs', () => 0);
  t.capture(wallClock, 'after', (_, wakeUp) => {
    wakeUps.push(wakeUp);
    return () => {};
  });
  const firedPaces: string[] = [];
  for (const pace of ['paced', 'free'] as const)
    new VirtualClock(pace).after(1, () => firedPaces.push(pace), { background: true });
  for (const wakeUp of wakeUps.splice(0)) wakeUp();
  t.strictSame([firedPaces, wakeUps.length], [['free'], 1]);
});
