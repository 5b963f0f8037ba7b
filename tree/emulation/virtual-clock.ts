import { AsyncLocalStorage } from 'node:async_hooks';
import { type Cancel, Clock, type TimerOptions, wallClock } from '../base/clock.ts';

/**
 * - `free`: jumps to the next timer when the event loop is idle. If only background timers remain, it runs at wall speed.
 * - `paced`: follows the wall clock.
 * - `manual`: moves only in `advance`.
 */
export type Pace = 'free' | 'paced' | 'manual';

interface Timer {
  readonly dueNs: number;
  readonly action: () => void;
  readonly background: boolean;
}

const yieldToEventLoop = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** Emulated time, in integer nanoseconds from 0. Timers fire in order, each at exactly its due time. */
export class VirtualClock extends Clock {
  readonly pace: Pace;
  private timeNs = 0;
  private readonly wallStartNs = wallClock.nowNs();
  /** Pending timers, sorted by descending `dueNs`, so that `pop` returns the next one. The list is always short. */
  private readonly timers: Timer[] = [];
  /**
   * The asynchronous context for timer actions. One wake-up fires all callers' timers, so actions must not inherit its
   * context.
   */
  private readonly runInInitialContext = AsyncLocalStorage.snapshot();
  private holdCount = 0;
  private isFiring = false;
  private cancelWakeUp: Cancel | undefined;

  constructor(pace: Pace = 'free') {
    super();
    this.pace = pace;
  }

  nowNs(): number {
    if (this.pace === 'paced' && !this.isFiring) {
      // Clamp the time to the next timer's due time, so that models process their events in order.
      this.timeNs = Math.min(this.getWallTimeNs(), this.timers.at(-1)?.dueNs ?? Infinity);
    }
    return this.timeNs;
  }

  after(delayMs: number, action: () => void, options?: TimerOptions): Cancel {
    return this.atNs(this.nowNs() + delayMs * 1e6, action, options);
  }

  atNs(timeNs: number, action: () => void, options?: TimerOptions): Cancel {
    const timer = { dueNs: Math.max(Math.ceil(timeNs), this.timeNs), action, background: options?.background ?? false };
    this.timers.splice(this.timers.findLastIndex((other) => other.dueNs > timer.dueNs) + 1, 0, timer);
    this.scheduleWakeUp();
    return () => {
      const index = this.timers.lastIndexOf(timer);
      if (index < 0) return;
      this.timers.splice(index, 1);
      this.scheduleWakeUp();
    };
  }

  override hold<T>(operation: Promise<T>): Promise<T> {
    this.holdCount++;
    this.scheduleWakeUp();
    return operation.finally(() => {
      this.holdCount--;
      this.scheduleWakeUp();
    });
  }

  /** Advances a manual clock by `durationMs`, yielding to the event loop after each timer. */
  async advance(durationMs: number): Promise<void> {
    const endNs = this.timeNs + Math.round(durationMs * 1e6);
    await yieldToEventLoop();
    while ((this.timers.at(-1)?.dueNs ?? Infinity) <= endNs) {
      this.fireNextTimer();
      await yieldToEventLoop();
    }
    this.timeNs = endNs;
  }

  private getWallTimeNs(): number {
    return Math.floor(wallClock.nowNs() - this.wallStartNs);
  }

  override runAtFixedTime(operation: () => void): void {
    const wasFiring = this.isFiring;
    this.nowNs();
    this.isFiring = true;
    try {
      operation();
    } finally {
      this.isFiring = wasFiring;
    }
  }

  private fireNextTimer(): void {
    const timer = this.timers.pop()!;
    this.timeNs = timer.dueNs;
    this.isFiring = true;
    try {
      this.runInInitialContext(timer.action);
    } finally {
      this.isFiring = false;
      this.scheduleWakeUp();
    }
  }

  private scheduleWakeUp(): void {
    this.cancelWakeUp?.();
    this.cancelWakeUp = undefined;
    const next = this.timers.at(-1);
    if (!next || this.pace === 'manual' || (this.pace === 'free' && this.holdCount > 0)) return;
    const waitNs = this.getWallDelayNs(next);
    if (waitNs > 0) {
      const wake = this.pace === 'paced' ? () => this.scheduleWakeUp() : () => this.fireNextTimer();
      this.cancelWakeUp = wallClock.after(waitNs / 1e6, wake);
    } else {
      const immediate = setImmediate(() => this.fireNextTimer());
      this.cancelWakeUp = () => clearImmediate(immediate);
    }
  }

  private getWallDelayNs(next: Timer): number {
    if (this.pace === 'paced') return next.dueNs - this.getWallTimeNs();
    return this.timers.every((timer) => timer.background) ? next.dueNs - this.timeNs : 0;
  }
}
