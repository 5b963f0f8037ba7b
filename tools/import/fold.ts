// Shortens a map without changing its tree: arrays get `count` and `stride`, and repeated devices become blocks.
import type { MapDocument, MapNode } from './map-node.ts';

const MAX_COUNT = 65_536;

interface Member {
  readonly name: string;
  readonly node: MapNode;
  /** Name of the array that contains the node: `a[0]` for `a[0][1]`. */
  readonly arrayName: string | undefined;
}

const serializeNode = (node: MapNode): string =>
  JSON.stringify(node, (_, value: unknown) =>
    typeof value === 'bigint' || typeof value === 'number' ? `${typeof value} ${value}` : value,
  );

/** Returns the array that is equivalent to `members`, or undefined if there is none. */
function createArray(arrayName: string, members: readonly Member[]): MapNode | undefined {
  if (members.length < 2 || members.length > MAX_COUNT) return undefined;
  const [{ node: first }, { node: second }] = members;
  const stride = second.offset! - first.offset!;
  const serializeWithOffset = (node: MapNode, offset: number): string => serializeNode({ ...node, offset });
  const isRegular =
    stride > 0 &&
    members.every(
      ({ name, node }, index) =>
        name === `${arrayName}[${index}]` &&
        serializeNode(node) === serializeWithOffset(first, first.offset! + index * stride),
    );
  return isRegular ? { ...first, count: members.length, stride } : undefined;
}

function foldArrays(device: MapNode, classNames: Map<MapNode, string>): Record<string, MapNode> {
  const members = Object.entries(device.nodes!).map(([name, node]): Member => {
    const arrayName = /^(.+)\[\d+\]$/.exec(name)?.[1];
    if (!node.nodes) return { name, node, arrayName };
    const folded = { ...node, nodes: foldArrays(node, classNames) };
    classNames.set(folded, classNames.get(node) ?? 'Device');
    return { name, node: folded, arrayName };
  });
  const devices = members.filter(({ node }) => node.nodes);
  const arrays = new Map<string | undefined, MapNode>();
  for (const [arrayName, elements] of Map.groupBy(members, (member) => member.arrayName)) {
    if (!arrayName || Object.hasOwn(device.nodes!, arrayName)) continue;
    // A configuration is written in the order of the devices, so interleaved arrays of devices stay unfolded.
    const firstIndex = devices.indexOf(elements[0]);
    if (firstIndex >= 0 && elements.some((element, index) => element !== devices[firstIndex + index])) continue;
    const array = createArray(arrayName, elements);
    if (!array) continue;
    arrays.set(arrayName, array);
    if (array.nodes) classNames.set(array, classNames.get(elements[0].node)!);
  }
  return Object.fromEntries(
    members.map(({ name, node, arrayName }) =>
      arrays.has(arrayName) ? [arrayName, arrays.get(arrayName)] : [name, node],
    ),
  );
}

const getDeviceBody = ({ config, hooks, nodes, omitted }: MapNode): MapNode => ({ config, hooks, nodes, omitted });

function extractBlocks(map: MapDocument, classNames: ReadonlyMap<MapNode, string>): MapDocument {
  const useCounts = new Map<string, number>();
  const countUses = (parent: MapNode): void => {
    for (const device of Object.values(parent.nodes!).filter(({ nodes }) => nodes)) {
      const key = serializeNode(getDeviceBody(device));
      useCounts.set(key, (useCounts.get(key) ?? 0) + 1);
      // The children of a block are emitted once, regardless of the number of block instances.
      if (useCounts.get(key) === 1) countUses(device);
    }
  };
  countUses(map);

  const blocks: Record<string, MapNode> = {};
  const blockNames = new Map<string, string>();
  const defineBlock = (device: MapNode): string => {
    const body = { ...getDeviceBody(device), nodes: replaceDevices(device) };
    const className = classNames.get(device)!.replaceAll(/^[^A-Za-z]+|\W/g, '') || 'Device';
    let name = className;
    for (let variant = 2; Object.hasOwn(blocks, name); variant++) name = `${className}_${variant}`;
    blocks[name] = body;
    return name;
  };
  const replaceDevice = (node: MapNode): MapNode => {
    if (!node.nodes) return node;
    const key = serializeNode(getDeviceBody(node));
    if (useCounts.get(key) === 1 || Object.keys(node.nodes).length === 0)
      return { ...node, nodes: replaceDevices(node) };
    return { ...node, ...getDeviceBody({}), block: blockNames.getOrInsertComputed(key, () => defineBlock(node)) };
  };
  const replaceDevices = (parent: MapNode): Record<string, MapNode> =>
    Object.fromEntries(Object.entries(parent.nodes!).map(([name, node]) => [name, replaceDevice(node)]));

  const nodes = replaceDevices(map);
  return { ...map, nodes, blocks: blockNames.size > 0 ? blocks : undefined };
}

/** Returns a folded copy of `map`. `classNames` has the pyrogue class of each device, which names its block. */
export function foldMap(map: MapDocument, classNames: ReadonlyMap<MapNode, string>): MapDocument {
  const foldedClassNames = new Map(classNames);
  return extractBlocks({ ...map, nodes: foldArrays(map, foldedClassNames) }, foldedClassNames);
}
