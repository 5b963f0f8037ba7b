import t from 'tap';
import { NoReplyError } from '../../../tree/base/errors.ts';
import { SimulatorClock } from '../../../tree/base/simulator-clock.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';

/** One simulated microsecond for each host second. */
const SLOWDOWN = 1e6;

function createClock() {
  const host = new VirtualClock('manual');
  const simulator = { readCount: 0, failure: undefined };
  const clock = new SimulatorClock(host, async () => {
    simulator.readCount++;
    if (simulator.failure) throw simulator.failure;
    return host.nowNs() / SLOWDOWN;
  });
  return { host, simulator, clock };
}

t.test('a timer fires after its delay in simulated time, measured from a current reading', async (t) => {
  const { host, clock } = createClock();
  await host.advance(5000);
  let hasFired = false;
  clock.after(0.001, () => (hasFired = true));
  await host.advance(990);
  t.equal(hasFired, false);
  await host.advance(20);
  t.equal(hasFired, true);
});

t.test('the time is not read after the last timer is canceled', async (t) => {
  const { host, simulator, clock } = createClock();
  const cancel = clock.after(1, () => t.fail('the timer was canceled'));
  await host.advance(100);
  cancel();
  const { readCount } = simulator;
  await host.advance(1000);
  t.equal(simulator.readCount, readCount);
});

t.test('concurrent calls of synchronize share one read', async (t) => {
  const { host, simulator, clock } = createClock();
  await host.advance(3000);
  await Promise.all([clock.synchronize(), clock.synchronize()]);
  t.strictSame({ readCount: simulator.readCount, nowNs: clock.nowNs() }, { readCount: 1, nowNs: 3000 });
});

t.test('a sleep rejects when the time cannot be read', async (t) => {
  const { host, simulator, clock } = createClock();
  const outcome = clock.sleep(1).catch((error) => error);
  simulator.failure = new NoReplyError('No reply.');
  await host.advance(20);
  t.equal(await outcome, simulator.failure);
});

t.test('a timeout expires when the time cannot be read', async (t) => {
  const { host, simulator, clock } = createClock();
  let hasExpired = false;
  clock.after(1, () => (hasExpired = true));
  simulator.failure = new NoReplyError('No reply.');
  await host.advance(20);
  t.equal(hasExpired, true);
});

t.test('an aborted sleep rejects with the reason of the signal', async (t) => {
  const controller = new AbortController();
  const outcome = createClock()
    .clock.sleep(1, controller.signal)
    .catch((error) => error);
  controller.abort('stopped');
  t.equal(await outcome, 'stopped');
});

t.test('progress describes the foreground wait, not a background timer', async (t) => {
  const { host, clock } = createClock();
  let progress;
  clock.onProgress = (latest) => (progress = latest);
  clock.after(0.5, () => {}, { description: 'Waiting for Enable' });
  clock.after(1000, () => {}, { background: true });
  await host.advance(2000);
  t.strictSame(progress, { description: 'Waiting for Enable', elapsedMs: 0.002, limitMs: 0.5, hostElapsedMs: 2000 });
});

t.test('a timer with no delay fires although simulated time does not advance', async (t) => {
  const host = new VirtualClock('manual');
  let hasFired = false;
  new SimulatorClock(host, async () => 5).after(0, () => (hasFired = true));
  await host.advance(1);
  t.equal(hasFired, true);
});

t.test('no progress is reported for a background timer alone', async (t) => {
  const { host, clock } = createClock();
  const reports: unknown[] = [];
  clock.onProgress = (progress) => reports.push(progress);
  clock.after(1000, () => {}, { background: true });
  await host.advance(100);
  t.strictSame(reports, []);
});
