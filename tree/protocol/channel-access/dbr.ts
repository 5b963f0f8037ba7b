// Channel Access's DBR types. Types 0 to 34 are 7 base types, each plain or with status, time, graphic or control data.
import type { Timestamp } from '../../base/pulse-time.ts';
import { decodeText } from './messages.ts';

export const Base = { string: 0, short: 1, float: 2, enum: 3, char: 4, long: 5, double: 6 } as const;
const Form = { plain: 0, status: 1, time: 2, graphic: 3, control: 4, acknowledgement: 5 } as const;
const BASE_COUNT = 7;
/** Number of DBR types that carry a value. These types can be both read and written. */
export const VALUE_TYPE_COUNT = 35;
export const TIME_DOUBLE = BASE_COUNT * Form.time + Base.double;
export const STSACK_STRING = 37;
export const CLASS_NAME = 38;

export const Severity = { none: 0, minor: 1, major: 2, invalid: 3 } as const;
export const Alarm = {
  none: 0,
  hihi: 3,
  high: 4,
  lolo: 5,
  low: 6,
  state: 7,
  comm: 9,
  timeout: 10,
  soft: 15,
  undefined: 17,
  disable: 18,
} as const;

export const STRING_BYTES = 40;
export const MAX_STATES = 16;
export const STATE_BYTES = 26;
const UNITS_BYTES = 8;

export interface Range {
  readonly min: number;
  readonly max: number;
}

/**
 * Alarm thresholds. A value at or beyond `hihi` or `lolo` is a major alarm; at or beyond `high` or `low`, a minor
 * alarm.
 */
export type AlarmLimits = Readonly<Partial<Record<'hihi' | 'high' | 'low' | 'lolo', number>>>;

export interface Metadata {
  /** The native base type. */
  readonly base: number;
  readonly count: number;
  readonly recordType?: string;
  readonly description?: string;
  readonly units?: string;
  readonly precision?: number;
  /**
   * Enum labels. The graphic and control types carry the first MAX_STATES labels; string conversion uses all labels.
   */
  readonly states?: readonly string[];
  readonly displayRange?: Range;
  readonly controlRange?: Range;
  readonly alarmLimits?: AlarmLimits;
}

/** EPICS clients treat equal display or control limits as unset. */
export const UNSET_RANGE: Range = { min: 0, max: 0 };

export interface Sample extends Timestamp {
  readonly values: readonly (number | string)[];
  readonly alarm: number;
  readonly severity: number;
}

interface BaseLayout extends Range {
  readonly elementBytes: number;
  readonly method: 'Int16BE' | 'FloatBE' | 'UInt16BE' | 'UInt8' | 'Int32BE' | 'DoubleBE';
  /** The byte offset of the first element, by form. */
  readonly offsets: readonly number[];
}

const BASE_LAYOUTS: readonly BaseLayout[] = [
  { elementBytes: STRING_BYTES, method: 'UInt8', min: 0, max: 0, offsets: [0, 4, 12, 4, 4, 8] },
  { elementBytes: 2, method: 'Int16BE', min: -(2 ** 15), max: 2 ** 15 - 1, offsets: [0, 4, 14, 24, 28] },
  { elementBytes: 4, method: 'FloatBE', min: -Infinity, max: Infinity, offsets: [0, 4, 12, 40, 48] },
  { elementBytes: 2, method: 'UInt16BE', min: 0, max: 2 ** 16 - 1, offsets: [0, 4, 14, 422, 422] },
  { elementBytes: 1, method: 'UInt8', min: 0, max: 255, offsets: [0, 5, 15, 19, 21] },
  { elementBytes: 4, method: 'Int32BE', min: -(2 ** 31), max: 2 ** 31 - 1, offsets: [0, 4, 12, 36, 44] },
  { elementBytes: 8, method: 'DoubleBE', min: -Infinity, max: Infinity, offsets: [0, 8, 16, 64, 80] },
];

function splitType(type: number): { base: number; form: number } {
  if (type === STSACK_STRING) return { base: Base.string, form: Form.acknowledgement };
  if (type === CLASS_NAME) return { base: Base.string, form: Form.plain };
  return { base: type % BASE_COUNT, form: Math.floor(type / BASE_COUNT) };
}

/** Whether a client can read `type`. Types 35 and 36 acknowledge an alarm, and are write-only. */
export const isReadableType = (type: number): boolean =>
  type < VALUE_TYPE_COUNT || type === STSACK_STRING || type === CLASS_NAME;

export const isFloatingPoint = (base: number): boolean => base === Base.float || base === Base.double;

export function getDbrSize(type: number, count: number): number {
  const { base, form } = splitType(type);
  return BASE_LAYOUTS[base].offsets[form] + count * BASE_LAYOUTS[base].elementBytes;
}

function formatElement(value: number | string, { base, states, precision = 0 }: Metadata): string {
  if (typeof value === 'string' || !isFloatingPoint(base)) return states?.[value as number] ?? String(value);
  return Math.abs(value) < 1e16 ? value.toFixed(precision) : String(value);
}

