import { InputError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import type { DeviceLink, TimeCounter } from '../transport/link.ts';
import type { BitOrdering } from './bit-order.ts';
import type { BitField } from './codec.ts';
import type { BoardHandle, Context, Proxy } from './context.ts';
import type { Access, Argument, Effect, Identity, Severity } from './info.ts';
import type { Node } from './node.ts';
import type { Resources } from './resources.ts';
import type { FaultMetadata, Role, StageName } from './roles.ts';
import type { Value, ValueType } from './value.ts';

/** Phantom property that passes the types of `get` and `set` from a definition to its node. */
export interface Typed<V, W> {
  readonly types?: { value: V; input: W };
}

export interface CommonOptions {
  readonly hidden?: boolean;
  /** The consequence of using the node, as a sentence. The user is prompted to confirm it. */
  readonly confirm?: string;
  /** Whether writing or executing the node invalidates the axis's home position. */
  readonly losesHome?: boolean;
  /**
   * The resources that a write changes. For a value, the default is its device's resources. If a command declares none,
   * each of its writes is checked.
   */
  readonly resources?: Resources;
}

export interface ValueOptions extends CommonOptions, Pick<ValueType, 'units' | 'format' | 'min' | 'max' | 'length'> {
  readonly counter?: 'wraps' | 'saturates';
  /** Whether the value is the path of a file or a directory. */
  readonly isFilePath?: boolean;
  /** Whether configuration files include the value. The default is true for a read-write value that is not a trigger. */
  readonly config?: boolean;
  /** False excludes the value from wildcards, bulk reads, polls, snapshots and saved files. Its own path reads it. */
  readonly bulk?: boolean;
}

export interface FieldOptions extends ValueOptions, BitOrdering {
  /** The bit offset of the field, which may exceed 31. If it is specified, `bits` defaults to 1 instead of 32. */
  readonly bit?: number;
  readonly bits?: number;
  /** The distance in bits between consecutive elements of a packed array. Requires `length`. */
  readonly stride?: number;
  readonly access?: Access;
  readonly effect?: Effect;
  /** Disables the read-back check, for a field that the firmware also modifies or that reads back a different value. */
  readonly volatile?: boolean;
  /** The raw value at power-up, if known. In a packed array, it applies to each element. */
  readonly reset?: number | bigint;
  /** The path, relative to the device, of the bank selector of this field. */
  readonly selector?: string;
  readonly appliedBy?: string;
  readonly clearedBy?: string;
  /** Whether any value can be written on an idle board without side effects. The regression writes such fields. */
  readonly safe?: boolean;
}

export interface FieldDefinition<V = Value, W = unknown>
  extends Omit<FieldOptions, keyof BitField>, BitField, Typed<V, W> {
  readonly kind: 'field';
  readonly description: string;
  readonly offset: number;
  readonly access: Access;
  /** Makes the field a command: `strobe` writes `value`, `pulse` then writes 0, and `posted` expects no reply. */
  readonly command?: 'strobe' | 'pulse' | 'posted';
  /** The integer that a command writes. The default is 1. */
  readonly value?: number;
  /** Adds a health check that reports `message` while the field is nonzero. */
  readonly alarm?: { readonly message: string; readonly severity: Severity };
}

export interface DerivedDefinition<V = Value, W = unknown> extends ValueOptions, ValueType, Typed<V, W> {
  readonly kind: 'derived';
  readonly description: string;
  readonly inputs: readonly string[];
  readonly compute: (...inputs: never[]) => Value;
  /** Returns the assignments, by path, that produce `value`. May throw an InputError. */
  readonly write?: (value: never, ...writeInputs: never[]) => Readonly<Record<string, unknown>>;
  /** The paths whose values `write` receives. They are read atomically with its assignments. */
  readonly writeInputs?: readonly string[];
  /** The paths that `write` assigns, whose `confirm` applies to this value. The default is `inputs`. */
  readonly targets?: readonly string[];
}

/** A software value: stored in the tree, or read by `get` and written by `set`. */
export interface VariableDefinition<V = Value, W = unknown> extends ValueOptions, ValueType, Typed<V, W> {
  readonly kind: 'variable';
  readonly description: string;
  readonly access: Access;
  readonly initial?: Value;
  readonly get?: (context: Context) => MaybePromise<Value>;
  /** The setter. It blocks later operations on the tree, so implement a long-running action as a command. */
  readonly set?: (context: Context, value: never) => MaybePromise<unknown>;
  /** Throws an InputError for a value that `set` would reject, so that a batch fails before its first write. */
  readonly validate?: (value: never) => unknown;
}

export interface CommandDefinition extends CommonOptions, Typed<never, never> {
  readonly kind: 'command';
  readonly description: string;
  readonly argument?: Argument;
  readonly run: (context: Context, argument: never) => MaybePromise<Value | void>;
  /** Throws if `run` is certain to fail. A calling command invokes it first, without `call` if it reads the argument later. */
  readonly precheck?: (device: Node, call: { readonly argument: Value | undefined } | undefined) => void;
}

/** The view of a map from one of its devices. */
export interface DefinitionScope {
  /** Throws an InputError if the relative `path` does not exist. */
  resolveDefinition(path: string): Definition;
  /** Runs `check` after every node of the map is defined. */
  deferCheck(check: () => void): void;
}

/** A derived value or a command whose paths are resolved when its tree is built. */
export interface UnlinkedDefinition<V = Value, W = unknown> extends Pick<CommonOptions, 'resources'>, Typed<V, W> {
  readonly kind: 'unlinked';
  readonly nodeKind: 'derived' | 'command';
  /** @internal Whether `link` is known to succeed, so that opening a tree does not have to call it. */
  readonly isValidated?: boolean;
  readonly link: (name: string, scope: DefinitionScope) => DerivedDefinition | CommandDefinition;
}

export interface HealthCheck extends FaultMetadata {
  readonly name: string;
  readonly inputs: readonly string[];
  /** Returns undefined to pass, a string for an error, a `warning`, or `history` for a past fault. Include the remedy. */
  readonly judge: (...inputs: never[]) => string | { warning: string } | { history: string } | undefined;
}

export const HOOKS = {
  Initialize: 'Runs the Initialize hook of every device, in tree order',
  HardReset: 'Runs the HardReset hook of every device, in tree order',
  CountReset: 'Resets the counters of every device',
} as const;
export type HookName = keyof typeof HOOKS;

/**
 * Runs just before a field is written or fired, however the write was requested. If it throws, the field is not written.
 * The board's lock is held, so it must read the board's fields with `readField`, and access no other node.
 */
export type WriteHook = (
  context: Context,
  write: { readonly value: Value; readonly readField: (field: Node) => Promise<Value> },
) => MaybePromise<unknown>;

export interface DeviceOptions {
  /** Selects the devGui panels and status rates that display the device. */
  readonly role?: Role;
  /** The default stage of the health checks and alarms of the device and its descendants. */
  readonly stage?: StageName;
  readonly hidden?: boolean;
  /** For each hook, the name of one of the device's commands, or a callback. */
  readonly hooks?: Partial<Record<HookName, string | ((context: Context) => MaybePromise<unknown>)>>;
  /** Write hooks, keyed by field name. Each field must fit in one word. */
  readonly beforeWrite?: Readonly<Record<string, WriteHook>>;
  readonly health?: readonly HealthCheck[];
  /** The device's registers are member `index` of a bank. `selector` is a field's path, relative to the device's parent. */
  readonly bank?: { readonly selector: string; readonly index: number };
  /** The proxy through which the device is accessed. The device's offset is an address on the proxy's bus. */
  readonly via?: Proxy;
  /** The device's link, if it is not its parent's. Its offset is an address on that link. Equal links share one bus. */
  readonly link?: DeviceLink;
  /** Whether reading the device's values opens a stream or has another side effect. */
  readonly indirect?: boolean;
  /** Returns the reason why the device is unavailable on `board`, or undefined if it is available. */
  readonly unavailable?: (board: BoardHandle) => string | undefined;
  readonly longerInRogue?: readonly string[];
  /**
   * Names of children that upstream's Python defines and this firmware does not implement. An array is listed by its
   * base name. Configuration file entries for them are skipped and reported.
   */
  readonly upstreamOnly?: readonly string[];
  /**
   * The reason why the map lacks each of these children of Rogue's device. An array's base name covers every element.
   * Configuration file entries for them are skipped and reported.
   */
  readonly omitted?: Readonly<Record<string, string>>;
  /** False excludes the device and its descendants from configuration files. With `via`, the default is false. */
  readonly config?: boolean;
  /** False excludes the device from wildcards, and from the bulk reads, polls and saved files of its ancestors. */
  readonly bulk?: boolean;
  /** The resources that a write to a descendant changes. The default is the parent's, or else WHOLE_BOARD. */
  readonly resources?: Resources;
}

export interface DeviceDefinition<N extends Members = Members> extends DeviceOptions {
  readonly kind: 'device';
  readonly description: string;
  readonly offset: number;
  readonly nodes: N;
  /** Whether this map omits registers that Rogue defines for the device. */
  readonly stub?: boolean;
}

export type Definition = LinkedDefinition | UnlinkedDefinition;

export type LinkedDefinition =
  | FieldDefinition
  | DerivedDefinition
  | VariableDefinition
  | CommandDefinition
  | DeviceDefinition;

/** An array under `Lane` creates the nodes `Lane[0]`, `Lane[1]`, … */
export interface Members {
  readonly [name: string]: Definition | readonly Definition[];
}

export function forEachMember(device: DeviceDefinition, visit: (name: string, member: Definition) => void): void {
  const visitMember = (name: string, member: Definition | undefined): void => {
    if (member?.kind) return visit(name, member);
    throw new InputError(
      `${name} must be the result of a map builder, such as uint() or device(); received ${typeof member}.`,
    );
  };
  for (const name in device.nodes) {
    const member = device.nodes[name];
    if (Array.isArray(member)) member.forEach((element, index) => visitMember(`${name}[${index}]`, element));
    else visitMember(name, member as Definition);
  }
}

export interface BoardDefinition<D extends DeviceDefinition = DeviceDefinition> {
  /** The name that `--board` selects. */
  readonly type: string;
  /** Rogue's name for the root. */
  readonly rootName: string;
  /** The register access method over PCIe: the card's memory-mapped registers, or SRPv3 on one of its lanes. */
  readonly reach: 'card' | 'srp';
  /** Whether the board is a PCIe card whose PGP lanes connect to other boards. */
  readonly hasPgpLanes?: boolean;
  readonly map: D;
  /** For `simulator=true`: the source of simulated time, and the channels on which the board sends without a request. */
  readonly timeCounter?: TimeCounter;
  readonly eventChannels?: readonly number[];
  /** Detects the map of the connected board. `peek` returns undefined if the word cannot be read. */
  readonly fit?: (peek: (address: number) => Promise<number | undefined>, url: string) => Promise<DeviceDefinition>;
  readonly identity?: {
    readonly inputs: readonly string[];
    readonly judge: (...inputs: never[]) => Identity;
    /** The path of the board's uptime counter, in seconds since the last restart. */
    readonly uptime?: string;
    /** The field that identifies the board across different links. */
    readonly serialNumber?: { readonly path: string; readonly isUnique: (value: bigint) => boolean };
  };
}
