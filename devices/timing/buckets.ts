// LCLS-II time: a 1300/7 MHz clock, and 200 ticks per bucket. Each bucket has one pulse id and one timestamp.

export const NS_PER_SECOND = 1e9;
export const TICKS_PER_BUCKET = 200;
export const TICK_NS = 70 / 13;
export const BUCKETS_PER_SECOND = 13e9 / 14_000;
export const BUCKET_NS = 14_000 / 13;

/**
 * Returns the duration of `count` buckets in integer nanoseconds. 13 buckets are exactly 14 µs, which is 1 ns less
 * than 13 times 1077.
 */
export function bucketsToNs(count: number): number {
  return count * 1077 - Math.ceil(count / 13);
}

/** Returns the largest bucket count for which `bucketsToNs` is at most `ns`. */
export function nsToBuckets(ns: number): number {
  const cycles = Math.floor(ns / 14_000);
  return cycles * 13 + Math.floor(((Math.floor(ns) - cycles * 14_000) * 13 + 12) / 14_000);
}

/**
 * Minimum delay in buckets from a pulse to the alignment of its partition words in a receiver. A larger group delay
 * increases it.
 */
export const MIN_ALIGNMENT_BUCKETS = 100;

/** Returns timestamp `b` minus timestamp `a`. Exact up to 104 days. */
export function getElapsedNs(aSeconds: number, aNs: number, bSeconds: number, bNs: number): number {
  return (bSeconds - aSeconds) * NS_PER_SECOND + (bNs - aNs);
}

/**
 * Returns the `TriggerDelay` value that triggers `delayNs` after the pulse. The result is negative if the partition
 * word arrives later than `delayNs`.
 */
export function computeTriggerDelayTicks(delayNs: number, partitionDelay: number): number {
  return Math.round(delayNs / TICK_NS) - TICKS_PER_BUCKET * partitionDelay;
}

/** Capacity of a receiver's `TriggerDelay` line, in triggers. Excess triggers are dropped with no error. */
export const TRIGGER_LINE_DEPTH = 32;

/** Returns true if L1Accepts at intervals of `spacing` buckets overflow the trigger delay line. */
export function canOverflowTriggerLine(delayTicks: number, spacing: number): boolean {
  return Math.floor(delayTicks / TICKS_PER_BUCKET / spacing) >= TRIGGER_LINE_DEPTH;
}
