// The layout of XTC2, the LCLS-II event format: little-endian, and nothing is padded or aligned.

export const DATAGRAM = { nanoseconds: 0, seconds: 4, env: 8, root: 12, bytes: 24 } as const;
export const XTC = { source: 0, damage: 4, type: 6, extent: 8, bytes: 12 } as const;
export const XTC_TYPE = { Parent: 0, ShapesData: 1, Shapes: 2, Data: 3, Names: 4 } as const;
export const NAMES = {
  arrayCount: 0,
  detType: 4,
  detName: 260,
  detId: 516,
  alg: 772,
  version: 1028,
  segment: 1032,
  bytes: 1036,
} as const;
export const FIELD = { name: 260, type: 516, rank: 520, bytes: 524 } as const;
export const NAME_BYTES = 256;
export const SHAPE_BYTES = 20;
export const MAX_RANK = 4;
export const MAX_DATAGRAM_BYTES = 256 * 2 ** 20;

/** Service (transition) names, indexed by bits 27:24 of env. */
export const SERVICES = [
  'ClearReadout',
  'Reset',
  'Configure',
  'Unconfigure',
  'BeginRun',
  'EndRun',
  'BeginStep',
  'EndStep',
  'Enable',
  'Disable',
  'SlowUpdate',
  'Unused_11',
  'L1Accept',
] as const;
export type Service = (typeof SERVICES)[number];
export const SERVICE_MASK = 0x0f00_0000;
export const getServiceBits = (service: Service): number => SERVICES.indexOf(service) << 24;

export const DAMAGE = {
  Truncated: 0x1,
  OutOfOrder: 0x2,
  OutOfSynch: 0x4,
  /** Readers skip the children of a container with this damage. */
  Corrupted: 0x8,
  DroppedContribution: 0x10,
  MissingData: 0x20,
  TimedOut: 0x40,
  UserDefined: 0x1000,
  /** A user bit, set by `scamp repair` on an event whose deferred checks never completed. */
  Unverified: 0x4000,
  /** A user bit, set by `scamp repair` on each transition that it appends. */
  Repaired: 0x8000,
} as const;

export function listDamageNames(damage: number): string[] {
  const knownFlags = Object.entries(DAMAGE).filter(([, mask]) => damage & mask);
  const unknownBits = knownFlags.reduce((rest, [, mask]) => rest & ~mask, damage);
  return [...knownFlags.map(([name]) => name), ...(unknownBits ? [`0x${unknownBits.toString(16)}`] : [])];
}

/** Typed array constructor of each field type, ordered by type code. */
export const FIELD_ARRAYS = {
  UINT8: Uint8Array,
  UINT16: Uint16Array,
  UINT32: Uint32Array,
  UINT64: BigUint64Array,
  INT8: Int8Array,
  INT16: Int16Array,
  INT32: Int32Array,
  INT64: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
  CHARSTR: Uint8Array,
  ENUMVAL: Int32Array,
  ENUMDICT: Int32Array,
} as const;
export type FieldType = keyof typeof FIELD_ARRAYS;
export const FIELD_TYPES = Object.keys(FIELD_ARRAYS) as FieldType[];
export const getElementSize = (type: FieldType): number => FIELD_ARRAYS[type].BYTES_PER_ELEMENT;

export const READ_ELEMENT: Record<FieldType, (view: DataView, offset: number) => Element> = {
  UINT8: (view, offset) => view.getUint8(offset),
  UINT16: (view, offset) => view.getUint16(offset, true),
  UINT32: (view, offset) => view.getUint32(offset, true),
  UINT64: (view, offset) => view.getBigUint64(offset, true),
  INT8: (view, offset) => view.getInt8(offset),
  INT16: (view, offset) => view.getInt16(offset, true),
  INT32: (view, offset) => view.getInt32(offset, true),
  INT64: (view, offset) => view.getBigInt64(offset, true),
  FLOAT: (view, offset) => view.getFloat32(offset, true),
  DOUBLE: (view, offset) => view.getFloat64(offset, true),
  CHARSTR: (view, offset) => view.getUint8(offset),
  ENUMVAL: (view, offset) => view.getInt32(offset, true),
  ENUMDICT: (view, offset) => view.getInt32(offset, true),
};

export interface Field {
  readonly name: string;
  readonly type: FieldType;
  /** Number of dimensions: 0 for a scalar, and 1 for a string. */
  readonly rank: number;
  /** Fixed shape, in every event, of an array that is written in batches. */
  readonly shape?: readonly number[];
}

/** One detector's data in a datagram. psana selects its class by detType, alg and version. */
export interface Block {
  readonly detName: string;
  readonly detType: string;
  readonly detId: string;
  readonly segment: number;
  readonly alg: string;
  readonly version: readonly [number, number, number];
  readonly fields: readonly Field[];
}

/** A block as a Configure declares it. Data refers to it by `namesId`, which is `node << 8 | index`. */
export interface Names extends Block {
  readonly namesId: number;
}

export type Element = number | bigint;
export interface ArrayValue {
  readonly shape: readonly number[];
  /** Array elements in row-major order. */
  readonly elements: ArrayLike<Element>;
}
export type Value = Element | string | ArrayValue;
export type Values = Readonly<Record<string, Value>>;

export interface Stamp {
  /** Seconds since the EPICS epoch, 1990-01-01. */
  readonly seconds: number;
  readonly nanoseconds: number;
  /** The env word: readout groups in bits 15:0, the partition word's low byte in 23:16, and the service in 27:24. */
  readonly env: number;
  readonly damage?: number;
}

export const getElementCount = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

/** The size of the datagram at `offset`, whose header must be in `view`. */
export const getDatagramSize = (view: DataView, offset: number): number =>
  DATAGRAM.root + view.getUint32(offset + DATAGRAM.root + XTC.extent, true);
