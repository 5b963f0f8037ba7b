import type { Block } from '../../../tree/emulation/block.ts';
import type { DmaDestination } from '../../../tree/emulation/dma-destination.ts';
import { copyWords } from '../../../tree/emulation/word-fifo.ts';
import { FRAME_START } from '../../../tree/transport/link.ts';
import { BEAM_DESTINATION } from '../pattern-generator/pattern-generator.model.ts';
import { CONTROL_TRANSITION_MASK, HEADER_WORDS, TDET_PAYLOAD_BYTES, TimingRecord } from '../../timing/event-header.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { Transition } from '../../timing/transitions.ts';
import { type TriggerBufferModel, isEventHeader } from '../trigger-buffer/trigger-buffer.model.ts';
import type { Burst } from '../xpm/burst.model.ts';
import type { TimingSource } from '../xpm/timing-source.model.ts';

const PAYLOAD_WORDS = TDET_PAYLOAD_BYTES / 4;
/** The capacity of one buffer of the emulated card. */
const MAX_LENGTH_WORDS = 32_000;

/** One lane of TDetSemi: consumes headers from its trigger buffer, and sends one frame per header. */
export class TdetLaneModel {
  readonly buffer: TriggerBufferModel;
  readonly destination: DmaDestination;
  source: TimingSource | undefined;
  private length = 0;
  private isEnabled = false;
  private isHeldInReset = false;
  private events = 0;
  private readonly rejectsReported = new Float64Array(GROUP_COUNT);
  private readonly record = Buffer.alloc(TDET_PAYLOAD_BYTES);
  private readonly recordWords = new Uint32Array(this.record.buffer, this.record.byteOffset, PAYLOAD_WORDS);

  constructor(block: Block, lane: number, buffer: TriggerBufferModel, destination: DmaDestination) {
    this.buffer = buffer;
    this.destination = destination;
    const loadSettings = (): void => {
      this.length = Math.min(block.get(`Length_${lane}`), MAX_LENGTH_WORDS);
      this.isEnabled = block.get(`Enable_${lane}`) === 1;
      this.isHeldInReset = this.isEnabled && block.get(`Clear_${lane}`) === 1;
      if (block.get(`Clear_${lane}`)) this.events = 0;
      this.transferFrames();
    };
    block.onWrite(`Length_${lane}`, loadSettings);
    block.onPowerUp(loadSettings);
  }

  /** True if the lane's frames have no consumer and no backpressure. */
  get hasNoConsumer(): boolean {
    return !this.isEnabled || (!this.isHeldInReset && !this.destination.isOpen);
  }

  get canTransfer(): boolean {
    return this.buffer.headers.length > 0 && (!this.isEnabled || (!this.isHeldInReset && this.destination.ready));
  }

  countAccepts(events: number): void {
    this.buffer.countAccepts(events);
    if (!this.isEnabled) return;
    this.events += events;
    this.destination.countFrames(events, 4 * (HEADER_WORDS + (this.length || PAYLOAD_WORDS)));
  }

  /** The number of events that the lane can accept without blocking. */
  get freeCapacity(): number {
    return !this.isEnabled ? Infinity : this.isHeldInReset ? 0 : this.destination.freeFrameCount;
  }

  processBurst(burst: Burst): void {
    const accepts = this.buffer.processBurst(burst);
    if (accepts?.aligned && this.isEnabled) this.sendFrames(accepts.headers, 0, accepts.aligned);
  }

  transferFrames(): void {
    const { headers, messages } = this.buffer;
    while (this.canTransfer) {
      const wordIndex = headers.shift();
      if (this.isEnabled) this.sendFrames(headers.words, wordIndex, 1);
    }
    messages.length = 0;
  }

  /** Sends frames to the host. If `frames` is greater than 1, every header must be an event header. */
  private sendFrames(header: Uint32Array, headerIndex: number, frames: number): void {
    const { destination, length } = this;
    const isEvent = isEventHeader(header, headerIndex);
    const isSlowUpdate = ((header[headerIndex + 1] >>> 24) & CONTROL_TRANSITION_MASK) === Transition.SlowUpdate;
    const payloadWords = length > 0 ? (isEvent ? length : 0) : isSlowUpdate ? 0 : PAYLOAD_WORDS;
    const frameWords = HEADER_WORDS + payloadWords;
    const firstWordIndex = destination.allocateFrames(frameWords, FRAME_START, frames);
    const { words } = destination;
    for (let frame = 0; frame < frames; frame++) {
      const sourceIndex = headerIndex + frame * HEADER_WORDS;
      const wordIndex = firstWordIndex + frame * frameWords + HEADER_WORDS;
      copyWords(header, sourceIndex, words, wordIndex - HEADER_WORDS, HEADER_WORDS);
      if (payloadWords === 0) continue;
      if (length > 0) {
        words[wordIndex] = this.events++;
        for (let index = 1; index < length; index++) words[wordIndex + index] = length - index;
        continue;
      }
      this.recordWords.fill(0);
      if (isEvent) this.fillTimingRecord(header, sourceIndex);
      this.countRejects(isEvent ? TimingRecord.inhibitCounts : 0);
      words.set(this.recordWords, wordIndex);
    }
  }

  private fillTimingRecord(header: Uint32Array, headerIndex: number): void {
    const { record, recordWords } = this;
    const { pattern } = this.source!;
    copyWords(header, headerIndex, recordWords, 0, 4);
    recordWords[1] &= 0xff_ffff;
    const pulse = recordWords[1] * 2 ** 32 + recordWords[0] - pattern.pulseIdBase;
    const markers = pattern.getMarkers(pulse);
    const code = pattern.getEventCode(pulse);
    for (let marker = 0; marker < 16; marker++) record[TimingRecord.fixedRates + marker] = (markers >> marker) & 1;
    record[TimingRecord.timeSlot] = pattern.getTimeslot(pulse);
    record[TimingRecord.ebeamPresent] = 1;
    record[TimingRecord.ebeamDestn] = BEAM_DESTINATION;
    if (code >= 0) record[TimingRecord.sequenceValues + (code >> 3)] = 1 << (code & 7);
  }

  private countRejects(offset: number): void {
    const { rejects } = this.source!;
    for (let group = 0; group < GROUP_COUNT; group++) {
      const delta = rejects[group] - this.rejectsReported[group];
      if (delta > 0) this.record.writeUInt32LE(delta >>> 0, offset + 4 * group);
      this.rejectsReported[group] = rejects[group];
    }
  }
}
