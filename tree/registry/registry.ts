import type { BoardDefinition, DeviceDefinition, HealthCheck, Role } from '../model/index.ts';
import type { Value, ValueType } from '../model/value.ts';
import type { LinkOpener } from '../transport/link.ts';
import { EntryTable } from './entry-table.ts';

export interface BoardEntry {
  /** Loads the board definition when a board of this type is opened. */
  readonly load: () => Promise<BoardDefinition>;
}

export interface BlockParameter extends ValueType {
  /** Description of the parameter as a noun phrase, used in the error message for a missing value. */
  readonly description: string;
  /** Default value of the parameter. If undefined, the parameter is required. */
  readonly default?: Value;
}

export type BlockParameters = Readonly<Record<string, Value>>;

export interface BlockEntry {
  /** The names that a map's `parameters` key accepts. `load` receives a validated value for each. */
  readonly parameters?: Readonly<Record<string, BlockParameter>>;
  /** Loads the block when a map uses it. The offsets in the result are relative to the block. */
  readonly load: (parameters: BlockParameters) => Promise<DeviceDefinition>;
}

export interface LinkEntry {
  /** An example URL for error messages, such as `udp://HOST:PORT`. */
  readonly usage: string;
  /**
   * Loads the link implementation when a link of this scheme is opened, so that a missing native module affects no
   * other scheme.
   */
  readonly load: () => Promise<LinkOpener>;
}

/**
 * Selects the devices that an entry applies to. With both keys, it selects the devices with `role` on that board type.
 */
export interface DeviceSelector {
  /** A registered board type. Without `role`, the selected device is the board's root. */
  readonly board?: string;
  readonly role?: Role;
}

/** A regression suite. Its factory is called with each selected device. */
export type SuiteEntry = DeviceSelector & NonNullable<BoardDefinition['suites']>[string];

/** A health check, whose inputs are relative to each selected device. */
export type HealthCheckEntry = DeviceSelector & HealthCheck;

/** A devGui tab, which lists the nodes at `paths` under each device with `role`. A path may contain wildcards. */
export interface PanelEntry {
  readonly title: string;
  readonly role: Role;
  readonly paths: readonly string[];
}

export interface Registry {
  readonly boards: EntryTable<BoardEntry>;
  readonly blocks: EntryTable<BlockEntry>;
  readonly links: EntryTable<LinkEntry>;
  readonly suites: EntryTable<SuiteEntry>;
  readonly healthChecks: EntryTable<HealthCheckEntry>;
  readonly panels: EntryTable<PanelEntry>;
}

/** A plugin's board: a device, or a definition whose keys other than `map` have defaults. */
export interface PluginBoardEntry {
  readonly load: () => Promise<DeviceDefinition | (Partial<BoardDefinition> & Pick<BoardDefinition, 'map'>)>;
}

/** The registry that a plugin receives. */
export interface PluginRegistry extends Registry {
  readonly boards: Registry['boards'] & { register(name: string, entry: PluginBoardEntry): void };
}

export type Plugin = (registry: PluginRegistry) => void | Promise<void>;

/** Pattern of a valid entry name. It excludes `.` and `/`, which identify a file name. */
const NAME_PATTERN = /^[a-z0-9][a-z0-9_-]*$/;
/** The scheme syntax of RFC 3986. */
const LINK_SCHEME_PATTERN = /^[a-z][a-z0-9+.-]*$/;

/** Runs each of the synchronous `plugins` in order. No entry is loaded. */
export function createRegistry(plugins: readonly ((registry: Registry) => void)[]): Registry {
  const registry: Registry = {
    boards: new EntryTable({ kind: 'board type', namePattern: NAME_PATTERN }),
    blocks: new EntryTable({ kind: 'block', namePattern: NAME_PATTERN }),
    links: new EntryTable({ kind: 'link scheme', namePattern: LINK_SCHEME_PATTERN }),
    suites: new EntryTable({ kind: 'suite', namePattern: NAME_PATTERN }),
    healthChecks: new EntryTable({ kind: 'health check', namePattern: NAME_PATTERN }),
    panels: new EntryTable({ kind: 'panel', namePattern: NAME_PATTERN }),
  };
  for (const plugin of plugins) plugin(registry);
  return registry;
}

/** Returns a registry with the same entries, which is independent of `registry`. */
export function copyRegistry(registry: Registry): Registry {
  const tables = Object.entries(registry).map(([key, table]: [string, EntryTable<unknown>]) => [key, table.copy()]);
  return Object.fromEntries(tables);
}
