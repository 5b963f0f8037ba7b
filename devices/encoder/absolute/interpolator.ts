import { type MaybePromise, andThen } from '../../../tree/base/maybe-promise.ts';
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import {
  type AbsoluteColumns,
  type Consumer,
  type DamagedSpan,
  Events,
  type PendingDamage,
  type TransitionEvent,
} from '../../daq/readout/events.ts';
import type { Sample, SampleListener } from './packet-matcher.ts';
import type { PolynomialFit } from './polynomial-fit.ts';

/**
 * Maximum pending event count (9 s of beam). Above it, all pending events are forwarded without waiting for a sample.
 */
const MAX_PENDING_EVENTS = 8_000_000;

export interface InterpolatorOptions {
  readonly fit: PolynomialFit;
  /** The regular spacing of triggers, in buckets. */
  readonly getSpacing: () => number;
  /** Returns the highest pulse id whose sample timeout has expired. */
  readonly getExpiredPulseId: () => number;
  readonly warn: (message: string) => void;
}

/** A cursor into the sequence of events since Enable. */
interface EventCursor {
  readonly index: number;
  readonly pulseId: number;
  /** The count of previous events that were forwarded without damage. */
  readonly undamagedCount: number;
}

/** Interpolates the absolute encoder's value at each event's pulse from the adjacent samples. Nothing is extrapolated. */
export class Interpolator implements Consumer, SampleListener {
  private readonly options: InterpolatorOptions;
  private readonly next: Required<Consumer>;
  private readonly pending = new Events();
  /** Each queued SlowUpdate precedes the event at `index`. */
  private readonly slowUpdates: { readonly index: number; readonly transition: TransitionEvent }[] = [];
  private columns = createColumns(0);
  private samples: Sample[] = [];
  /** The samples before and after the next event. */
  private opening: Sample | undefined;
  private closing: Sample | undefined;
  private forwardedCount = 0;
  private lastPulseId = 0;
  private undamagedCount = 0;
  /** Cursors of the first event since Enable, and of the first event after each sample. */
  private firstCursor: EventCursor | undefined;
  private readonly cursors = new WeakMap<Sample, EventCursor>();
  private spans: DamagedSpan[] = [];
  private lastConfirmed: Sample | undefined;
  /** The count of remaining fits that include a packet with an error. */
  private erroneousFitCount = 0;
  private hasWarnedOfError = false;
  private hasWarnedOfGap = false;

  constructor(options: InterpolatorOptions, next: Required<Consumer>) {
    this.options = options;
    this.next = next;
  }

  addSample(sample: Sample): void {
    this.samples.push(sample);
  }

  confirmSamples(lastConfirmed: Sample): void {
    this.lastConfirmed = lastConfirmed;
  }

  retractSamples(lastValid: Sample | undefined): void {
    const validTime = lastValid?.time ?? -Infinity;
    this.samples = this.samples.filter(({ time }) => time <= validTime);
    if (this.closing && this.closing.time > validTime) {
      this.opening = undefined;
      this.closing = undefined;
    }
    const first = this.findCursorAfter(lastValid);
    if (!first) return;
    const span = {
      firstIndex: first.index,
      count: this.forwardedCount - first.index,
      undamagedCount: this.undamagedCount - first.undamagedCount,
      firstPulseId: first.pulseId,
      lastPulseId: this.lastPulseId,
    };
    this.spans = [...this.spans.filter(({ firstIndex }) => firstIndex < first.index), span];
  }

  events(batch: Events): MaybePromise<unknown> {
    this.pending.appendHeaders(batch, 0, batch.count);
    return this.forwardEvents(this.pending.count > MAX_PENDING_EVENTS ? Infinity : this.options.getExpiredPulseId());
  }

