/** A FIFO of buffer indexes. An array's shift takes linear time at a million entries. */
export class IndexQueue {
  length = 0;
  #head = 0;
  #entries;

  constructor(capacity) {
    this.#entries = new Uint32Array(capacity);
  }

  push(index) {
    this.#entries[(this.#head + this.length++) % this.#entries.length] = index;
  }

  shift() {
    const index = this.#entries[this.#head];
    this.#head = (this.#head + 1) % this.#entries.length;
    this.length--;
    return index;
  }
}
