import { BUCKET_NS } from '../../timing/buckets.ts';

/** Upper bound of the host clock's rate error against the timing system. */
const MAX_DRIFT = 200e-6;
/** Maximum interval between observations that counts as active time. The excess is treated as a host stall. */
const MAX_ACTIVE_INTERVAL_BUCKETS = 25e6 / BUCKET_NS;

/**
 * Converts host time to a fractional pulse id. It is calibrated to the lowest-latency observation, so its result lags
 * by that latency.
 */
export class PulseClock {
  /** Elapsed host time in buckets, excluding stalls. */
  activeBuckets = 0;
  private offsetBuckets = Infinity;
  private latestHostBuckets = 0;

  /** Records that data of `pulseId` arrived at or before host time `hostNs`. */
  addObservation(pulseId: number, hostNs: number): void {
    const hostBuckets = hostNs / BUCKET_NS;
    const elapsedBuckets = Math.max(0, hostBuckets - this.latestHostBuckets);
    this.activeBuckets += Math.min(elapsedBuckets, MAX_ACTIVE_INTERVAL_BUCKETS);
    this.offsetBuckets = Math.min(this.offsetBuckets + MAX_DRIFT * elapsedBuckets, hostBuckets - pulseId);
    this.latestHostBuckets = Math.max(this.latestHostBuckets, hostBuckets);
  }

  getPulseId(hostNs: number): number {
    return hostNs / BUCKET_NS - this.offsetBuckets;
  }
}
