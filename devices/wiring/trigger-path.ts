import type { Cancel } from '../../tree/base/clock.ts';
import { BufferPool, DmaDestination } from '../../tree/emulation/dma-destination.ts';
import type { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { timeToBucket, bucketToTime } from '../blocks/pattern-generator/pattern-generator.model.ts';
import type { TimingSource } from '../blocks/xpm/timing-source.model.ts';

/** Number of buckets per delivery: slightly below the capacity of a card's buffers at the maximum trigger rate. */
const BUCKETS_PER_DELIVERY = 896;

/** A consumer of the trigger path's output, such as a DMA destination. */
export interface Outlet {
  /** True while a reader is waiting for frames, which requires emulated time to advance. */
  readonly canAcceptBatch: boolean;
  readonly canDeliver: boolean;
  deliver(): void;
}

/** Advances the timing sources to the clock's time, and delivers their frames. It is idle while there is no reader. */
export class TriggerPath {
  readonly sources: TimingSource[] = [];
  readonly outlets: Outlet[] = [];
  private readonly clock: VirtualClock;
  private isAdvancing = false;
  private isScheduleQueued = false;
  private isClosed = false;
  private scheduledNs = Infinity;
  private cancelTimer: Cancel | undefined;

  constructor(clock: VirtualClock) {
    this.clock = clock;
  }

  /** Advances the sources to the current time. Must be called before the path's state is read or modified. */
  readonly synchronize = (): void => {
    if (this.isAdvancing) return;
    this.advanceSources();
    if (this.isScheduleQueued) return;
    // Deferred, because the caller may modify the state that determines the next delivery.
    this.isScheduleQueued = true;
    queueMicrotask(() => this.scheduleDelivery());
  };

  createDestination(pool = new BufferPool()): DmaDestination {
    const destination = new DmaDestination(pool, this.synchronize);
    this.outlets.push(destination);
    return destination;
  }

  close(): void {
    this.isClosed = true;
    this.cancelTimer?.();
  }

  private advanceSources(): void {
    this.isAdvancing = true;
    try {
      const bucket = timeToBucket(this.clock.nowNs());
      for (const source of this.sources) source.runToBucket(bucket);
    } finally {
      this.isAdvancing = false;
    }
  }

  private scheduleDelivery(): void {
    this.isScheduleQueued = false;
    const dueNs = this.isClosed ? Infinity : this.getNextDeliveryNs();
    if (dueNs >= this.scheduledNs) return;
    this.cancelTimer?.();
    this.scheduledNs = dueNs;
    this.cancelTimer = this.clock.atNs(dueNs, () => {
      this.scheduledNs = Infinity;
      this.advanceSources();
      for (const outlet of this.outlets) outlet.deliver();
      this.scheduleDelivery();
    });
  }

  private getNextDeliveryNs(): number {
    const nowNs = this.clock.nowNs();
    if (this.outlets.some((outlet) => outlet.canDeliver)) return nowNs;
    if (!this.outlets.some((outlet) => outlet.canAcceptBatch)) return Infinity;
    const idleBuckets = Math.min(...this.sources.map((source) => source.getIdleBuckets()));
    return idleBuckets === Infinity ? Infinity : bucketToTime(timeToBucket(nowNs) + idleBuckets + BUCKETS_PER_DELIVERY);
  }
}
