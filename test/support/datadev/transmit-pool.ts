const INTERRUPT_PERIOD_MS = 1;

/**
 * The transmit buffers, which all descriptors share. A sent buffer is free again at the next interrupt. That comes
 * just after a write has found none free, or else after 1 ms, so a burst meets an empty pool at any speed of the host.
 */
export class TransmitPool {
  /** Writes that found no free buffer. */
  rejectedCount = 0;
  #capacity;
  #usedCount = 0;
  #isBlocked = false;
  #waitingFiles = new Set();
  #timer;

  constructor(capacity) {
    this.#capacity = capacity;
  }

  /** While blocked, no buffer is free, as when a lane is paused. */
  setBlocked(isBlocked) {
    this.#isBlocked = isBlocked;
    this.#completeTransfers();
  }

  /** Returns false if no buffer is free. `file` has POLLOUT clear on entry, and gets it back once a buffer is free. */
  acquireBuffer(file) {
    const isAcquired = this.#hasFreeBuffer();
    if (isAcquired) {
      this.#usedCount++;
      this.#timer ??= setTimeout(() => this.#completeTransfers(), INTERRUPT_PERIOD_MS);
    } else {
      this.rejectedCount++;
      setImmediate(() => this.#completeTransfers());
    }
    this.#waitingFiles.add(file);
    this.#notifyFiles();
    return isAcquired;
  }

  #hasFreeBuffer() {
    return !this.#isBlocked && this.#usedCount < this.#capacity;
  }

  #completeTransfers() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#usedCount = 0;
    this.#notifyFiles();
  }

  #notifyFiles() {
    if (!this.#hasFreeBuffer()) return;
    for (const file of this.#waitingFiles) file.setWritable();
    this.#waitingFiles.clear();
  }
}
