import { ROGUE_DEVICE_KEYS, ROGUE_ROOT_KEYS } from '../../tree/config/config-keys.ts';
import type { ClassDescription, DeviceDescription } from './description.ts';
import type { MapNode, Omission } from './map-node.ts';

const DEVICE_NODES = ['enable', ...ROGUE_DEVICE_KEYS];

function removeLeadingNodes(device: DeviceDescription, standardNames: readonly string[]): DeviceDescription {
  // The base class adds its nodes first. A subsequent node with one of these names is user-defined.
  const firstIndex = device.nodes.findIndex(({ name, kind }) => kind === 'remote' || !standardNames.includes(name));
  const nodes = firstIndex < 0 ? [] : device.nodes.slice(firstIndex);
  return {
    ...device,
    nodes: nodes.map((node) => (node.kind === 'device' ? removeLeadingNodes(node, DEVICE_NODES) : node)),
  };
}

/** Removes the nodes that pyrogue adds to every Device and Root. Configuration files may still name them. */
export function removeStandardNodes(description: ClassDescription): ClassDescription {
  const names = description.isRoot ? [...DEVICE_NODES, ...ROGUE_ROOT_KEYS] : DEVICE_NODES;
  const isInitializedAfterLoad = description.node.nodes.some(
    (node) => node.name === 'InitAfterConfig' && node.kind === 'local' && node.default === true,
  );
  return { ...description, isInitializedAfterLoad, node: removeLeadingNodes(description.node, names) };
}

/** Lists a Root's InitAfterConfig under `omitted` if it is set, so that each configuration load reports it. */
export function omitInitAfterConfig(
  description: ClassDescription,
  map: MapNode,
  omissions: readonly Omission[],
): Omission[] {
  if (!description.isInitializedAfterLoad) return [];
  const reason = omissions.some(({ path }) => path.endsWith('initialize()'))
    ? 'Rogue runs initialize() after each load, but the map omits that method, so settings that it applies have no effect'
    : 'Rogue runs Initialize after each load; use scamp exec Initialize';
  map.omitted = { ...map.omitted, InitAfterConfig: reason };
  return [{ path: 'InitAfterConfig', reason }];
}
