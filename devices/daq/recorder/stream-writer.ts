import { basename } from 'node:path';
import { InputError } from '../../../tree/base/errors.ts';
import { xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import { encodeDatagram, encodeNames } from '../../../tree/protocol/xtc2/encode.ts';
import {
  EventEncoder,
  createEventLayout,
  writeEventTemplates,
  type EventBatch,
  type EventLayout,
} from '../../../tree/protocol/xtc2/event-encoder.ts';
import {
  SERVICE_MASK,
  getServiceBits,
  type Service,
  type Stamp,
  type Values,
} from '../../../tree/protocol/xtc2/format.ts';
import type { DamagedSpan, PendingDamage } from '../readout/events.ts';
import { DamageJournal } from './damage-journal.ts';
import { markDamage } from './mark-damage.ts';
import { checkNewStream, getChunkPath, getJournalPath, getSmalldataPath } from './run-files.ts';
import { MonotonicTimeCheck, findRunOrderFault } from './run-order.ts';
import type { SlowValues } from './slow-values.ts';
import { Spool, addRecord } from './spool.ts';
import { StreamContents, type StreamOptions } from './stream-contents.ts';

const DEFAULT_CHUNK_BYTES = 500 * 2 ** 30;

/**
 * Writes one XTC2 stream of one run, with its smalldata. Each call validates and copies its arguments before it
 * returns. Await its promise before the next call, to apply back-pressure. A rejected call writes nothing.
 */
export class StreamWriter {
  /** Final paths of the chunks created so far. */
  readonly chunks: string[];
  readonly smalldata: string;
  private readonly journal: DamageJournal;
  private eventCount = 0;
  private readonly options: StreamOptions;
  private readonly contents: StreamContents;
  private readonly encoder: EventEncoder;
  private readonly index: EventLayout;
  private readonly spool: Spool;
  private time = new MonotonicTimeCheck();
  private lastService: Service | undefined;
  private stepCount = 0;
  private offset = 0;
  private smalldataOffset = 0;
  /** The offsets of the first datagram after the last Enable, in the chunk and in the smalldata. */
  private enableOffsets = [0, 0];

  private constructor(options: StreamOptions, contents: StreamContents, encoder: EventEncoder, spool: Spool) {
    this.options = options;
    this.contents = contents;
    this.encoder = encoder;
    this.spool = spool;
    this.index = createEventLayout(0, [contents.smalldata]);
    this.chunks = [getChunkPath(options, 0)];
    this.smalldata = getSmalldataPath(options);
    this.journal = new DamageJournal(getJournalPath(options));
  }

  static async create(options: StreamOptions): Promise<StreamWriter> {
    await checkNewStream(options);
    const contents = new StreamContents(options);
    const encoder = new EventEncoder(options.stream, contents.events);
    const spool = await Spool.create([getChunkPath(options, 0), getSmalldataPath(options)], xtc2Framing);
    return new StreamWriter(options, contents, encoder, spool);
  }

  /** True when the run should be disabled and enabled again, which starts the next chunk. */
  get isChunkFull(): boolean {
    return this.offset >= (this.options.chunkBytes ?? DEFAULT_CHUNK_BYTES);
  }

  /** `values` are a BeginStep's motor positions, or a SlowUpdate's slow values. */
  async writeTransition(service: Exclude<Service, 'L1Accept'>, stamp: Stamp, values?: SlowValues): Promise<void> {
    const { contents, options } = this;
    this.throwOnFault(service, findRunOrderFault(this.lastService, service));
    const nextChunk = service === 'Enable' && this.isChunkFull ? getChunkPath(options, this.chunks.length) : undefined;
    let children: readonly Uint8Array[] = [];
    if (service === 'BeginStep') children = contents.encodeBeginStep(this.stepCount + 1, values as Values | undefined);
    else if (service === 'SlowUpdate') children = contents.encodeSlowUpdate(values ?? {});
    else if (values) this.throwOnFault(service, 'only BeginStep and SlowUpdate carry values');
    else if (service === 'Configure') children = contents.configure;
    else if (service === 'BeginRun') children = contents.beginRun;
    else if (nextChunk) children = contents.encodeNextChunk(this.chunks.length, basename(nextChunk));

    const header = { ...stamp, env: ((stamp.env & ~SERVICE_MASK) | getServiceBits(service)) >>> 0 };
    const datagram = encodeDatagram(header, options.stream, children);
    const smalldataDatagram =
      service === 'Configure'
        ? encodeDatagram(header, options.stream, [...children, encodeNames(contents.smalldata)])
        : datagram;
    const [data, index] = this.spool.reserve(smalldataDatagram.length);
    this.throwOnFault(service, this.time.acceptTimestamp(stamp.seconds, stamp.nanoseconds));
    addRecord(data, datagram);
    addRecord(index, smalldataDatagram);
    this.lastService = service;
    this.offset += datagram.length;
    this.smalldataOffset += smalldataDatagram.length;
    if (service === 'BeginStep') this.stepCount++;
    if (nextChunk) {
      this.chunks.push(nextChunk);
      this.spool.continueInFile(nextChunk);
      this.offset = 0;
    }
    if (service === 'Enable') {
      this.enableOffsets = [this.offset, this.smalldataOffset];
      this.journal.beginEnable(stamp);
    }
    return this.spool.waitForCapacity();
  }

  /** Writes the batch's rows `from` up to `to` as L1Accepts. */
  async writeEvents(batch: EventBatch, from = 0, to = batch.count): Promise<void> {
    const { encoder } = this;
    encoder.load(batch, from, to);
    if (from === to) return this.spool.waitForCapacity();
    this.throwOnFault('L1Accept', findRunOrderFault(this.lastService, 'L1Accept'));
    this.time = this.checkTimestamps(batch, from, to);
    for (let row = from, end; row < to; row = end) {
      const layout = encoder.getLayout(batch, row);
      end = encoder.findRangeEnd(
        batch,
        row,
        Math.min(to, row + Math.min(layout.maxRangeRows, this.index.maxRangeRows)),
      );
      this.writeRange(batch, layout, row, end);
    }
    this.lastService = 'L1Accept';
    this.eventCount += to - from;
    return this.spool.waitForCapacity();
  }

  /** Appends `state` to the journal in the background. Events of later calls reach the file only after it. */
  recordPendingDamage(state: PendingDamage): void {
    this.spool.setWriteBarrier(this.journal.recordState(state));
  }

  /** Adds `damage` to events that were written since the last Enable, in the chunk and in the smalldata. */
  markDamage(spans: readonly Pick<DamagedSpan, 'firstIndex' | 'count'>[], damage: number): Promise<void> {
    return this.spool.editFiles((file, fileIndex) => markDamage(file, this.enableOffsets[fileIndex], spans, damage));
  }

  /** Resolves when all written data is flushed to the kernel, so that it persists if the process is killed. */
  flush(): Promise<void> {
    return this.spool.flush();
  }

  /** Flushes the queue. Without an EndRun, or after a failed write, the files stay marked as unfinished. */
  async close(): Promise<void> {
    const isComplete = this.lastService === 'EndRun';
    await this.spool.close(isComplete);
    if (isComplete) await this.journal.remove();
  }

  private throwOnFault(subject: string, fault: string | undefined): void {
    if (fault) throw new InputError(`Stream ${this.options.stream} cannot record ${subject}: ${fault}.`);
  }

  private checkTimestamps({ seconds, nanoseconds }: EventBatch, from: number, to: number): MonotonicTimeCheck {
    const time = Object.assign(new MonotonicTimeCheck(), this.time);
    for (let row = from; row < to; row++) {
      const fault = time.acceptTimestamp(seconds[row], nanoseconds[row]);
      if (fault) this.throwOnFault(`event ${this.eventCount + row - from + 1}`, fault);
    }
    return time;
  }

  private writeRange(batch: EventBatch, layout: EventLayout, from: number, to: number): void {
    const { eventBytes } = layout;
    const { eventBytes: indexBytes, valueOffsets } = this.index;
    const count = to - from;
    const [data, index] = this.spool.reserve(count * Math.max(eventBytes, indexBytes));
    writeEventTemplates(data, data.used, layout, batch, from, to);
    this.encoder.writeValues(data.view, data.used, layout, from, to);
    writeEventTemplates(index, index.used, this.index, batch, from, to);
    const hasDamage = this.encoder.writeDamage(data.view, data.used, layout, from, to);
    if (hasDamage) this.encoder.writeDamage(index.view, index.used, this.index, from, to);

    const { view } = index;
    let low = this.offset % 2 ** 32;
    let high = Math.floor(this.offset / 2 ** 32);
    for (
      let remaining = count, offset = index.used + valueOffsets[0];
      remaining > 0;
      remaining--, offset += indexBytes
    ) {
      view.setUint32(offset, low, true);
      view.setUint32(offset + 4, high, true);
      view.setUint32(offset + 8, eventBytes, true);
      if ((low += eventBytes) >= 2 ** 32) {
        low -= 2 ** 32;
        high++;
      }
    }
    data.used += count * eventBytes;
    index.used += count * indexBytes;
    this.offset += count * eventBytes;
    this.smalldataOffset += count * indexBytes;
  }
}
