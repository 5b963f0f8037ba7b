import { waitWithTimeout } from '../../../tree/base/deadline.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import type { RunControl } from './run-control.ts';

const POLL_PERIOD_MS = 100;
/**
 * Number of trigger periods without an event after which triggers are considered stopped, if the transition timeout has
 * also elapsed.
 */
const MAX_IDLE_PERIODS = 5;

export interface WaitOptions {
  readonly durationMs?: number;
  readonly signal?: AbortSignal;
  readonly onPoll?: () => void;
}

/**
 * Waits until the step reaches its target event count, `durationMs` elapses, or the run is stopped. Throws if the run
 * fails.
 */
export async function waitWhileRunning(control: RunControl, options: WaitOptions): Promise<void> {
  const { durationMs = Infinity, signal, onPoll } = options;
  const { hardware, context, run, triggers } = control;
  const { clock } = context;
  const endMs = clock.nowMs() + durationMs;
  const timeoutMs = Math.max(hardware.timeoutMs, (1000 * MAX_IDLE_PERIODS) / (hardware.plan.main.rate.hz ?? Infinity));
  let lastCount = triggers.acceptCount;
  let lastActivityMs = clock.nowMs();
  while (
    !control.failure &&
    control.run === run &&
    control.isRunActive &&
    !triggers.isStepComplete &&
    clock.nowMs() < endMs
  ) {
    // A consumer that is busy with real I/O must not be timed out by a free-running clock.
    const { backlog } = hardware.sources;
    const waitMs = Math.min(clock.scaleMargin(POLL_PERIOD_MS), endMs - clock.nowMs());
    await waitWithTimeout(clock, waitMs, control.waitForProgress(), signal, { background: backlog !== undefined });
    if (triggers.acceptCount !== lastCount || backlog || !triggers.areOn) {
      lastCount = triggers.acceptCount;
      lastActivityMs = clock.nowMs();
    } else if (clock.nowMs() - lastActivityMs > timeoutMs) {
      // The step may be complete although its last frames were lost.
      if (triggers.isStepCounted && !(await hardware.master.areTriggersEnabled(hardware.plan.main.group))) return;
      control.abort(
        new ExpectationError(`No event has arrived for ${timeoutMs} ms. ${await hardware.diagnoseSources([])}`),
      );
    }
    onPoll?.();
  }
  control.throwIfFailed();
}
