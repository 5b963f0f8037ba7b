import type { ErrorDetails } from '../base/errors.ts';
import type { FieldRange } from './codec.ts';
import type { FaultMetadata, Role, StageName } from './roles.ts';
import type { Value, ValueType } from './value.ts';

export type Access = 'rw' | 'ro' | 'wo';

/**
 * - `strobe`: a 1 fires, and the bit clears itself.
 * - `level`: acts for as long as it is set, as a reset does; so it is written separately, in assignment order.
 * - `anyWrite`: any write of the word fires it.
 * - `write1ToClear`, `write0ToClear`: a latch that this value clears and the other value does not change.
 * - `clearOnRead`, `fifo`: reading the word changes the hardware.
 */
export type Effect = 'strobe' | 'level' | 'anyWrite' | 'write1ToClear' | 'write0ToClear' | 'clearOnRead' | 'fifo';

export interface Argument extends ValueType {
  readonly description: string;
  readonly optional?: boolean;
}

/** A node's static metadata. It is serializable, so that it can be sent over a socket. */
export interface NodeInfo extends Partial<ValueType> {
  readonly kind: 'device' | 'field' | 'derived' | 'variable' | 'command';
  readonly description: string;
  /** The access mode. Undefined for devices and commands. */
  readonly access?: Access;
  readonly hidden?: boolean;
  /** The byte address on the board's bus or, behind a proxy, on the proxy's bus. */
  readonly address?: number;
  readonly bit?: number;
  readonly stride?: number;
  /** The ranges of a split field, least significant first. Their offsets are relative to `address`. */
  readonly ranges?: readonly FieldRange[];
  /** The integer that a register command writes, if it declares one. */
  readonly value?: number;
  /** False if wildcards and the bulk reads of its ancestors skip the node. Descendants do not inherit the flag. */
  readonly bulk?: boolean;
  readonly effect?: Effect;
  readonly volatile?: boolean;
  /** The raw bits at power-up. */
  readonly reset?: number | bigint;
  /** The overflow behavior of a monotonic counter. Set only for counters, for which a rate can be computed. */
  readonly counter?: 'wraps' | 'saturates';
  /** Whether the node is a setting, which configuration files save and load. */
  readonly config?: boolean;
  /** A field, relative to the node's device, that must be set to 1 for a new value to take effect. */
  readonly appliedBy?: string;
  /** The command, relative to the node's device, that clears this alarm. */
  readonly clearedBy?: string;
  readonly argument?: Argument;
  /** The consequence of using the node, if it requires confirmation. */
  readonly confirm?: string;
  /** Whether writing or executing the node invalidates the axis's home position. */
  readonly losesHome?: boolean;
  /** The device's functional role. */
  readonly role?: Role;
  /** The default stage of a device's findings, declared or inherited from its parent. */
  readonly stage?: StageName;
  /** Marks a device whose registers are unmapped or partially mapped. */
  readonly stub?: boolean;
  /**
   * Names of arrays for which Rogue defines more members than the firmware implements. Configuration files may include
   * the extra members.
   */
  readonly longerInRogue?: readonly string[];
  /**
   * Names of children that upstream's Python defines and this firmware does not implement. An array is listed by its
   * base name. Configuration files may include them.
   */
  readonly upstreamOnly?: readonly string[];
  /** The reason why the map lacks each of these children of Rogue's device. */
  readonly omitted?: Readonly<Record<string, string>>;
  /** Whether any value can be written on an idle board without side effects. The regression writes such fields. */
  readonly safe?: boolean;
  /** Rogue's name for a board's root, which paths and files may use as a prefix. Set only on that root. */
  readonly rootName?: string;
  /** On a device that has a `link`, and its descendant devices: the path of the map's first device on that link. */
  readonly addressSpace?: string;
  /**
   * Whether a read requires a write (to a bank selector or a proxy) or a stream. Wildcards skip such a node unless the
   * pattern names its device.
   */
  readonly indirect?: boolean;
  /** Whether the node is accessed through a proxy, so that a read requires writes. */
  readonly viaProxy?: boolean;
  /** The severity of a nonzero value. */
  readonly alarm?: Severity;
  /** Whether a read has a side effect, which excludes the node from polls and wildcards. */
  readonly readChanges?: boolean;
  /** Whether the value is the path of a file or a directory. A client resolves a relative path before sending it. */
  readonly isFilePath?: boolean;
  /** Whether the node is the `enable` variable of a device in a Rogue application. */
  readonly isDeviceEnable?: boolean;
  /** The reason why the node is unavailable on this link. */
  readonly unavailable?: string;
}

export type Severity = 'ok' | 'warning' | 'error';

/** The result of one health check. */
export interface Finding extends FaultMetadata {
  /** The device that declares the check. */
  readonly path: string;
  readonly name: string;
  readonly severity: Severity;
  /** The fault and its remedy. Empty if the check passed. */
  readonly message: string;
  /** Describes a past fault that is no longer detected. It does not affect the severity. */
  readonly history?: string;
  /** True if the check's inputs could not be read. `message` then contains the read error. */
  readonly unread?: boolean;
  /** The failed access, if any. The message then starts with its path and address. */
  readonly failure?: ErrorDetails;
}

/** The firmware identity that a board reports. */
export interface Identity {
  readonly image: string;
  readonly version: Value;
  readonly emulated: boolean;
  readonly upSeconds: number;
  /** The reason why the map does not match this image. Writes are rejected without `force`. */
  readonly wrongImage?: string;
  /** A warning about an unknown version or a blank image name. Writes are allowed. */
  readonly doubt?: string;
}

export interface BoardReport {
  /** The board's root. */
  readonly path: string;
  readonly type: string;
  readonly link: string;
  readonly emulated: boolean;
  /** Whether the board runs in an HDL simulator. */
  readonly simulated: boolean;
  readonly readOnly: boolean;
  readonly exclusive: boolean;
  /** The firmware identity. Undefined for a user-defined map, or if the board did not reply. */
  readonly identity?: Identity;
  /** Findings about the link, the firmware image and board restarts. */
  readonly findings: readonly Finding[];
  /** Set if the board is a linked device whose link could not be derived or opened. */
  readonly isUnavailable?: true;
}
