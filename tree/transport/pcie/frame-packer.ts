import { FRAME_TRANSPORT_ERROR, type FrameBatch } from '../link.ts';

const CHUNK_BYTES = 1 << 20;
const MAX_CHUNK_FRAMES = 1 << 14;
const TABLE_BYTES = 4 * MAX_CHUNK_FRAMES;
/** Maximum frame size. A longer frame is truncated, and flagged with FRAME_TRANSPORT_ERROR. */
export const MAX_FRAME_BYTES = 64 << 20;
/** Maximum word count for which a copy loop is faster than creating a subarray. */
const MAX_LOOP_COPY_WORDS = 64;

/** Views a chunk of shared memory as a batch. The chunk holds three tables, then the frame data. */
export function createBatchView(memory: SharedArrayBuffer, count: number): FrameBatch {
  const createTableView = (index: number): Uint32Array =>
    new Uint32Array(memory, index * TABLE_BYTES, MAX_CHUNK_FRAMES);
  return {
    bytes: new Uint8Array(memory, 3 * TABLE_BYTES),
    count,
    offsets: createTableView(0),
    lengths: createTableView(1),
    flags: createTableView(2),
  };
}

interface Chunk extends FrameBatch {
  readonly memory: SharedArrayBuffer;
  readonly words: Int32Array;
}

function createChunk(bytes: number): Chunk {
  const memory = new SharedArrayBuffer(3 * TABLE_BYTES + Math.max(CHUNK_BYTES, 2 ** Math.ceil(Math.log2(bytes))));
  return { ...createBatchView(memory, 0), memory, words: new Int32Array(memory, 3 * TABLE_BYTES) };
}

/**
 * Copies DMA buffers into chunks of shared memory, as complete frames that start at multiples of 8 bytes. A chunk is
 * emitted when it is full or the consumer is idle, so batches grow only while the consumer is busy.
 */
export class FramePacker {
  /** Total size in bytes of the chunks that the consumer has not released. */
  inUseBytes = 0;
  private readonly emitChunk: (memory: SharedArrayBuffer, count: number) => void;
  private readonly inUseChunks: Chunk[] = [];
  private readonly freeChunks: Chunk[] = [];
  private chunk = createChunk(CHUNK_BYTES);
  private count = 0;
  private usedWords = 0;
  /** The reassembly buffer for a frame that spans DMA buffers. */
  private joined = new Uint8Array(0);
  private joinedBytes = 0;
  private joinedFlags: number | undefined;

  constructor(emitChunk: (memory: SharedArrayBuffer, count: number) => void) {
    this.emitChunk = emitChunk;
  }

  /** Copies one DMA buffer, which starts at word `start` of `source`. */
  addBuffer(source: Int32Array, start: number, bytes: number, flags: number, continues: boolean): void {
    if (continues || this.joinedFlags !== undefined) this.appendFragment(source, start, bytes, flags, continues);
    else this.addFrame(source, start, bytes, flags);
  }

  /** Call when no more buffers are pending. Emits the current chunk if the consumer is idle. */
  flush(): void {
    if (this.inUseChunks.length === 0) this.flushRemainingFrames();
  }

  flushRemainingFrames(): void {
    if (this.count > 0) this.startChunk(0);
  }

  /** Recycles the oldest chunk's buffer. Call it when the consumer releases that chunk. */
  recycleBuffer(): void {
    const chunk = this.inUseChunks.shift()!;
    this.inUseBytes -= chunk.memory.byteLength;
    this.freeChunks.push(chunk);
    this.flush();
  }

  private addFrame(source: Int32Array, start: number, bytes: number, flags: number): void {
    const words = (bytes + 3) >>> 2;
    if (this.count === MAX_CHUNK_FRAMES || this.usedWords + words > this.chunk.words.length) this.startChunk(bytes);
    const { chunk, count, usedWords } = this;
    const target = chunk.words;
    if (words > MAX_LOOP_COPY_WORDS) target.set(source.subarray(start, start + words), usedWords);
    else for (let word = 0; word < words; word++) target[usedWords + word] = source[start + word];
    chunk.offsets[count] = 4 * usedWords;
    chunk.lengths[count] = bytes;
    chunk.flags[count] = flags;
    this.count = count + 1;
    this.usedWords = usedWords + words + (words & 1);
  }

  private appendFragment(source: Int32Array, start: number, bytes: number, flags: number, continues: boolean): void {
    const copiedBytes = Math.min(bytes, MAX_FRAME_BYTES - this.joinedBytes);
    if (this.joinedBytes + copiedBytes > this.joined.length) {
      const larger = new Uint8Array(Math.max(4, 2 ** Math.ceil(Math.log2(this.joinedBytes + copiedBytes))));
      larger.set(this.joined);
      this.joined = larger;
    }
    this.joined.set(new Uint8Array(source.buffer, source.byteOffset + 4 * start, copiedBytes), this.joinedBytes);
    this.joinedBytes += copiedBytes;
    // The first user byte is that of the first buffer, and the last that of the last buffer. An error in any buffer
    // flags the frame.
    this.joinedFlags ??= flags & 0xff;
    if (copiedBytes < bytes || flags & FRAME_TRANSPORT_ERROR) this.joinedFlags |= FRAME_TRANSPORT_ERROR;
    if (continues) return;
    this.addFrame(new Int32Array(this.joined.buffer), 0, this.joinedBytes, this.joinedFlags | (flags & 0xff00));
    this.joinedBytes = 0;
    this.joinedFlags = undefined;
  }

  private startChunk(minBytes: number): void {
    const { chunk, count, freeChunks } = this;
    if (count === 0) freeChunks.push(chunk);
    const freeIndex = freeChunks.findLastIndex(({ bytes }) => bytes.length >= minBytes);
    this.chunk = freeIndex < 0 ? createChunk(minBytes) : freeChunks.splice(freeIndex, 1)[0];
    this.count = this.usedWords = 0;
    if (count === 0) return;
    this.inUseChunks.push(chunk);
    this.inUseBytes += chunk.memory.byteLength;
    this.emitChunk(chunk.memory, count);
  }
}
