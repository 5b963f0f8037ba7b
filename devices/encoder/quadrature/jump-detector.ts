// Finds a change of the count that is not motion, such as a reset by another program.
import type { Events } from '../../daq/readout/events.ts';
import { BUCKETS_PER_SECOND } from '../../timing/buckets.ts';

/** Maximum count change from quantization and vibration, at any speed. */
const NOISE_COUNTS = 4;
/**
 * Maximum sample interval over which motion is assumed continuous: 12 ms, which exceeds the 100 Hz period and is
 * shorter than any complete move.
 */
const MAX_CONTINUOUS_BUCKETS = 0.012 * BUCKETS_PER_SECOND;
/** The sample count after which the peak speed is a valid estimate. */
const MIN_HISTORY_SAMPLES = 16;
/** Minimum ratio of a step to 0 to the step at the run's peak speed, for classification as a reset. */
const DISCONTINUITY_FACTOR = 8;

type Samples = Pick<Events, 'count' | 'pulseId' | 'position' | 'damage'>;

export interface Jump {
  /** `speed`: faster than the axis can move. `zero`: a step to 0, much larger than all previous steps. */
  readonly kind: 'speed' | 'zero';
  readonly row: number;
  readonly fromCounts: number;
  readonly toCounts: number;
  readonly seconds: number;
}

/** Detects position jumps in consecutive event batches. Create one instance per run. */
export class JumpDetector {
  private readonly maxCountsPerBucket: number;
  private peakCountsPerBucket = 0;
  private sampleCount = 0;
  private lastPulseId = 0;
  private lastPosition = 0;

  constructor(maxCountsPerSecond: number) {
    this.maxCountsPerBucket = maxCountsPerSecond / BUCKETS_PER_SECOND;
  }

  /** Returns the first jump in `batch`. Batches must be passed in order. The count wraps at 32 bits. */
  findJump(batch: Samples): Jump | undefined {
    const { count, pulseId, position, damage } = batch;
    let { lastPulseId, lastPosition, sampleCount } = this;
    let jump: Jump | undefined;
    for (let row = 0; row < count && !jump; row++) {
      // A damaged event may have no sample, or the sample of another pulse.
      if (damage[row] !== 0) continue;
      const stepCounts = Math.abs((position[row] - lastPosition) | 0);
      if (stepCounts > NOISE_COUNTS && sampleCount > 0) {
        const buckets = pulseId[row] - lastPulseId;
        const kind = this.classifyStep(stepCounts, buckets, position[row], sampleCount);
        if (kind)
          jump = {
            kind,
            row,
            fromCounts: lastPosition,
            toCounts: position[row],
            seconds: buckets / BUCKETS_PER_SECOND,
          };
      }
      lastPulseId = pulseId[row];
      lastPosition = position[row];
      if (sampleCount < MIN_HISTORY_SAMPLES) sampleCount++;
    }
    this.lastPulseId = lastPulseId;
    this.lastPosition = lastPosition;
    this.sampleCount = sampleCount;
    return jump;
  }

  /** Classifies a count step as a jump or as motion. Motion updates the peak speed. */
  private classifyStep(
    stepCounts: number,
    buckets: number,
    toCounts: number,
    sampleCount: number,
  ): Jump['kind'] | undefined {
    const maxExpectedCounts = NOISE_COUNTS + this.peakCountsPerBucket * buckets;
    if (stepCounts <= maxExpectedCounts) return undefined;
    if (stepCounts > NOISE_COUNTS + this.maxCountsPerBucket * buckets) return 'speed';
    const isContinuous = buckets <= MAX_CONTINUOUS_BUCKETS && sampleCount >= MIN_HISTORY_SAMPLES;
    if (
      isContinuous &&
      stepCounts > DISCONTINUITY_FACTOR * maxExpectedCounts &&
      Math.abs(toCounts) <= maxExpectedCounts
    )
      return 'zero';
    this.peakCountsPerBucket = (stepCounts - NOISE_COUNTS) / buckets;
    return undefined;
  }
}
