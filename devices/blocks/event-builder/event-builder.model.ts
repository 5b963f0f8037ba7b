import type { Block } from '../../../tree/emulation/block.ts';
import type { FrameSink } from '../../../tree/emulation/dma-destination.ts';
import { WordFifo, copyWords } from '../../../tree/emulation/word-fifo.ts';
import { FRAME_END_ERROR, FRAME_START } from '../../../tree/transport/link.ts';
import {
  EncoderDest,
  HEADER_BYTES,
  HEADER_WORDS,
  SAMPLE_BYTES,
  TIMING_MESSAGE_BYTES,
} from '../../timing/event-header.ts';

export const MESSAGE_WORDS = TIMING_MESSAGE_BYTES / 4;
export const SAMPLE_FIFO_DEPTH = 1027;
const HEADER_FIFO_DEPTH = 128;
const PAUSE_THRESHOLD_HEADERS = 10;
const HEADER = 1;
const SAMPLE = 2;
const MESSAGE = 4;
const ALL_INPUTS = HEADER | SAMPLE | MESSAGE;
/** Sentinel that replaces the input mask when the frame is a transition. */
const TRANSITION = 8;
/** Frame header byte for batcher version 1 and a data width of 8 bytes. */
const FRAME_HEADER = 0x21;
const WIDTH_CODE = 2 << 24;

/** Returns the number of words in a sub-frame of `bytes`, padded to the stream's width of 8 bytes. */
export const getPaddedWordCount = (bytes: number): number => ((bytes + 7) >> 3) << 1;

function getFrameWordCount(inputs: number, sampleWords: number): number {
  const header = inputs & (HEADER | TRANSITION) ? HEADER_WORDS + 2 : 0;
  return 2 + header + (inputs & SAMPLE ? sampleWords + 2 : 0) + (inputs & MESSAGE ? MESSAGE_WORDS + 2 : 0);
}

/** An event builder with inputs for the header, the sample and the timing message, with the FIFO in front of its header input. */
export class EventBuilderModel {
  /** Header FIFO. Each header is followed by a flag word that is 1 for a transition. */
  readonly headers = new WordFifo(HEADER_FIFO_DEPTH, HEADER_WORDS + 1);
  readonly messages = new WordFifo(64, MESSAGE_WORDS);
  bypass = 0;
  blowoff = false;
  timeoutClocks = 0;
  private readonly samples: WordFifo;
  private readonly sampleBytes: number;
  private readonly sampleWords: number;
  private readonly sink: FrameSink;
  private readonly consumed = new Float64Array(3);
  private readonly dropped = new Float64Array(3);
  private transitions = 0;
  private sequence = 0;
  private elapsedClocks = 0;
  /** A started frame that is blocked by a stalled sink. */
  private pendingFrame: { words: Uint32Array; inputs: number; flags: number } | undefined;
  /**
   * The unterminated frame that a SoftRst leaves while the sink is stalled. It blocks all output until Blowoff is
   * set.
   */
  private openFrame: Uint32Array | undefined;

  constructor(block: Block, samples: WordFifo, sink: FrameSink, sampleBytes = SAMPLE_BYTES) {
    this.sampleBytes = sampleBytes;
    this.sampleWords = getPaddedWordCount(sampleBytes);
    this.samples = samples;
    this.sink = sink;
    block.addWindow(0x10_0000, { repeatsEvery: 0x1000 });
    for (const input of [0, 1, 2]) {
      block.setValueProvider(`DataCnt[${input}]`, () => this.consumed[input]);
      block.setValueProvider(`TimeoutDropCnt[${input}]`, () => this.dropped[input]);
    }
    block.setValueProvider('TransactionCnt', () => this.transitions);
    block.setValueProvider('State', () => Number(this.isInsideEvent));
    const addWriteListener = (name: string, listener: (written: number, previous: number) => void): void =>
      block.onWrite(name, (written, previous) => {
        listener(written, previous);
        this.sendCompleteFrames();
      });
    addWriteListener('Bypass', (bypass, previous) => {
      this.bypass = bypass;
      if (bypass !== previous) this.softReset();
    });
    addWriteListener('Timeout', (clocks, previous) => {
      this.timeoutClocks = clocks;
      if (previous === 0 && this.getAvailableInputs() !== 0) this.elapsedClocks = clocks;
    });
    addWriteListener('Blowoff', (on, previous) => {
      this.blowoff = on === 1;
      if (on) this.truncateFrame();
      else if (previous) this.softReset();
    });
    addWriteListener('CntRst', (fired) => fired && this.resetCounters());
    for (const name of ['HardRst', 'SoftRst']) addWriteListener(name, (fired) => fired && this.softReset());
    block.onPowerUp(() => {
      this.bypass = 0;
      this.timeoutClocks = 0;
      this.headers.length = 0;
      this.messages.length = 0;
      this.blowoff = false;
      this.pendingFrame = undefined;
      this.openFrame = undefined;
      this.softReset();
    });
  }

