import { InputError } from '../../base/errors.ts';

export interface PickleLimits {
  /** Maximum size of the message, and of its strings, bytes and wide integers with memo references expanded. */
  maxBytes: number;
  /** Maximum nesting depth of containers. */
  maxDepth: number;
  /** Maximum number of values, including array elements, both as encoded and with memo references expanded. */
  maxItems: number;
  /** Maximum number of containers, objects, globals and bytes values, each of which is a heap allocation. */
  maxObjects: number;
  /** Maximum width of one integer. */
  maxIntegerBytes: number;
  /**
   * Maximum number of comparisons that building the dicts and sets would take if all predictable key hashes collided.
   */
  maxKeyComparisons: number;
}

export const DEFAULT_LIMITS: Readonly<PickleLimits> = {
  maxBytes: 64 * 2 ** 20,
  maxDepth: 100,
  maxItems: 2 ** 22,
  maxObjects: 2 ** 19,
  maxIntegerBytes: 8192,
  maxKeyComparisons: 2 ** 27,
};

const LIMIT_DESCRIPTIONS: Record<keyof PickleLimits, string> = {
  maxBytes: 'bytes',
  maxDepth: 'levels of nesting',
  maxItems: 'values',
  maxObjects: 'objects',
  maxIntegerBytes: 'bytes in an integer',
  maxKeyComparisons: 'worst-case comparisons of numeric or very long keys',
};

export function createLimitError(limits: PickleLimits, name: keyof PickleLimits, context = ''): InputError {
  return new InputError(`The pickle exceeds the limit of ${limits[name]} ${LIMIT_DESCRIPTIONS[name]}${context}.`);
}

export const EXPANSION_CONTEXT = ' when its memo references are expanded';

/** Returns the length of a string, the byte count of an integer wider than 64 bits, or 0 for any other value. */
export function measureScalar(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'bigint' || (value <= 0xffff_ffff_ffff_ffffn && value >= -0xffff_ffff_ffff_ffffn)) return 0;
  return value.toString(16).length >> 1;
}

/** Maximum length of a string that V8 hashes by content. A longer string is hashed by its length only. */
const MAX_HASHED_STRING_LENGTH = 16383;

/** Counts the resources that one message uses while it is decoded. Each method throws if its limit is exceeded. */
export class ResourceCounter {
  readonly #limits: PickleLimits;
  #itemCount = 0;
  #objectCount = 0;
  #referencedByteCount = 0;
  #comparisonCount = 0;

  constructor(limits: PickleLimits) {
    this.#limits = limits;
  }

  get itemCount(): number {
    return this.#itemCount;
  }

  countItems(count: number): void {
    this.#itemCount += count;
    if (this.#itemCount > this.#limits.maxItems) throw createLimitError(this.#limits, 'maxItems');
  }

  countObject(): void {
    if (++this.#objectCount > this.#limits.maxObjects) throw createLimitError(this.#limits, 'maxObjects');
  }

  /** Counts a memo reference to a scalar, whose size is the cost of comparing it as a key. */
  countScalarReference(value: unknown): void {
    this.#referencedByteCount += measureScalar(value);
    if (this.#referencedByteCount > this.#limits.maxBytes)
      throw createLimitError(this.#limits, 'maxBytes', EXPANSION_CONTEXT);
  }

  /**
   * Counts the insertion of `key` into a Map or Set of `size` entries. V8's hashes of numbers and of very long strings
   * are not seeded, so a message can make them all collide. A long key counts once more for each 16 bytes.
   */
  countKey(key: unknown, size: number): void {
    if (typeof key === 'string' ? key.length <= MAX_HASHED_STRING_LENGTH : typeof key === 'object') return;
    this.#comparisonCount += size * (1 + (measureScalar(key) >> 4));
    if (this.#comparisonCount > this.#limits.maxKeyComparisons)
      throw createLimitError(this.#limits, 'maxKeyComparisons');
  }
}
