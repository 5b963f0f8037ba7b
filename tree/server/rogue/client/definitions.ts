// Fetches the definitions of Rogue's nodes. Rogue builds a node record by introspection, which costs about a
// millisecond, so a variable is described from its attributes instead.
import { BusError } from '../../../base/errors.ts';
import { escapeControlCharacters, quoteString } from '../../../base/text.ts';
import type { Access, NodeInfo } from '../../../model/info.ts';
import type { RogueConnection } from './connection.ts';
import { type Fields, getObjectFields } from './messages.ts';
import { type RogueType, createRogueType } from './value-types.ts';
import { PYTHON_INTEGER_BITS } from './values.ts';

export interface Definition {
  readonly info: NodeInfo;
  /** The names of a device's children, without those in the `NoServe` group. */
  readonly childNames?: readonly string[];
  /** The type of a variable, or of a command's argument. */
  readonly type?: RogueType;
  /** The paths, with the root's name, of the devices that must be enabled for an access to take effect. */
  readonly devicePaths?: readonly string[];
  readonly hasAlarm?: boolean;
}

export interface FetchedDefinition {
  readonly definition: Definition;
  /** Rogue's polling interval, or 0. It is not part of the definition, because any client may change it. */
  readonly pollIntervalMs: number;
}

type Requester = Pick<RogueConnection, 'sendRequest'>;

const PROPERTY_NAMES = (
  'mode typeStr nativeType enum disp units minimum maximum hasAlarm pollInterval ' +
  'address bitOffset bitSize valueBits bulkEn'
).split(' ');
const ACCESS_BY_MODE: Readonly<Record<string, Access>> = { RW: 'rw', WO: 'wo' };
const REBOOT_CONFIRMATION = 'This reloads the FPGA.';
const CONFIRMATIONS = new Map([
  ['FpgaReload', REBOOT_CONFIRMATION],
  ['FpgaReloadAtAddress', REBOOT_CONFIRMATION],
]);
const ROOT_CONFIRMATIONS = new Map([
  ['Exit', 'This ends the Rogue application.'],
  ['Restart', 'This restarts the Rogue application.'],
  ['HardReset', 'This resets every device of the Rogue application.'],
]);

const getParentPath = (path: string): string => path.slice(0, path.lastIndexOf('.'));
const toList = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
const hasBase = (record: Fields, className: string): boolean =>
  toList(record.get('bases')).some((base) => String(base).endsWith(`.${className}'>`));

/** Returns undefined for an exception that Rogue reported, and rethrows a link failure. */
function ignoreRogueError(error: unknown): undefined {
  if (error instanceof BusError) return undefined;
  throw error;
}

function createCommonInfo(description: unknown, groups: unknown): Pick<NodeInfo, 'description' | 'hidden' | 'config'> {
  const text = typeof description === 'string' ? description : '';
  return {
    description: escapeControlCharacters(text.replace(/\s+/g, ' ').trim()),
    hidden: toList(groups).includes('Hidden') || undefined,
    config: toList(groups).includes('NoConfig') ? false : undefined,
  };
}

/** `properties` is absent from old versions of Rogue, and fails if the variable's value cannot be computed or pickled. */
async function fetchProperties(requester: Requester, path: string): Promise<Fields> {
  const fetchAttribute = (attribute: string): Promise<unknown> =>
    requester.sendRequest({ path, attribute }).catch(ignoreRogueError);
  const properties = await fetchAttribute('properties');
  if (properties instanceof Map) return properties;
  const entries = await Promise.all(PROPERTY_NAMES.map(async (name) => [name, await fetchAttribute(name)] as const));
  return new Map(entries.filter(([, value]) => value !== undefined));
}

/** Returns the paths of `path` and of every variable from which its value is derived. */
async function fetchSourcePaths(requester: Requester, path: string, paths = new Set([path])): Promise<Set<string>> {
  const records = await requester.sendRequest({ path, attribute: 'dependencies' }).catch(ignoreRogueError);
  const dependencyPaths = new Set(toList(records).map((record) => String(getObjectFields(record)?.get('path'))));
  const newPaths = [...dependencyPaths.difference(paths)];
  for (const newPath of newPaths) paths.add(newPath);
  await Promise.all(newPaths.map((newPath) => fetchSourcePaths(requester, newPath, paths)));
  return paths;
}

