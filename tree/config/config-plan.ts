import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { getBoardRoot } from '../model/boards.ts';
import { parseBoolean } from '../model/coerce.ts';
import type { Node } from '../model/node.ts';
import { isWritable } from '../model/uses.ts';
import type { Value } from '../model/value.ts';
import { type NodeItem, mapValueToArrayElements, mapValueToSelectedNodes, formatElementKey } from './config-arrays.ts';
import { type Changes, checkRepeatedKeys, createChanges, mergeChanges } from './config-changes.ts';
import { ConfigFiles } from './config-files.ts';
import { findStartNode, getOmittedSkipReason, selectNodes } from './config-keys.ts';
import { createAmbiguityError, isInvalidMarker, parseValue } from './config-values.ts';
import { type Item, type MapEntry, type MapItem, Problems, type TextItem, readYaml } from './yaml-file.ts';
import { YAML_LIMITS } from './yaml-limits.ts';

export interface Skipped {
  readonly path: string;
  readonly reason: string;
}

export interface PlanOptions {
  /** Skip and list the keys that name no node, as Rogue does. By default such a key is an error. */
  readonly skipUnknown?: boolean;
}

export interface ConfigPlan {
  /** Node and value pairs, in write order. */
  readonly assignments: (readonly [Node, Value])[];
  readonly skipped: Skipped[];
}

function getSkipReason(node: Node): string | undefined {
  const { kind, effect, config } = node.info;
  if (kind === 'command') return 'a command';
  if (!isWritable(node)) return 'read-only';
  if (kind !== 'field') return node.parent!.info.config === false ? 'not a setting' : undefined;
  return config ? undefined : effect && effect !== 'level' ? 'a write has a side effect' : 'not a setting';
}

/** Whether `enable` is an ordinary child of `device`, as opposed to the switch that Rogue adds to every device. */
function hasEnableField(device: Node): boolean {
  const enable = device.child('enable');
  return enable !== undefined && !enable.info.isDeviceEnable;
}

/** Parses an `enable` value. Returns undefined for ParentFalse and ExtDepFalse, which Rogue ignores on load. */
function parseEnable(item: Item): boolean | undefined {
  const text = item.kind === 'text' ? item.text : '';
  if (text === 'ParentFalse' || text === 'ExtDepFalse') return undefined;
  const isEnabled = parseBoolean(text);
  if (isEnabled === undefined)
    throw new InputError(
      `enable must be True or False; received ${item.kind === 'text' ? quoteString(text) : `a ${item.kind}`}.`,
    );
  if (isEnabled || !text.includes('0')) return isEnabled;
  throw createAmbiguityError('enable', text, { apparent: 'False', rogue: 'True', remedy: 'Write False' });
}

class Planner {
  changes = createChanges();
  /** Devices whose keys were ignored below an `enable: False`. */
  readonly ignoredDevices = new Set<Node>();
  private readonly problems: Problems;
  private readonly reenabledDevices: ReadonlySet<Node>;
  private readonly options: PlanOptions;

  constructor(problems: Problems, reenabledDevices: ReadonlySet<Node>, options: PlanOptions) {
    this.options = options;
    this.problems = problems;
    this.reenabledDevices = reenabledDevices;
  }

  planFile(root: Node, item: Item): void {
    if (item.kind !== 'map') return this.problems.add(item, 'A configuration must be a map of names and values.');
    this.planMap(item, ([key, value]) =>
      this.problems.captureProblem(key, () => {
        const names = key.text.split('.');
        if (names.length > YAML_LIMITS.depth)
          throw new InputError(`A key must have at most ${YAML_LIMITS.depth} segments; received ${names.length}.`);
        const start = findStartNode(root, names[0]);
        if (start && names.length === 1) return this.planNode(start, value);
        // A dotted path is equivalent to nested maps.
        const [firstName, ...nestedNames] = start ? names.slice(1) : names;
        const nested = nestedNames.reduceRight(
          (inner: Item, text): Item => ({ ...key, kind: 'map', entries: [[{ ...key, text }, inner]] }),
          value,
        );
        this.planKey(start ?? root, { ...key, text: firstName }, nested);
      }),
    );
  }

  private planMap({ entries, entriesWithRepeats }: MapItem, planEntry: (entry: MapEntry) => void): void {
    if (!entriesWithRepeats) return entries.forEach(planEntry);
    const outerChanges = this.changes;
    const changesByEntry = new Map<MapEntry, Changes>();
    for (const entry of entriesWithRepeats) {
      this.changes = createChanges();
      planEntry(entry);
      changesByEntry.set(entry, this.changes);
    }
    const rogueChanges = createChanges();
    for (const entry of entries) mergeChanges(rogueChanges, changesByEntry.get(entry)!);
    checkRepeatedKeys(changesByEntry, rogueChanges, this.problems);
    mergeChanges(outerChanges, rogueChanges);
    this.changes = outerChanges;
  }

