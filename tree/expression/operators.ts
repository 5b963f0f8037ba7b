import { InputError } from '../base/errors.ts';
import { divideIntegers, hasSignBit } from './rounding.ts';
import {
  EXPRESSION_LIMITS,
  type ExpressionValue,
  checkIntegerBits,
  getBitLength,
  getMagnitude,
  isTruthy,
  toFloat,
  toInteger,
  toNumeric,
} from './values.ts';

type BinaryOperator = (left: ExpressionValue, right: ExpressionValue) => ExpressionValue;
export type Comparison = (left: ExpressionValue, right: ExpressionValue) => boolean;

/** Creates an operator that computes in floats if either operand is a float, and otherwise in integers. */
function createArithmeticOperator(
  computeInteger: (left: bigint, right: bigint) => bigint | number,
  computeFloat: (left: number, right: number) => number,
): BinaryOperator {
  return (left, right) =>
    typeof left === 'number' || typeof right === 'number'
      ? computeFloat(toFloat(left), toFloat(right))
      : computeInteger(toInteger(left), toInteger(right));
}

function createBitwiseOperator(compute: (left: bigint, right: bigint) => bigint): BinaryOperator {
  return (left, right) => {
    const result = compute(toInteger(left), toInteger(right));
    return typeof left === 'boolean' && typeof right === 'boolean' ? result === 1n : result;
  };
}

function createOrderingOperator(
  compare: (left: bigint | number | string, right: bigint | number | string) => boolean,
): Comparison {
  return (left, right) =>
    typeof left === 'string' && typeof right === 'string'
      ? compare(left, right)
      : compare(toNumeric(left), toNumeric(right));
}

function checkDivisor<T extends bigint | number>(divisor: T): T {
  if (!isTruthy(divisor)) throw new InputError('Division by zero.');
  return divisor;
}

function checkProduct(product: bigint): bigint {
  if (!Number.isFinite(Number(product))) checkIntegerBits(getBitLength(product));
  return product;
}

function toShiftCount(value: ExpressionValue): bigint {
  const count = toInteger(value);
  if (count < 0n) throw new InputError(`A shift count must not be negative; received ${count}.`);
  return count;
}

function shiftLeft(left: ExpressionValue, right: ExpressionValue): bigint {
  const value = toInteger(left);
  const count = toShiftCount(right);
  if (!value) return 0n;
  checkIntegerBits(BigInt(getBitLength(value)) + count);
  return value << count;
}

function getIntegerModulo(dividend: bigint, divisor: bigint): bigint {
  const remainder = dividend % checkDivisor(divisor);
  return remainder && remainder < 0n !== divisor < 0n ? remainder + divisor : remainder;
}

function getFloatModulo(dividend: number, divisor: number): number {
  const remainder = dividend % checkDivisor(divisor);
  if (remainder === 0) return divisor < 0 ? -0 : 0;
  return remainder < 0 === divisor < 0 ? remainder : remainder + divisor;
}

function floorDivideFloats(dividend: number, divisor: number): number {
  const remainder = dividend % checkDivisor(divisor);
  const isRoundedUp = remainder !== 0 && remainder < 0 !== divisor < 0;
  const quotient = (dividend - remainder) / divisor - Number(isRoundedUp);
  if (quotient === 0) return hasSignBit(dividend / divisor) ? -0 : 0;
  return Math.floor(quotient) + Number(quotient - Math.floor(quotient) > 0.5);
}

function computeFloatPower(base: number, exponent: number): number {
  // ECMAScript defines these powers as NaN, and IEEE 754 as 1.
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  const power = base ** exponent;
  if (Number.isFinite(power) || !Number.isFinite(base) || !Number.isFinite(exponent)) return power;
  throw new InputError(`${base} to the power ${exponent} is not a finite real number.`);
}

function computeIntegerPower(base: bigint, exponent: bigint): bigint | number {
  if (exponent < 0n) return computeFloatPower(toFloat(base), toFloat(exponent));
  // The powers of 0, 1 and -1 depend only on the parity of a positive exponent.
  if (getMagnitude(base) <= 1n) return exponent ? base ** (2n - (exponent & 1n)) : 1n;
  checkIntegerBits(BigInt(getBitLength(base) - 1) * exponent);
  return checkProduct(base ** exponent);
}

const addNumbers = createArithmeticOperator(
  (left, right) => left + right,
  (left, right) => left + right,
);

function addValues(left: ExpressionValue, right: ExpressionValue): ExpressionValue {
  if (typeof left !== 'string' || typeof right !== 'string') return addNumbers(left, right);
  if (left.length + right.length <= EXPRESSION_LIMITS.stringLength) return left + right;
  throw new InputError(`A string result must have at most ${EXPRESSION_LIMITS.stringLength} characters.`);
}

/** Converts an integral float or a bool to an integer, so that equal numbers are identical. */
const toComparableValue = (value: ExpressionValue): ExpressionValue =>
  typeof value === 'boolean' || Number.isInteger(value) ? BigInt(value) : value;

const areValuesEqual: Comparison = (left, right) => toComparableValue(left) === toComparableValue(right);

export const raiseToPower = createArithmeticOperator(computeIntegerPower, computeFloatPower);

export const floorDivide = createArithmeticOperator(
  (dividend, divisor) => (dividend - getIntegerModulo(dividend, divisor)) / divisor,
  floorDivideFloats,
);

export const isLess = createOrderingOperator((left, right) => left < right);

export const COMPARISONS: Readonly<Record<string, Comparison>> = {
  '==': areValuesEqual,
  '!=': (left, right) => !areValuesEqual(left, right),
  '<': isLess,
  '<=': createOrderingOperator((left, right) => left <= right),
  '>': createOrderingOperator((left, right) => left > right),
  '>=': createOrderingOperator((left, right) => left >= right),
};

export const BINARY_OPERATORS: Readonly<Record<string, BinaryOperator>> = {
  '+': addValues,
  '-': createArithmeticOperator(
    (left, right) => left - right,
    (left, right) => left - right,
  ),
  '*': createArithmeticOperator(
    (left, right) => checkProduct(left * right),
    (left, right) => left * right,
  ),
  '/': createArithmeticOperator(
    (left, right) => divideIntegers(left, checkDivisor(right)),
    (left, right) => left / checkDivisor(right),
  ),
  '%': createArithmeticOperator(getIntegerModulo, getFloatModulo),
  '**': raiseToPower,
  '<<': shiftLeft,
  '>>': (left, right) => toInteger(left) >> toShiftCount(right),
  '&': createBitwiseOperator((left, right) => left & right),
  '|': createBitwiseOperator((left, right) => left | right),
  '^': createBitwiseOperator((left, right) => left ^ right),
};

export const UNARY_OPERATORS: Readonly<Record<string, (operand: ExpressionValue) => ExpressionValue>> = {
  '+': toNumeric,
  '-': (operand) => -toNumeric(operand),
  '~': (operand) => ~toInteger(operand),
  '!': (operand) => !isTruthy(operand),
};
