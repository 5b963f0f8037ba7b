import { CONTINUES, type Geometry, Ioctl, ReadStruct, convertToFrameFlags } from './datadev-abi.ts';
import { createDriverError } from './descriptor.ts';
import type { FramePacker } from './frame-packer.ts';
import type { Libc } from './libc.ts';

/** Maximum number of buffers per read call. psdaq uses the same limit. */
const MAX_BUFFERS_PER_READ = 1000;
/** Maximum size of one memory view. A single typed array cannot span all the buffers of a large pool. */
const MAX_VIEW_BYTES = 1 << 30;

/**
 * A descriptor's filled receive buffers, read by index. One read can return a gigabyte, so the buffers that exceed the
 * caller's memory limit remain held, and are copied first by later calls.
 */
export class FilledBuffers {
  private readonly libc: Libc;
  private readonly fd: number;
  private readonly geometry: Geometry;
  private readonly buffersPerView: number;
  private readonly views: Int32Array[] = [];
  private readonly structs: Int32Array;
  private readonly indexes: Uint32Array;
  private readCount = 0;
  private nextSlot = 0;

  /** `address` is the start address of the mapped receive buffers. */
  constructor(libc: Libc, fd: number, geometry: Geometry, address: number) {
    const { bufferBytes, receiveCount } = geometry;
    this.libc = libc;
    this.fd = fd;
    this.geometry = geometry;
    this.buffersPerView = Math.max(1, Math.floor(MAX_VIEW_BYTES / bufferBytes));
    for (let first = 0; first < receiveCount; first += this.buffersPerView) {
      const bytes = Math.min(this.buffersPerView, receiveCount - first) * bufferBytes;
      this.views.push(new Int32Array(libc.createView(address + first * bufferBytes, bytes)));
    }
    // The driver rejects a read of more structs than it has buffers.
    this.indexes = new Uint32Array(Math.min(MAX_BUFFERS_PER_READ, receiveCount));
    this.structs = new Int32Array(this.indexes.length * ReadStruct.words);
  }

  /** Whether buffers have been read but not yet copied. The driver does not signal POLLIN for them. */
  get hasHeldBuffers(): boolean {
    return this.nextSlot < this.readCount;
  }

  /** True if the last read emptied the driver's queue, and all its buffers are copied. */
  get isDrained(): boolean {
    return !this.hasHeldBuffers && this.readCount < this.indexes.length;
  }

  /**
   * Copies up to `maxCount` buffers while `packer.inUseBytes` is below `maxInUseBytes`, and returns them to the driver.
   * Reads only if none are held. Returns the number copied.
   */
  copyBuffers(packer: FramePacker, maxCount: number, maxInUseBytes: number): number {
    const { libc, fd, structs, indexes, views, buffersPerView } = this;
    const { bufferBytes, transmitCount } = this.geometry;
    if (!this.hasHeldBuffers) {
      this.nextSlot = 0;
      this.readCount = libc.read(fd, structs, structs.byteLength);
      if (this.readCount < 0) throw createDriverError(libc, 'deliver frames');
    }
    const endCount = Math.min(maxCount, this.readCount - this.nextSlot);
    let count = 0;
    for (
      let structOffset = this.nextSlot * ReadStruct.words;
      count < endCount && packer.inUseBytes < maxInUseBytes;
      count++
    ) {
      const buffer = (indexes[count] = structs[structOffset + ReadStruct.index]) - transmitCount;
      const flags = structs[structOffset + ReadStruct.flags];
      const length = structs[structOffset + ReadStruct.length];
      // After an overflow the firmware's byte count can exceed the buffer size.
      const validLength = Math.min(length >>> 0, bufferBytes);
      packer.addBuffer(
        views[(buffer / buffersPerView) | 0],
        (buffer % buffersPerView) * (bufferBytes >>> 2),
        validLength,
        convertToFrameFlags(flags, structs[structOffset + ReadStruct.error] | (length - validLength)),
        (flags & CONTINUES) !== 0,
      );
      structOffset += ReadStruct.words;
    }
    this.nextSlot += count;
    if (count > 0 && libc.ioctl(fd, Ioctl.returnIndexes + count * 0x1_0000, indexes) < 0) {
      throw createDriverError(libc, 'accept returned buffers');
    }
    return count;
  }
}
