import type { FrameBatch } from '../../../tree/transport/link.ts';
import { NS_PER_SECOND } from '../../timing/buckets.ts';
import { CONTROL_ERROR, CONTROL_TRANSITION_MASK, Header, readPulseId } from '../../timing/event-header.ts';
import { COUNT_MASK } from '../../timing/partition-word.ts';
import { CONTROL_MERGED, SLOW_UPDATE_OFFSET_NS } from '../../timing/slow-update-and-l1.ts';
import { Transition, type TransitionName, getTransitionName } from '../../timing/transitions.ts';
import type { ColumnDefinition } from './columns.ts';
import { Events, type ReadoutItem, RepeatedTransition, type TransitionEvent } from './events.ts';
import { TransitionChecker } from './transition-checker.ts';

/** The interface that a detector's decoder calls for each frame. */
export interface HeaderDecoder {
  readonly counts: ReadoutCounts;
  /** The batch that is being filled. Read it after `decodeHeader`, which may replace it. */
  readonly events: Events;
  /** Checks the header at byte `offset`. Returns the row of a valid L1Accept, or NO_ROW. */
  decodeHeader(view: DataView, offset: number): number;
  /** Commits the row that `decodeHeader` returned. Must be called after the row's payload is stored. */
  finishRow(): void;
}

/** Finds the header in each frame of a detector, and stores the payload in the event's row. */
export interface PayloadDecoder {
  /** True if the decoder fills `Events.timingRecords`. */
  readonly hasTimingRecords?: boolean;
  /** The columns that the decoder fills in `Events.columns`. */
  readonly columns?: Readonly<Record<string, ColumnDefinition>>;
  decode(batch: FrameBatch, headers: HeaderDecoder): void;
}

export interface SourceOptions {
  readonly payload: PayloadDecoder;
  readonly group: number;
  /** The mask of all the run's groups. */
  readonly groups: number;
}

/** The counters of the header checks. */
export class ReadoutCounts {
  events = 0;
  slowUpdates = 0;
  merged = 0;
  /** Number of discontinuities in the header's count, and number of frames that they skipped. */
  jumps = 0;
  missing = 0;
  /** Number of duplicate transitions, which are not forwarded. */
  repeatedTransitions = 0;
  /** Number of out-of-order transitions, which are forwarded. */
  unexpectedTransitions = 0;
  firstOrderFault = '';
  /** Numbers of discarded frames, by cause. */
  badFrames = 0;
  outOfOrder = 0;
  wrongGroup = 0;
  partialSlowUpdates = 0;
  errorFlags = 0;
}

export const NO_ROW = -1;
const MAX_POOLED_BATCHES = 4;

/** Checks each frame's header, and converts frames to event batches and transitions. */
export class FrameDecoder implements HeaderDecoder {
  counts = new ReadoutCounts();
  events: Events;
  private readonly options: SourceOptions;
  private readonly emitItem: (item: ReadoutItem) => void;
  private readonly pool: Events[] = [];
  private transitions = new TransitionChecker();
  private requiredRows = 0;
  private lastCount = -1;
  private lastPulseId = 0;
  private lastSeconds = 0;
  private lastNanoseconds = 0;
  private mergedSlowUpdate: TransitionEvent | undefined;

  constructor(options: SourceOptions, emitItem: (item: ReadoutItem) => void) {
    this.options = options;
    this.events = new Events(options.payload.columns);
    this.emitItem = emitItem;
  }

  /** Resets the decoder's state. Must be called after ClearReadout, which resets the XPM's count. */
  restart(): void {
    this.lastCount = -1;
    this.lastPulseId = 0;
    this.lastSeconds = 0;
    this.transitions = new TransitionChecker();
  }

  /** Returns an emitted batch to the pool. */
  recycleBatch(events: Events): void {
    if (this.pool.length < MAX_POOLED_BATCHES) this.pool.push(events);
  }

  decode(batch: FrameBatch): void {
    this.requiredRows = batch.count;
    this.events.reserve(batch.count, this.options.payload.hasTimingRecords);
    this.options.payload.decode(batch, this);
    this.requiredRows = 0;
    this.flushEvents();
  }

  finishRow(): void {
    if (this.mergedSlowUpdate) this.flushEvents();
  }