  transition(transition: TransitionEvent): MaybePromise<unknown> {
    if (transition.name === 'SlowUpdate' && this.pending.count > 0) {
      return void this.slowUpdates.push({ index: this.forwardedCount + this.pending.count, transition });
    }
    if (transition.name !== 'Disable') return this.next.transition(transition);
    return andThen(this.forwardEvents(Infinity), () => {
      this.reportSpans(transition);
      this.samples = [];
      this.opening = undefined;
      this.closing = undefined;
      this.firstCursor = undefined;
      this.lastConfirmed = undefined;
      this.forwardedCount = 0;
      this.undamagedCount = 0;
      this.erroneousFitCount = 0;
      return this.next.transition(transition);
    });
  }

  /** Returns the cursor after `sample`, or after Enable, if an undamaged event has been forwarded since. */
  private findCursorAfter(sample: Sample | undefined): EventCursor | undefined {
    const cursor = sample ? this.cursors.get(sample) : this.firstCursor;
    return cursor?.undamagedCount === this.undamagedCount ? undefined : cursor;
  }

  private getPendingDamage(): PendingDamage {
    const firstUnverifiedIndex = this.findCursorAfter(this.lastConfirmed)?.index;
    return { firstUnverifiedIndex, spans: this.spans, damage: DAMAGE.OutOfSynch };
  }

  private reportSpans(disable: TransitionEvent): void {
    const { spans } = this;
    this.spans = [];
    if (spans.length === 0) return;
    disable.damage = DAMAGE.OutOfSynch;
    disable.damagedSpans = spans;
    const count = spans.reduce((sum, span) => sum + span.count, 0);
    this.options.warn(
      `${count} events from pulse ${spans[0].firstPulseId} to ${spans.at(-1)!.lastPulseId} were marked damaged at ` +
        'Disable: their packets could not be matched with triggers.',
    );
  }

  /** Forwards the events that precede a sample or have timed out, and the SlowUpdates between them. */
  private forwardEvents(expiredPulseId: number): MaybePromise<unknown> {
    const { pending, slowUpdates } = this;
    const slowUpdate = slowUpdates.at(0);
    if (slowUpdate?.index === this.forwardedCount) {
      slowUpdates.shift();
      return andThen(this.next.transition(slowUpdate.transition), () => this.forwardEvents(expiredPulseId));
    }
    const pendingCount = pending.count;
    const count = this.fillRows(slowUpdate ? slowUpdate.index - this.forwardedCount : pendingCount, expiredPulseId);
    if (count === 0) return undefined;
    this.forwardedCount += count;
    this.lastPulseId = pending.pulseId[count - 1];
    pending.count = count;
    pending.absolute = this.columns;
    pending.pendingDamage = this.getPendingDamage();
    return andThen(this.next.events(pending), () => {
      pending.count = pendingCount;
      pending.removeFirstRows(count);
      return slowUpdate && this.forwardEvents(expiredPulseId);
    });
  }

  /** Fills the columns of as many pending rows as possible, up to `maxCount`. Returns the row count. */
  private fillRows(maxCount: number, expiredPulseId: number): number {
    const { pending } = this;
    if (maxCount > this.columns.raw.length) this.columns = createColumns(2 * maxCount);
    let row = 0;
    while (row < maxCount) {
      const sample = this.findClosingSample(row);
      const end = pending.findRowAfter(sample?.time ?? expiredPulseId, row, maxCount);
      if (end === row) break;
      if (sample) this.fillInterval(sample, row, end);
      else this.fillMissingRows(row, end);
      row = end;
    }
    return row;
  }

  /** Advances the fit to the first sample at or after the event in `row`. */
  private findClosingSample(row: number): Sample | undefined {
    const pulseId = this.pending.pulseId[row];
    if (this.closing && this.closing.time >= pulseId) return this.closing;
    const cursor = { index: this.forwardedCount + row, pulseId, undamagedCount: this.undamagedCount };
    this.firstCursor ??= cursor;
    while (!this.closing || this.closing.time < pulseId) {
      if (this.closing && !this.cursors.has(this.closing)) this.cursors.set(this.closing, cursor);
      const sample = this.samples.shift();
      if (!sample) return undefined;
      this.advanceFit(sample);
    }
    return this.closing;
  }

