/** A FIFO of fixed-size entries in one typed array, so that an entry needs no allocation. */
export class WordFifo {
  readonly words: Uint32Array;
  readonly capacity: number;
  length = 0;
  private readonly entryWords: number;
  private headIndex = 0;

  constructor(capacity: number, entryWords: number) {
    this.capacity = capacity;
    this.entryWords = entryWords;
    this.words = new Uint32Array(capacity * entryWords);
  }

  get full(): boolean {
    return this.length === this.capacity;
  }

  /** The index in `words` of the oldest entry. */
  get head(): number {
    return this.headIndex * this.entryWords;
  }

  /** Appends an entry and returns its index in `words`. The FIFO must not be full. */
  push(): number {
    const slot = this.headIndex + this.length++;
    return (slot < this.capacity ? slot : slot - this.capacity) * this.entryWords;
  }

  /** Removes the oldest entry and returns its index in `words`, valid until the next `push`. */
  shift(): number {
    const { head } = this;
    this.headIndex = this.headIndex + 1 < this.capacity ? this.headIndex + 1 : 0;
    this.length--;
    return head;
  }
}

/** Copies `count` words between buffers. `count` must be even. */
export function copyWords(from: Uint32Array, start: number, to: Uint32Array, targetIndex: number, count: number): void {
  for (const end = start + count; start < end; start += 2, targetIndex += 2) {
    to[targetIndex] = from[start];
    to[targetIndex + 1] = from[start + 1];
  }
}
