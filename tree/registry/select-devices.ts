import type { Node } from '../model/index.ts';
import type { DeviceSelector } from './registry.ts';

function findDevicesByRole(device: Node, role: string): Node[] {
  const matches = device.children.flatMap((child) => (child.children.length > 0 ? findDevicesByRole(child, role) : []));
  return device.info.role === role ? [device, ...matches] : matches;
}

/** Returns the devices at or under `root` that `selector` matches. `boardType` is the type of the board at `root`. */
export function selectDevices(root: Node, boardType: string | undefined, { board, role }: DeviceSelector): Node[] {
  if (board !== undefined && board.toLowerCase() !== boardType?.toLowerCase()) return [];
  return role === undefined ? [root] : findDevicesByRole(root, role);
}
