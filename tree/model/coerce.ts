import { InputError } from '../base/errors.ts';
import { formatList, quoteString } from '../base/text.ts';
import { canStoreInteger, getStoredBitMask, hasPartialByte } from './bit-order.ts';
import { toRaw } from './codec.ts';
import { listEnumEntries } from './enum-labels.ts';
import { FLOAT_FORMATS, decodeFloat, encodeFloat } from './float-encodings.ts';
import { parseNumber, parseInteger } from './number-text.ts';
import { type Scalar, type Value, type ValueType, MAX_NUMBER_BITS } from './value.ts';

/**
 * Validates and converts every input value, from a script, a command line or a file. Strings are parsed according to
 * `type`. Nothing is clamped or wrapped: an out-of-range value throws an InputError that names `subject`.
 */
export function coerce(type: ValueType, input: unknown, subject: string): Value {
  if (type.length === undefined) return coerceScalar(type, input, subject);
  const elements: unknown = typeof input === 'string' ? input.replace(/^\s*\[|\]\s*$/g, '').split(',') : input;
  if (!isList(elements) || elements.length !== type.length) {
    const received = isList(elements) ? `${elements.length}` : formatInput(input);
    throw new InputError(`${subject} must be a list of ${type.length} values; received ${received}.`, {
      path: subject,
    });
  }
  return Array.from(elements, (element, index) => coerceScalar(type, element, `${subject}[${index}]`));
}

function isList(input: unknown): input is ArrayLike<unknown> {
  return Array.isArray(input) || ArrayBuffer.isView(input);
}

function coerceScalar(type: ValueType, input: unknown, subject: string): Scalar {
  const value = convertScalar(type, input, subject);
  if (value !== undefined) return value;
  throw new InputError(`${subject} must be ${formatAllowedValues(type)}; received ${formatInput(input)}.`, {
    path: subject,
  });
}

function convertScalar(type: ValueType, input: unknown, subject: string): Scalar | undefined {
  switch (type.type) {
    case 'uint':
    case 'int':
      return convertInteger(type, input, subject);
    case 'bool':
      return parseBoolean(input);
    case 'enum':
      return convertLabel(type, input, subject);
    case 'fixed':
    case 'float':
      return convertReal(type, input, subject);
    case 'string':
      return convertText(type, input);
  }
}

export function parseBoolean(input: unknown): boolean | undefined {
  if (typeof input === 'boolean') return input;
  const text = isScalar(input) ? String(input).trim() : '';
  if (/^(true|yes|on|(0x)?1)$/i.test(text)) return true;
  return /^(false|no|off|(0x)?0)$/i.test(text) ? false : undefined;
}

function convertInteger(type: ValueType, input: unknown, subject: string): number | bigint | undefined {
  const number = typeof input === 'string' ? parseInteger(input, subject) : input;
  if (typeof number === 'bigint' || Number.isSafeInteger(number)) {
    const integer = number as number | bigint;
    if (integer < getMinValue(type) || integer > getMaxValue(type)) return undefined;
    if (hasPartialByte(type) && !canStoreInteger(type, integer)) return undefined;
    return (type.bits ?? 0) > MAX_NUMBER_BITS ? BigInt(integer) : Number(integer) + 0;
  }
  const flag = type.bits === 1 && type.type === 'uint' ? parseBoolean(input) : undefined;
  return flag === undefined ? undefined : convertInteger(type, Number(flag), subject);
}

function convertReal(type: ValueType, input: unknown, subject: string): number | undefined {
  const number = typeof input === 'string' ? parseNumber(input, subject) : input;
  if (typeof number !== 'number' && typeof number !== 'bigint') return undefined;
  const real = Number(number);
  if (!(real >= getMinValue(type) && real <= getMaxValue(type))) return undefined;
  if (type.type === 'fixed') return Number(toRaw(type, real)) / 2 ** type.fraction!;
  if (!type.encoding) return type.bits === 32 ? Math.fround(real) : real;
  const rounded = decodeFloat(type.encoding, encodeFloat(type.encoding, real));
  if (rounded >= getMinValue(type) && rounded <= getMaxValue(type)) return rounded;
  const reason = `${subject} must be ${formatAllowedValues(type)}; received ${real}, which ${type.encoding} rounds to ${rounded}.`;
  throw new InputError(reason, { path: subject });
}

function convertLabel(type: ValueType, input: unknown, subject: string): string | undefined {
  if (!isScalar(input)) return undefined;
  const labels = type.enum!;
  if (typeof input === 'string' && Object.values(labels).includes(input)) return input;
  if (typeof input === 'string' && type.enumAliases && Object.hasOwn(type.enumAliases, input))
    return labels[type.enumAliases[input]];
  const isNumber = typeof input === 'number' || typeof input === 'bigint';
  const matches = isNumber
    ? []
    : listEnumEntries(type).filter(([, label]) => normalizeLabel(label) === normalizeLabel(String(input)));
  if (matches.length > 0) return matches.length === 1 ? labels[matches[0][0]] : undefined;
  if (typeof input === 'boolean') return undefined;
  const raw = Number(typeof input === 'string' ? parseInteger(input, subject) : input);
  return Object.hasOwn(labels, raw) ? labels[raw] : undefined;
}