  decodeHeader(view: DataView, offset: number): number {
    const { counts, options } = this;
    const control = view.getUint8(offset + Header.control);
    const pulseId = readPulseId(view, offset);
    const nanoseconds = view.getUint32(offset + Header.nanoseconds, true);
    const seconds = view.getUint32(offset + Header.seconds, true);
    const words = view.getInt32(offset + Header.groups, true);
    const count = view.getInt32(offset + Header.count, true) & COUNT_MASK;
    const skipped = (count - this.lastCount - 1) & COUNT_MASK;
    if (skipped !== 0 && this.lastCount >= 0) {
      counts.jumps++;
      if (skipped < COUNT_MASK / 2) counts.missing += skipped;
    }
    this.lastCount = count;
    if (control & CONTROL_ERROR) counts.errorFlags++;
    const isLater = seconds > this.lastSeconds || (seconds === this.lastSeconds && nanoseconds > this.lastNanoseconds);
    if (!isLater || pulseId <= this.lastPulseId || nanoseconds >= NS_PER_SECOND) {
      counts.outOfOrder++;
      return NO_ROW;
    }
    if (!(words & (1 << options.group))) {
      counts.wrongGroup++;
      return NO_ROW;
    }
    this.lastPulseId = pulseId;
    this.lastSeconds = seconds;
    this.lastNanoseconds = nanoseconds;
    const id = control & CONTROL_TRANSITION_MASK;
    if (id !== Transition.L1Accept) {
      this.decodeTransition(id, words);
      return NO_ROW;
    }
    if (control & CONTROL_MERGED) this.mergedSlowUpdate = this.createTransition('SlowUpdate', words, true);
    const { events } = this;
    const row = events.count++;
    events.pulseId[row] = pulseId;
    events.seconds[row] = seconds;
    events.nanoseconds[row] = nanoseconds;
    events.env[row] = (control << 24) | (words & (0xff_0000 | options.groups));
    events.groups[row] = words & options.groups;
    events.damage[row] = 0;
    return row;
  }

  /** Handles the most recently decoded header, whose service is not L1Accept. */
  private decodeTransition(id: number, words: number): void {
    const { counts, lastPulseId: pulseId } = this;
    this.flushEvents();
    const name = getTransitionName(id);
    if (!name) {
      counts.badFrames++;
    } else if (this.transitions.detectRepeat(name, pulseId, this.lastCount)) {
      counts.repeatedTransitions++;
      this.emitItem(new RepeatedTransition(name, pulseId));
    } else {
      this.checkOrder(name, pulseId);
      const transition = this.createTransition(name, words, false);
      if (transition) this.emitItem(transition);
    }
  }

  private checkOrder(name: TransitionName, pulseId: number): void {
    const fault = this.transitions.checkOrder(name);
    if (!fault) return;
    this.counts.unexpectedTransitions++;
    this.counts.firstOrderFault ||= `At pulse ${pulseId}, ${fault}`;
  }

  /** Returns the transition of the last header; undefined for a SlowUpdate that some of the run's groups did not send. */
  private createTransition(name: TransitionName, words: number, merged: boolean): TransitionEvent | undefined {
    const { counts, options, lastPulseId: pulseId } = this;
    const id = Transition[name];
    let seconds = this.lastSeconds;
    let nanoseconds = this.lastNanoseconds;
    if (id === Transition.SlowUpdate) {
      // Stock firmware leaves the second mask at 0.
      const updateGroups = (words >> 8) & 0xff || words;
      if ((updateGroups & options.groups) !== options.groups) return void counts.partialSlowUpdates++;
      counts.slowUpdates++;
      if (merged) counts.merged++;
      nanoseconds += SLOW_UPDATE_OFFSET_NS;
      if (nanoseconds === NS_PER_SECOND) {
        seconds++;
        nanoseconds = 0;
      }
    }
    // The flag bits have a different meaning in a transition, so only the tag is kept.
    const env = (id << 24) | (words & 0x3e_0000) | options.groups;
    return { name, pulseId, seconds, nanoseconds, env, merged };
  }

  private flushEvents(): void {
    const { events, mergedSlowUpdate } = this;
    if (events.count > 0) {
      this.counts.events += events.count;
      this.checkOrder('L1Accept', events.pulseId[0]);
      this.events = this.pool.pop() ?? new Events(this.options.payload.columns);
      this.events.count = 0;
      this.events.reserve(this.requiredRows, this.options.payload.hasTimingRecords);
      this.emitItem(events);
    }
    this.mergedSlowUpdate = undefined;
    if (mergedSlowUpdate) this.emitItem(mergedSlowUpdate);
  }
}
