import type { Cancel, Clock } from '../../../tree/base/clock.ts';
import { ExpectationError, type ScampError, asScampError } from '../../../tree/base/errors.ts';
import { Lock } from '../../../tree/base/lock.ts';
import type { Node } from '../../../tree/model/index.ts';

/** Poll period in host time. A simulator takes half a second for each register access. */
const POLL_PERIOD_MS = { hardware: 100, simulator: 30_000 };
/** Maximum tolerated link outage. A shorter outage only loses events, which the readout counts. */
const MAX_OUTAGE_MS = 1000;
/** The value of every register of a PCIe card that is no longer on the bus. */
const ALL_ONES = 0xffff_ffff;
/** Tolerance of the uptime comparison. The counter has a resolution of 1 s, and runs from an independent oscillator. */
const UPTIME_TOLERANCE = { seconds: 2, ratio: 0.99 };

export interface MonitoredBoard {
  readonly name: string;
  /** Node with the seconds since the board's last restart; undefined if the board has no such counter. */
  readonly uptime: Node<number> | undefined;
  /** Reads whether a register that run control has set still differs from its power-on value. */
  readonly hasSettings?: () => Promise<boolean>;
}

export interface UptimeSample {
  readonly timeMs: number;
  readonly upSeconds: number;
}

/** True if the uptime decreased, or is both below the expected minimum and at most the time between the samples. */
export function hasRestarted(previous: UptimeSample, current: UptimeSample): boolean {
  const elapsedSeconds = (current.timeMs - previous.timeMs) / 1000;
  const minUpSeconds = previous.upSeconds + UPTIME_TOLERANCE.ratio * elapsedSeconds - UPTIME_TOLERANCE.seconds;
  return (
    current.upSeconds < previous.upSeconds || (current.upSeconds < minUpSeconds && current.upSeconds <= elapsedSeconds)
  );
}

/**
 * Polls the boards of one run, and detects restarts and outages. Both indications of a restart persist, so a restart
 * that is shorter than the poll period is also detected.
 */
export class BoardMonitor {
  private readonly clock: Clock;
  private readonly boards: readonly MonitoredBoard[];
  private readonly onFault: (fault: ScampError) => void;
  private readonly controller = new AbortController();
  private readonly samples = new Map<MonitoredBoard, UptimeSample>();
  /** Host time at which the first of a board's consecutive failed polls began. */
  private readonly outageStartsMs = new Map<MonitoredBoard, number>();
  private readonly pollLock = new Lock();
  private cancelPoll: Cancel | undefined;
  private isStopped = false;

  constructor(clock: Clock, boards: readonly MonitoredBoard[], onFault: (fault: ScampError) => void) {
    this.clock = clock;
    this.boards = boards;
    this.onFault = onFault;
  }

  /** Signal that is aborted at the first fault, with the fault as its reason. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get fault(): ScampError | undefined {
    return this.signal.reason;
  }

  /** Reads every board immediately, and starts polling. Rejects on any fault, including a single failed read. */
  async checkBoards(): Promise<void> {
    await this.enqueuePoll(0);
    this.signal.throwIfAborted();
  }

  /** Stops polling. No register is read after the promise resolves. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.cancelPoll?.();
    await this.pollLock.waitForIdle();
  }

  private enqueuePoll(maxOutageMs: number): Promise<void> {
    return this.pollLock.enqueue(() => this.pollBoards(maxOutageMs));
  }

  private async pollBoards(maxOutageMs: number): Promise<void> {
    if (this.isStopped || this.fault) return;
    this.cancelPoll?.();
    const results = await Promise.all(this.boards.map((board) => this.findFault(board, maxOutageMs)));
    if (this.isStopped) return;
    const messages = this.boards.flatMap(({ name }, index) => (results[index] ? `${name} ${results[index]}` : []));
    if (messages.length > 0) {
      const fault = new ExpectationError(messages.join(' '), { path: this.boards[results.findIndex(Boolean)].name });
      this.controller.abort(fault);
      this.onFault(fault);
      return;
    }
    const periodMs = POLL_PERIOD_MS[this.clock.isSimulated ? 'simulator' : 'hardware'];
    this.cancelPoll = this.clock.host.after(periodMs, () => void this.enqueuePoll(MAX_OUTAGE_MS), { background: true });
  }

  /** Returns the fault message without the board's name, or undefined if there is no fault. */
  private async findFault(board: MonitoredBoard, maxOutageMs: number): Promise<string | undefined> {
    const startMs = this.clock.host.nowMs();
    try {
      const [upSeconds, hasSettings] = await Promise.all([board.uptime?.get(), board.hasSettings?.()]);
      this.outageStartsMs.delete(board);
      if (upSeconds === ALL_ONES) return 'stopped responding during the run: its uptime register reads 0xffffffff.';
      if (upSeconds !== undefined && this.addSample(board, upSeconds))
        return `restarted during the run: its uptime is ${upSeconds} s. Run BringUp.`;
      if (hasSettings === false)
        return 'restarted during the run, or another program reset it: its settings are lost. Run BringUp.';
      return undefined;
    } catch (error) {
      const { reason } = asScampError(error);
      const outageMs = this.clock.host.nowMs() - this.outageStartsMs.getOrInsert(board, startMs);
      return outageMs >= maxOutageMs ? `stopped responding during the run. ${reason}` : undefined;
    }
  }

  /** Stores the sample. Returns true if it indicates a restart. */
  private addSample(board: MonitoredBoard, upSeconds: number): boolean {
    const previous = this.samples.get(board);
    const current = { timeMs: this.clock.nowMs(), upSeconds };
    this.samples.set(board, current);
    return previous !== undefined && hasRestarted(previous, current);
  }
}
