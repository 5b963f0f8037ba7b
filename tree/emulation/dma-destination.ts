import { UnavailableError } from '../base/errors.ts';
import { FRAME_START, type FrameBatch, type LinkStatus, type Receiver, type Stream } from '../transport/link.ts';

/** The destination of a model's frames. */
export interface FrameSink {
  readonly ready: boolean;
  /** The buffer that contains the frames from the last `allocateFrames` call. */
  readonly words: Uint32Array;
  /** Allocates `frames` contiguous frames, and returns the index of the first word. */
  allocateFrames(wordCount: number, flags?: number, frames?: number): number;
}

/** The receive buffers shared by a card's destinations. Each frame uses one until the host releases it. */
export class BufferPool {
  free = 1024;
}

class Batch implements FrameBatch {
  count = 0;
  usedWords = 0;
  words = new Uint32Array(0);
  bytes = new Uint8Array(0);
  offsets = new Uint32Array(0);
  lengths = new Uint32Array(0);
  flags = new Uint32Array(0);

  growArrays(extraWordCount: number, extraFrameCount: number): void {
    const growArray = (array: Uint32Array, minLength: number): Uint32Array<ArrayBuffer> => {
      const grown = new Uint32Array(2 * minLength);
      grown.set(array.subarray(0, minLength));
      return grown;
    };
    this.words = growArray(this.words, this.usedWords + extraWordCount);
    this.bytes = new Uint8Array(this.words.buffer);
    this.offsets = growArray(this.offsets, this.count + extraFrameCount);
    this.lengths = growArray(this.lengths, this.count + extraFrameCount);
    this.flags = growArray(this.flags, this.count + extraFrameCount);
  }
}

/** One lane and VC of an emulated card. As in the driver, frames are dropped while it is closed. */
export class DmaDestination implements FrameSink {
  frames = 0;
  bytes = 0;
  lastFrameBytes = 0;
  words = new Uint32Array(0);
  isOpen = false;
  onOpenOrClose = (): void => {};
  /** Fault injection: if nonzero, each frame whose number is a multiple of it is dropped. */
  lossInterval = 0;
  /** True while the link is down: the sender discards frames and causes no dead time. */
  isLinkDown = false;
  private readonly pool: BufferPool;
  /** Callback invoked before and after each host action that changes the flow-control state. */
  private readonly synchronizeModel: () => void;
  private currentBatch = new Batch();
  private freeBatch: Batch | undefined = new Batch();
  private receiver: Receiver | undefined;

  constructor(pool: BufferPool, synchronizeModel: () => void) {
    this.pool = pool;
    this.synchronizeModel = synchronizeModel;
  }

  get ready(): boolean {
    return !this.isOpen || this.isLinkDown || this.pool.free > 0;
  }

  /** The maximum frame count for one call of `allocateFrames`. Other destinations share the same buffers. */
  get freeFrameCount(): number {
    return this.lossInterval > 0 ? 0 : this.isOpen && !this.isLinkDown ? this.pool.free : Infinity;
  }

  /** True if frames are queued and the receiver can accept a batch. */
  get canDeliver(): boolean {
    return this.currentBatch.count > 0 && this.canAcceptBatch;
  }

  get canAcceptBatch(): boolean {
    return this.receiver !== undefined && this.freeBatch !== undefined;
  }

  allocateFrames(wordCount: number, flags = FRAME_START, frames = 1): number {
    const batch = this.currentBatch;
    const { count, usedWords } = batch;
    const totalWordCount = frames * wordCount;
    if (usedWords + totalWordCount > batch.words.length || count + frames > batch.offsets.length)
      batch.growArrays(totalWordCount, frames);
    this.words = batch.words;
    this.countFrames(frames, 4 * wordCount);
    if (!this.isOpen || this.isLinkDown || (this.lossInterval > 0 && this.frames % this.lossInterval === 0))
      return usedWords;
    const { offsets, lengths, flags: allFlags } = batch;
    for (let frame = 0; frame < frames; frame++) {
      offsets[count + frame] = 4 * (usedWords + frame * wordCount);
      lengths[count + frame] = 4 * wordCount;
      allFlags[count + frame] = flags;
    }
    batch.count += frames;
    batch.usedWords += totalWordCount;
    this.pool.free -= frames;
    return usedWords;
  }

  /** Updates the frame and byte counters without queuing data. */
  countFrames(frames: number, frameBytes: number): void {
    if (this.isLinkDown) return;
    this.frames += frames;
    this.bytes += frames * frameBytes;
    if (frames > 0) this.lastFrameBytes = frameBytes;
  }

  deliver(): void {
    if (!this.canDeliver) return;
    const batch = this.currentBatch;
    this.currentBatch = this.freeBatch!;
    this.freeBatch = undefined;
    const recycleBatch = (): void => {
      this.releaseBuffers(batch);
      this.freeBatch = batch;
    };
    const done = this.receiver!(batch);
    if (done instanceof Promise) void done.finally(() => this.runWithSynchronization(recycleBatch));
    else recycleBatch();
  }

  /** @internal */
  open(status: LinkStatus): Stream {
    if (this.isOpen) throw new UnavailableError('The DMA destination for this lane and VC is already open.');
    this.runWithSynchronization(() => (this.isOpen = true));
    this.onOpenOrClose();
    let isClosed = false;
    return {
      status,
      send: () => {},
      receive: (receiver) => this.runWithSynchronization(() => (this.receiver = receiver)),
      close: async () => {
        if (!isClosed) this.close();
        isClosed = true;
      },
    };
  }

  close(): void {
    this.runWithSynchronization(() => {
      this.isOpen = false;
      this.receiver = undefined;
      this.releaseBuffers(this.currentBatch);
    });
    this.onOpenOrClose();
  }

  private releaseBuffers(batch: Batch): void {
    this.pool.free += batch.count;
    batch.count = batch.usedWords = 0;
  }

  private runWithSynchronization(action: () => unknown): void {
    this.synchronizeModel();
    action();
    this.synchronizeModel();
  }
}
