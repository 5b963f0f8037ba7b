import type { MaybePromise } from '../base/maybe-promise.ts';
import type { FrameBatch, Receiver } from './link.ts';

export interface QueuedBatch {
  readonly batch: FrameBatch;
  /** Called when the receiver has finished with `batch`. */
  readonly release?: () => void;
}

/** Passes queued batches to a stream's receiver, one at a time. Errors thrown by the receiver are not caught. */
export class BatchDispatcher {
  private readonly dequeueBatch: () => QueuedBatch | undefined;
  private receiver: Receiver | undefined;
  private isDispatching = false;

  /** `dequeueBatch` is called only while a receiver is set and idle. */
  constructor(dequeueBatch: () => QueuedBatch | undefined) {
    this.dequeueBatch = dequeueBatch;
  }

  setReceiver(receiver: Receiver | undefined): void {
    this.receiver = receiver;
    this.dispatchBatches();
  }

  dispatchBatches(): void {
    while (this.receiver && !this.isDispatching) {
      const { receiver } = this;
      let queued: QueuedBatch | undefined;
      let delivery: MaybePromise<void> = undefined;
      this.isDispatching = true;
      try {
        queued = this.dequeueBatch();
        if (!queued) return;
        delivery = receiver(queued.batch);
      } finally {
        if (!(delivery instanceof Promise)) this.finishDelivery(queued);
      }
      if (delivery instanceof Promise) {
        void delivery.finally(() => {
          this.finishDelivery(queued);
          this.dispatchBatches();
        });
      }
    }
  }

  private finishDelivery(queued: QueuedBatch | undefined): void {
    this.isDispatching = false;
    queued?.release?.();
  }
}
