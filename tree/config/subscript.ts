// Parses the subscript of a key with Python's semantics: `2`, `-1`, `*`, `1:`, `::-2`. Expressions are never evaluated.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { parseNumber } from '../model/number-text.ts';

function parseIndex(text: string, subscript: string): number {
  const index = /^[+-]?\d+$/.test(text) ? BigInt(text) : parseNumber(text, `[${subscript}]`);
  if (typeof index === 'bigint') return Number(index);
  const [, first, last] = /^(\d+)-(\d+)$/.exec(subscript) ?? [];
  throw new InputError(
    first === undefined
      ? `A subscript must be an integer, * or start:stop:step; received ${quoteString(subscript)}. Expressions are not evaluated.`
      : `[${subscript}] is the range ${first} to ${last} as written and the index ${Number(first) - Number(last)} in Rogue. ` +
          `For the range, write [${first}:${Number(last) + 1}].`,
  );
}

export const isRange = (subscript: string): boolean => /[*:]/.test(subscript);

/** Returns the indices that `subscript` selects in an array of `length` elements, in slice order. */
export function selectIndices(subscript: string, length: number): number[] {
  if (!isRange(subscript)) {
    const index = parseIndex(subscript, subscript);
    return index >= -length && index < length ? [(index + length) % length] : [];
  }
  const parts = subscript === '*' ? [] : subscript.split(':');
  if (parts.length > 3)
    throw new InputError(`A slice must have at most 3 parts, start:stop:step; received ${parts.length}.`);
  const [start, stop, step = 1] = parts.map((part) => (part === '' ? undefined : parseIndex(part, subscript)));
  if (step === 0) throw new InputError('The step of a slice must not be 0.');
  const min = step > 0 ? 0 : -1;
  const max = min + length;
  const clampBound = (bound: number): number => Math.min(Math.max(bound < 0 ? bound + length : bound, min), max);
  const first = clampBound(start ?? -Math.sign(step) * Infinity);
  const end = clampBound(stop ?? Math.sign(step) * Infinity);
  const indices: number[] = [];
  for (let index = first; step > 0 ? index < end : index > end; index += step) indices.push(index);
  return indices;
}
