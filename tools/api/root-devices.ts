// The software devices at the root of the tree.
import type { Rig } from '../../tree/config/rig.ts';
import type { Members } from '../../tree/model/index.ts';
import { assertUniqueNames } from '../../tree/model/unique-names.ts';
import type { OpenOptions } from './open-options.ts';
import type { BoardTarget } from './targets.ts';

/** Reserved root node names. Commands and sequences resolve them, so they are reserved even without run control. */
const RESERVED_RIG_NAMES = ['RunControl'];

export function checkRootNames(
  rig: Rig | undefined,
  targets: readonly BoardTarget[],
  builtIn: Members,
  devices: Members = {},
): void {
  assertUniqueNames({
    'a built-in node': [...Object.keys(builtIn), ...(rig ? RESERVED_RIG_NAMES : [])],
    "a node of the board's map": rig ? [] : Object.keys(targets[0].definition.map.nodes),
    'a board': Object.keys(rig?.boards ?? {}),
    'a server': Object.keys(rig?.servers ?? {}),
    'a device in the option "devices"': Object.keys(devices),
  });
}

export async function createScheduleDevices({ schedule, dialect }: OpenOptions): Promise<Members> {
  if (!schedule) return {};
  const { loadSchedule } = await import('../../devices/data-master/schedule-file.ts');
  const { createDataMasterDevice } = await import('../../devices/data-master/device.ts');
  return { DataMaster: createDataMasterDevice((await loadSchedule(schedule, { dialect })).schedule) };
}