/** Removes case and spaces, so that `929kHz` matches `929 kHz`. */
const normalizeLabel = (label: string): string => label.toLowerCase().replaceAll(' ', '');

function convertText({ bits }: ValueType, input: unknown): string | undefined {
  if (typeof input !== 'string' || input.includes('\0')) return undefined;
  return bits === undefined || 8 * Buffer.byteLength(input) <= bits ? input : undefined;
}

const MAX_FLOAT32 = 3.4028235e38;
const POWERS_OF_TWO = Array.from({ length: MAX_NUMBER_BITS + 1 }, (_, bits) => 2 ** bits);

const isSigned = (type: ValueType): boolean => type.type === 'int' || type.signed === true;

function getMinValue(type: ValueType): number | bigint {
  if (type.min !== undefined) return type.min;
  if (type.type === 'float') return -getMaxValue(type);
  if (!isSigned(type)) return 0;
  const { bits = MAX_NUMBER_BITS, fraction = 0 } = type;
  return bits > MAX_NUMBER_BITS ? -(1n << BigInt(bits - 1)) : -POWERS_OF_TWO[bits - 1] / 2 ** fraction;
}

function getMaxValue(type: ValueType): number | bigint {
  if (type.max !== undefined) return type.max;
  if (type.encoding) return FLOAT_FORMATS[type.encoding].max;
  if (type.type === 'float') return type.bits === 32 ? MAX_FLOAT32 : Number.MAX_VALUE;
  const { bits = MAX_NUMBER_BITS, fraction } = type;
  if (hasPartialByte(type) && !isSigned(type)) return getStoredBitMask(type);
  const valueBits = isSigned(type) ? bits - 1 : bits;
  if (bits > MAX_NUMBER_BITS) return (1n << BigInt(valueBits)) - 1n;
  return fraction ? (POWERS_OF_TWO[valueBits] - 1) / 2 ** fraction : POWERS_OF_TWO[valueBits] - 1;
}

/** The bounds of the numbers that `coerce` accepts, rounded to doubles. */
export const getValueRange = (type: ValueType): { min: number; max: number } => ({
  min: Number(getMinValue(type)),
  max: Number(getMaxValue(type)),
});

const MAX_DECIMAL_LIMIT = 2n ** 128n;

/**
 * Formats a range limit. Limits of wide fields are shown as powers of two, since they have up to 19,729 decimal digits.
 */
function formatLimit(limit: number | bigint): string {
  if (typeof limit === 'number' || (limit < MAX_DECIMAL_LIMIT && limit > -MAX_DECIMAL_LIMIT)) return String(limit);
  return limit < 0n ? `-2^${(-limit).toString(2).length - 1}` : `2^${limit.toString(2).length} - 1`;
}

const formatUnstoredBits = ({ bits = 0 }: ValueType): string =>
  bits % 8 === 7 ? 'bit 7 is' : `bits 7:${bits % 8} are`;

/** Describes the valid values of `type` as a noun phrase, such as "an integer from 0 to 255". */
export function formatAllowedValues(type: ValueType): string {
  if (type.type === 'bool') return 'true or false';
  if (type.type === 'enum') return formatList(Object.values(type.enum!).map(quoteString));
  if (type.type === 'string') return type.bits === undefined ? 'text' : `text of at most ${type.bits / 8} bytes`;
  const noun = type.type === 'uint' || type.type === 'int' ? 'an integer' : 'a number';
  if (type.max !== undefined || (type.bits !== undefined && getMaxValue(type) !== Number.MAX_VALUE)) {
    const gap = hasPartialByte(type) ? ` in which ${formatUnstoredBits(type)} 0` : '';
    return `${noun} from ${formatLimit(getMinValue(type))} to ${formatLimit(getMaxValue(type))}${gap}`;
  }
  return type.min !== undefined || type.type === 'uint' ? `${noun} of at least ${getMinValue(type)}` : noun;
}

function isScalar(input: unknown): input is Scalar {
  return ['number', 'bigint', 'boolean', 'string'].includes(typeof input);
}

function formatInput(input: unknown): string {
  if (typeof input === 'string') return /^[+-]?\d[\w.]{0,59}$/.test(input) ? input : quoteString(input);
  if (typeof input === 'number' && Number.isInteger(input) && !Number.isSafeInteger(input)) {
    return `${input} (a number of magnitude 2^53 or more is inexact: use a bigint)`;
  }
  if (isScalar(input)) return String(input);
  if (input === undefined || input === null) return 'no value';
  return isList(input) ? 'a list' : 'an object';
}
