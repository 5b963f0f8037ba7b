// The file order of a parsed mapping's keys. A JavaScript object lists its integer keys in ascending order instead.

const keysByMapping = new WeakMap<object, ReadonlyMap<string, unknown>>();

/** Records the keys of `members` as the file order of `mapping`. */
export function recordKeyOrder(mapping: object, members: ReadonlyMap<string, unknown>): void {
  keysByMapping.set(mapping, members);
}

/** Lists the keys in file order if `mapping` was parsed from a file, and otherwise in property order. */
export const listKeysInFileOrder = (mapping: object): string[] =>
  Array.from(keysByMapping.get(mapping)?.keys() ?? Object.keys(mapping));
