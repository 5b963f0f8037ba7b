// A YAML map as plain objects, with the keys of map.schema.yml.
import type { DeviceLink } from '../../tree/transport/link.ts';

/** A YAML scalar. A bigint is an integer that is not a safe `number`. */
export type MapScalar = string | number | bigint | boolean;

/**
 * One step of a command: `{ PATH: literal }`, `{ PATH: { expression } }`, `sleep`, `exec`, `wait`, `read` or `when`.
 */
export type MapStep = Record<string, MapScalar | object>;

export type ValueType = 'uint' | 'int' | 'bool' | 'enum' | 'fixed' | 'float' | 'string';

/** A bit range of a field. `offset` is a multiple of 4, in bytes from the device's base address. */
export interface BitRange {
  offset: number;
  bit: number;
  bits: number;
}

/**
 * A device, field, derived value, local variable or command. Until the map is folded, each key of `nodes` is a Rogue
 * name,
 * such as `Lane[2]`, and no node has `count`, `stride` or `block`. A field has `offset`, `bit` and `bits`, or `ranges`.
 */
export interface MapNode extends Partial<BitRange> {
  description?: string;
  hidden?: boolean;
  bulk?: boolean;
  config?: boolean;
  confirm?: string;
  count?: number;
  stride?: number;

  // Keys of a device
  nodes?: Record<string, MapNode>;
  block?: string;
  /** Reason for the omission of each Rogue child node that is not in the map, by child name. */
  omitted?: Record<string, string>;
  hooks?: { Initialize?: string; HardReset?: string; CountReset?: string };
  proxy?: { type: 'axi-lite'; offset: number };
  link?: DeviceLink;

  // Keys of a field
  ranges?: BitRange[];
  type?: ValueType;
  access?: 'rw' | 'ro' | 'wo';
  kind?: 'strobe' | 'pulse' | 'posted';
  value?: number;
  byteOrder?: 'big';
  bitOrder?: 'reversed';
  encoding?: 'float16' | 'bfloat16' | 'tensorFloat32' | 'float8' | 'float6' | 'float4';
  fraction?: number;
  signed?: boolean;
  length?: number;
  strideBits?: number;
  /** Enum labels by code, in decimal or with the prefix 0x. */
  enum?: Record<string, string>;
  min?: number;
  max?: number;
  units?: string;
  format?: string;
  reset?: MapScalar;
  volatile?: boolean;
  overlap?: boolean;

  // Keys of a derived value, local variable or command
  from?: string;
  scale?: number;
  add?: number;
  expression?: string;
  write?: Record<string, string>;
  initial?: MapScalar;
  argument?: Pick<MapNode, 'type' | 'min' | 'max' | 'enum' | 'description'> & { default?: MapScalar };
  steps?: MapStep[];
}

export interface MapDocument extends MapNode {
  name: string;
  reach?: 'card' | 'srp';
  blocks?: Record<string, MapNode>;
  nodes: Record<string, MapNode>;
}

/** A node of Rogue's tree that is omitted from the map. `path` is relative to the imported class. */
export interface Omission {
  readonly path: string;
  readonly reason: string;
}