function writeLimits(bytes: Buffer, base: number, form: number, metadata: Metadata): void {
  const { units = '', precision = 0, displayRange = UNSET_RANGE, controlRange = UNSET_RANGE } = metadata;
  const { elementBytes, method, min, max } = BASE_LAYOUTS[base];
  // An integer has no NaN. An IOC sends 0, which a client cannot distinguish from a limit of 0.
  const unset = isFloatingPoint(base) ? { min: NaN, max: NaN } : { min, max };
  const { hihi = unset.max, high = unset.max, low = unset.min, lolo = unset.min } = metadata.alarmLimits ?? {};
  const limits = [displayRange.max, displayRange.min, hihi, high, low, lolo];
  if (form === Form.control) limits.push(controlRange.max, controlRange.min);
  const unitsOffset = isFloatingPoint(base) ? 8 : 4;
  if (isFloatingPoint(base)) bytes.writeInt16BE(precision, 4);
  bytes.write(units, unitsOffset, UNITS_BYTES - 1);
  for (const [index, limit] of limits.entries()) {
    // Math.min can set the sign bit of a NaN, which clients print as "-nan".
    const clipped = isFloatingPoint(base) ? limit : Math.max(min, Math.min(limit, max));
    bytes[`write${method}`](clipped, unitsOffset + UNITS_BYTES + index * elementBytes);
  }
}

function writeStates(bytes: Buffer, { states = [] }: Metadata): void {
  bytes.writeInt16BE(Math.min(states.length, MAX_STATES), 4);
  for (const [index, state] of states.slice(0, MAX_STATES).entries())
    bytes.write(state, 6 + index * STATE_BYTES, STATE_BYTES - 1);
}

/** Writes the status, time, graphic or control data that precede the elements. */
function writePrefix(bytes: Buffer, base: number, form: number, sample: Sample, metadata: Metadata): void {
  if (form === Form.plain) return;
  bytes.writeUInt16BE(sample.alarm, 0);
  bytes.writeUInt16BE(sample.severity, 2);
  if (form === Form.time) {
    bytes.writeUInt32BE(sample.seconds, 4);
    bytes.writeUInt32BE(sample.nanoseconds, 8);
  } else if (form === Form.acknowledgement) {
    // As in a record whose ACKT (at offset 4) is NO: the unacknowledged severity equals the current severity.
    bytes.writeUInt16BE(sample.severity, 6);
  } else if (form === Form.graphic || form === Form.control) {
    if (base === Base.enum) writeStates(bytes, metadata);
    else if (base !== Base.string) writeLimits(bytes, base, form, metadata);
  }
}

/**
 * Encodes a DBR payload. Returns undefined if a value is outside the range of `type`: it is never wrapped or clipped.
 */
export function encodeDbr(type: number, count: number, sample: Sample, metadata: Metadata): Buffer | undefined {
  const { base, form } = splitType(type);
  const { elementBytes, method, min, max, offsets } = BASE_LAYOUTS[base];
  const bytes = Buffer.alloc(getDbrSize(type, Math.max(count, 1)));
  writePrefix(bytes, base, form, sample, metadata);
  const values = type === CLASS_NAME ? [metadata.recordType ?? ''] : sample.values.slice(0, count);
  for (const [index, value] of values.entries()) {
    const offset = offsets[form] + index * elementBytes;
    const number = value === '' ? NaN : isFloatingPoint(base) ? Number(value) : Math.trunc(Number(value));
    if (base === Base.string) bytes.write(formatElement(value, metadata), offset, STRING_BYTES - 1);
    else if ((number >= min && number <= max) || (isFloatingPoint(base) && typeof value === 'number'))
      bytes[`write${method}`](number, offset);
    else return undefined;
  }
  return bytes;
}

/**
 * Decodes a DBR payload, or returns undefined if it is too short. A single string may be truncated to its padded
 * length.
 */
export function decodeDbr(type: number, count: number, payload: Buffer): Sample | undefined {
  const { base, form } = splitType(type);
  const { elementBytes, method, offsets } = BASE_LAYOUTS[base];
  const optionalBytes = base === Base.string && count === 1 ? STRING_BYTES - 1 : 0;
  if (payload.length < getDbrSize(type, count) - optionalBytes) return undefined;
  const values = Array.from({ length: count }, (_, index) => {
    const offset = offsets[form] + index * elementBytes;
    return base === Base.string
      ? decodeText(payload.subarray(offset, offset + elementBytes))
      : payload[`read${method}`](offset);
  });
  return {
    values,
    alarm: form === Form.plain ? 0 : payload.readUInt16BE(0),
    severity: form === Form.plain ? 0 : payload.readUInt16BE(2),
    seconds: form === Form.time ? payload.readUInt32BE(4) : 0,
    nanoseconds: form === Form.time ? payload.readUInt32BE(8) : 0,
  };
}
