import type { Recorded } from './trace-file.ts';

/** The values that a trace read at each address, by position in the replayed sequence. */
export class WordHistory {
  private readonly readsByAddress = new Map<number, { position: number; word: number }[]>();

  constructor(trace: readonly Recorded[]) {
    let position = 0;
    for (const { op, address, words, isAuxiliary } of trace) {
      if (op === 'read') {
        words.forEach((word, index) =>
          this.readsByAddress.getOrInsert(address + 4 * index, []).push({ position, word }),
        );
      }
      if (!isAuxiliary) position++;
    }
  }

  /** Returns each word's last value read up to `position`, otherwise its first value read, otherwise 0. */
  getWords(address: number, count: number, position: number): Uint32Array {
    return Uint32Array.from({ length: count }, (_, index) => {
      const reads = this.readsByAddress.get(address + 4 * index) ?? [];
      return (reads.findLast((read) => read.position <= position) ?? reads.at(0))?.word ?? 0;
    });
  }
}
