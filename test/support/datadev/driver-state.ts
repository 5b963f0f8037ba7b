// The state of the mock datadev driver that all processes share: claims, the pool of receive buffers, and the card's one
// queue in front of that pool. The constants are duplicated here, so that a test detects an error in scamp's copies.
import { writeSync } from 'node:fs';
import { constants } from 'node:os';
import { BusError } from '../../../tree/base/errors.ts';
import { IndexQueue } from './index-queue.ts';
import { TransmitPool } from './transmit-pool.ts';

const { EPERM, EINVAL } = constants.errno;
const DESTINATIONS = 4096;
const CONTINUES = 0x10000;
/** dest, flags, index, error and size. */
const RECORD_WORDS = 5;
const POISON = Buffer.alloc(16, 0xee);

const packWords = (words) => Buffer.from(Uint32Array.from(words).buffer);

export class DriverState {
  /** Each ioctl or write that could affect another user of the card, in order. */
  effects = [];
  /** The number of buffers that each non-empty read returned. */
  readCounts = [];
  /** After a PCIe remove, the driver's state is zeroed under the descriptors that are still open. */
  isRemoved = false;
  /** While true, the card is disconnected from the bus: reads return all ones, and writes are lost. */
  silent = false;
  claims = new Map();
  files = new Set();
  #lastFileId = 0;
  #waiting = [];
  #free;
  /** By buffer index. */
  #holders;
  #records;
  #repetition;

  constructor(options, memory) {
    this.options = options;
    this.memory = memory;
    const bufferCount = options.transmitCount + options.receiveCount;
    this.transmitPool = new TransmitPool(options.transmitCount);
    this.#holders = new Uint32Array(bufferCount);
    this.#records = new Uint32Array(RECORD_WORDS * bufferCount);
    this.#free = new IndexQueue(options.receiveCount);
    for (let index = options.transmitCount; index < bufferCount; index++) this.#free.push(index);
  }

  get freeCount() {
    return this.#free.length;
  }

  /** Frame segments, one buffer each, that wait in the card for a receive buffer. */
  get backlog() {
    return this.#waiting.length;
  }

