import type { Events } from '../../daq/readout/events.ts';
import { BUCKETS_PER_SECOND } from '../../timing/buckets.ts';
import { type Rate, RateMode } from '../../timing/rates.ts';

/** Length range of the spacing history. An event code is periodic if the majority of those spacings are equal. */
const SPACING_HISTORY = { min: 3, max: 9 };
/** Relative spacing tolerance. AC markers are synchronized to the power line, so their spacing varies. */
const SPACING_TOLERANCE = 0.02;

export interface Trigger {
  readonly pulseId: number;
  /** True if an event contained the trigger. Otherwise the trigger is inferred from the period, and the XPM may have inhibited it. */
  readonly isObserved: boolean;
  /** True if the XPM inhibited the previous trigger. */
  readonly followsGap: boolean;
}

/**
 * The PLC's triggers since Enable, indexed from 0. A receiver reports only the pulses that its own group accepts, so
 * the triggers in its dead time are inferred.
 */
export class TriggerLog {
  /** The lowest spacing of two triggers, in buckets. For an event code it is measured, and initially Infinity. */
  minSpacing: number;
  /** The trigger period in buckets; undefined if triggers are not periodic. */
  period: number | undefined;
  /** The latest pulse id in the stream. */
  latestPulseId = 0;
  /** The pulse id of the latest observed trigger in this run. */
  observedPulseId: number | undefined;
  /** The event count between the last two observed triggers. */
  eventsPerTrigger = 0;
  /** True if the XPM's count confirms that the log contains the final trigger. */
  isComplete = false;
  private readonly groupMask: number;
  private readonly mode: number;
  private readonly canBeHidden: boolean;
  private readonly spacings: number[] = [];
  private triggers: Trigger[] = [];
  private firstIndex = 0;
  /** The row of the latest observed trigger, relative to the next batch. */
  private observedRow = NaN;
  /** Pulse id of the next fixed-rate marker. */
  private markerPulseId = Infinity;
  /** Pulse id of the first fixed-rate marker observed since Enable. */
  private firstPulseId: number | undefined;
  private hasGap = false;
  /** Pulses on which a SlowUpdate preempted every group's trigger. */
  private preemptedPulseIds: number[] = [];

  /** `canBeHidden` is false if the receiver is in `group` itself. */
  constructor(group: number, rate: Rate, canBeHidden: boolean) {
    this.groupMask = 1 << group;
    this.mode = rate.word >> 14;
    this.canBeHidden = canBeHidden;
    this.minSpacing = rate.hz === undefined ? Infinity : rate.spacing;
    const meanSpacing = this.mode === RateMode.fixed ? rate.spacing : BUCKETS_PER_SECOND / (rate.hz ?? NaN);
    if (meanSpacing - rate.spacing < 1) this.period = meanSpacing;
  }

  get count(): number {
    return this.firstIndex + this.triggers.length;
  }

  /** The pulse id up to which the log contains every trigger. */
  get completePulseId(): number {
    if (this.mode === RateMode.fixed && this.canBeHidden && this.markerPulseId < Infinity)
      return this.markerPulseId - 1;
    const lastPulseId = this.getTrigger(this.count - 1)?.pulseId ?? 0;
    return lastPulseId + (this.mode === RateMode.sequence ? 0 : (1 - SPACING_TOLERANCE) * this.minSpacing);
  }

  getTrigger(index: number): Trigger | undefined {
    return this.triggers[index - this.firstIndex];
  }

  /** The index of the last trigger at or before `pulseId`. */
  findIndex(pulseId: number): number {
    return this.firstIndex + this.triggers.findLastIndex((trigger) => trigger.pulseId <= pulseId);
  }

  /** Removes all triggers. Call at Enable. */
  clear(): void {
    this.triggers = [];
    this.firstIndex = 0;
    this.firstPulseId = undefined;
    this.isComplete = false;
    this.observedRow = NaN;
    this.markerPulseId = Infinity;
    this.hasGap = false;
    this.preemptedPulseIds = [];
  }

  /** Frees the triggers before `index`, except the latest trigger. */
  discardTriggersBefore(index: number): void {
    const count = Math.min(index, this.count - 1) - this.firstIndex;
    if (count > 0) this.firstIndex += this.triggers.splice(0, count).length;
  }

