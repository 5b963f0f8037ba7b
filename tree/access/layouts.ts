import { isReordered } from '../model/bit-order.ts';
import { getRangeStart, listWordRuns } from '../model/codec.ts';
import type { FieldDefinition } from '../model/definition.ts';
import { Memories, type AddressedField, type WordLayout, addToLayout, hasReadEffect } from '../model/word-layout.ts';
import type { BitRange, ReadLayout } from '../transport/link.ts';

/** Whether the field is a changing number whose stored bits sort as its value does. */
function isVolatileNumber(field: FieldDefinition): boolean {
  const { type, access, volatile, effect } = field;
  const isNumber = type !== 'bool' && type !== 'enum' && type !== 'string' && !isReordered(field);
  return isNumber && (access === 'ro' || volatile === true || effect !== undefined);
}

/** The word layouts of one address range. They are built lazily, since only writes need them. */
export class Layouts implements ReadLayout {
  private readonly fields: AddressedField[] = [];
  private readonly pendingFields: AddressedField[] = [];
  private readonly memories = new Memories();
  private readonly words = new Map<number, WordLayout>();
  private readonly sideEffectAddresses = new Set<number>();

  addField(field: AddressedField): void {
    this.fields.push(field);
    if (!this.memories.tryAddField(field)) this.pendingFields.push(field);
    if (!hasReadEffect(field.definition)) return;
    for (const { index, count } of listWordRuns(field.definition)) {
      for (let word = index; word < index + count; word++) this.sideEffectAddresses.add(field.address + 4 * word);
    }
  }

  getLayout(address: number): WordLayout {
    if (this.pendingFields.length > 0) {
      for (const field of this.pendingFields.splice(0)) addToLayout(this.words, field.definition, field.address);
    }
    const memory = this.words.has(address) ? undefined : this.memories.removeMemoryAt(address);
    if (memory) addToLayout(this.words, memory.definition, memory.address);
    return this.words.get(address)!;
  }

  /**
   * Lists the mapped ranges by scanning every field. The only caller is the UART link, where one word transfer takes
   * longer than the scan.
   */
  listRanges(address: number, count: number): BitRange[] {
    const ranges: BitRange[] = [];
    for (const field of this.fields) {
      const { bit, bits, length = 1, stride = bits, access } = field.definition;
      if (access === 'wo') continue;
      const origin = 8 * (field.address - address);
      if (field.definition.ranges) {
        const isVolatile = isVolatileNumber(field.definition);
        for (const range of field.definition.ranges) {
          const start = origin + getRangeStart(range);
          if (start < 32 * count && start + range.bits > 0) ranges.push({ start, bits: range.bits, isVolatile });
        }
        continue;
      }
      const firstStart = origin + bit;
      const endIndex = Math.min(length, Math.ceil((32 * count - firstStart) / stride));
      for (let index = Math.max(0, Math.floor((-firstStart - bits) / stride) + 1); index < endIndex; index++) {
        ranges.push({ start: firstStart + index * stride, bits, isVolatile: isVolatileNumber(field.definition) });
      }
    }
    return ranges;
  }

  /** Whether a read of any word that contains bits of `field` has a side effect. */
  hasFieldReadSideEffect({ definition, address }: AddressedField): boolean {
    if (this.sideEffectAddresses.size === 0) return false;
    return listWordRuns(definition).some(({ index, count }) => this.hasReadSideEffect(address + 4 * index, count));
  }

  hasReadSideEffect(address: number, count: number): boolean {
    if (this.sideEffectAddresses.size === 0) return false;
    for (let index = 0; index < count; index++) if (this.sideEffectAddresses.has(address + 4 * index)) return true;
    return false;
  }
}
