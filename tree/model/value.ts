import type { BitOrdering } from './bit-order.ts';
import type { FloatEncoding } from './float-encodings.ts';

/** A scalar value: a number for integers of up to 53 bits, a bigint for wider ones, and the label for an enum. */
export type Scalar = number | bigint | boolean | string;
export type Value = Scalar | readonly Scalar[];

export const MAX_NUMBER_BITS = 53;

export type TypeName = 'uint' | 'int' | 'bool' | 'enum' | 'fixed' | 'float' | 'string';

/**
 * A Python-style format: `x` and `08x` are hex with a `0x` prefix, `.3f` and `.3e` have 3 decimals, and `repr` formats
 * 1 as `1.0`.
 */
export type Format = 'd' | 'x' | `0${number}x` | `.${number}f` | `.${number}e` | 'repr';

/** The type, range and display format of a node's value or a command's argument. */
export interface ValueType extends BitOrdering {
  readonly type: TypeName;
  /** The width in bits of the field, or of one element of a packed array. Undefined for a software value. */
  readonly bits?: number;
  readonly enum?: Readonly<Record<number, string>>;
  /** The code that each repeated label selects. In `enum`, such a label has its code appended. */
  readonly enumAliases?: Readonly<Record<string, number>>;
  /** The format of a float that is not IEEE 754 binary32 or binary64. */
  readonly encoding?: FloatEncoding;
  /** Fixed-point: the number of fractional bits. */
  readonly fraction?: number;
  readonly signed?: boolean;
  readonly min?: number;
  readonly max?: number;
  /** The number of elements of a packed array. */
  readonly length?: number;
  readonly units?: string;
  readonly format?: Format;
  /** If set, NaN denotes an unmeasured value, and is displayed as `unknown`. */
  readonly isNanUnknown?: boolean;
}

export function isSameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b || Object.is(a, b);
  return a.length === b.length && a.every((element, index) => isSameValue(element, b[index]));
}

export type JsonValue = number | boolean | string | JsonValue[];

/**
 * Converts a value for JSON. Integers above 2^53, NaN and infinity become strings, since JSON cannot represent them.
 */
export function toJsonValue(value: Value): JsonValue {
  if (typeof value === 'object') return value.map(toJsonValue);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/** Creates the labels of an enum whose raw values are consecutive from 0. */
export const createEnumLabels = (names: readonly string[]): Record<number, string> =>
  Object.fromEntries(names.entries());
