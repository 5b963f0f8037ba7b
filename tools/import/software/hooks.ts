// Translates overrides of Device.initialize, hardReset and countReset to hooks.
import { isDeepStrictEqual } from 'node:util';
import type { HookName } from '../../../tree/model/definition.ts';
import type { Omission } from '../map-node.ts';
import { joinPath } from '../walk.ts';
import { type Catalog, type DeviceEntry, UntranslatableError, createUniqueName } from './catalog.ts';
import { listWrites, translateMethod } from './commands.ts';
import { type Session, traceNode } from './trace.ts';
import type { Verifier } from './verify.ts';

const METHODS: Readonly<Record<HookName, string>> = {
  Initialize: 'initialize',
  HardReset: 'hardReset',
  CountReset: 'countReset',
};

interface HookContext {
  readonly session: Session;
  readonly catalog: Catalog;
  readonly verifier: Verifier;
}

const listAncestors = ({ parent }: DeviceEntry): DeviceEntry[] => (parent ? [parent, ...listAncestors(parent)] : []);

const isEnabled = (device: DeviceEntry): boolean =>
  [device, ...listAncestors(device)].every(({ description }) => description.isEnabled);

/**
 * Returns the name of the command of `device` that is equivalent to the overridden method, or undefined if the method
 * writes nothing.
 */
async function addHookCommand(
  { session, catalog, verifier }: HookContext,
  device: DeviceEntry,
  hook: HookName,
): Promise<string | undefined> {
  const method = METHODS[hook];
  const tree = await traceNode(session, device.path, method);
  if (listWrites(tree).length === 0) return undefined;
  const name = createUniqueName(device, `${hook}Hook`);
  const translation = translateMethod(catalog, device, name, tree);
  const disabledPath = translation.uses.find((path) => !isEnabled(catalog.requireNode(path).entry.device));
  if (disabledPath) throw new UntranslatableError(`it uses ${disabledPath}, whose device is disabled by default`);
  await verifier.verifyTranslation({ device, name, method }, translation);
  const { steps } = translation.nodes[name];
  const [existingName] =
    Object.entries(device.map.nodes).find(
      ([path, node]) =>
        !node.argument && [node.steps, [{ exec: { path } }]].some((other) => isDeepStrictEqual(steps, other)),
    ) ?? [];
  if (!existingName) Object.assign(device.map.nodes, translation.nodes);
  return existingName ?? name;
}

async function translateHook(context: HookContext, hook: HookName): Promise<Omission[]> {
  const [top] = context.catalog.devices;
  const method = METHODS[hook];
  const hasOverride = ({ description }: DeviceEntry): boolean => description.overrides.includes(method);
  const commandsByDevice = new Map<DeviceEntry, string>();
  const omissions: Omission[] = [];
  const omitMethod = (device: DeviceEntry, reason: string): unknown =>
    omissions.push({ path: joinPath(device.path, `${method}()`), reason });
  // An override controls whether the descendant devices' methods are called, so its trace includes those calls.
  for (const device of context.catalog.devices) {
    if (!hasOverride(device) || listAncestors(device).some(hasOverride) || !isEnabled(device)) continue;
    try {
      const name = await addHookCommand(context, device, hook);
      if (name) commandsByDevice.set(device, name);
    } catch (error) {
      if (!(error instanceof UntranslatableError)) throw error;
      omitMethod(device, error.message);
    }
  }
  // Counter resets are independent, but a partial initialization or reset leaves the board in an undefined state.
  const isIncomplete = omissions.length > 0 && hook !== 'CountReset';
  const isShadowed = Object.hasOwn(top.map.nodes, hook);
  for (const [device, name] of commandsByDevice) {
    if (isIncomplete)
      omitMethod(device, `${hook} would be incomplete without ${omissions[0].path}; run ${name} instead`);
    else if (isShadowed && (device !== top || name !== hook))
      omitMethod(device, `the root already has a node named ${hook}; run ${name} instead`);
    else device.map.hooks = { ...device.map.hooks, [hook]: name };
  }
  return omissions;
}

/** Adds the hooks to the devices of the map. The path of an omitted method ends with `()`. */
export async function translateHooks(context: HookContext): Promise<Omission[]> {
  const omissions: Omission[] = [];
  for (const hook of Object.keys(METHODS) as HookName[]) omissions.push(...(await translateHook(context, hook)));
  return omissions;
}