  private advanceFit(sample: Sample): void {
    const { fit, warn } = this.options;
    // A fit never spans a gap, except for linear interpolation between the gap's endpoints.
    if (!this.closing) fit.retainLatestPoints(0);
    else if (sample.followsGap || this.closing.followsGap) fit.retainLatestPoints(1);
    fit.addPoint(sample.time, sample.packet.value);
    this.opening = this.closing;
    this.closing = sample;
    const { error } = sample.packet;
    this.erroneousFitCount = error === 0 ? Math.max(0, this.erroneousFitCount - 1) : fit.points;
    if (error === 0 || this.hasWarnedOfError) return;
    this.hasWarnedOfError = true;
    warn(`The PLC reports error ${error} of its motion stage, first at pulse ${sample.trigger.pulseId}.`);
  }

  private fillInterval(sample: Sample, start: number, end: number): void {
    const { columns, pending } = this;
    const { packet, trigger } = sample;
    columns.hasInterpolated.fill(1, start, end);
    columns.hasRaw.fill(0, start, end);
    columns.frameCount.fill(packet.frameCount, start, end);
    columns.timing.fill(packet.timing, start, end);
    columns.scale.fill(packet.scale, start, end);
    columns.scaleDenom.fill(packet.scaleDenominator, start, end);
    columns.mode.fill(packet.mode, start, end);
    columns.error.fill(packet.error, start, end);
    const triggerRow = pending.findRowAfter(trigger.pulseId, start, end) - 1;
    if (triggerRow >= start && pending.pulseId[triggerRow] === trigger.pulseId) {
      columns.hasRaw[triggerRow] = 1;
      columns.raw[triggerRow] = packet.value;
    }
    this.options.fit.evaluatePolynomial(pending.pulseId, columns.interpolated, start, end);
    if (this.erroneousFitCount > 0) for (let row = start; row < end; row++) pending.damage[row] |= DAMAGE.UserDefined;
    if (sample.followsGap || !this.opening) this.markGap(sample, start, end);
    const { damage } = pending;
    let undamagedCount = 0;
    for (let row = start; row < end; row++) if (damage[row] === 0) undamagedCount++;
    this.undamagedCount += undamagedCount;
  }

  /**
   * Marks an event in a gap as damaged if its linear-interpolation error bound, which is proportional to the product of
   * its distances to the endpoints, exceeds that of a regular interval.
   */
  private markGap(closing: Sample, start: number, end: number): void {
    const openingTime = this.opening?.time ?? -Infinity;
    const maxProduct = (this.options.getSpacing() / 2) ** 2;
    for (let row = start; row < end; row++) {
      const pulseId = this.pending.pulseId[row];
      if (!((pulseId - openingTime) * (closing.time - pulseId) < maxProduct)) this.markSampleMissing(row);
    }
  }

  private fillMissingRows(start: number, end: number): void {
    this.columns.hasInterpolated.fill(0, start, end);
    this.columns.hasRaw.fill(0, start, end);
    for (let row = start; row < end; row++) this.markSampleMissing(row);
  }

  private markSampleMissing(row: number): void {
    this.pending.damage[row] |= DAMAGE.MissingData;
    if (this.hasWarnedOfGap) return;
    this.hasWarnedOfGap = true;
    this.options.warn(
      `Events are damaged because a sample is missing, first at pulse ${this.pending.pulseId[row]}. ` +
        'The PLC was not triggered, missed a trigger, or its packet was lost.',
    );
  }
}

function createColumns(rowCount: number): AbsoluteColumns {
  return {
    hasInterpolated: new Uint8Array(rowCount),
    hasRaw: new Uint8Array(rowCount),
    interpolated: new Uint32Array(rowCount),
    raw: new Uint32Array(rowCount),
    frameCount: new Uint16Array(rowCount),
    timing: new Uint32Array(rowCount),
    scale: new Uint16Array(rowCount),
    scaleDenom: new Uint16Array(rowCount),
    mode: new Uint8Array(rowCount),
    error: new Uint8Array(rowCount),
  };
}