  addEvents({ count, groups, pulseId }: Events): void {
    const { groupMask } = this;
    for (let row = 0, markerPulseId = this.markerPulseId; row < count; row++) {
      if (!(groups[row] & groupMask) && pulseId[row] < markerPulseId) continue;
      this.inferMarkers(pulseId[row]);
      if (groups[row] & groupMask) this.addObservedTrigger(pulseId[row], row);
      else if (pulseId[row] === this.markerPulseId) this.skipMarker(true);
      markerPulseId = this.markerPulseId;
    }
    this.latestPulseId = pulseId[count - 1];
    this.observedRow -= count;
  }

  addPreemptingSlowUpdate(pulseId: number): void {
    if (this.mode !== RateMode.fixed) return void this.preemptedPulseIds.push(pulseId);
    this.inferMarkers(pulseId);
    if (pulseId === this.markerPulseId) this.skipMarker(false);
  }

  /** Adds the markers of a fixed rate that precede `pulseId` and have no event. */
  inferMarkers(pulseId: number): void {
    while (this.markerPulseId < pulseId) {
      if (this.canBeHidden) this.addTrigger(this.markerPulseId, false);
      this.skipMarker(!this.canBeHidden);
    }
  }

  /**
   * Completes a fixed-rate log at Disable. `markerCount` is the number of markers, starting at the first observed
   * marker.
   */
  inferFinalMarkers(markerCount: number): void {
    if (this.firstPulseId === undefined) return;
    this.inferMarkers(this.firstPulseId + markerCount * this.minSpacing);
    this.markerPulseId = Infinity;
    this.isComplete = true;
  }

  private skipMarker(isGap: boolean): void {
    this.markerPulseId += this.minSpacing;
    this.hasGap ||= isGap;
  }

  private addTrigger(pulseId: number, isObserved: boolean): void {
    this.triggers.push({ pulseId, isObserved, followsGap: this.hasGap });
    this.hasGap = false;
  }

  private addObservedTrigger(pulseId: number, row: number): void {
    const previous = this.triggers.at(-1);
    this.firstPulseId ??= pulseId;
    if (this.mode === RateMode.fixed) this.markerPulseId = pulseId + this.minSpacing;
    else if (previous) this.inferIntermediateTriggers(previous.pulseId, pulseId);
    this.addTrigger(pulseId, true);
    this.observedPulseId = pulseId;
    this.eventsPerTrigger = row - this.observedRow || this.eventsPerTrigger;
    this.observedRow = row;
  }

  /**
   * Infers the triggers between two observed triggers. The result is exact for a fixed rate; other periodic triggers
   * are spaced uniformly.
   */
  private inferIntermediateTriggers(firstPulseId: number, lastPulseId: number): void {
    const spacing = lastPulseId - firstPulseId;
    const preempted = this.preemptedPulseIds.splice(0);
    const periodCount = Math.round(spacing / (this.period ?? spacing));
    for (let index = 1; index < periodCount; index++) {
      const pulseId = Math.round(firstPulseId + (index * spacing) / periodCount);
      if (preempted.some((other) => Math.abs(other - pulseId) <= 1)) continue;
      if (this.canBeHidden) this.addTrigger(pulseId, false);
      else this.hasGap = true;
    }
    if (this.mode === RateMode.sequence) this.measurePeriod(spacing);
  }

  private measurePeriod(spacing: number): void {
    const { spacings } = this;
    this.minSpacing = Math.min(this.minSpacing, spacing);
    if (spacings.push(spacing) > SPACING_HISTORY.max) spacings.shift();
    // Dead time produces multiples of the period, whereas a burst pattern produces other spacings.
    const isPeriodMultiple = (other: number): boolean => other % this.minSpacing === 0;
    const minCount = spacings.filter((other) => other === this.minSpacing).length;
    if (!spacings.every(isPeriodMultiple)) this.period = undefined;
    else if (spacings.length >= SPACING_HISTORY.min && minCount > 0.75 * spacings.length) this.period = this.minSpacing;
  }
}
