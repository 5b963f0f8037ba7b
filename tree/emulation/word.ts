import { WordLayout } from '../model/word-layout.ts';

/** The callbacks and faults attached to one word. Most words have none, and use the fast path. */
export class WordHooks {
  readonly beforeAccess: (() => void)[] = [];
  /** Read callbacks, each of which may replace bits of the word that a bus read returns. */
  readonly onRead: ((word: number) => number)[] = [];
  readonly afterWrite: ((word: number, previous: number) => void)[] = [];
  stuckMask = 0;
  stuckBits = 0;
  /** Set for a banked word: a selector register determines which copy of the `mask` bits the bus accesses. */
  bank: { getSelectedIndex: () => number; mask: number; readonly copies: Map<number, number> } | undefined;
}

/** One 32-bit register, which behaves as its map declares. */
export class Word extends WordLayout {
  value = 0;
  hooks: WordHooks | undefined = undefined;

  getHooks(): WordHooks {
    return (this.hooks ??= new WordHooks());
  }

  powerUp(): void {
    this.value = this.reset;
    this.hooks?.bank?.copies.clear();
  }

  /** The stored value. For a banked word, that of `member`, which defaults to the selected one. */
  load(member?: number): number {
    if (!this.hooks) return this.value;
    const { bank, stuckMask, stuckBits } = this.hooks;
    let word = this.value;
    if (bank) word = mergeBits(word, bank.mask, bank.copies.get(member ?? bank.getSelectedIndex()) ?? this.reset);
    return mergeBits(word, stuckMask, stuckBits);
  }

  store(word: number, member?: number): void {
    this.value = word;
    const bank = this.hooks?.bank;
    bank?.copies.set(member ?? bank.getSelectedIndex(), word);
  }

  read(): number {
    if (!this.hooks && !this.clearOnRead) return this.value & this.readable;
    const { beforeAccess, onRead, stuckMask, stuckBits } = this.hooks ?? NO_HOOKS;
    for (const synchronize of beforeAccess) synchronize();
    let word = this.load() & this.readable;
    for (const replaceBits of onRead) word = replaceBits(word);
    if (this.clearOnRead) this.store(this.load() & ~this.clearOnRead);
    return mergeBits(word, stuckMask, stuckBits);
  }

  write(data: number): void {
    const { beforeAccess, afterWrite, stuckMask, stuckBits } = this.hooks ?? NO_HOOKS;
    for (const synchronize of beforeAccess) synchronize();
    const word = mergeBits(data, stuckMask, stuckBits);
    const previous = this.load();
    const cleared = (word & this.write1ToClear) | (~word & this.write0ToClear);
    this.store(mergeBits(previous, this.held, word) & ~cleared);
    for (const listener of afterWrite) listener(word, previous);
  }
}

const NO_HOOKS = new WordHooks();

export const mergeBits = (word: number, mask: number, bits: number): number => (word & ~mask) | (bits & mask);
