import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import { type Consumer, type Events, growColumn } from './events.ts';

/** Queue length at which events are built without waiting for the lagging sources. */
const MAX_PENDING_EVENTS = 8_000_000;
const MAX_RANGE_ROWS = 1024;

export interface BuiltEvent {
  readonly pulseId: number;
  readonly groups: number;
  /** The position in counts from each contributing source; NaN if the source has no valid position. */
  readonly sources: Readonly<Record<string, number>>;
  /** True if a SlowUpdate has the same pulse id. */
  readonly slowUpdate: boolean;
}

/** Receives the latest event after each build, at most once for each pulse. */
export type Tap = (event: BuiltEvent) => void;

/** The interval between two consecutive triggers of a slow group. */
export interface Exposure {
  /** The pulse id of the trigger that ends the exposure. */
  readonly pulseId: number;
  readonly shots: number;
  readonly lost: number;
}

export interface BuilderSource {
  readonly name: string;
  readonly group: number;
}

/** The queue of one source's events that are not yet built. */
class SourceQueue {
  readonly name: string;
  readonly mask: number;
  pulseIds = new Float64Array(0);
  values = new Float64Array(0);
  groups = new Uint8Array(0);
  next = 0;
  end = 0;
  latestPulseId = 0;
  /** True if this source contributed to the events that were built last. */
  hasLastBuilt = false;

  constructor({ name, group }: BuilderSource) {
    this.name = name;
    this.mask = 1 << group;
  }

  addEvents({ count, pulseId, groups, damage, position, absolute }: Events, isEncoder: boolean): void {
    if (this.end + count > this.pulseIds.length) this.ensureCapacity(count);
    const { end, values } = this;
    const source = absolute?.interpolated ?? (isEncoder ? position : undefined);
    this.pulseIds.set(pulseId.subarray(0, count), end);
    this.groups.set(groups.subarray(0, count), end);
    if (source) values.set(source.subarray(0, count), end);
    else values.fill(NaN, end, end + count);
    for (let row = 0; row < count; row++) if (damage[row] & ~DAMAGE.Truncated) values[end + row] = NaN;
    this.end += count;
    this.latestPulseId = pulseId[count - 1];
  }

  /** Returns the number of consecutive events, from index `next`, that have the same group mask. */
  countEventsWithSameGroups(): number {
    const { groups, next } = this;
    const end = Math.min(this.end, next + MAX_RANGE_ROWS);
    let row = next + 1;
    while (row < end && groups[row] === groups[next]) row++;
    return row - next;
  }

  /** Returns the number of another queue's next events, up to `maxCount`, for which `hasLastBuilt` is constant. */
  countAlignedEvents({ pulseIds: otherPulseIds, next: otherNext }: SourceQueue, maxCount: number): number {
    const { pulseIds, next, end } = this;
    let events = 1;
    if (this.hasLastBuilt) {
      maxCount = Math.min(maxCount, end - next);
      while (events < maxCount && pulseIds[next + events] === otherPulseIds[otherNext + events]) events++;
    } else {
      const ownPulseId = next < end ? pulseIds[next] : this.latestPulseId + 1;
      while (events < maxCount && otherPulseIds[otherNext + events] < ownPulseId) events++;
    }
    return events;
  }

  private ensureCapacity(count: number): void {
    for (const column of [this.pulseIds, this.values, this.groups]) column.copyWithin(0, this.next, this.end);
    this.end -= this.next;
    this.next = 0;
    if (2 * (this.end + count) <= this.pulseIds.length) return;
    const length = 4 * (this.end + count);
    this.pulseIds = growColumn(this.pulseIds, length);
    this.values = growColumn(this.values, length);
    this.groups = growColumn(this.groups, length);
  }
}

/** Statistics of the difference between two positions, apart from a constant offset. */
class Discrepancy {
  count = 0;
  private first = 0;
  private sum = 0;
  private squares = 0;
  private min = 0;
  private max = 0;

  get rms(): number {
    return this.count > 0 ? Math.sqrt(Math.max(0, this.squares / this.count - (this.sum / this.count) ** 2)) : 0;
  }

  get maxError(): number {
    const mean = this.sum / (this.count || 1);
    return Math.max(this.max - mean, mean - this.min);
  }

  /** Adds the differences of two columns of equal length, each multiplied by its scale. NaN is skipped. */
  addDifferences(values: Float64Array, scale: number, references: Float64Array, referenceScale: number): void {
    let { count, first, sum, squares, min, max } = this;
    for (let row = 0; row < values.length; row++) {
      const difference = scale * values[row] - referenceScale * references[row];
      if (Number.isNaN(difference)) continue;
      if (count++ === 0) first = difference;
      const error = difference - first;
      sum += error;
      squares += error * error;
      if (error < min) min = error;
      if (error > max) max = error;
    }
    this.count = count;
    this.first = first;
    this.sum = sum;
    this.squares = squares;
    this.min = min;
    this.max = max;
  }
}