  get isPausing(): boolean {
    return this.headers.length >= PAUSE_THRESHOLD_HEADERS;
  }

  /** True if each accept is immediately sent as a frame or discarded, with no queuing. */
  get isFlowing(): boolean {
    return (
      this.blowoff ||
      (!this.pendingFrame && !this.openFrame && !(this.bypass & (HEADER | SAMPLE)) && this.headers.length === 0)
    );
  }

  /** True if a frame is complete and blocked only by the sink. */
  get canSend(): boolean {
    return this.pendingFrame !== undefined;
  }

  get isTimeoutRunning(): boolean {
    return this.timeoutClocks !== 0 && this.getAvailableInputs() !== 0 && !this.pendingFrame && !this.openFrame;
  }

  private get isInsideEvent(): boolean {
    return this.pendingFrame !== undefined && this.pendingFrame.inputs !== TRANSITION && this.pendingFrame.inputs !== 0;
  }

  advanceTimeout(clocks: number): void {
    if (this.timeoutClocks !== 0 && this.getAvailableInputs() !== 0 && !this.isInsideEvent)
      this.elapsedClocks += clocks;
  }

  /** Counts `events` that have no consumer. Returns the frame size in bytes, or 0 if the frames were discarded. */
  countEvents(events: number): number {
    if (this.blowoff) return 0;
    this.countInputs(ALL_INPUTS & ~this.bypass, events);
    this.sequence = (this.sequence + events) % 256;
    return 4 * getFrameWordCount(ALL_INPUTS & ~this.bypass, this.sampleWords);
  }

  /**
   * Builds one frame for each of `headers`, which bypass the FIFO. Requires a queued sample and sink capacity for
   * each.
   */
  buildEventBurst(headers: Uint32Array, events: number): void {
    const { sink, samples } = this;
    const size = getFrameWordCount(HEADER | SAMPLE, this.sampleWords);
    this.countInputs(HEADER | SAMPLE, events);
    let start = sink.allocateFrames(size, FRAME_START, events);
    const { words } = sink;
    for (let event = 0; event < events; event++) {
      const offset = writeSubFrame(
        headers,
        event * HEADER_WORDS,
        HEADER_BYTES,
        EncoderDest.event,
        words,
        this.writeFrameHeader(words, start),
      );
      moveSubFrame(samples, this.sampleBytes, EncoderDest.sample, words, offset);
      start += size;
    }
  }

