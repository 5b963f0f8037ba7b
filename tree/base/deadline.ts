// Polling and timeout functions that use a Clock.
import type { Clock, TimerOptions } from './clock.ts';
import type { MaybePromise } from './maybe-promise.ts';

interface PollOptions {
  readonly timeoutMs: number;
  /** The delay between probes, shortened to end at the deadline. Omit it for a probe that includes its own delay. */
  readonly periodMs?: number;
  readonly signal?: AbortSignal;
}

/**
 * Calls `probe` until it returns a result other than false or undefined, and returns that result. Returns undefined
 * if a probe without a result ends at or after the deadline, so `probe` runs at least once.
 */
export async function pollUntil<T>(
  clock: Clock,
  { timeoutMs, periodMs, signal }: PollOptions,
  probe: () => MaybePromise<T | false | undefined>,
): Promise<T | undefined> {
  // A remainder below 1 ns, the resolution of a virtual clock, counts as expired.
  const deadlineNs = clock.nowNs() + timeoutMs * 1e6;
  for (;;) {
    const result = await probe();
    if (result !== false && result !== undefined) return result;
    const remainingNs = deadlineNs - clock.nowNs();
    if (!(remainingNs >= 1)) return undefined;
    if (periodMs !== undefined) await clock.sleep(Math.min(periodMs, remainingNs / 1e6), signal);
  }
}

/** Returns true if `operation` resolves within `timeoutMs`. */
export async function waitWithTimeout(
  clock: Clock,
  timeoutMs: number,
  operation: Promise<unknown>,
  signal?: AbortSignal,
  timerOptions?: TimerOptions,
): Promise<boolean> {
  signal?.throwIfAborted();
  let cancelTimer = (): void => {};
  let onAbort = (): void => {};
  const interruption = new Promise<boolean>((resolve, reject) => {
    cancelTimer = clock.after(timeoutMs, () => resolve(false), timerOptions);
    onAbort = () => reject(signal?.reason);
    signal?.addEventListener('abort', onAbort);
  });
  try {
    return await Promise.race([operation.then(() => true), interruption]);
  } finally {
    cancelTimer();
    signal?.removeEventListener('abort', onAbort);
  }
}
