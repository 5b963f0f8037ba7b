import { type MaybePromise, andThen } from '../../../tree/base/maybe-promise.ts';
import type { Consumer, Events } from './events.ts';

/**
 * Restricts every stream of one Enable to the same range of pulses, so that triggers can be on before and after it. Source 0
 * counts the step's events.
 */
export class StepWindow {
  /** Inclusive pulse id bounds of the window; Infinity until they are set. */
  firstPulseId = Infinity;
  lastPulseId = Infinity;
  private readonly minSpacing: number;
  private readonly onComplete: () => void;
  private remainingCount = Infinity;
  /** Highest pulse id received from any stream, and highest received from source 0. */
  private maxPulseId = 0;
  private countedPulseId = 0;
  private progress: PromiseWithResolvers<void> | undefined;

  /** `minSpacing` is the minimum number of buckets between two events of source 0. */
  constructor(minSpacing: number, onComplete: () => void) {
    this.minSpacing = minSpacing;
    this.onComplete = onComplete;
  }

  /** True when the step has reached its event count. */
  get isComplete(): boolean {
    return this.remainingCount === 0;
  }

  /** Resets the window for a new Enable. Must be called before triggers are enabled. */
  reset(): void {
    this.firstPulseId = Infinity;
    this.lastPulseId = Infinity;
    this.countedPulseId = 0;
  }

  /** Starts the window at `pulseId`, or after the last discarded event of any stream if that is later. */
  open(pulseId: number): void {
    if (this.firstPulseId === Infinity) this.firstPulseId = Math.max(Math.ceil(pulseId), this.maxPulseId + 1);
  }

  /** Ends the window at `pulseId`, or at the last forwarded event of any stream if that is later. */
  close(pulseId: number): void {
    this.lastPulseId = Math.min(this.lastPulseId, Math.max(Math.floor(pulseId), this.maxPulseId));
  }

  /** Unblocks the streams that wait for source 0. */
  release(): void {
    this.advancePulseId(Infinity);
  }

  createFilter(source: number, next: Required<Consumer>): Required<Consumer> {
    const filterEvents = (batch: Events): MaybePromise<unknown> => {
      if (source !== 0 && this.isWindowEndPending(batch)) {
        return andThen((this.progress ??= Promise.withResolvers()).promise, () => filterEvents(batch));
      }
      const latestPulseId = batch.pulseId[batch.count - 1];
      this.maxPulseId = Math.max(this.maxPulseId, latestPulseId);
      if (latestPulseId > this.lastPulseId) batch.count = batch.findRowAfter(this.lastPulseId);
      if (batch.pulseId[0] < this.firstPulseId) batch.removeFirstRows(batch.findRowAfter(this.firstPulseId - 1));
      if (source === 0) this.countEvents(batch, latestPulseId);
      return batch.count > 0 ? next.events(batch) : undefined;
    };
    return {
      events: filterEvents,
      transition: (transition) => {
        if (source === 0 && transition.name === 'BeginStep') this.remainingCount = transition.quota ?? Infinity;
        if (source === 0) this.advancePulseId(transition.pulseId);
        return next.transition(transition);
      },
    };
  }

  /** True if the step's last event, which source 0 has not delivered yet, may precede the end of the batch. */
  private isWindowEndPending({ pulseId, count }: Events): boolean {
    if (this.isComplete) return false;
    const latestPulseId = Math.min(pulseId[count - 1], this.lastPulseId);
    const nextPulseId = Math.max(this.countedPulseId + 1, this.firstPulseId);
    return latestPulseId > nextPulseId + (this.remainingCount - 1) * this.minSpacing;
  }

  private countEvents(batch: Events, latestPulseId: number): void {
    batch.count = Math.min(batch.count, this.remainingCount) | 0;
    this.remainingCount -= batch.count;
    if (this.isComplete && batch.count > 0) {
      this.lastPulseId = batch.pulseId[batch.count - 1];
      this.onComplete();
    }
    this.advancePulseId(latestPulseId);
  }

  private advancePulseId(pulseId: number): void {
    this.countedPulseId = Math.max(this.countedPulseId, pulseId);
    this.progress?.resolve();
    this.progress = undefined;
  }
}
