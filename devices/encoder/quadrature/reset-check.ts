// Finds a reset of the count that is within the speed limit: a step to 0 without matching travel of the absolute encoder.
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import type { Sample } from '../absolute/packet-matcher.ts';
import { convertToMicroradians } from '../absolute/packet-receiver.ts';
import type { AbsoluteCrossCheck } from '../absolute/cross-check.ts';
import type { Events, PendingDamage, TransitionEvent } from '../../daq/readout/events.ts';

/** Step size, in counts, up to which steps are ignored regardless of the tolerance. */
const MIN_STEP_COUNTS = 32;
/** Minimum ratio of a reset step to the absolute encoder's travel, to the remaining count and to each nearby step. */
const STEP_FACTOR = 2;
/** Minimum number of readings and steps retained: 3 s at 10 kHz. */
const HISTORY_LENGTH = 1 << 15;

interface Reading {
  /** The sample time, as a fractional pulse id. */
  readonly time: number;
  /** The absolute position; NaN if the packet reports an error. */
  readonly microradians: number;
  readonly followsGap: boolean;
}

/** A change of the count between two consecutive events, larger than the tolerance. */
interface CountStep {
  readonly fromPulseId: number;
  readonly toPulseId: number;
  readonly fromCounts: number;
  readonly toCounts: number;
  readonly sizeCounts: number;
  /** The total and undamaged counts of the events from Enable to before `toPulseId`. */
  readonly eventCount: number;
  readonly undamagedCount: number;
}

interface Reset {
  readonly step: CountStep;
  readonly travelMicroradians: number;
  /** The time of the last reading used to detect the reset. */
  readonly lastTime: number;
}

const isTowardZero = ({ sizeCounts, toCounts }: CountStep): boolean => sizeCounts > STEP_FACTOR * Math.abs(toCounts);

/**
 * Detects count resets at Disable, when the pairing of every reading has been verified. Create one instance per run.
 */
export class ResetCheck implements AbsoluteCrossCheck {
  private readonly countsPerMicroradian: number;
  private readonly toleranceCounts: number;
  private readonly reportFault: (message: string) => void;
  private readings: Reading[] = [];
  private steps: CountStep[] = [];
  /** The first reset since Enable. Later resets are ignored, since damage lasts to the end of the run. */
  private reset: Reset | undefined;
  /** The steps toward 0 that confirmed readings have not yet explained. */
  private candidates: CountStep[] = [];
  /** The first candidate that confirmed readings show to be a reset. */
  private confirmedStep: CountStep | undefined;
  private confirmedTime = -Infinity;
  private eventCount = 0;
  private undamagedCount = 0;
  private latestPulseId = 0;
  /** The pulse id and position of the last undamaged event. The pulse id is initially 0. */
  private lastPulseId = 0;
  private lastPosition = 0;

  constructor(countsPerMicroradian: number, toleranceMicroradians: number, reportFault: (message: string) => void) {
    this.countsPerMicroradian = countsPerMicroradian;
    this.toleranceCounts = Math.max(MIN_STEP_COUNTS, toleranceMicroradians * countsPerMicroradian);
    this.reportFault = reportFault;
  }

  addSample({ time, packet, followsGap }: Sample): void {
    this.readings.push({ time, microradians: packet.error === 0 ? convertToMicroradians(packet) : NaN, followsGap });
    if (this.readings.length > 2 * HISTORY_LENGTH) this.trimHistory();
  }

  retractSamples(validTime: number): void {
    this.readings.length = this.readings.findLastIndex(({ time }) => time <= validTime) + 1;
    if (this.reset && this.reset.lastTime > validTime) this.reset = undefined;
  }

  confirmSamples(confirmedTime: number): void {
    this.confirmedTime = confirmedTime;
  }

  addEvents({ count, pulseId, position, damage }: Events): void {
    const { toleranceCounts } = this;
    let { lastPulseId, lastPosition, undamagedCount } = this;
    for (let row = 0; row < count; row++) {
      if (damage[row] !== 0) continue;
      const sizeCounts = Math.abs((position[row] - lastPosition) | 0);
      if (sizeCounts > toleranceCounts && lastPulseId > 0) {
        const step = {
          fromPulseId: lastPulseId,
          toPulseId: pulseId[row],
          fromCounts: lastPosition,
          toCounts: position[row],
          sizeCounts,
          eventCount: this.eventCount + row,
          undamagedCount,
        };
        this.steps.push(step);
        if (isTowardZero(step)) this.candidates.push(step);
      }
      lastPulseId = pulseId[row];
      lastPosition = position[row];
      undamagedCount++;
    }
    this.lastPulseId = lastPulseId;
    this.lastPosition = lastPosition;
    this.undamagedCount = undamagedCount;
    this.eventCount += count;
    this.latestPulseId = pulseId[count - 1];
    if (this.steps.length > 2 * HISTORY_LENGTH) this.trimHistory();
  }

