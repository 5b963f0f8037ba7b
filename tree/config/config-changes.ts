// The changes that configuration entries produce, and the ambiguity check for duplicate keys.
import { quoteString } from '../base/text.ts';
import { formatValueExactly } from '../model/display.ts';
import type { Node } from '../model/node.ts';
import { type Value, type ValueType, isSameValue } from '../model/value.ts';
import { type MapEntry, type Problems, formatLocation } from './yaml-file.ts';

export interface Changes {
  /** New value of each node. For a device, this is the value of its `enable`. */
  readonly values: Map<Node, Value>;
  /** Skip reasons, indexed by node path. */
  readonly skipped: Map<string, string>;
}

export const createChanges = (): Changes => ({ values: new Map(), skipped: new Map() });

export function mergeChanges(target: Changes, source: Changes): void {
  for (const [node, value] of source.values) target.values.set(node, value);
  for (const [path, reason] of source.skipped) target.skipped.set(path, reason);
}

function formatConflict(node: Node, apparentValue: Value, rogueValue: Value | undefined): string {
  const isDevice = node.info.kind === 'device';
  const subject = isDevice ? `enable of ${node.path || node.name}` : node.path;
  const formatValue = (value: Value | undefined): string =>
    value === undefined
      ? 'unchanged'
      : formatValueExactly(isDevice ? { type: 'bool' } : (node.info as ValueType), value);
  return `${subject} is ${formatValue(apparentValue)} as written and ${formatValue(rogueValue)} in Rogue`;
}

/**
 * Rogue applies only the last value of a repeated key, at the position of the first. Adds a problem wherever the
 * result differs from applying every entry in file order. `rogueChanges` is the effect of the entire map in Rogue.
 */
export function checkRepeatedKeys(
  changesInFileOrder: ReadonlyMap<MapEntry, Changes>,
  rogueChanges: Changes,
  problems: Problems,
): void {
  const occurrences = Map.groupBy(changesInFileOrder.keys(), ([key]) => key.text);
  const lastWriters = new Map<Node, MapEntry>();
  for (const [entry, { values }] of changesInFileOrder) {
    const lastEntry = occurrences.get(entry[0].text)!.at(-1)!;
    const lastValues = changesInFileOrder.get(lastEntry)!.values;
    const conflict = values.entries().find(([node, value]) => !isSameValue(value, lastValues.get(node)));
    if (!conflict) {
      for (const node of values.keys()) lastWriters.set(node, entry);
      continue;
    }
    const [node, value] = conflict;
    const readings = formatConflict(node, value, lastValues.get(node));
    const repetition = `Duplicate key ${quoteString(entry[0].text)} has different values`;
    problems.add(lastEntry[0], `${repetition}. At ${formatLocation(entry[0])}, ${readings}, which uses only the last.`);
  }
  for (const [node, entry] of lastWriters) {
    const value = changesInFileOrder.get(entry)!.values.get(node)!;
    const rogueValue = rogueChanges.values.get(node);
    if (isSameValue(value, rogueValue)) continue;
    const readings = formatConflict(node, value, rogueValue);
    problems.add(entry[0], `${readings}, which applies a duplicate key at its first position.`);
  }
}
