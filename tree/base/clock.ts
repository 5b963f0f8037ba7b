export type Cancel = () => void;

export interface TimerOptions {
  /** Marks a timer that repeats indefinitely, such as a poll. A free-running clock does not skip ahead to it. */
  readonly background?: boolean;
  /** Describes the wait in the progress report of a simulator clock. */
  readonly description?: string;
}

/**
 * Abstraction of the system time and timers. All code uses it, so that emulated rigs and tests can run on virtual time.
 */
export abstract class Clock {
  /** Monotonic time in nanoseconds, from an arbitrary origin. */
  abstract nowNs(): number;

  abstract after(delayMs: number, action: () => void, options?: TimerOptions): Cancel;

  /** True if the time source is an HDL simulator, which may be a million times slower than the wall clock. */
  readonly isSimulated: boolean = false;

  /** The clock for polls, reply timeouts and screen updates. It is `this`, except under an HDL simulator. */
  get host(): Clock {
    return this;
  }

  /** Updates `nowNs` from an HDL simulator. Await it before recording a timestamp for a rate. */
  synchronize(): Promise<void> | undefined {
    return undefined;
  }

  /** Returns the delay to use for a settling or latency margin of `hardwareMs`. A simulator clock shortens it. */
  scaleMargin(hardwareMs: number): number {
    return hardwareMs;
  }

  /** Pauses a free-running clock until `operation`, real I/O such as a file write, settles. */
  hold<T>(operation: Promise<T>): Promise<T> {
    return operation;
  }

  /** Freezes a paced clock during `operation`, so that a model reads a single timestamp. */
  runAtFixedTime(operation: () => void): void {
    operation();
  }

  nowMs(): number {
    return this.nowNs() / 1e6;
  }

  /** Resolves after the delay. Rejects with the abort reason if `signal` aborts. */
  sleep(delayMs: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        cancel();
        reject(signal?.reason);
      };
      const cancel = this.startSleepTimer(delayMs, (failure) => {
        signal?.removeEventListener('abort', abort);
        if (failure) reject(failure);
        else resolve();
      });
      signal?.addEventListener('abort', abort, { once: true });
    });
  }

  /**
   * @internal Starts the timer for `sleep`. If the time source fails, the error is passed to `onEnd`, and `sleep`
   * rejects with it.
   */
  protected startSleepTimer(delayMs: number, onEnd: (failure?: Error) => void): Cancel {
    return this.after(delayMs, onEnd);
  }
}

/** The maximum delay of `setTimeout`. A longer delay fires immediately. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

class WallClock extends Clock {
  nowNs(): number {
    return process.uptime() * 1e9;
  }

  after(delayMs: number, action: () => void): Cancel {
    let timer: NodeJS.Timeout;
    const scheduleTimeout = (remainingMs: number): void => {
      timer =
        remainingMs > MAX_TIMEOUT_MS
          ? setTimeout(scheduleTimeout, MAX_TIMEOUT_MS, remainingMs - MAX_TIMEOUT_MS)
          : setTimeout(action, remainingMs);
    };
    scheduleTimeout(delayMs);
    return () => clearTimeout(timer);
  }
}

export const wallClock: Clock = new WallClock();