  /** From the card to the host. Bits 15:0 of `flags` are the user bytes; `error` is the driver's error field. */
  deliver(dest, frame, flags = 0x2, error = 0) {
    const { bufferBytes } = this.options;
    for (let start = 0; start === 0 || start < frame.length; start += bufferBytes) {
      const last = start + bufferBytes >= frame.length;
      this.#waiting.push({
        dest,
        bytes: Buffer.from(frame.subarray(start, start + bufferBytes)),
        flags: (start === 0 ? flags & 0xff : 0) | (last ? flags & ~0xff : CONTINUES),
        error: frame.length === 0 ? 1 : error,
      });
    }
    this.#fill();
  }

  /** For benchmarks: delivers `frames` cyclically, `totalCount` in all. Each keeps its buffer, so nothing is rewritten. */
  deliverRepeatedly(dest, frames, totalCount) {
    for (const frame of frames) this.deliver(dest, frame);
    this.#repetition = { file: this.claims.get(dest), remainingCount: totalCount - frames.length };
  }

  /** Makes the next receive buffer the one `count` further on, as after traffic to another program. */
  skipBuffers(count) {
    for (let skipped = 0; skipped < count; skipped++) this.#free.push(this.#free.shift());
  }

  removeCard() {
    this.isRemoved = true;
    this.claims.clear();
  }

  /** `events` has `setReadable` and `setWritable`, which raise POLLIN and POLLOUT. */
  open(events) {
    const file = {
      id: ++this.#lastFileId,
      queue: new IndexQueue(this.options.receiveCount),
      claimed: false,
      ...events,
    };
    this.files.add(file);
    return file;
  }

  release(file) {
    if (!this.files.delete(file)) return;
    for (const [dest, holder] of this.claims) if (holder === file) this.claims.delete(dest);
    this.#repetition = undefined;
    while (file.queue.length > 0) this.#recycleBuffer(file.queue.shift());
    for (let index = -1; (index = this.#holders.indexOf(file.id, index + 1)) >= 0;) this.#recycleBuffer(index);
    this.#fill();
  }

  read(file, maxCount) {
    const count = Math.min(maxCount, file.queue.length);
    const words = new Uint32Array(1 + RECORD_WORDS * count);
    for (let slot = 0; slot < count; slot++) {
      const index = file.queue.shift();
      this.#holders[index] = file.id;
      for (let word = 0; word < RECORD_WORDS; word++)
        words[1 + RECORD_WORDS * slot + word] = this.#records[RECORD_WORDS * index + word];
    }
    words[0] = file.queue.length === 0 ? 1 : 0;
    if (count > 0) this.readCounts.push(count);
    return [count, Buffer.from(words.buffer)];
  }

  /** Needs no claim. A handler's result is sent back on the same destination. */
  write(file, dest, flags, frame) {
    if (dest >= DESTINATIONS || this.isRemoved) return [-EPERM];
    if (!this.transmitPool.acquireBuffer(file)) return [0];
    this.effects.push({ kind: 'send', dest });
    const reply = this.silent ? undefined : this.options.destinations[dest]?.(frame, flags);
    if (reply) this.deliver(dest, reply);
    return [frame.length];
  }

  ioctl(file, command, a, b, bytes) {
    const { version, bufferBytes, receiveCount, transmitCount } = this.options;
    const figure = {
      0x1001: receiveCount + transmitCount,
      0x1002: bufferBytes,
      0x1007: Math.min(1, file.queue.length),
      0x1009: version,
      0x100c: receiveCount,
      0x100d: transmitCount,
      0x1015: this.#free.length,
    }[command];
    if (figure !== undefined) return [figure];
    if (command === 0x1005) return [this.#returnIndexes(file, bytes)];
    if (command === 0x1008) return [this.#claim(file, bytes)];
    if (command === 0x100a || command === 0x100b) return this.#register(command === 0x100a, a, b);
    this.effects.push({ kind: 'ioctl', command });
    return [-EPERM];
  }

  #register(writes, address, word) {
    if (address < 0x10000 || address + 4 > this.options.barBytes || this.isRemoved) return [-EPERM];
    if (writes) this.effects.push({ kind: 'write', address, word });
    if (this.silent) return writes ? [0] : [0, packWords([0xffffffff])];
    try {
      if (!writes) return [0, packWords(this.options.card.read(address, 1))];
      this.options.card.write(address, Uint32Array.of(word));
    } catch (error) {
      // The card's bridge turns every response into OKAY.
      if (!(error instanceof BusError)) throw error;
    }
    return writes ? [0] : [0, packWords([0])];
  }

  #claim(file, mask) {
    const requested = Array.from({ length: DESTINATIONS }, (_, dest) => dest).filter(
      (dest) => mask[dest >> 3] & (1 << (dest % 8)),
    );
    if (file.claimed || requested.some((dest) => this.claims.has(dest))) return -EPERM;
    file.claimed = requested.length > 0;
    for (const dest of requested) {
      this.claims.set(dest, file);
      this.effects.push({ kind: 'claim', dest });
    }
    return 0;
  }

  #returnIndexes(file, bytes) {
    let result = 0;
    // The buffers listed before an invalid index are returned, and those after it stay held.
    for (let offset = 0; offset < bytes.length && result === 0; offset += 4) {
      const index = bytes.readUInt32LE(offset);
      if (index >= this.#holders.length) result = -EINVAL;
      else if (this.#holders[index] === file.id) this.#recycleBuffer(index);
    }
    this.#fill();
    return result;
  }

  #recycleBuffer(index) {
    this.#holders[index] = 0;
    if (this.#repetition?.remainingCount > 0) {
      this.#repetition.remainingCount--;
      this.#enqueueBuffer(this.#repetition.file, index);
      return;
    }
    // The card may fill a buffer as soon as it is returned, so the client must not read it afterwards.
    if (!this.#repetition) writeSync(this.memory, POISON, 0, POISON.length, index * this.options.bufferBytes);
    this.#free.push(index);
  }

  #enqueueBuffer(file, index) {
    file.queue.push(index);
    if (file.queue.length === 1) file.setReadable();
  }

  /** In order of arrival, whatever the destination. */
  #fill() {
    let count = 0;
    while (count < this.#waiting.length && this.#free.length > 0) {
      const { dest, bytes, flags, error } = this.#waiting[count++];
      const file = this.claims.get(dest);
      if (!file) continue;
      const index = this.#free.shift();
      writeSync(this.memory, bytes, 0, bytes.length, index * this.options.bufferBytes);
      this.#records.set([dest, flags, index, error, bytes.length], RECORD_WORDS * index);
      this.#enqueueBuffer(file, index);
    }
    this.#waiting.splice(0, count);
  }
}
