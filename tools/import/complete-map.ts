// Post-processes an unfolded map: sorts its nodes, records omitted nodes and applies the base offset.
import type { DeviceDescription } from './description.ts';
import type { MapNode, Omission } from './map-node.ts';
import { getChild, joinPath } from './walk.ts';

/** Sorts each device's nodes in Rogue's order, and lists each missing child under `omitted`. Returns those children. */
export function recordOmissions(top: DeviceDescription, map: MapNode, known: readonly Omission[]): Omission[] {
  const reasons = new Map(known.map(({ path, reason }) => [path, reason]));
  const omissions: Omission[] = [];
  const visitDevice = (description: DeviceDescription, device: MapNode, devicePath: string): void => {
    const sortedNodes: Record<string, MapNode> = {};
    for (const child of description.nodes) {
      const path = joinPath(devicePath, child.name);
      const node = getChild(device, child.name);
      if (node) {
        sortedNodes[child.name] = node;
        if (child.kind === 'device') visitDevice(child, node, path);
      } else {
        const reason = reasons.get(path) ?? 'it is implemented in Python';
        (device.omitted ??= {})[child.name] = reason;
        omissions.push({ path, reason });
      }
    }
    device.nodes = { ...sortedNodes, ...device.nodes };
  };
  visitDevice(top, map, '');
  // An omitted hook has no node in Rogue's tree.
  const nodePaths = new Set(omissions.map(({ path }) => path));
  return [...omissions, ...known.filter(({ path }) => !nodePaths.has(path))];
}

/** Adds `offset` to each top-level node, since the map format has no base offset key. */
export function applyBaseOffset(map: MapNode, offset: number): void {
  for (const node of Object.values(map.nodes!)) {
    if (node.link) continue;
    for (const position of node.ranges ?? [node.proxy ?? node])
      if (position.offset !== undefined) position.offset += offset;
  }
}
