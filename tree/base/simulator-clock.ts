import { type Cancel, Clock, type TimerOptions } from './clock.ts';
import { type ScampError, asScampError } from './errors.ts';

/** Host time between reads of the simulated time while a timer is pending. */
const POLL_PERIOD_MS = 10;
/**
 * Maximum margin in simulated time: about five timing buckets. A simulation has no analog settling time or network
 * latency.
 */
const MAX_MARGIN_MS = 0.005;

/** Reads the simulated time, in nanoseconds. It never decreases. */
export type TimeSource = () => Promise<number>;

export interface WaitProgress {
  readonly description: string;
  /** Simulated time. */
  readonly elapsedMs: number;
  readonly limitMs: number;
  readonly hostElapsedMs: number;
}

interface Timer {
  readonly delayNs: number;
  readonly action: (failure?: ScampError) => void;
  readonly options: TimerOptions;
  readonly hostStartMs: number;
  /**
   * The timer's start time. The first time read that starts after the timer's creation sets it, so the timer never fires
   * early.
   */
  startNs?: number;
}

/** The time of an HDL simulator. It is read only on demand and while a timer is pending, since each read is slow. */
export class SimulatorClock extends Clock {
  override readonly isSimulated = true;
  /** Called after each read, while a foreground timer is pending. */
  onProgress: ((progress: WaitProgress) => void) | undefined;
  private readonly hostClock: Clock;
  private readonly readTime: TimeSource;
  private readonly timers = new Set<Timer>();
  private timeNs = 0;
  private pendingRead: Promise<void> | undefined;
  private cancelPoll: Cancel | undefined;

  constructor(hostClock: Clock, readTime: TimeSource) {
    super();
    this.hostClock = hostClock;
    this.readTime = readTime;
  }

  override get host(): Clock {
    return this.hostClock;
  }

  nowNs(): number {
    return this.timeNs;
  }

  override scaleMargin(hardwareMs: number): number {
    return Math.min(hardwareMs, MAX_MARGIN_MS);
  }

  /** Updates the simulated time. Never rejects: a failed read leaves the time unchanged and expires every timer. */
  override synchronize(): Promise<void> {
    return (this.pendingRead ??= this.updateTime());
  }

  /**
   * Schedules `action`. If the time cannot be read, it runs immediately, so that timeouts expire when the simulator is
   * unresponsive.
   */
  after(delayMs: number, action: () => void, options: TimerOptions = {}): Cancel {
    return this.addTimer(delayMs, () => action(), options);
  }

  /** Starts the timer for `sleep`, which rejects if the simulated time cannot be read. */
  protected override startSleepTimer(delayMs: number, onEnd: (failure?: Error) => void): Cancel {
    return this.addTimer(delayMs, onEnd, {});
  }

  private addTimer(delayMs: number, action: Timer['action'], options: TimerOptions): Cancel {
    const timer = { delayNs: delayMs * 1e6, action, options, hostStartMs: this.hostClock.nowMs() };
    this.timers.add(timer);
    this.schedulePoll(0);
    return () => {
      this.timers.delete(timer);
      if (this.timers.size === 0) this.schedulePoll(0);
    };
  }

  private schedulePoll(delayMs: number): void {
    this.cancelPoll?.();
    const isNeeded = this.timers.size > 0 && !this.pendingRead;
    this.cancelPoll = isNeeded ? this.hostClock.after(delayMs, () => void this.synchronize()) : undefined;
  }

  private async updateTime(): Promise<void> {
    const timers = [...this.timers];
    let failure: ScampError | undefined;
    try {
      this.timeNs = await this.readTime();
    } catch (error) {
      failure = asScampError(error);
    }
    this.pendingRead = undefined;
    for (const timer of timers) {
      timer.startNs ??= this.timeNs;
      const isDue = failure !== undefined || this.timeNs - timer.startNs >= timer.delayNs;
      if (isDue && this.timers.delete(timer)) timer.action(failure);
    }
    this.reportProgress();
    this.schedulePoll(POLL_PERIOD_MS);
  }

  private reportProgress(): void {
    const foreground = [...this.timers].filter(({ options }) => !options.background);
    const timer = foreground.findLast(({ options }) => options.description) ?? foreground.at(-1);
    if (timer?.startNs === undefined) return;
    this.onProgress?.({
      description: timer.options.description ?? 'Waiting',
      elapsedMs: (this.timeNs - timer.startNs) / 1e6,
      limitMs: timer.delayNs / 1e6,
      hostElapsedMs: this.hostClock.nowMs() - timer.hostStartMs,
    });
  }
}
