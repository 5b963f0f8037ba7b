import { InputError } from '../../base/errors.ts';
import { createLimitError, EXPANSION_CONTEXT, measureScalar, type PickleLimits } from './limits.ts';
import { NdArray, PyGlobal, PyObject, PyTuple } from './values.ts';

/** The size of a value with its memo references expanded. */
interface ExpandedSize {
  itemCount: number;
  byteCount: number;
  height: number;
}

/**
 * Maximum number of references to an enclosing container. Cyclic values cannot be cached, so this bounds the traversal
 * time.
 */
const MAX_CYCLE_COUNT = 4096;

/**
 * Measures a decoded value as a recursive consumer would traverse it: a shared value counts once for each reference.
 */
class ExpansionChecker {
  readonly #limits: PickleLimits;
  /** The containers that the message references more than once, with their size if it is known. */
  readonly #shared: Map<object, ExpandedSize | 'visiting' | undefined> | undefined;
  #itemCount = 0;
  #byteCount = 0;
  #cycleCount = 0;

  constructor(limits: PickleLimits, sharedObjects: Set<object> | undefined) {
    this.#limits = limits;
    this.#shared = sharedObjects && new Map(sharedObjects.values().map((object) => [object, undefined]));
  }

  /**
   * Adds `value`, which is inside `depth` containers, to the totals, and returns the number of container levels in it.
   */
  measureValue(value: unknown, depth: number): number {
    if (typeof value !== 'object' || value === null) return this.#addSize(1, measureScalar(value));
    if (value instanceof Uint8Array) return this.#addSize(1, value.length);
    if (value instanceof NdArray) return this.#addSize(1 + value.values.length, 0);
    if (value instanceof PyGlobal) return this.#addSize(1, value.module.length + value.name.length);
    if (!this.#shared?.has(value)) return this.#measureContainer(value, depth);

    const size = this.#shared.get(value);
    if (size === 'visiting') {
      if (++this.#cycleCount > MAX_CYCLE_COUNT)
        throw new InputError(
          `The pickle exceeds the limit of ${MAX_CYCLE_COUNT} cyclic references${EXPANSION_CONTEXT}.`,
        );
      return this.#addSize(1, 0);
    }
    if (size) {
      if (depth + size.height > this.#limits.maxDepth) throw createLimitError(this.#limits, 'maxDepth');
      this.#addSize(size.itemCount, size.byteCount);
      return size.height;
    }
    const start = { itemCount: this.#itemCount, byteCount: this.#byteCount, cycleCount: this.#cycleCount };
    this.#shared.set(value, 'visiting');
    const height = this.#measureContainer(value, depth);
    // The size of a value that contains a cycle depends on the path to it, so it is measured again for each reference.
    this.#shared.set(
      value,
      this.#cycleCount === start.cycleCount
        ? { itemCount: this.#itemCount - start.itemCount, byteCount: this.#byteCount - start.byteCount, height }
        : undefined,
    );
    return height;
  }

  /** Adds the counts to the running totals, and returns 0, the number of container levels in a scalar. */
  #addSize(itemCount: number, byteCount: number): 0 {
    this.#itemCount += itemCount;
    this.#byteCount += byteCount;
    if (this.#itemCount > this.#limits.maxItems) throw createLimitError(this.#limits, 'maxItems', EXPANSION_CONTEXT);
    if (this.#byteCount > this.#limits.maxBytes) throw createLimitError(this.#limits, 'maxBytes', EXPANSION_CONTEXT);
    return 0;
  }

  #measureContainer(container: object, depth: number): number {
    if (depth >= this.#limits.maxDepth) throw createLimitError(this.#limits, 'maxDepth');
    this.#addSize(1, 0);
    let height = 0;
    if (container instanceof Map) {
      for (const [key, value] of container)
        height = Math.max(height, this.measureValue(key, depth + 1), this.measureValue(value, depth + 1));
    } else {
      for (const child of listChildren(container)) height = Math.max(height, this.measureValue(child, depth + 1));
    }
    return height + 1;
  }
}

function listChildren(container: object): Iterable<unknown> {
  if (container instanceof PyTuple) return container.items;
  if (!(container instanceof PyObject)) return container as unknown[] | Set<unknown>;
  const { callable, args, kwargs, listItems, dictItems, state } = container;
  return [callable, ...args, kwargs, listItems, dictItems, state].filter((child) => child !== undefined);
}

/**
 * Throws if `value` is nested too deeply, or is too large with its memo references expanded.
 * `sharedObjects` contains every object that the message retrieved from the memo.
 */
export function assertExpansionWithinLimits(
  value: unknown,
  sharedObjects: Set<object> | undefined,
  limits: PickleLimits,
): void {
  new ExpansionChecker(limits, sharedObjects).measureValue(value, 0);
}
