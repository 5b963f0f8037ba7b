import { NO_PULSES, type Selection } from '../pattern-generator/pattern-generator.model.ts';
import {
  ACCEPT_FLAGS,
  COUNT_MASK,
  WORD_MERGED,
  WORD_RAW,
  WORD_REJECT,
  encodeEventInfo,
  encodeMessageInfo,
} from '../../timing/partition-word.ts';
import { MERGING_MESSAGE } from '../../timing/slow-update-and-l1.ts';
import { MESSAGE_HEADER_MASK, MESSAGE_MODE_MASK, MessageMode, Transition } from '../../timing/transitions.ts';
import { INHIBIT_SOURCES, FIRST_PROGRAMMABLE_SOURCE, MESSAGE_SOURCE } from '../../timing/xpm-status.ts';
import type { GroupBurst } from './burst.model.ts';

export const IDLE = -1;
const NO_MESSAGE = -1;
const MAX_QUEUED_MESSAGES = 16;
const ACCEPT_HISTORY_DEPTH = 16;

export interface Inhibit {
  readonly index: number;
  readonly interval: number;
  readonly maxAccepts: number;
}

interface Delayed {
  readonly due: number;
  readonly value: number;
}

/** One readout group of an XPM. `decideBucket` is the reference behavior, which the fast paths must reproduce. */
export class ReadoutGroup {
  delay = 0;
  /** The `l0Groups` mask: groups whose dead time inhibits this group's messages. */
  coupled = 0;
  isCommon = false;
  merges = false;
  /**
   * Before l2si-core 58dc3c2, the inhibit that a message asserts counts as dead time: mode `drop` increments the count and
   * sends no message.
   */
  messagesInhibitThemselves = false;
  rawPeriod = Infinity;
  /** Accept count at which the current step ends. */
  stepEnd = Infinity;
  inhibits: readonly Inhibit[] = [];

  enabled = false;
  count = 0;
  enabledBuckets = 0;
  inhibitedBuckets = 0;
  inputs = 0;
  inhibitedInputs = 0;
  accepts = 0;
  readonly inhibitedInputsBySource = new Uint32Array(INHIBIT_SOURCES);
  readonly inhibitedBucketsBySource = new Uint32Array(INHIBIT_SOURCES);
  readonly delayOverflows = 0;
  /** Value of the count field in the last partition word. */
  wordCount = 0;

  selection = NO_PULSES;
  private nextSelectedPulse = -Infinity;
  private rawDue = Infinity;
  private refillBuckets = 0;
  /** The number of buckets for which each delay line has advanced. */
  private enableTicks = 0;
  private messageTicks = 0;
  private readonly enables: Delayed[] = [];
  private readonly messages: Delayed[] = [];
  private readonly acceptBuckets = new Float64Array(ACCEPT_HISTORY_DEPTH).fill(-Infinity);
  private acceptHistoryIndex = 0;

  /** True if no enable or message is queued, and the pipeline is not refilling after a reset. */
  get hasEmptyDelayLines(): boolean {
    return this.refillBuckets === 0 && this.enables.length === 0 && this.messages.length === 0;
  }

  /**
   * Number of upcoming buckets in which the group accepts every selected pulse and sends no message, unless a link
   * pauses it.
   */
  get maxBurstBuckets(): number {
    if (!this.hasEmptyDelayLines || (this.enabled && (this.isCommon || this.inhibits.length > 0))) return 0;
    return this.enabled && this.accepts < this.stepEnd ? this.stepEnd - this.accepts - 1 : Infinity;
  }

  setSelection(selection: Selection): void {
    this.selection = selection;
    this.nextSelectedPulse = -Infinity;
  }

  queueEnable(isEnabled: boolean): void {
    this.enables.push({ due: this.enableTicks + this.delay + 1, value: Number(isEnabled) });
  }

  queueMessage(header: number): void {
    const due = Math.max(this.messageTicks + this.delay, (this.messages.at(-1)?.due ?? -1) + 1);
    if (due - this.messageTicks - this.delay <= MAX_QUEUED_MESSAGES) this.messages.push({ due, value: header });
  }

  resetCounters(): void {
    this.count = this.enabledBuckets = this.inhibitedBuckets = this.inputs = this.inhibitedInputs = this.accepts = 0;
    this.inhibitedInputsBySource.fill(0);
    this.inhibitedBucketsBySource.fill(0);
    this.refillBuckets = this.delay + 1;
  }

  /** Returns the mask of inhibit sources in `bucket`: `pausingLinks` and the programmable inhibits. */
  getBusySources(bucket: number, pausingLinks: number): number {
    let sources = pausingLinks;
    for (let index = 0; index < this.inhibits.length; index++) {
      const inhibit = this.inhibits[index];
      const oldest =
        this.acceptBuckets[(this.acceptHistoryIndex - 1 - inhibit.maxAccepts) & (ACCEPT_HISTORY_DEPTH - 1)];
      if (bucket - oldest <= inhibit.interval) sources |= 1 << (FIRST_PROGRAMMABLE_SOURCE + inhibit.index);
    }
    return sources;
  }

