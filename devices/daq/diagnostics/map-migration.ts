// Migrates maps in the first format, which has no `role` or `stage` keys, by inferring both from upstream's device
// names.
import { mapChildDevices } from '../../../tree/model/child-devices.ts';
import type { BuiltInRole, DeviceDefinition, StageName } from '../../../tree/model/index.ts';

const ROLES_BY_CHILD_NAME: readonly (readonly [string, BuiltInRole])[] = [
  ['FidCount', 'timing-receiver'],
  ['XpmPause', 'trigger-buffer'],
  ['TransactionCnt', 'event-builder'],
  ['RxStatus', 'pgp-link'],
  ['Elatch', 'quadrature-counter'],
  ['DmaIbAxisMon', 'pcie-core'],
  ['TxVc', 'channel-monitor'],
  ['XpmApp', 'xpm'],
  ['Config_L0Select_RateSel', 'xpm-mini'],
];

const STAGES_BY_PATH: readonly (readonly [RegExp, StageName])[] = [
  [/TimingFrameRx\w*$/, 'Timing'],
  [/TriggerEventBuffer\w*$/, 'Trigger buffer'],
  [/Pgp4AxiL\w*$|\.(Lane|PgpMon)\.[RT]xStatus$/, 'PGP link'],
  [/\.XPM$/, 'XPM'],
  [/Fmc$/, 'Encoder'],
];

/** Returns a copy of a YAML map's device in which an omitted `role` or `stage` is inferred from upstream's names. */
export function migrateUserMap(device: DeviceDefinition, path = '', declaredStage = device.stage): DeviceDefinition {
  return {
    ...mapChildDevices(device, (child, key) => migrateUserMap(child, `${path}.${key}`, child.stage ?? declaredStage)),
    role: device.role ?? ROLES_BY_CHILD_NAME.find(([name]) => Object.hasOwn(device.nodes, name))?.[1],
    stage: declaredStage ?? STAGES_BY_PATH.find(([pattern]) => pattern.test(path))?.[1],
  };
}
