import t from 'tap';
import { waitWhileRunning } from '../../../../devices/daq/run-control/wait-while-running.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const TIMEOUT_MS = 300;
const DURATION_MS = 2000;

/** Returns the elapsed time and the failure of a wait on a mock run. `onPoll` may modify the run. */
async function measureWait({ triggers = {}, rateHz = 1000, areTriggersEnabled = true, onPoll = (_control) => {} }) {
  const clock = new VirtualClock();
  const control = {
    context: { clock },
    isRunActive: true,
    triggers: { acceptCount: 0, areOn: true, ...triggers },
    hardware: {
      timeoutMs: TIMEOUT_MS,
      plan: { main: { rate: { hz: rateHz } } },
      sources: {},
      master: { areTriggersEnabled: async () => areTriggersEnabled },
      diagnoseSources: async () => 'Diagnosis.',
    },
    waitForProgress: () => new Promise(() => {}),
    abort: (error) => (control.failure = error),
    throwIfFailed() {
      if (control.failure) throw control.failure;
    },
  };
  const message = await waitWhileRunning(control, { durationMs: DURATION_MS, onPoll: () => onPoll(control) }).catch(
    (error) => error.message,
  );
  return [clock.nowMs(), message];
}

const TIMED_OUT = [TIMEOUT_MS + 100, `No event has arrived for ${TIMEOUT_MS} ms. Diagnosis.`];

for (const [title, options, expected] of [
  ['a run without events fails after the timeout', {}, TIMED_OUT],
  [
    'the timeout is at least five trigger periods',
    { rateHz: 5 },
    [1100, 'No event has arrived for 1000 ms. Diagnosis.'],
  ],
  [
    'a run with events lasts for its duration',
    { onPoll: ({ triggers }) => triggers.acceptCount++ },
    [DURATION_MS, undefined],
  ],
  ['a paused run does not time out', { triggers: { areOn: false } }, [DURATION_MS, undefined]],
  ['a complete step ends the wait', { triggers: { isStepComplete: true } }, [0, undefined]],
  ['a stop ends the wait', { onPoll: (control) => (control.isRunActive = false) }, [100, undefined]],
  ['another run ends the wait', { onPoll: (control) => (control.run = {}) }, [100, undefined]],
  [
    'a counted step that the master has ended does not fail',
    { triggers: { isStepCounted: true }, areTriggersEnabled: false },
    [400, undefined],
  ],
  ['a counted step with triggers on times out', { triggers: { isStepCounted: true } }, TIMED_OUT],
  ['an uncounted step whose triggers were turned off times out', { areTriggersEnabled: false }, TIMED_OUT],
]) {
  t.test(title, async (t) => t.strictSame(await measureWait(options), expected));
}

t.test('the poll timer is a background timer only while a consumer has a backlog', async (t) => {
  const listTimers = t.capture(VirtualClock.prototype, 'after', (_delayMs, action) => {
    queueMicrotask(action);
    return () => {};
  });
  await measureWait({
    onPoll(control) {
      control.isRunActive = !control.hardware.sources.backlog;
      control.hardware.sources.backlog = Promise.resolve();
    },
  });
  t.strictSame(
    listTimers().map(({ args }) => args[2].background),
    [false, true],
  );
});
