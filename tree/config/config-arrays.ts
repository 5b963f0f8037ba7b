// Maps configuration values to array elements. Each function throws an InputError for an ambiguous mapping.
import { InputError } from '../base/errors.ts';
import type { Node } from '../model/node.ts';
import { parseNumber } from '../model/number-text.ts';
import { type Selection, listElements } from './config-keys.ts';
import { createAmbiguityError, isGroupedValue, parseList } from './config-values.ts';
import { type Item, type TextItem, isNullItem } from './yaml-file.ts';

export type NodeItem = readonly [Node, Item];

const broadcastItem = (nodes: readonly Node[], item: Item): NodeItem[] => nodes.map((node) => [node, item]);
const pairItems = (nodes: readonly Node[], items: readonly Item[]): NodeItem[] =>
  items.map((item, index) => [nodes[index], item]);

function createCommaError(key: string, { text }: TextItem, rogueReading: 'list' | 'number'): InputError {
  const number = `the number ${text.replaceAll(',', '')}`;
  const list = `a list of ${text.split(',').length} values`;
  return createAmbiguityError(key, text, {
    apparent: rogueReading === 'list' ? number : list,
    rogue: rogueReading === 'list' ? list : number,
    remedy: 'Write the number without commas, or the list in brackets',
  });
}

/** Assigns `items` to the elements from index `start`. As in Rogue, the list may be shorter than the array. */
function pairItemsFromIndex(array: Node, start: number, items: readonly Item[]): NodeItem[] {
  const elements = listElements(array).slice(start);
  if (items.length <= elements.length) return pairItems(elements, items);
  const subject = start === 0 ? array.path : `${array.path}[${start}]`;
  throw new InputError(`${subject} must be a list of at most ${elements.length} values; received ${items.length}.`);
}

/** Maps the value of a key without a subscript, as in `Gain: [1, 2]`. */
export function mapValueToArrayElements(array: Node, item: Item): NodeItem[] {
  const items = parseList(array, item) ?? (array.info.length === 1 ? [item] : undefined);
  if (items) return pairItemsFromIndex(array, 0, items);
  if (isNullItem(item))
    throw new InputError(`${array.path} must be a list of at most ${array.info.length} values; received no value.`);
  throw createAmbiguityError(array.path, 'one value', {
    apparent: 'every element',
    rogue: 'the first element only',
    remedy: `Write ${array.name}[*] or ${array.name}[0]`,
  });
}

/** Converts the index in `Gain: { 2: 5 }` to the key `Gain[2]`. */
export function formatElementKey(array: Node, { text }: TextItem): string {
  if (parseNumber(text, `An index of ${array.path}`) !== -1n) return `${array.name}[${text}]`;
  throw createAmbiguityError(array.path, 'the index -1', {
    apparent: 'the last element',
    rogue: 'the first element',
    remedy: `Write ${array.name}[-1] or ${array.name}[0]`,
  });
}

/** Maps the value of a subscripted key, as in `Gain[1]: 5`, `Gain[0:2]: [1, 2]` or `Tap[*]: 5`. */
export function mapValueToSelectedNodes(key: string, { nodes, array, isRange }: Selection, item: Item): NodeItem[] {
  const [first] = nodes;
  const acceptsList = first.info.type !== 'string' && first.info.kind !== 'device' && !first.info.length;
  const items = acceptsList ? parseList(first, item) : undefined;
  if (!items) return broadcastItem(nodes, item);
  const isComplete = items.length === nodes.length;
  if (isGroupedValue(first, item)) {
    // Rogue splits the text at its commas only for a packed array.
    if (!array && !isComplete) return broadcastItem(nodes, item);
    if (!array || !isComplete) throw createCommaError(key, item, array ? 'list' : 'number');
  }
  if (array && !isRange) return pairItemsFromIndex(array, listElements(array).indexOf(first), items);
  if (isComplete) return pairItems(nodes, items);
  if (array && items.length === 1) return broadcastItem(nodes, items[0]);
  const isSlice = array && !/\[[*:]\]$/.test(key);
  if (isSlice && items.length < nodes.length) return pairItems(nodes, items);
  const rogueReading = isSlice ? ` Rogue discards the last ${items.length - nodes.length}.` : '';
  throw new InputError(`${key} selects ${nodes.length} elements; received ${items.length} values.${rogueReading}`);
}