  /** Sends every complete frame that the sink accepts. */
  sendCompleteFrames(): void {
    const { headers, sink } = this;
    const discarded = this.blowoff ? ALL_INPUTS : this.bypass;
    if (discarded & HEADER) headers.length = 0;
    if (discarded & SAMPLE) this.samples.length = 0;
    if (discarded & MESSAGE) this.messages.length = 0;
    if (this.pendingFrame) {
      if (!sink.ready) return;
      const { words, flags } = this.pendingFrame;
      const offset = sink.allocateFrames(words.length, flags);
      sink.words.set(words, offset);
      this.pendingFrame = undefined;
    }
    while (!this.pendingFrame && !this.openFrame) {
      const isTransition = headers.length > 0 && headers.words[headers.head + HEADER_WORDS] === 1;
      const inputs = isTransition ? TRANSITION : this.getAvailableInputs();
      const timedOut = this.timeoutClocks !== 0 && this.elapsedClocks >= this.timeoutClocks;
      if (inputs === 0 || !(isTransition || timedOut || (inputs | this.bypass) === ALL_INPUTS)) return;
      this.elapsedClocks = 0;
      if (isTransition) this.transitions++;
      else this.countInputs(inputs, 1);
      if (sink.ready) {
        const offset = sink.allocateFrames(getFrameWordCount(inputs, this.sampleWords));
        this.buildFrame(inputs, sink.words, offset);
      } else {
        this.pendingFrame = {
          words: new Uint32Array(getFrameWordCount(inputs, this.sampleWords)),
          inputs,
          flags: FRAME_START,
        };
        this.buildFrame(inputs, this.pendingFrame.words, 0);
      }
    }
  }

  private getAvailableInputs(): number {
    const { headers, samples, messages } = this;
    return (headers.length > 0 ? HEADER : 0) | (samples.length > 0 ? SAMPLE : 0) | (messages.length > 0 ? MESSAGE : 0);
  }

  private countInputs(inputs: number, events: number): void {
    for (let input = 0; input < 3; input++) {
      if (inputs & (1 << input)) this.consumed[input] += events;
      else if (this.timeoutClocks !== 0) this.dropped[input] += events;
    }
  }

  private writeFrameHeader(words: Uint32Array, start: number): number {
    words[start] = FRAME_HEADER | (this.sequence << 8);
    words[start + 1] = 0;
    this.sequence = (this.sequence + 1) & 0xff;
    return start + 2;
  }

  private buildFrame(inputs: number, words: Uint32Array, start: number): void {
    let offset = this.writeFrameHeader(words, start);
    if (inputs & TRANSITION) offset = moveSubFrame(this.headers, HEADER_BYTES, EncoderDest.transition, words, offset);
    if (inputs & HEADER) offset = moveSubFrame(this.headers, HEADER_BYTES, EncoderDest.event, words, offset);
    if (inputs & SAMPLE) offset = moveSubFrame(this.samples, this.sampleBytes, EncoderDest.sample, words, offset);
    if (inputs & MESSAGE) moveSubFrame(this.messages, TIMING_MESSAGE_BYTES, EncoderDest.timingMessage, words, offset);
  }

  private truncateFrame(): void {
    const words = this.openFrame ?? this.pendingFrame?.words.subarray(0, 2);
    if (words) this.pendingFrame = { words, inputs: 0, flags: FRAME_START | FRAME_END_ERROR };
    this.openFrame = undefined;
    this.elapsedClocks = 0;
  }

  private softReset(): void {
    if (this.isInsideEvent && this.pendingFrame!.inputs === (HEADER | SAMPLE)) {
      const sampleAndTail = this.pendingFrame!.words.subarray(-(this.sampleWords + 2));
      this.openFrame = Uint32Array.of(FRAME_HEADER, 0, ...sampleAndTail, ...sampleAndTail.subarray(this.sampleWords));
    }
    this.pendingFrame = undefined;
    this.sequence = this.elapsedClocks = 0;
    this.resetCounters();
  }

  private resetCounters(): void {
    this.transitions = 0;
    this.consumed.fill(0);
    this.dropped.fill(0);
  }
}

function moveSubFrame(input: WordFifo, bytes: number, dest: number, words: Uint32Array, offset: number): number {
  return writeSubFrame(input.words, input.shift(), bytes, dest, words, offset);
}

function writeSubFrame(
  source: Uint32Array,
  start: number,
  bytes: number,
  dest: number,
  words: Uint32Array,
  offset: number,
): number {
  const size = getPaddedWordCount(bytes);
  copyWords(source, start, words, offset, size);
  words[offset + size] = bytes;
  words[offset + size + 1] = dest | WIDTH_CODE;
  return offset + size + 2;
}
