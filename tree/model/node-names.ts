// Node names with indices, such as `Config[7]` and `a[0][1]`.
import { InputError } from '../base/errors.ts';
import { formatList, quoteString } from '../base/text.ts';
import type { Members } from './definition.ts';

/** A slice in a configuration file iterates over every index up to the highest. */
const MAX_INDEX = 999_999;
const MAX_LISTED_MEMBERS = 6;

/** Splits `a[0][1]` into `a` and its indices. Any other name, such as `Mask[3:0]`, has no indices. */
export function splitIndices(name: string): { baseName: string; indices: number[] } {
  const match = name.endsWith(']') ? /^([^[]+)((?:\[(?:0|[1-9]\d*)\])+)$/.exec(name) : null;
  if (!match) return { baseName: name, indices: [] };
  return { baseName: match[1], indices: match[2].slice(1, -1).split('][').map(Number) };
}

/** Throws an InputError if the member `name` has an excessive index, or is also an element of a sibling array. */
export function checkIndexedName(name: string, siblings: Members): void {
  if (!name.endsWith(']')) return;
  if (splitIndices(name).indices.some((index) => index > MAX_INDEX))
    throw new InputError(`An index must be at most ${MAX_INDEX}; received ${quoteString(name)}.`);
  const arrayName = name.slice(0, name.lastIndexOf('['));
  const array = Object.hasOwn(siblings, arrayName) ? siblings[arrayName] : [];
  const index = splitIndices(name).indices.at(-1) ?? Infinity;
  if ('kind' in array ? 'length' in array && array.length !== undefined : index < array.length)
    throw new InputError(`${quoteString(name)} conflicts with the elements of the array ${arrayName}. Rename one.`);
}

/** Describes the members of one array, as a range if their indices are consecutive. */
export function formatMemberNames(names: readonly string[]): string {
  const indices = names.map((name) => splitIndices(name).indices);
  const isConsecutive = indices.every((list, position) => list.length === 1 && list[0] === indices[0][0] + position);
  if (isConsecutive && names.length > 1) return `${names[0]} to ${names.at(-1)}`;
  const omittedCount = names.length - MAX_LISTED_MEMBERS;
  return formatList(
    [...names.slice(0, MAX_LISTED_MEMBERS), ...(omittedCount > 0 ? [`${omittedCount} more`] : [])],
    'and',
  );
}
