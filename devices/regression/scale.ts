// Every duration, count and tolerance of the regression. Durations are in bench time: simulated time under a simulator.
import { BUCKETS_PER_SECOND, MIN_ALIGNMENT_BUCKETS } from '../timing/buckets.ts';
import { parseRate } from '../timing/rates.ts';
import type { Clock } from '../../tree/base/clock.ts';

const BUCKET_MS = 1000 / BUCKETS_PER_SECOND;
/** Minimum observation time: at least one period of the 71 kHz marker, and thousands of words on any link. */
const MIN_OBSERVATION_MS = 16 * BUCKET_MS;
/** Minimum rate measurement window. The uncertainty (one count and two register accesses) is 3%, within RATE_TOLERANCE. */
const MIN_RATE_WINDOW_MS = 64 * BUCKET_MS;
/** Fixed overhead of a run: 10 transitions, including ClearReadout, each delayed by the receiver's aligner. */
const RUN_OVERHEAD_MS = 10 * MIN_ALIGNMENT_BUCKETS * BUCKET_MS;
/** Minimum bench speed for walking-bit patterns. Below it, register access time dominates the test duration. */
const MIN_EXHAUSTIVE_SPEED = 0.01;
const DEFAULT_MAX_TEST_SECONDS = 600;

/** Relative tolerance of a measured rate, whose accuracy is limited by the host clock and the link latency. */
export const RATE_TOLERANCE = 0.05;

/** Durations and counts that the hardware or statistics determine. They are not scaled on a slow bench. */
export const UNSCALED = {
  /** Transition timeout on a real-time bench. Shorter than run control's default, since test rates are at least 1 kHz. */
  transitionTimeoutMs: 3000,
  /** Timeout for a transceiver to reset and reacquire lock. */
  relockTimeoutMs: 2000,
  /** SlowUpdates per test. At 71 kHz, 1 in 13 collides with a trigger, so P(no collision) is 1 in 9 million. */
  slowUpdateCount: 200,
  /** SlowUpdate rate. A round value would be synchronous with the buckets, and might never collide with a trigger. */
  slowUpdateHz: 937,
  slowUpdateTimeoutMs: 5000,
  /** Timeout for the card's memory and the host's buffers to fill under back pressure. */
  fillTimeoutMs: 3000,
  /** Time without triggers that indicates a stall. It exceeds the gaps between trigger bursts while buffers fill. */
  stallWindowMs: 300,
  settleMs: 20,
} as const;

export interface RunSize {
  readonly rate: string;
  readonly eventCount: number;
  /** Lower bound on the run duration, including transitions. */
  readonly durationMs: number;
}

/** Returns the bench time that passes in one second of host time, to one significant digit. Real time is 1. */
export async function measureSpeed(clock: Clock, signal?: AbortSignal): Promise<number> {
  if (!clock.isSimulated) return 1;
  await clock.synchronize();
  const startMs = clock.nowMs();
  const hostStartMs = clock.host.nowMs();
  await clock.sleep(4 * BUCKET_MS, signal);
  await clock.synchronize();
  const speed = (clock.nowMs() - startMs) / (clock.host.nowMs() - hostStartMs);
  return Math.min(1, Number(speed.toPrecision(1)));
}

/** Multiplies each real-time quantity by `speed`, down to the minimum at which its test still detects the fault. */
export class Scale {
  readonly speed: number;
  readonly maxTestSeconds: number;

  constructor(speed: number, maxTestSeconds = DEFAULT_MAX_TEST_SECONDS) {
    this.speed = speed;
    this.maxTestSeconds = maxTestSeconds;
  }

  /** The duration for which an error counter must not change. */
  get observationMs(): number {
    return this.scaleDuration(300, MIN_OBSERVATION_MS);
  }

  get rateWindowMs(): number {
    return this.scaleDuration(1000, MIN_RATE_WINDOW_MS);
  }

  /** Duration of the idle check. In real time it exceeds the trigger period at the lowest fixed rate. */
  get idleCheckMs(): number {
    return this.scaleDuration(1100, MIN_OBSERVATION_MS);
  }

  /** Number of quadrature edges to generate. The minimum detects a 1% edge loss. */
  get edgeCount(): number {
    return this.scaleCount(1000, 100);
  }

  /** Number of glitches to generate: enough to overflow an 8-bit counter. */
  get glitchCount(): number {
    return this.scaleCount(300, 256);
  }

  get deadTimeRun(): RunSize {
    return this.scaleRun('1kHz', 50);
  }

  get dataRun(): RunSize {
    return this.scaleRun('10kHz', 300);
  }

  get recordingRun(): RunSize {
    return this.scaleRun('10kHz', 5000);
  }

  get slowUpdateRunMs(): number {
    return RUN_OVERHEAD_MS + (1000 * UNSCALED.slowUpdateCount) / UNSCALED.slowUpdateHz;
  }

  get backPressureRunMs(): number {
    return RUN_OVERHEAD_MS + UNSCALED.stallWindowMs + 2 * UNSCALED.settleMs;
  }

  /** Returns the size of a run that measures the divisor of `rate`, with at least 3 trigger intervals. */
  getDivisorRun(rate: string): RunSize {
    return createRunSize(rate, this.scaleCount(300, 4));
  }

  /**
   * Returns test patterns and their complements, which detect a stuck bit or a short between two of `bitCount` bits.
   * Below MIN_EXHAUSTIVE_SPEED, log2(`bitCount`) binary-coded patterns replace the walking ones.
   */
  getBitPatterns(bitCount: number): bigint[] {
    const walkingOnes = Array.from({ length: bitCount }, (_, bit) => 1n << BigInt(bit));
    const indexPatterns = Array.from({ length: Math.ceil(Math.log2(bitCount)) }, (_, indexBit) =>
      walkingOnes.reduce((pattern, one, bit) => ((bit >> indexBit) & 1 ? pattern | one : pattern), 0n),
    );
    if (this.speed < MIN_EXHAUSTIVE_SPEED) return [0n, ...indexPatterns].flatMap((pattern) => [pattern, ~pattern]);
    return [0n, ...walkingOnes, ...walkingOnes.map((pattern) => ~pattern)];
  }

  /** Returns a skip reason if `durationMs` of bench time exceeds `maxTestSeconds` of host time, otherwise undefined. */
  getSkipReason(durationMs: number): string | undefined {
    const hostSeconds = Math.ceil(durationMs / 1000 / this.speed);
    if (hostSeconds <= this.maxTestSeconds) return undefined;
    return `the estimated duration is ${hostSeconds} s at speed ${this.speed}, and bench.maxTestSeconds is ${this.maxTestSeconds}`;
  }

  private scaleDuration(realTimeMs: number, minMs: number): number {
    return Math.max(minMs, realTimeMs * this.speed);
  }

  private scaleCount(realTimeCount: number, minCount: number): number {
    return Math.max(minCount, Math.ceil(realTimeCount * this.speed));
  }

  /** Scales the event count by `speed`. At the minimum count, the rate is raised to 71 kHz, which causes no dead time. */
  private scaleRun(realTimeRate: string, realTimeEventCount: number): RunSize {
    const minEventCount = 20;
    const eventCount = this.scaleCount(realTimeEventCount, minEventCount);
    return createRunSize(eventCount > minEventCount ? realTimeRate : '71kHz', eventCount);
  }
}

function createRunSize(rate: string, eventCount: number): RunSize {
  const { spacing } = parseRate(rate, 'slowest-first');
  return { rate, eventCount, durationMs: RUN_OVERHEAD_MS + eventCount * spacing * BUCKET_MS };
}
