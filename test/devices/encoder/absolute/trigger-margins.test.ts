import t from 'tap';
import { TriggerMargins } from '../../../../devices/encoder/absolute/trigger-margins.ts';
import { BUCKET_NS } from '../../../../devices/timing/buckets.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const CURRENT_PULSE_ID = 1000;
/** Two cycles are 100 buckets. */
const CYCLE_NS = 50 * BUCKET_NS;
const PERIOD_MS = 10;
/** For one trigger: 2.5 periods, 20 ms of latency, and 1 s for a host stall. */
const TIMEOUT_MS = 2.5 * PERIOD_MS + 20 + 1000;

/** `calls` records the calls to the window and the trigger master. */
function createMargins(slowRate = '100Hz', fastRate = '929kHz', points = 2) {
  const clock = new VirtualClock();
  const calls = [];
  const rate = parseRate(slowRate, 'slowest-first');
  const receiverRate = parseRate(fastRate, 'slowest-first');
  const log = {
    count: 0,
    latestPulseId: 0,
    period: (1e6 * PERIOD_MS) / BUCKET_NS,
    getTrigger: (index) => (index < 0 ? undefined : { pulseId: 100 * (index + 1) }),
  };
  const options = { clock, rate, group: 1, receiverGroup: 0, fit: { points }, cycleNs: CYCLE_NS };
  const stream = { log, options, currentPulseId: CURRENT_PULSE_ID, startMatching() {} };
  const window = {
    reset() {},
    open: (pulseId) => calls.push(`open ${Math.round(pulseId)} at ${Math.round(clock.nowMs())} ms`),
    close: (pulseId) => (window.lastPulseId = pulseId),
  };
  const hardware = {
    plan: {
      groups: [
        { group: 1, rate },
        { group: 0, rate: receiverRate },
      ],
    },
    master: { setRate: async (group, { name }) => calls.push(`group ${group} ${name}`) },
  };
  const margins = new TriggerMargins(stream, window, hardware);
  const scheduleBatch = (timeMs, logChanges) =>
    clock.after(timeMs, () => {
      Object.assign(log, logChanges);
      stream.onEvents?.();
    });
  const runLeadIn = async () => {
    await margins.enableTriggersAndOpenWindow(async () => calls.push('enable'));
    return calls;
  };
  return { margins, clock, log, calls, scheduleBatch, runLeadIn };
}

t.test('the window opens two cycles after the trigger that completes the first fit', async (t) => {
  const { scheduleBatch, runLeadIn } = createMargins('100Hz', '929kHz', 3);
  for (const count of [1, 2]) scheduleBatch(10 * count, { count });
  t.strictSame(await runLeadIn(), ['enable', 'open 300 at 20 ms']);
});

t.test('the lead-in does not wait for a trigger that is already logged', async (t) => {
  const { log, runLeadIn } = createMargins();
  log.count = 1;
  t.strictSame(await runLeadIn(), ['enable', 'open 200 at 0 ms']);
});

t.test('without events, the window opens at the timeout', async (t) => {
  t.strictSame(await createMargins('code272').runLeadIn(), ['enable', `open 1100 at ${TIMEOUT_MS} ms`]);
});

t.test('the window opens when an event proves the trigger overdue', async (t) => {
  const { scheduleBatch, runLeadIn } = createMargins();
  scheduleBatch(5, { latestPulseId: 40_000 });
  scheduleBatch(7, { latestPulseId: 50_000 });
  t.strictSame(await runLeadIn(), ['enable', 'open 1100 at 7 ms']);
});

t.test('an event code must coincide with an event', async (t) => {
  const withoutTrigger = createMargins('code272');
  withoutTrigger.scheduleBatch(5, { latestPulseId: 50_000 });
  await t.rejects(withoutTrigger.runLeadIn(), /event code must select some of the recorded pulses/);
  const withTrigger = createMargins('code272');
  withTrigger.scheduleBatch(5, { latestPulseId: 50_000, count: 1 });
  t.strictSame(await withTrigger.runLeadIn(), ['enable', 'open 200 at 5 ms']);
});

t.test("a receiver at an AC rate uses the PLC's fixed rate until the first trigger", async (t) => {
  const { scheduleBatch, runLeadIn } = createMargins('100Hz', 'AC60Hz');
  scheduleBatch(5, { count: 1 });
  t.strictSame(await runLeadIn(), ['group 0 100Hz', 'enable', 'group 0 AC60Hz', 'open 5550 at 5 ms']);
});

for (const [slowRate, fastRate, expectedCalls] of [
  ['100Hz', '929kHz', []],
  ['AC10Hz', 'AC60Hz', []],
  ['100Hz', 'AC60Hz', ['group 0 100Hz', 'group 0 AC60Hz']],
]) {
  t.test(`at ${slowRate} and ${fastRate}, the lead-out ends at the first trigger after the window`, async (t) => {
    const { margins, clock, calls, scheduleBatch } = createMargins(slowRate, fastRate);
    scheduleBatch(5, { observedPulseId: CURRENT_PULSE_ID - 1 });
    scheduleBatch(7, { observedPulseId: CURRENT_PULSE_ID });
    await margins.waitForTrailingTrigger();
    t.equal(clock.nowMs(), 7);
    await margins.finishSampling();
    t.strictSame(calls, expectedCalls);
  });
}
