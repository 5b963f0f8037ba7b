// Iterates over the events of one stream, across its chunks, and checks the stream's order and completeness.
import { basename } from 'node:path';
import { InputError } from '../../../tree/base/errors.ts';
import { quoteString } from '../../../tree/base/text.ts';
import { type Framing, MalformedDataError } from '../../../tree/protocol/framing.ts';
import { DatagramDecoder, xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import {
  DATAGRAM,
  type Names,
  type Service,
  type Values,
  getDatagramSize,
} from '../../../tree/protocol/xtc2/format.ts';
import { readRecords } from '../recorder/record-reader.ts';
import { MonotonicTimeCheck, findRunOrderFault } from '../recorder/run-order.ts';
import { EventLayout, isEvent } from './event-layout.ts';
import { createFileError, createUnfinishedError } from './find-streams.ts';
import type { Timestamp } from './index-columns.ts';

const MAX_CACHED_LAYOUTS = 16;
const REPAIR_HINT = 'The file is corrupt, truncated or not XTC2. "scamp repair" finishes the files of a killed run.';

export interface Transition extends Timestamp {
  readonly damage: number;
  readonly blocks: ReadonlyMap<Names, Values>;
}

export const findBlockValues = (transition: Transition | undefined, detName: string): Values | undefined =>
  transition?.blocks.entries().find(([names]) => names.detName === detName)?.[1];

export class StreamCursor {
  readonly chunks: readonly string[];
  /** The blocks that Configure declares. */
  readonly declarations: readonly Names[];
  readonly configure: Transition;
  readonly beginRun: Transition;
  /** The BeginSteps up to the current event. */
  readonly steps: Transition[] = [];
  endRun: Transition | undefined;
  /** Timestamp of the current datagram. */
  readonly time = new MonotonicTimeCheck();
  /** Layout of the current event. Undefined before the first event and after the last. */
  layout: EventLayout | undefined;
  /** The current datagram is at offset `start` of `view`. */
  view: DataView = new DataView(new ArrayBuffer(0));
  start = 0;
  /** Number of adjacent events, from the current one, that have the same layout and seconds. */
  rangeCount = 0;
  onSlowUpdate: ((transition: Transition) => void) | undefined;
  /** Called before the contents of `view` are replaced. */
  onBufferEnd: (() => void) | undefined;
  private readonly decoder = new DatagramDecoder();
  private readonly layouts: EventLayout[] = [];
  private reader: Generator<void>;
  private chunkIndex = 0;
  /** Size of each event in the current range. */
  private stride = 0;
  /** Offset in `view` and datagram count of each buffered range. A transition is a range of one datagram. */
  private readonly starts: number[] = [];
  private readonly counts: number[] = [];
  private bufferedCount = 0;
  private nextIndex = 0;
  /** File offset of the start of `view`. */
  private viewOffset = 0;
  private previousChunkBytes = 0;
  private lastService: Service | undefined;
  /** The file name of the next chunk, from the Enable that ends the current chunk. */
  private nextChunkName: string | undefined;

  /** Reads the stream's Configure and BeginRun. */
  constructor(chunks: readonly string[]) {
    this.chunks = chunks;
    this.reader = this.openChunk();
    try {
      this.configure = this.readRequiredTransition();
      this.declarations = this.decoder.names;
      this.beginRun = this.readRequiredTransition();
      if (this.lastService !== 'BeginRun') throw this.createCorruptionError('Configure is not followed by BeginRun');
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  get file(): string {
    return this.chunks[this.chunkIndex];
  }

  /** Number of bytes, in all chunks, before the current datagram. */
  get byteOffset(): number {
    return this.previousChunkBytes + this.viewOffset + this.start;
  }

  /** Returns the nanoseconds of event `index` of the current range. */
  getNanoseconds(index: number): number {
    return this.view.getInt32(this.start + index * this.stride + DATAGRAM.nanoseconds, true);
  }

  /**
   * Moves forward by `count` events, at most `rangeCount`, and processes the transitions before the new event.
   * Returns false at the end of the stream.
   */
  advanceToEvent(count = 1): boolean {
    const skippedCount = Math.min(count, this.rangeCount - 1);
    if (skippedCount > 0) {
      this.start += skippedCount * this.stride;
      this.rangeCount -= skippedCount;
      this.acceptTimestamp();
      if (skippedCount === count) return true;
    }
    while (this.advanceToDatagram()) {
      if (!isEvent(this.view, this.start)) {
        this.readTransition();
        continue;
      }
      if (this.lastService !== 'L1Accept') this.acceptService('L1Accept');
      this.acceptTimestamp();
      this.layout = this.findLayout();
      this.stride = this.layout.byteCount;
      return true;
    }
    this.layout = undefined;
    return false;
  }

  [Symbol.dispose](): void {
    this.reader.return(undefined);
  }

  private openChunk(): Generator<void> {
    const framing: Framing = {
      ...xtc2Framing,
      getRecordSize: (view, start, end = 0) => this.measureRange(view, start, end),
    };
    return readRecords(this.file, framing, (view, start, offset) => {
      if (this.bufferedCount === 0) {
        this.view = view;
        this.viewOffset = offset - start;
      }
      this.starts[this.bufferedCount++] = start;
    });
  }

  /** Returns the size of the range at offset `start`, and stores its count. An event of an uncached layout is a range of one. */
  private measureRange(view: DataView, start: number, end: number): number {
    const datagramBytes = xtc2Framing.getRecordSize(view, start);
    let count = 0;
    for (const layout of this.layouts)
      if (layout.byteCount === datagramBytes) count ||= layout.countEvents(view, start, end);
    count ||= 1;
    this.counts[this.bufferedCount] = count;
    return count * datagramBytes;
  }

  private advanceToDatagram(): boolean {
    while (this.nextIndex === this.bufferedCount) if (!this.fillBuffer()) return false;
    this.rangeCount = this.counts[this.nextIndex];
    this.start = this.starts[this.nextIndex++];
    return true;
  }

  /** Reads more of the chunk, or opens the next chunk. Returns false at the end of the stream. */
  private fillBuffer(): boolean {
    this.onBufferEnd?.();
    this.bufferedCount = 0;
    this.nextIndex = 0;
    try {
      if (!this.reader.next().done) return true;
    } catch (error) {
      const isMalformed = error instanceof InputError && error.cause instanceof MalformedDataError;
      throw isMalformed ? new InputError(`${error.message} ${REPAIR_HINT}`) : error;
    }
    const nextChunk = this.chunks.at(this.chunkIndex + 1);
    if (this.nextChunkName === undefined) {
      if (!this.endRun) throw createUnfinishedError(this.file, 'the EndRun transition is missing');
      if (nextChunk)
        throw createFileError(nextChunk, `the run ends in the previous chunk, ${quoteString(basename(this.file))}.`);
      return false;
    }
    if (!nextChunk) throw createFileError(this.file, `the next chunk, ${quoteString(this.nextChunkName)}, is missing.`);
    this.previousChunkBytes = this.byteOffset;
    this.nextChunkName = undefined;
    this.chunkIndex++;
    this.reader = this.openChunk();
    return true;
  }

  private findLayout(): EventLayout {
    const { layouts, view, start } = this;
    const end = start + getDatagramSize(view, start);
    for (const layout of layouts) if (layout.countEvents(view, start, end) > 0) return layout;
    const layout = this.decodeDatagram(() => new EventLayout(this.decoder, start));
    if (layouts.unshift(layout) > MAX_CACHED_LAYOUTS) layouts.pop();
    return layout;
  }

  private decodeDatagram<T>(getResult: () => T): T {
    try {
      this.decoder.decode(this.view, this.start);
      return getResult();
    } catch (error) {
      throw error instanceof MalformedDataError ? this.createCorruptionError(error.message, error.at) : error;
    }
  }

  private readRequiredTransition(): Transition {
    this.advanceToDatagram();
    return this.readTransition();
  }

  private readTransition(): Transition {
    const { decoder } = this;
    const blocks = this.decodeDatagram(() =>
      decoder.blocks.slice(0, decoder.blockCount).map((block): [Names, Values] => {
        const entries = decoder.readValues(block).map((value, index) => [block.names.fields[index].name, value]);
        return [block.names, Object.fromEntries(entries)];
      }),
    );
    const { service, seconds, nanoseconds, damage } = decoder;
    const transition = { seconds, nanoseconds, damage, blocks: new Map(blocks) };
    // Another program's file may have a SlowUpdate while triggers are disabled.
    if (service !== 'SlowUpdate' || !this.lastService) this.acceptService(service);
    if (service !== 'Configure') this.acceptTimestamp();
    if (service === 'BeginStep') this.steps.push(transition);
    else if (service === 'SlowUpdate') this.onSlowUpdate?.(transition);
    else if (service === 'EndRun') this.endRun = transition;
    else if (service === 'Enable') this.nextChunkName = findBlockValues(transition, 'chunkinfo')?.filename as string;
    return transition;
  }

  private acceptService(service: Service): void {
    const isSecondRun = this.endRun && service !== 'Unconfigure';
    const fault = isSecondRun ? `${service} follows EndRun` : findRunOrderFault(this.lastService, service);
    if (fault) throw this.createCorruptionError(fault);
    this.lastService = service;
  }

  private acceptTimestamp(): void {
    const { view, start } = this;
    const seconds = view.getUint32(start + DATAGRAM.seconds, true);
    const fault = this.time.acceptTimestamp(seconds, view.getUint32(start + DATAGRAM.nanoseconds, true));
    if (fault) throw this.createCorruptionError(fault);
  }

  private createCorruptionError(fault: string, start = this.start): InputError {
    return createFileError(this.file, `at offset ${this.viewOffset + start}, ${fault}. ${REPAIR_HINT}`);
  }
}
