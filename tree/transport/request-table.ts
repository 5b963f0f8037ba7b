import type { Cancel, Clock } from '../base/clock.ts';
import { NoReplyError } from '../base/errors.ts';

export interface TableEntry<Entry> {
  readonly reject: (error: unknown) => void;
  /** The next entry in the queue. Only RequestTable assigns this field. */
  next: Entry | undefined;
}

/**
 * Tracks the queued and in-flight requests of a pipelined bus, and their timeout timer. The bus schedules transmission.
 */
export class RequestTable<Entry extends TableEntry<Entry>> {
  /** In-flight requests by id, oldest first. */
  readonly inFlight = new Map<number, Entry>();
  /**
   * The last allocated request id. It starts at random, so that late replies to another client match no local request.
   */
  private lastId = Math.floor(Math.random() * 2 ** 32);
  private queueHead: Entry | undefined;
  private queueTail: Entry | undefined;
  private cancelTimer: Cancel | undefined;
  private readonly clock: Clock;
  private readonly onTimeout: () => void;

  constructor(clock: Clock, onTimeout: () => void) {
    this.clock = clock;
    this.onTimeout = onTimeout;
  }

  get firstQueued(): Entry | undefined {
    return this.queueHead;
  }

  allocateId(): number {
    this.lastId = (this.lastId + 1) >>> 0;
    return this.lastId;
  }

  enqueue(entry: Entry): void {
    if (this.queueTail) this.queueTail.next = entry;
    else this.queueHead = entry;
    this.queueTail = entry;
  }

  dequeue(): Entry | undefined {
    const entry = this.queueHead;
    if (!entry) return undefined;
    this.queueHead = entry.next;
    if (!entry.next) this.queueTail = undefined;
    entry.next = undefined;
    return entry;
  }

  /** Stops the timer if no request is in flight. Otherwise starts it with `delayMs`, unless it is already running. */
  updateTimer(delayMs: number): void {
    if (this.inFlight.size === 0) return this.stopTimer();
    this.cancelTimer ??= this.clock.after(delayMs, () => {
      this.cancelTimer = undefined;
      this.onTimeout();
    });
  }

  rejectQueuedRequests(error: unknown): void {
    for (let entry; (entry = this.dequeue());) entry.reject(error);
  }

  rejectAllRequests(error: unknown): void {
    for (const entry of this.inFlight.values()) entry.reject(error);
    this.inFlight.clear();
    this.rejectQueuedRequests(error);
    this.stopTimer();
  }

  private stopTimer(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
  }
}

export function createTimeoutError(timeoutMs: number, isWrite: boolean, hint: string): NoReplyError {
  const writeWarning = isWrite ? ' The write may or may not have happened.' : '';
  return new NoReplyError(`No reply in ${timeoutMs} ms.${writeWarning} ${hint}`);
}
