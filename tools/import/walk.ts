import type { ChildDescription, DeviceDescription } from './description.ts';
import type { MapNode } from './map-node.ts';

export const joinPath = (parentPath: string, name: string): string => (parentPath ? `${parentPath}.${name}` : name);

export interface NodePair {
  readonly path: string;
  readonly description: ChildDescription;
  /** The converted node, or undefined if it or an ancestor was omitted. */
  readonly node: MapNode | undefined;
}

export const getChild = (device: MapNode | undefined, name: string): MapNode | undefined =>
  device?.nodes && Object.hasOwn(device.nodes, name) ? device.nodes[name] : undefined;

/** Yields each descendant of `device` in tree order, with its node in the unfolded `map`. */
export function* pairNodes(device: DeviceDescription, map: MapNode | undefined, devicePath = ''): Generator<NodePair> {
  for (const description of device.nodes) {
    const path = joinPath(devicePath, description.name);
    const node = getChild(map, description.name);
    yield { path, description, node };
    if (description.kind === 'device') yield* pairNodes(description, node, path);
  }
}