  getPendingDamage(): PendingDamage {
    const { candidates } = this;
    while (!this.confirmedStep && candidates.length > 0 && this.hasFinalReadings(candidates[0])) {
      if (this.detectResetAtStep(candidates[0])) this.confirmedStep = candidates[0];
      else candidates.shift();
    }
    const damage = DAMAGE.UserDefined;
    const firstIndex = this.confirmedStep?.eventCount;
    if (firstIndex !== undefined) return { spans: [{ firstIndex, count: Number.MAX_SAFE_INTEGER }], damage };
    const firstUnverifiedIndex = Math.min(
      candidates.at(0)?.eventCount ?? Infinity,
      this.reset?.step.eventCount ?? Infinity,
    );
    return firstUnverifiedIndex < Infinity ? { firstUnverifiedIndex, spans: [], damage } : { spans: [], damage };
  }

  markDisable(disable: TransitionEvent): void {
    const reset = this.reset ?? this.findReset();
    if (reset) {
      const { eventCount, undamagedCount, toPulseId, fromCounts, toCounts } = reset.step;
      disable.damage = DAMAGE.UserDefined;
      disable.damagedSpans = [
        {
          firstIndex: eventCount,
          count: this.eventCount - eventCount,
          undamagedCount: this.undamagedCount - undamagedCount,
          firstPulseId: toPulseId,
          lastPulseId: this.latestPulseId,
        },
      ];
      this.reportFault(
        `The position jumped from ${fromCounts} to ${toCounts} counts while the absolute encoder moved by ` +
          `${reset.travelMicroradians.toFixed(3)} urad. Another program may have reset the count. The events are ` +
          `marked damaged, from pulse ${toPulseId} on.`,
      );
    }
    this.steps = [];
    this.candidates = [];
    this.confirmedStep = undefined;
    this.reset = undefined;
    this.eventCount = 0;
    this.undamagedCount = 0;
  }

  private trimHistory(): void {
    this.reset ??= this.findReset();
    this.readings = this.readings.slice(-HISTORY_LENGTH);
    this.steps = this.steps.slice(-HISTORY_LENGTH);
    this.candidates.splice(1, this.candidates.length - HISTORY_LENGTH);
  }

  /** Returns true if both readings after `step` are confirmed, and the events have passed them. */
  private hasFinalReadings({ toPulseId }: CountStep): boolean {
    const finalTime = Math.min(this.confirmedTime, this.latestPulseId);
    if (finalTime < toPulseId) return false;
    const lastReading = this.readings.at(this.readings.findLastIndex(({ time }) => time < toPulseId) + 2);
    return lastReading !== undefined && lastReading.time <= finalTime;
  }

  private findReset(): Reset | undefined {
    for (const step of this.steps) {
      const reset = isTowardZero(step) ? this.detectResetAtStep(step) : undefined;
      if (reset) return reset;
    }
    return undefined;
  }

  private detectResetAtStep(step: CountStep): Reset | undefined {
    const { readings } = this;
    const firstReading = readings.findLastIndex(({ time }) => time <= step.fromPulseId);
    let lastReading = readings.findLastIndex(({ time }) => time < step.toPulseId) + 1;
    if (
      firstReading < 0 ||
      lastReading === readings.length ||
      readings[firstReading + 1].followsGap ||
      readings[lastReading].followsGap
    )
      return undefined;
    // The count is sampled after its trigger delay, which may be after the reading.
    if (readings[lastReading + 1]?.followsGap === false) lastReading++;
    const positions = readings.slice(firstReading, lastReading + 1).map(({ microradians }) => microradians);
    const travelMicroradians = positions.reduce((a, b) => Math.max(a, b)) - positions.reduce((a, b) => Math.min(a, b));
    const maxCounts = this.toleranceCounts + STEP_FACTOR * travelMicroradians * this.countsPerMicroradian;
    if (!(step.sizeCounts > maxCounts)) return undefined;
    const lastTime = readings[lastReading].time;
    // The axis may move away and back between two readings.
    const isComparableStep = (other: CountStep): boolean =>
      other !== step &&
      other.toPulseId > readings[firstReading].time &&
      other.fromPulseId < lastTime &&
      STEP_FACTOR * other.sizeCounts > step.sizeCounts;
    return this.steps.some(isComparableStep) ? undefined : { step, travelMicroradians, lastTime };
  }
}
