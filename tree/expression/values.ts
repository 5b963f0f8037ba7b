import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';

/** An operand or result. A `bigint` is Python's `int`, and a `number` is its `float`. */
export type ExpressionValue = bigint | number | boolean | string;

export const EXPRESSION_LIMITS = {
  length: 16_384,
  depth: 256,
  /**
   * Maximum integer width in bits: twice the maximum field width, so that the product of any two fields is
   * representable.
   */
  integerBits: 131_072,
  stringLength: 65_536,
  /** Maximum width and precision in `format`, and digit count in `round`. */
  digits: 1000,
} as const;

/** Thrown if an operation does not accept an operand's type, regardless of the operand's value. */
export class OperandTypeError extends InputError {}

/** Converts a bool to an integer, and rejects a string. */
export function toNumeric(value: ExpressionValue): bigint | number {
  if (typeof value === 'string')
    throw new OperandTypeError(`Expected a number; received the string ${quoteString(value)}.`);
  return typeof value === 'boolean' ? BigInt(value) : value;
}

export function toInteger(value: ExpressionValue): bigint {
  const numeric = toNumeric(value);
  if (typeof numeric === 'bigint') return numeric;
  throw new OperandTypeError(`Expected an integer; received the float ${numeric}. Convert it with int() or round().`);
}

export function toFloat(value: ExpressionValue): number {
  const numeric = toNumeric(value);
  if (typeof numeric === 'number') return numeric;
  const converted = Number(numeric);
  if (Number.isFinite(converted)) return converted;
  throw new InputError(`An integer of ${getBitLength(numeric)} bits is too large for a float.`);
}

/** Returns Python's truth value of `value`, in which NaN is true. */
export const isTruthy = (value: ExpressionValue): boolean => (typeof value === 'number' ? value !== 0 : Boolean(value));

export const getMagnitude = (value: bigint): bigint => (value < 0n ? -value : value);

export function getBitLength(value: bigint): number {
  const digits = getMagnitude(value).toString(16);
  return 4 * digits.length + 28 - Math.clz32(Number.parseInt(digits.charAt(0), 16));
}

export function checkIntegerBits(bitCount: number | bigint): void {
  if (bitCount > EXPRESSION_LIMITS.integerBits)
    throw new InputError(`An integer result must have at most ${EXPRESSION_LIMITS.integerBits} bits.`);
}
