import type { Cancel, Clock } from '../../../tree/base/clock.ts';
import { type MaybePromise, andThen } from '../../../tree/base/maybe-promise.ts';
import type { Consumer, Events, TransitionEvent } from './events.ts';

/**
 * Timeout of the barrier. A blocked stream causes dead time, so a stream that lost the SlowUpdate may never receive a
 * later frame.
 */
const TIMEOUT_MS = 1000;

interface Waiter {
  readonly cancel: Cancel;
  readonly pulseId: number;
  readonly resolve: (isInAllStreams: boolean) => void;
}

/**
 * Forwards a SlowUpdate, merged or not, only if every stream received it, since psana requires it in all streams or
 * none.
 */
export class SlowUpdateBarrier {
  private readonly clock: Clock;
  /** For each stream, its latest pulse id and its pending SlowUpdate. */
  private readonly latestPulseIds: number[] = [];
  private readonly waiters: (Waiter | undefined)[] = [];

  constructor(clock: Clock) {
    this.clock = clock;
  }

  /** Returns the pipeline stage of one stream, which forwards to `next`. */
  createStage(next: Required<Consumer>): Required<Consumer> {
    const stream = this.latestPulseIds.push(0) - 1;
    const advancePulseId = (pulseId: number): void => {
      this.latestPulseIds[stream] = pulseId;
      this.evaluateWaiters();
    };
    return {
      events: (batch: Events) => {
        // A merged SlowUpdate may still follow on the last pulse.
        advancePulseId(batch.pulseId[batch.count - 1] - 1);
        return next.events(batch);
      },
      transition: (transition: TransitionEvent): MaybePromise<unknown> => {
        const { name, pulseId } = transition;
        const result = name === 'SlowUpdate' && this.addWaiter(stream, pulseId);
        advancePulseId(pulseId);
        return andThen(result || true, (isInAllStreams) => isInAllStreams && next.transition(transition));
      },
    };
  }

  /** Discards every pending SlowUpdate, which unblocks its stream. */
  release(): void {
    this.waiters.forEach((waiter, stream) => waiter && this.resolveWaiter(stream, false));
  }

  private addWaiter(stream: number, pulseId: number): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const cancel = this.clock.after(TIMEOUT_MS, () => this.resolveWaiter(stream, false), { background: true });
    this.waiters[stream] = { pulseId, resolve, cancel };
    return promise;
  }

  private evaluateWaiters(): void {
    const { latestPulseIds, waiters } = this;
    waiters.forEach((waiter, stream) => {
      if (!waiter) return;
      const hasSameUpdate = (other: number): boolean => waiters[other]?.pulseId === waiter.pulseId;
      if (latestPulseIds.every((_, other) => hasSameUpdate(other)))
        latestPulseIds.forEach((_, other) => this.resolveWaiter(other, true));
      else if (latestPulseIds.some((pulseId, other) => !hasSameUpdate(other) && pulseId >= waiter.pulseId))
        this.resolveWaiter(stream, false);
    });
  }

  private resolveWaiter(stream: number, isInAllStreams: boolean): void {
    this.waiters[stream]!.cancel();
    this.waiters[stream]!.resolve(isInAllStreams);
    this.waiters[stream] = undefined;
  }
}
