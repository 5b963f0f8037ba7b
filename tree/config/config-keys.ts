// Resolves the keys of Rogue's configuration files to nodes.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import type { NodeInfo } from '../model/info.ts';
import { splitIndices } from '../model/node-names.ts';
import type { Node } from '../model/node.ts';
import { createMissingChildError, getOmissionReason, resolveSegment } from '../model/paths.ts';
import { isRange, selectIndices } from './subscript.ts';

export const ROGUE_DEVICE_KEYS = ['ReadDevice', 'WriteDevice'];
export const ROGUE_ROOT_KEYS = (
  'ForceWrite InitAfterConfig PollEn LoadConfigProcess SaveConfigProcess RogueVersion RogueDirectory SystemLog ' +
  'SystemLogLast Time LocalTime MemoryUsage WriteAll ReadAll SaveState SaveConfig LoadConfig RemoteVariableDump ' +
  'RemoteConfigDump Initialize HardReset CountReset ClearLog SetYamlConfig GetYamlConfig GetYamlState Exit Restart'
).split(' ');

export interface Selection {
  readonly nodes: readonly Node[];
  /** True if the key has a wildcard or a slice. */
  readonly isRange?: boolean;
  /** The packed array of which `nodes` are elements. */
  readonly array?: Node;
  /** Reason to skip a key that is valid in Rogue's files but selects no node. */
  readonly skipReason?: string;
  /** The selected array members that the map omits. */
  readonly omittedNames?: readonly string[];
}

/** Returns the reason to skip the child `name`, or undefined if the map does not omit it. */
export function getOmittedSkipReason(info: NodeInfo, name: string): string | undefined {
  const reason = getOmissionReason(info, name);
  return reason === undefined ? undefined : `omitted from the map: ${reason}`;
}

/** Returns the reason to skip a key that selects no node, or undefined if the key is an error. */
function getSkipReason({ info }: Node, key: string): string | undefined {
  if (ROGUE_DEVICE_KEYS.includes(key) || (info.rootName && ROGUE_ROOT_KEYS.includes(key))) return "Rogue's own";
  const baseName = key.replace(/\[.*\]$/s, '');
  if (info.upstreamOnly?.includes(baseName) || info.longerInRogue?.includes(baseName)) return 'not in the firmware';
  return info.stub ? 'not mapped' : undefined;
}

export function listElements(array: Node): Node[] {
  return Array.from({ length: array.info.length ?? 0 }, (_, index) => array.parent!.child(`${array.name}[${index}]`)!);
}

/** Returns the children `name[i][j]…` that the subscripts select. The indices of an array of nodes may have gaps. */
function selectMembers<N extends { readonly name: string }>(
  candidates: readonly N[],
  name: string,
  subscripts: readonly string[],
): N[] {
  if (subscripts.length === 0) return candidates.filter((node) => node.name.length === name.length);
  const prefix = `${name.toLowerCase()}[`;
  const byIndex = Map.groupBy(
    candidates.filter(
      (node) => node.name.toLowerCase().startsWith(prefix) && splitIndices(node.name).indices.length > 0,
    ),
    (node) => parseInt(node.name.slice(prefix.length)),
  );
  if (byIndex.size === 0) return [];
  const length = byIndex.keys().reduce((max, index) => Math.max(max, index)) + 1;
  return selectIndices(subscripts[0], length).flatMap((index) =>
    selectMembers(byIndex.get(index) ?? [], `${name}[${index}]`, subscripts.slice(1)),
  );
}

function selectNodesBySubscripts(device: Node, key: string): Selection {
  const [, name, bracketed] = /^([^[\]]+)\[(.*)\]$/s.exec(key.replaceAll(' ', '')) ?? [];
  if (name === undefined) return { nodes: [] };
  const subscripts = bracketed.split('][');
  // The name of a packed array may itself have indices, as in `Table[0][2:4]`.
  const arrayName = [name, ...subscripts.slice(0, -1).map((subscript) => `[${subscript}]`)].join('');
  const array = resolveSegment(device, arrayName);
  if (!array?.info.length) {
    // Omitted members count toward the array's length, so that a negative index selects the same member as in Rogue.
    const omittedMembers = Object.keys(device.info.omitted ?? {}).map((memberName) => ({ name: memberName }));
    const members = selectMembers<Node | { name: string }>([...device.children, ...omittedMembers], name, subscripts);
    return {
      nodes: members.filter((member) => 'info' in member),
      omittedNames: members.flatMap((member) => ('info' in member ? [] : member.name)),
      isRange: isRange(bracketed),
    };
  }
  const nodes = selectIndices(subscripts.at(-1)!, array.info.length).map((index) =>
    device.child(`${array.name}[${index}]`)!,
  );
  return { nodes, isRange: isRange(bracketed), array };
}

/** Resolves `Name`, `Ch[1]`, `Ch[-1]`, `Ch[*]`, `Ch[1::2]` or `Ch[0][*]`. An unknown key throws an InputError, unless `skipUnknown`. */
export function selectNodes(device: Node, key: string, skipUnknown = false): Selection {
  const exact = device.child(key);
  if (exact) {
    const array = key.endsWith(']') ? device.child(key.slice(0, key.lastIndexOf('['))) : undefined;
    return { nodes: [exact], array: array?.info.length ? array : undefined };
  }
  const omittedReason = getOmittedSkipReason(device.info, key);
  if (omittedReason) return { nodes: [], skipReason: omittedReason };
  const selection = selectNodesBySubscripts(device, key);
  if (selection.nodes.length > 0 || selection.omittedNames?.length) return selection;
  // A name in `upstreamOnly` is a different register, even if it matches a child case-insensitively.
  const caseInsensitiveMatch = device.info.upstreamOnly?.includes(key) ? undefined : resolveSegment(device, key);
  if (caseInsensitiveMatch) return { nodes: [caseInsensitiveMatch] };
  const skipReason = getSkipReason(device, key);
  if (skipReason) return { nodes: [], skipReason };
  if (skipUnknown) return { nodes: [], skipReason: 'unknown key' };
  throw createMissingChildError(device, key);
}

/** Resolves the first segment of a top-level key to the root or, in a rig, to the only board with that root name. */
export function findStartNode(root: Node, name: string): Node | undefined {
  if (root.child(name)) return undefined;
  if (name.toLowerCase() === root.name.toLowerCase() || (root.info.rootName && resolveSegment(root, name) === root))
    return root;
  const boards = root.children.filter((child) => child.info.rootName === name);
  if (boards.length < 2) return boards[0] ?? (name === 'root' ? root : undefined);
  throw new InputError(
    `${quoteString(name)} is ambiguous: it matches ${boards.map(({ path }) => path).join(' and ')}. Select a board with --at.`,
  );
}
