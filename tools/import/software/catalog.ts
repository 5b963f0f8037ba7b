// An index of the described nodes by path, which links each one to its device in the map.
import type { ChildDescription, DeviceDescription } from '../description.ts';
import type { MapNode } from '../map-node.ts';
import { getChild, joinPath } from '../walk.ts';

/**
 * Thrown if a node cannot be translated. The message is the reason to omit the node, such as "it writes no register".
 */
export class UntranslatableError extends Error {}

export interface DeviceEntry {
  /** Device path relative to the imported class. Empty for the top device. */
  readonly path: string;
  readonly description: DeviceDescription;
  readonly map: MapNode & { nodes: Record<string, MapNode> };
  /** Rogue's address of the device, on its link or proxy. */
  readonly address: number;
  readonly parent?: DeviceEntry;
}

export interface NodeEntry<Description = Exclude<ChildDescription, DeviceDescription>> {
  readonly path: string;
  readonly description: Description;
  readonly device: DeviceEntry;
}

/**
 * A candidate translation: `nodes` are added to the device, and `uses` has the paths of the other nodes that they
 * access.
 */
export interface Translation {
  readonly nodes: Readonly<Record<string, MapNode>>;
  readonly uses: readonly string[];
}

/** Returns the path of the node `path` relative to the device `devicePath`. */
export function getRelativePath(devicePath: string, path: string): string {
  if (!devicePath) return path;
  if (path.startsWith(`${devicePath}.`)) return path.slice(devicePath.length + 1);
  return `../${getRelativePath(devicePath.split('.').slice(0, -1).join('.'), path)}`;
}

/** Returns `name`, with `_` appended until `device` has no such child. */
export function createUniqueName(device: DeviceEntry, name: string): string {
  const isTaken = Object.hasOwn(device.map.nodes, name) || device.description.nodes.some((node) => node.name === name);
  return isTaken ? createUniqueName(device, `${name}_`) : name;
}

/** Indexes the devices in the map, parents first, and their variables and commands. */
export class Catalog {
  readonly devices: DeviceEntry[] = [];
  readonly entries = new Map<string, NodeEntry>();
  /** The accepted translation of each software node, by path. */
  readonly translations = new Map<string, Translation>();

  constructor(description: DeviceDescription, map: MapNode) {
    this.addDevice('', description, map);
  }

  /**
   * Returns the entry and the map node of a dependency. Throws an UntranslatableError if the node is not in the map.
   */
  requireNode(path: string): { entry: NodeEntry; node: MapNode } {
    const entry = this.entries.get(path);
    const node = entry && getChild(entry.device.map, entry.description.name);
    if (!node) throw new UntranslatableError(`it uses ${path.split('.').at(-1)}, which is omitted`);
    return { entry, node };
  }

  /** Returns `paths` and, recursively, the paths that their translations use. */
  listDependencies(paths: readonly string[]): string[] {
    const dependencies = new Set(paths);
    for (const path of dependencies) for (const used of this.translations.get(path)?.uses ?? []) dependencies.add(used);
    return [...dependencies];
  }

  private addDevice(path: string, description: DeviceDescription, map: MapNode, parent?: DeviceEntry): void {
    const baseAddress = description.memory === null ? (parent?.address ?? 0) : 0;
    const address = baseAddress + description.offset;
    const device: DeviceEntry = { path, description, map: map as DeviceEntry['map'], address, parent };
    this.devices.push(device);
    for (const child of description.nodes) {
      const childPath = joinPath(path, child.name);
      if (child.kind !== 'device') this.entries.set(childPath, { path: childPath, description: child, device });
      else if (device.map.nodes[child.name]?.nodes)
        this.addDevice(childPath, child, device.map.nodes[child.name], device);
    }
  }
}
