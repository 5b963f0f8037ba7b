// The shape of a user map after schema validation.
import type { HookName } from '../model/definition.ts';
import type { Role, StageName } from '../model/index.ts';
import type { DeviceLink } from '../transport/link.ts';
import type { SoftwareSpec } from './user-software.ts';

export interface NodeSpec extends SoftwareSpec {
  readonly count?: number;
  readonly nodes?: Readonly<Record<string, NodeSpec>>;
  readonly block?: string;
  readonly parameters?: Readonly<Record<string, string>>;
  readonly include?: string;
  readonly hooks?: Partial<Record<HookName, string>>;
  readonly role?: Role;
  readonly stage?: StageName;
  readonly bank?: string;
  readonly link?: DeviceLink;
  readonly proxy?: { readonly type: 'axi-lite'; readonly offset: number };
  readonly omitted?: Readonly<Record<string, string>>;
}

export interface MapSpec extends NodeSpec {
  readonly name?: string;
  readonly reach?: 'card' | 'srp';
  readonly blocks?: Readonly<Record<string, NodeSpec>>;
}

/** A validated map file. A problem is reported at `owner[key]`, or at `owner` if `key` is undefined. */
export interface MapFile {
  readonly path: string;
  readonly data: MapSpec;
  /** Whether `data` has already passed every check as a board, so that building it again requires none. */
  readonly isValidBoard?: boolean;
  reportProblem(owner: object, key: string | undefined, message: string): void;
  captureProblem<R>(owner: object, key: string | undefined, operation: () => R): R | undefined;
  assertNoProblems(): void;
}

/** The keys that a device passes to its definition unchanged. Where a block is used, they override the block's. */
export const DEVICE_OPTION_KEYS = ['description', 'hidden', 'bulk', 'config', 'role', 'stage'] as const;
/** The keys that position a device in its parent, which a block's definition cannot have. */
const PLACEMENT_KEYS = ['offset', 'count', 'stride', 'bank', 'proxy', 'link'];

/** Returns the key that provides the children of `spec`, or undefined if it is not a device. */
export function getContentKey(spec: NodeSpec): 'nodes' | 'block' | 'include' | undefined {
  if (spec.nodes !== undefined) return 'nodes';
  if (spec.block !== undefined) return 'block';
  return spec.include === undefined ? undefined : 'include';
}

export const isPlacementKey = (key: string): boolean => PLACEMENT_KEYS.includes(key);

/** Returns the allowed keys of `spec`, starting with its content key, or undefined if it is not a device. */
export function getDeviceKeys(spec: NodeSpec): readonly string[] | undefined {
  const contentKey = getContentKey(spec);
  if (!contentKey) return undefined;
  const keys = [contentKey, ...DEVICE_OPTION_KEYS, ...PLACEMENT_KEYS, 'hooks', 'omitted', 'safe'];
  return contentKey === 'block' ? [...keys, 'parameters'] : keys;
}
