import { BatchDispatcher, type QueuedBatch } from '../batch-dispatcher.ts';
import type { FrameBatch, Receiver } from '../link.ts';

const HIGH_WATER_BYTES = 1 << 20;
/** Memory overhead per queued frame, so that small frames also fill the queue. */
const OVERHEAD_BYTES = 128;

/**
 * Queues frames from a socket for a stream's receiver. Frames that arrive while the receiver is busy form one batch.
 */
export class ReceiveQueue {
  private readonly onCapacity: () => void;
  private readonly dispatcher = new BatchDispatcher(() => this.dequeueBatch());
  private frames: Uint8Array[] = [];
  private flags: number[] = [];
  private byteCount = 0;

  /** `onCapacity` is called when a full queue has been drained. */
  constructor(onCapacity: () => void) {
    this.onCapacity = onCapacity;
  }

  get isFull(): boolean {
    return this.byteCount + OVERHEAD_BYTES * this.frames.length >= HIGH_WATER_BYTES;
  }

  setReceiver(receiver: Receiver | undefined): void {
    this.dispatcher.setReceiver(receiver);
  }

  addFrame(frame: Uint8Array, flags: number): void {
    this.frames.push(frame);
    this.flags.push(flags);
    this.byteCount += frame.length;
  }

  deliverFrames(): void {
    this.dispatcher.dispatchBatches();
  }

  private dequeueBatch(): QueuedBatch | undefined {
    if (this.frames.length === 0) return undefined;
    const wasFull = this.isFull;
    const batch = this.packFrames();
    if (wasFull) this.onCapacity();
    return { batch };
  }

  private packFrames(): FrameBatch {
    const { frames } = this;
    const count = frames.length;
    const offsets = new Uint32Array(count);
    const lengths = new Uint32Array(count);
    const flags = new Uint32Array(this.flags);
    // Event decoders view the bytes as words, so each frame starts at a multiple of 8 bytes.
    const bytes = Buffer.allocUnsafe(this.byteCount + 8 * count);
    for (let index = 0, offset = 0; index < count; offset += (lengths[index++] + 7) & ~7) {
      bytes.set(frames[index], offset);
      offsets[index] = offset;
      lengths[index] = frames[index].length;
    }
    this.frames = [];
    this.flags = [];
    this.byteCount = 0;
    return { bytes, count, offsets, lengths, flags };
  }
}