  /**
   * Emulates one bucket. Returns the `info` of the word for its pulse, or IDLE.
   * `messageBusy` covers the coupled groups too, and
   * `othersAccepted` is the trigger input of a common group.
   */
  decideBucket(bucket: number, busy: number, messageBusy: boolean, othersAccepted: boolean): number {
    const pulse = bucket - 1 - this.delay;
    const message =
      this.messages.length > 0 && this.messages[0].due <= this.messageTicks ? this.messages[0].value : NO_MESSAGE;
    const mode = message & MESSAGE_MODE_MASK;
    const isMessageDeferred =
      message !== NO_MESSAGE && mode === MessageMode.wait && messageBusy && this.refillBuckets === 0;
    if (!isMessageDeferred) this.messageTicks++;
    if (!isMessageDeferred && message !== NO_MESSAGE) this.messages.shift();
    if (this.refillBuckets > 0) {
      this.refillBuckets--;
      return IDLE;
    }
    while (this.enables.length > 0 && this.enables[0].due <= this.enableTicks)
      this.enabled = this.enables.shift()!.value === 1;
    this.enableTicks++;

    const merging = this.merges && message === MERGING_MESSAGE;
    const reserved = message !== NO_MESSAGE && mode !== MessageMode.lowPriority && !merging;
    const inhibit = reserved ? busy | (1 << MESSAGE_SOURCE) : busy;
    if (inhibit !== 0) incrementSourceCounters(this.inhibitedBucketsBySource, inhibit, 1);
    let flags = 0;
    if (this.enabled) {
      if (pulse > this.nextSelectedPulse) this.nextSelectedPulse = this.selection.findNext(pulse);
      const matches = pulse === this.nextSelectedPulse;
      this.enabledBuckets++;
      if (inhibit !== 0) this.inhibitedBuckets++;
      if (this.isCommon ? othersAccepted : matches)
        flags = inhibit !== 0 && matches ? this.rejectPulse(inhibit) : this.acceptPulse(bucket);
    }

    this.wordCount = this.count & COUNT_MASK;
    if (flags & ACCEPT_FLAGS) this.count++;
    const isSelfInhibited = this.messagesInhibitThemselves && mode === MessageMode.drop;
    if (isSelfInhibited) this.count++;
    const dropped =
      isSelfInhibited ||
      (mode !== MessageMode.forced && (messageBusy || (mode === MessageMode.lowPriority && flags !== 0)));
    if (message === NO_MESSAGE || dropped) return flags === 0 ? IDLE : encodeEventInfo(flags, this.wordCount);
    if (merging && flags !== 0) return encodeEventInfo(flags | WORD_MERGED, this.wordCount);
    this.count++;
    if ((message & MESSAGE_HEADER_MASK) === Transition.ClearReadout) this.rawDue = 0;
    return encodeMessageInfo(message & MESSAGE_HEADER_MASK, this.wordCount);
  }

  /** Fast path of `decideBucket` for empty delay lines and a constant `busy`. Returns the number of selected pulses. */
  skipBuckets(firstBucket: number, buckets: number, busy: number): number {
    incrementSourceCounters(this.inhibitedBucketsBySource, busy, buckets);
    if (!this.enabled) return 0;
    const firstPulse = firstBucket - 1 - this.delay;
    const inputs = this.isCommon ? 0 : this.selection.countPulses(firstPulse, firstPulse + buckets);
    this.enabledBuckets += buckets;
    this.inputs += inputs;
    if (busy === 0) {
      this.accepts += inputs;
      this.count += inputs;
    } else {
      this.inhibitedBuckets += buckets;
      this.inhibitedInputs += inputs;
      incrementSourceCounters(this.inhibitedInputsBySource, busy, inputs);
    }
    return inputs;
  }

  /** Equivalent to `decideBucket` for each bucket of a burst. */
  runBurst(firstBucket: number, endBucket: number, burst: GroupBurst): void {
    burst.decided = 0;
    if (!this.enabled) return;
    const { selection } = this;
    const lag = 1 + this.delay;
    const enabledBefore = this.enabledBuckets;
    for (let bucket = firstBucket; (bucket = selection.findNext(bucket - lag) + lag) < endBucket; bucket++) {
      const index = burst.decided++;
      const count = this.count++ & COUNT_MASK;
      this.enabledBuckets = enabledBefore + bucket + 1 - firstBucket;
      burst.buckets[index] = bucket;
      burst.infos[index] = encodeEventInfo(this.acceptPulse(bucket), count);
      burst.counts[index] = count;
    }
    this.enabledBuckets = enabledBefore + endBucket - firstBucket;
  }

  private acceptPulse(bucket: number): number {
    this.inputs++;
    this.accepts++;
    this.acceptBuckets[this.acceptHistoryIndex] = bucket;
    this.acceptHistoryIndex = (this.acceptHistoryIndex + 1) & (ACCEPT_HISTORY_DEPTH - 1);
    if (this.enabledBuckets < this.rawDue) return ACCEPT_FLAGS;
    this.rawDue = this.enabledBuckets + this.rawPeriod;
    return ACCEPT_FLAGS | WORD_RAW;
  }

  private rejectPulse(sources: number): number {
    this.inputs++;
    this.inhibitedInputs++;
    incrementSourceCounters(this.inhibitedInputsBySource, sources, 1);
    return WORD_REJECT;
  }
}

function incrementSourceCounters(counts: Uint32Array, sources: number, delta: number): void {
  for (let rest = sources; rest !== 0; rest &= rest - 1) counts[31 - Math.clz32(rest & -rest)] += delta;
}
