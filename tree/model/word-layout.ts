import { packBits } from './codec.ts';
import type { FieldDefinition } from './definition.ts';

/** The bit masks that the map declares for one word. Both the write path and the emulator use them. */
export class WordLayout {
  readable = 0;
  writable = 0;
  /** Bits that store the written value: settings and levels. */
  held = 0;
  /** Bits that trigger or clear. They are written with their inactive value unless they are the target. */
  firing = 0;
  /** The `firing` bits whose inactive value is 1. */
  write0ToClear = 0;
  write1ToClear = 0;
  anyWrite = 0;
  clearOnRead = 0;
  /** Bits that the firmware also modifies. The read-back check ignores them. */
  volatile = 0;
  readChanges = false;
  resetKnown = 0;
  reset = 0;
}

export const hasReadEffect = ({ effect }: FieldDefinition): boolean => effect === 'clearOnRead' || effect === 'fifo';

/** Whether a write triggers an action instead of storing a setting. */
export function isTrigger({ effect, command }: FieldDefinition): boolean {
  return command !== undefined || (effect !== undefined && effect !== 'level' && effect !== 'clearOnRead');
}

export interface AddressedField {
  readonly definition: FieldDefinition;
  readonly address: number;
}

const MIN_MEMORY_WORDS = 1024;

/** Long arrays of 32-bit words. Their layouts are built on first access, since they are large and rarely used. */
export class Memories {
  private readonly pendingFields: AddressedField[] = [];

  /** Registers `field` as a memory. Returns false, without adding it, if it is not a long array of 32-bit words. */
  tryAddField(field: AddressedField): boolean {
    const { length = 0, bit, bits, stride = bits } = field.definition;
    return (
      length >= MIN_MEMORY_WORDS && bit === 0 && bits === 32 && stride === 32 && this.pendingFields.push(field) > 0
    );
  }

  /** Removes and returns the memory that contains `address`. */
  removeMemoryAt(address: number): AddressedField | undefined {
    const index = this.pendingFields.findIndex(
      (memory) => address >= memory.address && address < memory.address + 4 * memory.definition.length!,
    );
    return index < 0 ? undefined : this.pendingFields.splice(index, 1)[0];
  }
}

export function addToLayout(words: Map<number, WordLayout>, field: FieldDefinition, address: number): void {
  const { access, effect } = field;
  for (const { index, mask, bits } of packBits(field, field.reset ?? 0)) {
    let word = words.get(address + 4 * index);
    if (!word) words.set(address + 4 * index, (word = new WordLayout()));
    if (access !== 'wo') word.readable |= mask;
    if (hasReadEffect(field)) word.readChanges = true;
    if (effect === 'clearOnRead') word.clearOnRead |= mask;
    if (field.reset !== undefined) {
      word.resetKnown |= mask;
      word.reset = (word.reset & ~mask) | bits;
    }
    if (access === 'ro') continue;
    word.writable |= mask;
    if (field.volatile) word.volatile |= mask;
    if (isTrigger(field)) word.firing |= mask;
    if (!isTrigger(field) || effect === 'level' || (effect === 'anyWrite' && access === 'rw')) word.held |= mask;
    if (effect === 'write0ToClear' || effect === 'write1ToClear' || effect === 'anyWrite') word[effect] |= mask;
  }
}
