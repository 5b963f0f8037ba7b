// Runs a candidate translation through scamp's map loader and tree, on mock memory.
import { buildTree, mountBoard } from '../../../tree/access/index.ts';
import { asScampError } from '../../../tree/base/errors.ts';
import { parseUserMap } from '../../../tree/config/user-map.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import type { BoardDefinition } from '../../../tree/model/definition.ts';
import type { Node } from '../../../tree/model/node.ts';
import { type Bus, LinkStatus } from '../../../tree/transport/link.ts';
import { locateField } from '../convert-variable.ts';
import type { MapNode } from '../map-node.ts';
import { listBitSpans } from '../overlaps.ts';
import { getChild } from '../walk.ts';
import { type Catalog, type DeviceEntry, type Translation, UntranslatableError } from './catalog.ts';

/** The result of one call. `effects` has its writes and sleeps in order, as text. */
export interface Outcome {
  readonly value?: unknown;
  readonly error?: string;
  readonly effects: readonly string[];
}

const MAP_LABEL = 'sandbox.yml';
const ADDRESS_SPACE_BYTES = 2 ** 32;

export const formatWriteEffect = (op: string, address: number, word: number): string =>
  `${op} 0x${word.toString(16)} at 0x${(address % ADDRESS_SPACE_BYTES).toString(16)}`;

export const formatSleepEffect = (seconds: number): string => `sleep ${Number(seconds.toPrecision(9))} s`;

export const stringifyJson = (value: unknown): string =>
  JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? `${item}` : item));

/** Returns the first and last word index of each bit range of a field. */
const listWordSpans = (node: MapNode): { first: number; last: number }[] =>
  (node.nodes ? [] : listBitSpans(node)).map(({ start, bits }) => ({
    first: Math.floor(start / 32),
    last: Math.floor((start + bits - 1) / 32),
  }));

function sharesWord(field: MapNode, other: MapNode): boolean {
  const otherSpans = listWordSpans(other);
  return listWordSpans(field).some((span) =>
    otherSpans.some(({ first, last }) => span.first <= last && first <= span.last),
  );
}

/**
 * Returns the nodes that a translation needs, by device: the translated nodes, their dependencies, and the fields that
 * share their words.
 */
export function collectNodes(
  catalog: Catalog,
  device: DeviceEntry,
  translation: Translation,
): Map<DeviceEntry, Record<string, MapNode>> {
  const nodesByDevice = new Map([[device, { ...translation.nodes }]]);
  for (const path of catalog.listDependencies(translation.uses)) {
    const { entry, node } = catalog.requireNode(path);
    const nodes = catalog.translations.get(path)?.nodes ?? { [entry.description.name]: node };
    Object.assign(nodesByDevice.getOrInsert(entry.device, {}), nodes);
  }
  for (const [owner, nodes] of nodesByDevice) {
    const fields = Object.values(nodes);
    for (const description of owner.description.nodes) {
      if (description.kind !== 'remote') continue;
      const { name, isCommand } = description;
      // A RemoteCommand may not be translated yet. Its bits are 0 in a write to another field, like those of a strobe.
      const sibling: MapNode | undefined = isCommand
        ? { ...locateField(description), kind: 'strobe' }
        : getChild(owner.map, name);
      if (sibling && fields.some((field) => sharesWord(field, sibling))) nodes[name] ??= sibling;
    }
  }
  return nodesByDevice;
}

/** Adds `deviceAddress` to a field's offsets, since the sandbox's devices are all at offset 0 of one bus. */
function relocateNode(node: MapNode, deviceAddress: number): MapNode {
  const relocateOffset = (offset: number): number => (deviceAddress + offset) % ADDRESS_SPACE_BYTES;
  if (node.ranges)
    return {
      ...node,
      overlap: true,
      ranges: node.ranges.map((range) => ({ ...range, offset: relocateOffset(range.offset) })),
    };
  return node.offset === undefined ? node : { ...node, overlap: true, offset: relocateOffset(node.offset) };
}

/** Loads a map of `nodesByDevice`. Throws an UntranslatableError if the loader rejects it. */
export function loadSandbox(nodesByDevice: ReadonlyMap<DeviceEntry, Record<string, MapNode>>): BoardDefinition {
  const rootNodes: Record<string, MapNode> = {};
  for (const [{ path, address }, nodes] of nodesByDevice) {
    const names = path ? path.split('.') : [];
    const target = names.reduce((parent, name) => (parent[name] ??= { nodes: {} }).nodes!, rootNodes);
    for (const [name, node] of Object.entries(nodes)) target[name] = relocateNode(node, address);
  }
  try {
    return parseUserMap(stringifyJson({ name: 'Sandbox', nodes: rootNodes }), MAP_LABEL);
  } catch (error) {
    const [problem] = asScampError(error).message.split(MAP_LABEL).at(-1)!.split('\n');
    throw new UntranslatableError(`its translation is not a valid map: ${problem.replace(/^[:\d\s]+/, '')}`);
  }
}

/** Calls `action` on a new tree of `board`, whose memory repeats the words of `fill` from address 0. */
export async function runInSandbox(
  board: BoardDefinition,
  fill: readonly number[],
  action: (root: Node) => Promise<unknown>,
): Promise<Outcome> {
  const effects: string[] = [];
  const writtenWords = new Map<number, number>();
  const bus: Bus = {
    maxWords: 1024,
    depth: 1,
    read: (address, count) =>
      Uint32Array.from(
        { length: count },
        (_, index) => writtenWords.get(address + 4 * index) ?? fill[(address / 4 + index) % fill.length],
      ),
    write(address, words, isPosted) {
      for (const [index, word] of words.entries()) {
        writtenWords.set(address + 4 * index, word);
        effects.push(formatWriteEffect(isPosted ? 'post' : 'write', address + 4 * index, word));
      }
    },
  };
  const clock = new VirtualClock();
  const mounted = await mountBoard(board, { bus, status: new LinkStatus(), close: async () => {} }, clock, {
    url: 'sim:',
    emulated: true,
    trace: (entry) => entry.op === 'sleep' && effects.push(formatSleepEffect(entry.seconds)),
  });
  try {
    await using root = await buildTree('Sandbox', mounted, clock);
    return { value: await action(root), effects };
  } catch (error) {
    return { error: asScampError(error).message, effects };
  }
}
