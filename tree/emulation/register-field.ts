import type { Cancel } from '../base/clock.ts';
import { isReordered } from '../model/bit-order.ts';
import { type Raw, type WordPart, decode, extractRaw, createLowMask, packBits, toRaw } from '../model/codec.ts';
import type { FieldDefinition } from '../model/definition.ts';
import type { Value } from '../model/value.ts';
import { type Word, mergeBits } from './word.ts';

/** Whether the value's bits are split or reordered in the register. */
const isRemapped = (field: FieldDefinition): boolean => field.ranges !== undefined || isReordered(field);

/** The firmware side of one field, with no access rules. Cache it where a lookup by name is too slow. */
export class RegisterField {
  readonly definition: FieldDefinition;
  readonly address: number;
  /**
   * The field's words, indexed from its first word. Unmapped words between the elements of a packed array are
   * undefined.
   */
  private readonly words: readonly (Word | undefined)[];
  private readonly member: number | undefined;

  /** @internal */
  constructor(definition: FieldDefinition, address: number, words: (Word | undefined)[], member: number | undefined) {
    this.definition = definition;
    this.address = address;
    this.words = words;
    this.member = member;
  }

  /** The stored bits as an unsigned number, whatever the type: a boolean is 0 or 1, and an enum its code. */
  get(element = 0): number {
    const { bit, bits, stride = bits } = this.definition;
    const start = bit + element * stride;
    if ((start & 31) + bits > 32 || isRemapped(this.definition))
      return Number(extractRaw(this.definition, this.loadWords(), start));
    return ((this.words[start >>> 5]!.load(this.member) >>> (start & 31)) & createLowMask(bits)) >>> 0;
  }

  /** The stored bits decoded as the tree decodes them: signed, a float, a label, a bigint, an array. */
  getValue<T extends Value>(): T {
    return decode(this.definition, this.loadWords(), 0) as T;
  }

  /**
   * Stores a value. An out-of-range integer wraps, or is clamped for a saturating counter. An enum accepts a code or a
   * label.
   */
  put(value: Value): void {
    for (const { index, mask, bits } of this.encodeParts(value)) {
      const word = this.words[index]!;
      word.store(mergeBits(word.load(this.member), mask, bits), this.member);
    }
  }

  /** Sets the callback that computes the field's value on each bus read. `get` still returns the stored value. */
  setValueProvider(compute: () => Value): void {
    this.words.forEach((word, index) =>
      word?.getHooks().onRead.push((read) => {
        if (!this.isSelected(word)) return read;
        const part = this.encodeParts(compute()).find((element) => element.index === index);
        return part ? mergeBits(read, part.mask, part.bits) : read;
      }),
    );
  }

  /** Calls `listener` after each bus write to a word of the field, with the field's written and previous bits in that word. */
  onWrite(listener: (written: number, previous: number) => void): void {
    const { definition } = this;
    for (const { index, mask } of packBits(definition, 0)) {
      const word = this.words[index]!;
      const shift = 31 - Math.clz32(mask & -mask);
      const getFieldBits = (data: number): number =>
        isRemapped(definition) && this.words.length === 1
          ? Number(extractRaw(definition, Uint32Array.of(data), definition.bit))
          : (data & mask) >>> shift;
      word.getHooks().afterWrite.push((data, previous) => {
        if (this.isSelected(word)) listener(getFieldBits(data), getFieldBits(previous));
      });
    }
  }

  onChange(listener: (written: number) => void): void {
    this.onWrite((written, previous) => written !== previous && listener(written));
  }

  /** Calls `listener` on a nonzero write to a strobe, a rising edge of a level, or any write to an `anyWrite` register. */
  onFire(listener: (written: number) => void): void {
    const { effect } = this.definition;
    this.onWrite((written, previous) => {
      if (effect === 'anyWrite' || (effect === 'strobe' ? written : written & ~previous)) listener(written);
    });
  }

  /** Injects a stuck-at fault: `bit` stays at `level` for both the bus and the model. */
  forceBits(bit: number, level: 0 | 1): Cancel {
    const { index, bits: mask } = this.locateBit(bit);
    const hooks = this.words[index]!.getHooks();
    hooks.stuckMask |= mask;
    hooks.stuckBits = mergeBits(hooks.stuckBits, mask, -level);
    return () => void (hooks.stuckMask &= ~mask);
  }

  /** Returns the word index and the mask of the register bit that stores `bit` of the value. */
  private locateBit(bit: number): Pick<WordPart, 'index' | 'bits'> {
    const { definition } = this;
    const part = isRemapped(definition)
      ? packBits(definition, 1n << BigInt(bit)).find(({ bits }) => bits !== 0)
      : undefined;
    const position = definition.bit + bit;
    return part ?? { index: position >>> 5, bits: 1 << (position & 31) };
  }

  private isSelected(word: Word): boolean {
    return this.member === undefined || this.member === (word.hooks?.bank?.getSelectedIndex() ?? this.member);
  }

  private loadWords(): Uint32Array {
    return Uint32Array.from(this.words, (word) => word?.load(this.member) ?? 0);
  }

  private encodeParts(value: Value): WordPart[] {
    const { definition } = this;
    const toRawElement = (element: Value): Raw => {
      const { type, bits, counter } = definition;
      if (typeof element === 'boolean') return Number(element);
      if ((typeof element !== 'number' && typeof element !== 'bigint') || type === 'float' || type === 'fixed')
        return toRaw(definition, element as string);
      const integer = typeof element === 'number' ? Math.floor(element) : element;
      if (counter !== 'saturates') return integer;
      const maxCount = bits <= 32 ? createLowMask(bits) : BigInt.asUintN(bits, -1n);
      return integer > maxCount ? maxCount : integer;
    };
    return packBits(definition, typeof value === 'object' ? value.map(toRawElement) : toRawElement(value));
  }
}
