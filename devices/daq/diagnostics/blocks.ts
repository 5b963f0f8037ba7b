import { getBoardRoot } from '../../../tree/model/boards.ts';
import type { BoardReport, Node, Role, StageName } from '../../../tree/model/index.ts';

const MAX_LANES = 8;
export const GROUP_COUNT = 8;

/** The devices of a tree, indexed by role. */
export class Blocks {
  private readonly devicesByRole = new Map<Role, Node[]>();

  constructor(root: Node) {
    this.addDevices(root);
  }

  /** Returns the devices that declare `role`, in tree order. */
  getDevices(role: Role): readonly Node[] {
    return this.devicesByRole.get(role) ?? [];
  }

  /** Returns the available nodes at `paths` under each device that declares `role`. */
  findNodes(role: Role, paths: readonly string[]): Node[] {
    return this.getDevices(role).flatMap((device) => findAvailableNodes(device, paths));
  }

  private addDevices(node: Node): void {
    const { role } = node.info;
    if (role !== undefined) this.devicesByRole.getOrInsert(role, []).push(node);
    for (const child of node.loadedChildren) if (child.loadedChildren.length > 0) this.addDevices(child);
  }
}

/** Returns the nodes at `paths`, relative to `device`, that exist and are available. */
export function findAvailableNodes(device: Node, paths: readonly string[]): Node[] {
  return paths
    .flatMap((path) => path.split('.').reduce<Node | undefined>((node, name) => node?.child(name), device) ?? [])
    .filter(({ info }) => !info.unavailable);
}

/** True if the board of `device` is opened exclusively, which is required to open an XPM's monitor stream safely. */
export const isBoardExclusive = (device: Node, boards: readonly BoardReport[]): boolean =>
  boards.some(({ path, exclusive }) => exclusive && path === getBoardRoot(device).path);

/** Returns each stage's counters and rate values. The rate of a stage is their maximum. */
export function getFlowNodes(blocks: Blocks, boards: readonly BoardReport[]): Partial<Record<StageName, Node[]>> {
  const findIndexedNodes = (devices: readonly Node[], count: number, formatPath: (index: number) => string): Node[] => {
    const paths = Array.from({ length: count }, (_, index) => formatPath(index));
    return devices.flatMap((device) => findAvailableNodes(device, paths));
  };
  const xpms = blocks.getDevices('xpm').filter((xpm) => isBoardExclusive(xpm, boards));
  // An XPM's DMA engine carries monitor packets, not events.
  const cores = blocks.getDevices('pcie-core').filter((core) => core.parent?.info.role !== 'xpm');
  const cards = cores.flatMap((core) => core.parent ?? []);
  return {
    Timing: blocks.findNodes('timing-receiver', ['FidCount']),
    XPM: findIndexedNodes(xpms, GROUP_COUNT, (group) => `Monitor.Group[${group}].AcceptRate`),
    'Trigger buffer': blocks.findNodes('trigger-buffer', ['TriggerCount']),
    'Event builder': blocks.findNodes('event-builder', ['DataCnt[0]']),
    'PGP link': [
      ...blocks.findNodes('channel-monitor', ['TxVc[1].FrameCnt']),
      ...findIndexedNodes(cards, MAX_LANES, (lane) => `PgpRxAxisMon[${lane}].Ch[1].FrameCnt`),
    ],
    DMA: findIndexedNodes(cores, MAX_LANES, (lane) => `DmaIbAxisMon.Ch[${lane}].FrameCnt`),
  };
}