/** Joins the sources' events by pulse id, in order. Each event's group mask determines its expected sources. */
export class EventBuilder {
  built = 0;
  incomplete = 0;

  /** If set, the builder counts the fast group's shots between triggers of a slow group. */
  exposures: { fast: number; slow: number; spacing: number; onExposure: (exposure: Exposure) => void } | undefined;
  /** If set, the builder compares two sources' positions. `getScales` returns each source's microradians per count. */
  comparison: { sources: readonly [number, number]; getScales: () => readonly [number, number] } | undefined;
  readonly discrepancy = new Discrepancy();
  private readonly queues: SourceQueue[];
  private readonly taps: ReadonlySet<Tap>;
  private pulseId = 0;
  private groups = 0;
  private tappedPulseId = 0;
  private slowUpdatePulseId = 0;
  private exposureStart: number | undefined;
  private shots = 0;

  constructor(sources: readonly BuilderSource[], taps: ReadonlySet<Tap>) {
    this.queues = sources.map((source) => new SourceQueue(source));
    this.taps = taps;
  }

  createInput(source: number, isEncoder: boolean): Consumer {
    const queue = this.queues[source];
    return {
      events: (batch) => {
        queue.addEvents(batch, isEncoder);
        this.buildEvents();
      },
      transition: ({ name, pulseId }) => {
        queue.latestPulseId = pulseId;
        if (name === 'SlowUpdate') this.slowUpdatePulseId = pulseId;
        this.buildEvents();
        if (name === 'Disable' && this.queues.every(({ latestPulseId }) => latestPulseId >= pulseId))
          this.exposureStart = undefined;
      },
    };
  }

  private buildEvents(): void {
    for (let events; (events = this.buildNextRange()) > 0; this.built += events) {
      if (this.exposures) this.countExposure(events);
      if (this.comparison) this.comparePositions(events);
    }
    const { pulseId, groups, queues } = this;
    if (!this.taps.size || pulseId <= this.tappedPulseId) return;
    this.tappedPulseId = pulseId;
    const sources = Object.fromEntries(
      queues.filter(({ hasLastBuilt }) => hasLastBuilt).map(({ name, values, next }) => [name, values[next - 1]]),
    );
    const slowUpdate = pulseId === this.slowUpdatePulseId;
    for (const tap of this.taps) tap({ pulseId, groups, sources, slowUpdate });
  }

  /** Builds the oldest event if possible, and the following events with the same groups and sources. Returns the count. */
  private buildNextRange(): number {
    const { queues } = this;
    let oldest: SourceQueue | undefined;
    let pulseId = Infinity;
    for (let index = 0; index < queues.length; index++) {
      const queue = queues[index];
      if (queue.next < queue.end && queue.pulseIds[queue.next] < pulseId)
        pulseId = (oldest = queue).pulseIds[queue.next];
    }
    if (!oldest) return 0;
    const groups = oldest.groups[oldest.next];
    const isForced = oldest.end - oldest.next >= MAX_PENDING_EVENTS;
    // A source that does not contribute to this event may still deliver an older event.
    for (const { latestPulseId } of queues) if (latestPulseId < pulseId && !isForced) return 0;
    let isComplete = true;
    for (const queue of queues) {
      queue.hasLastBuilt = queue.next < queue.end && queue.pulseIds[queue.next] === pulseId;
      if (!queue.hasLastBuilt && queue.mask & groups) isComplete = false;
    }
    const endsExposure = this.exposures && groups & (1 << this.exposures.slow);
    let events = isComplete && !endsExposure && !isForced ? oldest.countEventsWithSameGroups() : 1;
    for (const queue of queues) if (queue !== oldest) events = queue.countAlignedEvents(oldest, events);
    for (const queue of queues) if (queue.hasLastBuilt) queue.next += events;
    if (!isComplete) this.incomplete++;
    this.pulseId = oldest.pulseIds[oldest.next - 1];
    this.groups = groups;
    return events;
  }

  private comparePositions(events: number): void {
    const { sources, getScales } = this.comparison!;
    const first = this.queues[sources[0]];
    const second = this.queues[sources[1]];
    if (!first.hasLastBuilt || !second.hasLastBuilt) return;
    const [firstScale, secondScale] = getScales();
    const getValues = ({ values, next }: SourceQueue): Float64Array => values.subarray(next - events, next);
    this.discrepancy.addDifferences(getValues(first), firstScale, getValues(second), secondScale);
  }

  private countExposure(events: number): void {
    const { fast, slow, spacing, onExposure } = this.exposures!;
    const { pulseId, groups, exposureStart } = this;
    if (groups & (1 << fast)) this.shots += events;
    if (!(groups & (1 << slow)) || pulseId <= (exposureStart ?? 0)) return;
    const { shots } = this;
    if (exposureStart !== undefined)
      onExposure({ pulseId, shots, lost: Math.round((pulseId - exposureStart) / spacing) - shots });
    this.exposureStart = pulseId;
    this.shots = 0;
  }
}
