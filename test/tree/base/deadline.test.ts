import { getEventListeners } from 'node:events';
import t from 'tap';
import { pollUntil, waitWithTimeout } from '../../../tree/base/deadline.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';

const TIMEOUT_MS = 25;
const PERIOD_MS = 10;
const OPTIONS = { timeoutMs: TIMEOUT_MS, periodMs: PERIOD_MS };

t.test('pollUntil returns the first result other than false or undefined', async (t) => {
  const clock = new VirtualClock();
  const results = [undefined, false, 0, 1];
  t.equal(await pollUntil(clock, OPTIONS, () => results.shift()), 0);
  t.equal(clock.nowMs(), 2 * PERIOD_MS);
});

t.test('pollUntil probes for the last time at the deadline', async (t) => {
  const clock = new VirtualClock();
  const probeTimesMs: number[] = [];
  t.equal(await pollUntil(clock, OPTIONS, () => void probeTimesMs.push(clock.nowMs())), undefined);
  t.strictSame(probeTimesMs, [0, 10, 20, TIMEOUT_MS]);
});

for (const [timeoutMs, expectedCount] of [
  [0, 1],
  [NaN, 1],
  [1e-6, 2],
]) {
  t.test(`a timeout of ${timeoutMs} ms allows ${expectedCount} probes`, async (t) => {
    let probeCount = 0;
    await pollUntil(new VirtualClock(), { ...OPTIONS, timeoutMs }, () => void probeCount++);
    t.equal(probeCount, expectedCount);
  });
}

t.test('without periodMs, only the probe advances the time', async (t) => {
  const clock = new VirtualClock();
  await pollUntil(clock, { timeoutMs: TIMEOUT_MS }, () => clock.sleep(PERIOD_MS));
  t.equal(clock.nowMs(), 3 * PERIOD_MS);
});

t.test('pollUntil rejects with the abort reason', async (t) => {
  const signal = AbortSignal.abort(new Error('Canceled.'));
  await t.rejects(
    pollUntil(new VirtualClock(), { ...OPTIONS, signal }, () => false),
    signal.reason,
  );
});

t.test('waitWithTimeout returns whether the operation resolved before the timeout', async (t) => {
  const clock = new VirtualClock();
  t.equal(await waitWithTimeout(clock, TIMEOUT_MS, clock.sleep(TIMEOUT_MS - 1)), true);
  t.equal(await waitWithTimeout(clock, TIMEOUT_MS, clock.sleep(TIMEOUT_MS + 1)), false);
});

t.test('waitWithTimeout rejects on an abort, and removes its listener', async (t) => {
  const clock = new VirtualClock();
  const controller = new AbortController();
  clock.after(1, () => controller.abort(new Error('Canceled.')));
  await t.rejects(waitWithTimeout(clock, TIMEOUT_MS, new Promise(() => {}), controller.signal), /Canceled/);
  t.strictSame(getEventListeners(controller.signal, 'abort'), []);
  await t.rejects(waitWithTimeout(clock, TIMEOUT_MS, Promise.resolve(), controller.signal), /Canceled/);
});
