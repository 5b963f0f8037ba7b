import { packBits, getWordCount } from '../model/codec.ts';
import type { FieldDefinition } from '../model/definition.ts';
import { Memories, addToLayout } from '../model/word-layout.ts';
import { Word, mergeBits } from './word.ts';

export interface Window {
  readonly start: number;
  readonly bytes: number;
  readonly repeatsEvery?: number;
  readonly acknowledgesAll?: boolean;
}

/**
 * Converts an address to an order-preserving key in V8's small-integer range, for which Map lookups are several times
 * faster.
 */
const toMapKey = (address: number): number => address ^ 0x8000_0000;

/** The emulated register words of one board, by address. */
export class AddressSpace {
  readonly windows: Window[] = [];
  readonly powerUpCallbacks: (() => void)[] = [];
  private readonly words = new Map<number, Word>();

  /** The memory regions, whose words are allocated on first access. */
  private readonly memories = new Memories();

  private installMap: (() => void) | undefined;

  /** `installMap` installs the map's fields. It is called on first access, since a command may not use every board. */
  constructor(installMap?: () => void) {
    this.installMap = installMap;
  }

  getWord(address: number): Word | undefined {
    const word = this.words.get(toMapKey(address));
    if (word) return word;
    if (this.installPendingMap()) return this.getWord(address);
    const memory = this.memories.removeMemoryAt(address);
    if (!memory) return undefined;
    this.createWords(memory.definition, memory.address);
    return this.getWord(address);
  }

  getWords(address: number, count: number): (Word | undefined)[] {
    return Array.from({ length: count }, (_, index) => this.getWord(address + 4 * index));
  }

  /** Maps `word` at `address`, or unmaps the address if `word` is undefined. */
  replaceWord(address: number, word: Word | undefined): void {
    if (word) this.words.set(toMapKey(address), word);
    else this.words.delete(toMapKey(address));
  }

  findWindow(address: number): Window | undefined {
    return this.windows.findLast(({ start, bytes }) => address >= start && address < start + bytes);
  }

  /** Creates the words of a field. For a banked field, `getSelectedIndex` returns the selected bank index. */
  installField(field: FieldDefinition, address: number, getSelectedIndex?: () => number): void {
    this.installPendingMap();
    if (getSelectedIndex || !this.memories.tryAddField({ definition: field, address }))
      this.createWords(field, address, getSelectedIndex);
  }

  /** Returns false if the map is already installed. */
  private installPendingMap(): boolean {
    const { installMap } = this;
    if (!installMap) return false;
    this.installMap = undefined;
    installMap();
    return true;
  }

  private createWords(field: FieldDefinition, address: number, getSelectedIndex?: () => number): void {
    const isSingleWord = !getSelectedIndex && field.reset === undefined && getWordCount(field) === 1;
    if (isSingleWord) this.getOrCreateWord(address);
    for (const { index, mask, bits } of isSingleWord ? [] : packBits(field, field.reset ?? 0)) {
      const word = this.getOrCreateWord(address + 4 * index);
      if (field.reset !== undefined) word.value = mergeBits(word.value, mask, bits);
      if (getSelectedIndex) (word.getHooks().bank ??= { getSelectedIndex, mask: 0, copies: new Map() }).mask |= mask;
    }
    addToLayout(this.words, field, toMapKey(address));
  }

  powerUp(): void {
    for (const word of this.words.values()) word.powerUp();
    for (const callback of this.powerUpCallbacks) callback();
  }

  private getOrCreateWord(address: number): Word {
    const word = this.getWord(address) ?? new Word();
    this.replaceWord(address, word);
    return word;
  }
}