  private planKey(device: Node, key: TextItem, item: Item): void {
    if (key.text === 'enable' && !hasEnableField(device)) return this.planEnable(device, item);
    const selection = this.problems.captureProblem(key, () => selectNodes(device, key.text, this.options.skipUnknown));
    if (!selection) return;
    const { nodes, array, isRange, skipReason, omittedNames = [] } = selection;
    const prefix = device.path && `${device.path}.`;
    for (const name of omittedNames) this.changes.skipped.set(prefix + name, getOmittedSkipReason(device.info, name)!);
    if (skipReason) this.changes.skipped.set(prefix + key.text, skipReason);
    else if ((array ?? isRange) && nodes.length > 0 && !getSkipReason(nodes[0]))
      this.planElements(item, () => mapValueToSelectedNodes(key.text, selection, item));
    else for (const node of nodes) this.planNode(node, item);
  }

  private planNode(node: Node, item: Item): void {
    if (node.info.kind === 'device') return this.planDevice(node, item);
    const reason = getSkipReason(node) ?? (isInvalidMarker(node, item) ? 'the saved value is invalid' : undefined);
    if (reason) this.changes.skipped.set(node.path, reason);
    else if (node.info.length) this.planArray(node, item);
    else {
      const value = this.problems.captureProblem(item, () => parseValue(node, item));
      if (value !== undefined) this.changes.values.set(node, value);
    }
  }

  private planDevice(device: Node, item: Item): void {
    if (item.kind !== 'map') {
      const name = device.path || device.name;
      return this.problems.add(item, `${name} is a device: its value must be an indented map of names and values.`);
    }
    const enable = hasEnableField(device) ? undefined : item.entries.find(([key]) => key.text === 'enable')?.[1];
    const isDisabled = enable?.kind === 'text' && parseBoolean(enable.text) === false;
    const isIgnored = isDisabled && !this.reenabledDevices.has(device);
    if (isIgnored) this.ignoredDevices.add(device);
    this.planMap(item, ([key, value]) => {
      if (!isIgnored || key.text === 'enable') this.planKey(device, key, value);
    });
  }

  private planEnable(device: Node, item: Item): void {
    const isEnabled = this.problems.captureProblem(item, () => parseEnable(item));
    if (isEnabled === undefined) return;
    this.changes.values.set(device, isEnabled);
    const rogueEnable = device.child('enable');
    if (rogueEnable) this.changes.values.set(rogueEnable, isEnabled);
  }

  private planArray(array: Node, item: Item): void {
    if (item.kind !== 'map') return this.planElements(item, () => mapValueToArrayElements(array, item));
    this.planMap(item, ([index, value]) => {
      const text = this.problems.captureProblem(index, () => formatElementKey(array, index));
      if (text !== undefined) this.planKey(array.parent!, { ...index, text }, value);
    });
  }

  private planElements(item: Item, distribute: () => NodeItem[]): void {
    for (const [node, value] of this.problems.captureProblem(item, distribute) ?? []) this.planNode(node, value);
  }
}

/** Sorts in Rogue's write order: a device's `enable`, its fields by address, then its other values, then its child devices. */
function sortAssignments(root: Node, values: ReadonlyMap<Node, Value>): ConfigPlan['assignments'] {
  const byDevice = Map.groupBy(values.keys(), (node) => (node.info.kind === 'device' ? undefined : node.parent));
  const getBitAddress = ({ info: { address = 2 ** 32, bit = 0, isDeviceEnable } }: Node): number =>
    isDeviceEnable ? -1 : 8 * address + bit;
  const listNodesInWriteOrder = (device: Node): Node[] =>
    values.get(device) === false
      ? (byDevice.get(device) ?? []).filter(({ info }) => info.isDeviceEnable)
      : [
          ...(byDevice.get(device) ?? []).sort((a, b) => getBitAddress(a) - getBitAddress(b)),
          ...device.children.filter((child) => child.children.length > 0).flatMap(listNodesInWriteOrder),
        ];
  return listNodesInWriteOrder(root).map((node) => [node, values.get(node)!]);
}

/** Validates the files against the tree, without hardware access. A later file overrides an earlier one. */
export function planConfig(root: Node, names: readonly string[], options: PlanOptions = {}): ConfigPlan {
  const configFiles = new ConfigFiles();
  const files = names.flatMap((name) => configFiles.listFiles(name));
  const problems = new Problems();
  const readOptions = { readText: (file: string) => configFiles.readText(file), allowRepeatedKeys: true };
  // Rogue keeps the values below `enable: False`, and writes them if a later entry enables the device.
  const planChanges = (reenabledDevices: ReadonlySet<Node>): Changes => {
    const planner = new Planner(problems, reenabledDevices, options);
    for (const file of files) planner.planFile(root, readYaml(file, problems, readOptions));
    const additional = [...planner.ignoredDevices].filter((device) => planner.changes.values.get(device) === true);
    return additional.length > 0 ? planChanges(reenabledDevices.union(new Set(additional))) : planner.changes;
  };
  const { values, skipped } = planChanges(new Set());
  problems.assertNoProblems('Nothing was written.');
  for (const [node, value] of values) {
    if (value === false && node.info.kind === 'device') skipped.set(node.path || node.name, 'enable is False');
  }
  // In Rogue, InitAfterConfig affects every load, whether or not a file names it.
  for (const { path, info } of new Set(Array.from(values.keys(), getBoardRoot))) {
    const reason = getOmittedSkipReason(info, 'InitAfterConfig');
    if (reason) skipped.set(`${path && `${path}.`}InitAfterConfig`, reason);
  }
  return {
    assignments: sortAssignments(root, values),
    skipped: Array.from(skipped, ([path, reason]) => ({ path, reason })),
  };
}
