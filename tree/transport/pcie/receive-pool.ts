import { statSync } from 'node:fs';
import type { Clock } from '../../base/clock.ts';

/** Permits a stalled reader to copy `buffers` more buffers into its reserve. The reader reports its next stall. */
type GrantReserve = (buffers: number) => void;

const MIN_RESERVE_CREDIT = 16;
const MAX_RESERVE_CREDIT = 1 << 14;
/** Interval between reserve grants, long enough to read a reply that has been written to a buffer. */
const GRANT_INTERVAL_MS = 1;

const pools = new Map<string, ReceivePool>();

/**
 * A card's destinations share its receive buffers, which are filled in arrival order. Once a data stream stalls, a
 * reply is queued in the card after the blocked data, and no buffer can be reserved for it. While a reply is pending,
 * this class grants the stalled readers exponentially increasing reserve credit.
 */
export class ReceivePool {
  private readonly clock: Clock;
  private readonly stalledReaders = new Set<GrantReserve>();
  private pendingReplyCount = 0;
  private reserveCredit = MIN_RESERVE_CREDIT;
  private isGrantScheduled = false;

  /** Returns the card's pool, which is shared by all links of this process and all paths of the device. */
  static getCardPool(path: string, clock: Clock): ReceivePool {
    const key = String(statSync(path, { throwIfNoEntry: false })?.rdev || path);
    return pools.getOrInsertComputed(key, () => new ReceivePool(clock));
  }

  private constructor(clock: Clock) {
    this.clock = clock;
  }

  addStalledReader(reader: GrantReserve): void {
    this.stalledReaders.add(reader);
    this.scheduleGrant();
  }

  removeStream(reader: GrantReserve): void {
    this.stalledReaders.delete(reader);
  }

  beginReplyWait(): void {
    this.pendingReplyCount++;
    this.scheduleGrant();
  }

  endReplyWait(): void {
    this.pendingReplyCount--;
    this.reserveCredit = MIN_RESERVE_CREDIT;
  }

  private scheduleGrant(): void {
    if (this.isGrantScheduled || this.pendingReplyCount === 0 || this.stalledReaders.size === 0) return;
    this.isGrantScheduled = true;
    this.clock.after(GRANT_INTERVAL_MS, () => {
      this.isGrantScheduled = false;
      if (this.pendingReplyCount === 0) return;
      for (const grantReserve of this.stalledReaders) grantReserve(this.reserveCredit);
      this.stalledReaders.clear();
      this.reserveCredit = Math.min(2 * this.reserveCredit, MAX_RESERVE_CREDIT);
    });
  }
}
