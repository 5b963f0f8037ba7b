import type { Clock } from '../base/clock.ts';
import { LinkLostError, NoReplyError, RefusedError, type ScampError, asScampError } from '../base/errors.ts';
import { type MaybePromise, andThen, tryCatch, forEachSequential } from '../base/maybe-promise.ts';
import { formatHexWord } from '../base/text.ts';
import type { Bus, ReadLayout } from '../transport/link.ts';
import { type BusEntry, type Tracer, isAuxiliary, isUntraced } from './trace.ts';

export interface PortOptions {
  /** The error message for a write, or undefined if writes are allowed. */
  readonly readOnlyReason: string | undefined;
  readonly retries: number;
  readonly trace: Tracer | undefined;
}

/** The origin of a bus operation. `traceLabel` is read only while tracing. */
export interface AccessOrigin {
  readonly traceLabel: string;
}

const EMPTY_LAYOUT: ReadLayout = { listRanges: () => [] };

/** The only caller of a Bus. It enforces read-only mode, retries reads, and records the trace. */
export class Port {
  /** The time of the board's first reply. */
  firstReplyMs: number | undefined;
  /** True if a timeout or link loss occurred since the identity was last read. */
  wasUnreachable = false;
  isClosed = false;
  readonly bus: Bus;
  private readonly clock: Clock;
  private readonly options: PortOptions;
  private readonly trace: Tracer | undefined;

  constructor(bus: Bus, clock: Clock, options: PortOptions) {
    this.bus = bus;
    this.clock = clock;
    this.options = options;
    this.trace = options.trace;
  }

  assertWritesAllowed(): void {
    if (this.options.readOnlyReason) throw new RefusedError(this.options.readOnlyReason);
  }

  /**
   * Reads words from the bus. If `isRepeatable` is false, the read is neither retried after a timeout nor repeated by a
   * bus that has no checksum.
   */
  read(
    address: number,
    count: number,
    origin: AccessOrigin,
    op: 'read' | 'verify',
    isRepeatable: boolean,
    layout = EMPTY_LAYOUT,
  ): MaybePromise<Uint32Array> {
    const { maxWords } = this.bus;
    if (count <= maxWords) {
      return isRepeatable
        ? this.readChunk(address, count, origin, op, this.options.retries, layout)
        : this.readChunk(address, count, origin, op, 0, undefined);
    }
    const words = new Uint32Array(count);
    const done = forEachSequential(listChunkOffsets(count, maxWords), (start) => {
      const chunk = this.read(address + 4 * start, Math.min(maxWords, count - start), origin, op, isRepeatable, layout);
      return andThen(chunk, (read) => words.set(read, start));
    });
    return andThen(done, () => words);
  }

  write(address: number, words: Uint32Array, origin: AccessOrigin, posted: boolean): MaybePromise<void> {
    this.assertWritesAllowed();
    const { maxWords } = this.bus;
    if (words.length > maxWords) {
      return forEachSequential(listChunkOffsets(words.length, maxWords), (start) =>
        this.write(address + 4 * start, words.subarray(start, start + maxWords), origin, posted),
      );
    }
    const op = posted ? 'post' : 'write';
    const done = tryCatch(
      () => this.getOpenBus().write(address, words, posted),
      (error) => {
        throw this.recordFailure(error, op, address, words, origin);
      },
    );
    return this.trace ? andThen(done, () => this.traceAccess(op, address, words, origin)) : done;
  }

  private readChunk(
    address: number,
    count: number,
    origin: AccessOrigin,
    op: 'read' | 'verify',
    retries: number,
    layout: ReadLayout | undefined,
  ): MaybePromise<Uint32Array> {
    let words: MaybePromise<Uint32Array>;
    try {
      const bus = this.getOpenBus();
      words = bus.readAuxiliary && isAuxiliary() ? bus.readAuxiliary(address, count) : bus.read(address, count, layout);
    } catch (error) {
      words = Promise.reject(error);
    }
    if (!(words instanceof Promise)) return this.recordReply(op, address, words, origin);
    return words.then(
      (read) => this.recordReply(op, address, read, origin),
      (error) => {
        const failure = this.recordFailure(error, op, address, count, origin);
        if (retries === 0 || !(failure instanceof NoReplyError)) throw failure;
        return this.readChunk(address, count, origin, op, retries - 1, layout);
      },
    );
  }

  private getOpenBus(): Bus {
    if (this.isClosed) throw new LinkLostError('The tree was closed.');
    return this.bus;
  }

  private recordReply(op: BusEntry['op'], address: number, words: Uint32Array, origin: AccessOrigin): Uint32Array {
    this.firstReplyMs ??= this.clock.nowMs();
    if (this.trace) this.traceAccess(op, address, words, origin);
    return words;
  }

  private recordFailure(
    error: unknown,
    op: BusEntry['op'],
    address: number,
    words: Uint32Array | number,
    origin: AccessOrigin,
  ): ScampError {
    const failure = asScampError(error);
    if (failure instanceof NoReplyError || failure instanceof LinkLostError) this.wasUnreachable = true;
    if (!this.isClosed) this.traceAccess(op, address, words, origin, failure);
    return failure;
  }

  private traceAccess(
    op: BusEntry['op'],
    address: number,
    words: Uint32Array | number,
    origin: AccessOrigin,
    failure?: ScampError,
  ): void {
    if (!this.trace || isUntraced()) return;
    this.trace({
      op,
      addr: formatHexWord(address),
      ...(typeof words === 'number' ? { words } : { data: Array.from(words, formatHexWord) }),
      at: origin.traceLabel,
      ...(op === 'read' && isAuxiliary() && { auxiliary: true }),
      ...(failure && { error: { kind: failure.kind, reason: failure.reason } }),
    });
  }
}

function listChunkOffsets(count: number, chunkWords: number): number[] {
  return Array.from({ length: Math.ceil(count / chunkWords) }, (_, index) => index * chunkWords);
}