async function fetchVariable(requester: Requester, path: string): Promise<FetchedDefinition> {
  const [properties, description, groups] = await Promise.all([
    fetchProperties(requester, path),
    requester.sendRequest({ path, attribute: 'description' }),
    requester.sendRequest({ path, attribute: 'groups' }),
  ]);
  const isRegister = properties.has('bitSize');
  const isDeviceEnable = path.endsWith('.enable') && toList(groups).includes('Enable');
  const sourcePaths = isRegister || isDeviceEnable ? [] : [...(await fetchSourcePaths(requester, path))];
  // A read of a LinkVariable reads its dependencies, so it is excluded from bulk reads if one of them is.
  const bulkFlags = await Promise.all(
    sourcePaths.map((source) =>
      requester.sendRequest({ path: source, attribute: '_bulkOpEn' }).catch(ignoreRogueError),
    ),
  );
  const type = createRogueType(properties);
  const access = ACCESS_BY_MODE[String(properties.get('mode'))] ?? 'ro';
  const common = createCommonInfo(description, groups);
  const address = properties.get('address');
  const info: NodeInfo = {
    ...common,
    ...type.valueType,
    kind: isRegister ? 'field' : sourcePaths.length > 1 ? 'derived' : 'variable',
    access,
    address: typeof address === 'bigint' ? Number(address) : undefined,
    config: common.config ?? access !== 'ro',
    bulk: [properties.get('bulkEn'), ...bulkFlags].includes(false) ? false : undefined,
    isDeviceEnable: isDeviceEnable || undefined,
  };
  const devicePaths = isDeviceEnable ? [] : [...new Set([path, ...sourcePaths].map(getParentPath))].sort();
  return {
    definition: { info, type, devicePaths, hasAlarm: properties.get('hasAlarm') === true },
    pollIntervalMs: 1000 * Number(properties.get('pollInterval') ?? 0),
  };
}

async function fetchCommand(requester: Requester, path: string, record: Fields): Promise<Definition> {
  const hasArgument = (await requester.sendRequest({ path, attribute: 'arg' })) === true;
  const type = hasArgument ? createRogueType(await fetchProperties(requester, path)) : undefined;
  const bits = type?.valueType.bits ?? (type?.valueType.type === 'int' ? PYTHON_INTEGER_BITS : undefined);
  const name = String(record.get('name'));
  const devicePath = getParentPath(path);
  const info: NodeInfo = {
    ...createCommonInfo(record.get('description'), record.get('groups')),
    kind: 'command',
    argument: type && { ...type.valueType, bits, description: "the command's argument", optional: true },
    confirm: (devicePath.includes('.') ? CONFIRMATIONS : ROOT_CONFIRMATIONS).get(name),
  };
  return { info, type, devicePaths: [devicePath] };
}

function createDevice(record: Fields, rootName?: string): Definition {
  const children = record.get('nodes');
  return {
    info: { ...createCommonInfo(record.get('description'), record.get('groups')), kind: 'device', rootName },
    childNames: children instanceof Map ? Array.from(children.keys(), String) : [],
  };
}

export async function fetchRootDefinition(requester: Requester): Promise<Definition> {
  const record = getObjectFields(await requester.sendRequest({ path: '__ROOT__', attribute: '' }));
  const name = record?.get('name');
  if (!record || typeof name !== 'string') throw new BusError("The server's reply is not the root of a Rogue tree.");
  return createDevice(record, name);
}

/** Fetches the node at `path`, which starts with the root's name. Returns undefined if Rogue has no such node. */
export async function fetchDefinition(requester: Requester, path: string): Promise<FetchedDefinition | undefined> {
  const isVariable = await requester.sendRequest({ path, attribute: 'isVariable' });
  if (isVariable === null) return undefined;
  if (isVariable === true) return fetchVariable(requester, path);
  const name = path.slice(path.lastIndexOf('.') + 1);
  const record = getObjectFields(
    await requester.sendRequest({ path: getParentPath(path), attribute: 'node', args: [name] }),
  );
  if (!record) throw new BusError(`Rogue's reply for ${quoteString(path)} is not a node record.`);
  const definition = hasBase(record, 'BaseCommand')
    ? await fetchCommand(requester, path, record)
    : createDevice(record);
  return { definition, pollIntervalMs: 0 };
}
