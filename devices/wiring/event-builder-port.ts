import type { DmaDestination } from '../../tree/emulation/dma-destination.ts';
import { type WordFifo, copyWords } from '../../tree/emulation/word-fifo.ts';
import { type EventBuilderModel, MESSAGE_WORDS } from '../blocks/event-builder/event-builder.model.ts';
import { BEAM_DESTINATION, bucketToTime } from '../blocks/pattern-generator/pattern-generator.model.ts';
import { BUCKETS_PER_SECOND, TRIGGER_LINE_DEPTH } from '../timing/buckets.ts';
import { HEADER_WORDS, TimingMessage } from '../timing/event-header.ts';
import { type TriggerBufferModel, isEventHeader } from '../blocks/trigger-buffer/trigger-buffer.model.ts';
import type { Burst } from '../blocks/xpm/burst.model.ts';
import type { AlignedPulse, TimingPort } from '../blocks/xpm/timing-port.model.ts';
import type { TimingSource } from '../blocks/xpm/timing-source.model.ts';

const BUILDER_CLOCKS_PER_BUCKET = 156.25e6 / BUCKETS_PER_SECOND;
const MESSAGE_INPUT = 4;
/**
 * Sample queue length that indicates misaligned headers and samples, since no trigger delay queues this many samples.
 */
const MAX_SAMPLES_IN_FLIGHT = 128;

/** The model of the block that produces a sample for each trigger. */
export interface Sampler {
  readonly samples: WordFifo;
  readonly faults?: { readonly missesTriggers: boolean };
  /** Queues the sample of a trigger. `timeNs` must be non-decreasing across calls. */
  queueTriggerSample(timeNs: number): void;
}

/** Models a board's trigger-to-event pipeline: trigger buffer, sampler and event builder. */
export class EventBuilderPort implements TimingPort {
  source: TimingSource | undefined;
  private readonly buffer: TriggerBufferModel;
  private readonly sampler: Sampler;
  private readonly builder: EventBuilderModel;
  private readonly events: DmaDestination;

  constructor(buffer: TriggerBufferModel, sampler: Sampler, builder: EventBuilderModel, events: DmaDestination) {
    this.buffer = buffer;
    this.sampler = sampler;
    this.builder = builder;
    this.events = events;
    buffer.onTrigger = (bucket, delayNs) => sampler.queueTriggerSample(bucketToTime(bucket) + delayNs);
    // Without backpressure, no header remains in the output stage.
    buffer.onClear = () => this.transferFrames();
  }

  getPauseMask(): number {
    return this.buffer.isPauseRequested ? 1 << this.buffer.group : 0;
  }

  receivePromptWord(group: number, info: number, count: number, bucket: number): void {
    this.buffer.receivePromptWord(group, info, count, bucket);
  }

  receiveAlignedPulse(pulse: AlignedPulse): void {
    this.buffer.receiveAlignedPulse(pulse);
    this.transferFrames();
  }

  finishBucket(bucket: number): void {
    this.buffer.finishBucket(bucket);
    this.builder.advanceTimeout(BUILDER_CLOCKS_PER_BUCKET);
    this.transferFrames();
  }

  countBuckets(buckets: number): void {
    this.buffer.countBuckets(buckets);
  }

  getObservedGroups(): number {
    const { buffer, builder, sampler } = this;
    const hasNoConsumer = !this.events.isOpen && builder.isFlowing && !sampler.faults?.missesTriggers;
    const isCountOnly =
      hasNoConsumer &&
      buffer.delayBuckets < TRIGGER_LINE_DEPTH &&
      (builder.blowoff || this.areSamplesQueuedBeforeHeaders());
    return buffer.isEnabled && !isCountOnly ? 1 << buffer.group : 0;
  }

  hasPendingWork(): boolean {
    const { buffer, builder } = this;
    const canSend = this.events.ready && builder.canSend;
    // A write to Blowoff frees FIFO space outside finishBucket().
    const canMove = (buffer.headers.length > 0 && !builder.headers.full) || buffer.appPause !== builder.isPausing;
    return (
      canSend ||
      canMove ||
      (this.getObservedGroups() !== 0 && (buffer.pendingTriggerCount > 0 || builder.isTimeoutRunning))
    );
  }

  countAccepts(group: number, accepts: number): void {
    if (!this.buffer.isEnabled || group !== this.buffer.group) return;
    this.buffer.countAccepts(accepts);
    const frameBytes = this.builder.countEvents(accepts);
    if (frameBytes > 0) this.events.countFrames(accepts, frameBytes);
  }

  getBurstCapacity(): number {
    const { buffer, builder, sampler } = this;
    if (!buffer.isPassThrough || !builder.isFlowing || builder.timeoutClocks !== 0) return 0;
    if (!buffer.isEnabled) return buffer.pendingTriggerCount === 0 ? Infinity : 0;
    if (builder.blowoff || builder.bypass !== MESSAGE_INPUT || sampler.faults?.missesTriggers) return 0;
    return this.areSamplesQueuedBeforeHeaders() ? this.events.freeFrameCount : 0;
  }

  processBurst(burst: Burst): void {
    const accepts = this.buffer.processBurst(burst);
    if (accepts) this.builder.buildEventBurst(accepts.headers, accepts.aligned);
  }

  /** Whether each header's sample is queued before the header arrives. */
  private areSamplesQueuedBeforeHeaders(): boolean {
    const { group, delayBuckets, pendingTriggerCount } = this.buffer;
    const samples = this.sampler.samples.length + pendingTriggerCount;
    const isEarly = delayBuckets <= this.source!.getAlignmentBuckets(group);
    return isEarly && samples >= this.source!.aligner.countBufferedWords(group) && samples < MAX_SAMPLES_IN_FLIGHT;
  }

  private transferFrames(): void {
    const { buffer, builder } = this;
    const { headers, messages } = buffer;
    while (headers.length > 0 && !builder.headers.full) {
      const sourceOffset = headers.shift();
      const offset = builder.headers.push();
      copyWords(headers.words, sourceOffset, builder.headers.words, offset, HEADER_WORDS);
      builder.headers.words[offset + HEADER_WORDS] = isEventHeader(headers.words, sourceOffset) ? 0 : 1;
    }
    if (builder.bypass & MESSAGE_INPUT) messages.length = 0;
    while (messages.length > 0 && !builder.messages.full) {
      const sourceOffset = messages.shift();
      this.writeMessage(messages.words[sourceOffset + 1] * 2 ** 32 + messages.words[sourceOffset]);
    }
    builder.sendCompleteFrames();
    buffer.appPause = builder.isPausing;
  }

  private writeMessage(pulse: number): void {
    const { pattern } = this.source!;
    const { words } = this.builder.messages;
    const offset = this.builder.messages.push();
    const pulseId = pattern.pulseIdBase + pulse;
    const code = pattern.getEventCode(pulse);
    const beamRequest = (BEAM_DESTINATION << 4) | 1;
    words.fill(0, offset, offset + MESSAGE_WORDS);
    words[offset] = pulseId;
    words[offset + 1] = pulseId / 2 ** 32;
    words[offset + 2] = pattern.getMarkers(pulse) | (pattern.getTimeslot(pulse) << 16) | (beamRequest << 24);
    if (code >= 0) words[offset + TimingMessage.controlWords / 4 + (code >> 5)] = 1 << (code & 31);
  }
}
