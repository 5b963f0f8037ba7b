import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { formatWithSpecification } from './format.ts';
import { floorDivide, isLess, raiseToPower } from './operators.ts';
import { hasSignBit, roundScaledMagnitude } from './rounding.ts';
import {
  EXPRESSION_LIMITS,
  type ExpressionValue,
  getBitLength,
  getMagnitude,
  isTruthy,
  toFloat,
  toInteger,
  toNumeric,
} from './values.ts';

interface ExpressionFunction {
  readonly minArguments: number;
  readonly maxArguments: number;
  readonly compute: (...values: ExpressionValue[]) => ExpressionValue;
}

const defineFunction = (
  compute: ExpressionFunction['compute'],
  minArguments = 1,
  maxArguments = minArguments,
): ExpressionFunction => ({ compute, minArguments, maxArguments });

function roundToInteger(value: ExpressionValue, roundFloat: (value: number) => number): bigint {
  if (typeof value !== 'number') return toInteger(value);
  if (!Number.isFinite(value)) throw new InputError(`Cannot convert ${value} to an integer.`);
  return BigInt(roundFloat(value));
}

function convertToInteger(value: ExpressionValue): bigint {
  if (typeof value !== 'string') return roundToInteger(value, Math.trunc);
  if (!/^[-+]?\d+$/.test(value.trim())) throw new InputError(`Cannot convert ${quoteString(value)} to an integer.`);
  return BigInt(value);
}

function convertToFloat(value: ExpressionValue): number {
  if (typeof value !== 'string') return toFloat(value);
  const text = value.trim().toLowerCase();
  if (!/^[-+]?(?:nan|inf|infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)$/.test(text))
    throw new InputError(`Cannot convert ${quoteString(value)} to a float.`);
  return Number(text.replace(/inf.*/, 'Infinity'));
}

function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 ? rounded - 1 : rounded;
}

function roundValue(value: ExpressionValue, digits?: ExpressionValue): bigint | number {
  if (digits === undefined) return roundToInteger(value, roundHalfToEven);
  const digitCount = Number(toInteger(digits));
  const limit = EXPRESSION_LIMITS.digits;
  if (Math.abs(digitCount) > limit)
    throw new InputError(`The digit count of round() must be from -${limit} to ${limit}; received ${digitCount}.`);
  const numeric = toNumeric(value);
  if (typeof numeric === 'bigint' ? digitCount >= 0 : !Number.isFinite(numeric)) return numeric;
  const digitsText = `${hasSignBit(numeric) ? '-' : ''}${roundScaledMagnitude(numeric, digitCount)}`;
  if (typeof numeric === 'bigint') return BigInt(digitsText) * 10n ** BigInt(-digitCount);
  return checkFiniteResult('round', numeric, Number(`${digitsText}e${-digitCount}`));
}

/** Rejects a domain error or an overflow. An argument of NaN or +Infinity propagates. */
function checkFiniteResult(name: string, argument: number, result: number): number {
  if (Number.isFinite(result) || Number.isNaN(argument) || argument === Infinity) return result;
  throw new InputError(`${name}(${argument}) is not a finite real number.`);
}

function applyMathFunction(name: 'sqrt' | 'exp' | 'log' | 'log2' | 'log10', value: ExpressionValue): number {
  const argument = toFloat(value);
  return checkFiniteResult(name, argument, Math[name](argument));
}

function computeLogarithm(name: 'log' | 'log2' | 'log10', value: ExpressionValue): number {
  if (typeof value !== 'bigint' || Number(value) !== Infinity) return applyMathFunction(name, value);
  const shiftCount = getBitLength(value) - 64;
  return Math[name](Number(value >> BigInt(shiftCount))) + shiftCount * Math[name](2);
}

function computeLogarithmInBase(value: ExpressionValue, base?: ExpressionValue): number {
  const logarithm = computeLogarithm('log', value);
  if (base === undefined) return logarithm;
  const divisor = computeLogarithm('log', base);
  if (divisor === 0) throw new InputError('The base of log() must not be 1.');
  return logarithm / divisor;
}

function toTwosComplement(value: ExpressionValue, bits: ExpressionValue): bigint {
  const bitCount = toInteger(bits);
  const limit = EXPRESSION_LIMITS.integerBits;
  if (bitCount < 1 || bitCount > limit)
    throw new InputError(`The bit count of signed() must be from 1 to ${limit}; received ${bitCount}.`);
  return BigInt.asIntN(Number(bitCount), toInteger(value));
}

export const FUNCTIONS: ReadonlyMap<string, ExpressionFunction> = new Map(
  Object.entries({
    int: defineFunction(convertToInteger),
    float: defineFunction(convertToFloat),
    bool: defineFunction(isTruthy),
    floor: defineFunction((value) => roundToInteger(value, Math.floor)),
    ceil: defineFunction((value) => roundToInteger(value, Math.ceil)),
    round: defineFunction(roundValue, 1, 2),
    abs: defineFunction((value) => (typeof value === 'number' ? Math.abs(value) : getMagnitude(toInteger(value)))),
    min: defineFunction((...values) => values.reduce((min, value) => (isLess(value, min) ? value : min)), 2, Infinity),
    max: defineFunction((...values) => values.reduce((max, value) => (isLess(max, value) ? value : max)), 2, Infinity),
    pow: defineFunction(raiseToPower, 2),
    sqrt: defineFunction((value) => applyMathFunction('sqrt', value)),
    exp: defineFunction((value) => applyMathFunction('exp', value)),
    log: defineFunction(computeLogarithmInBase, 1, 2),
    log2: defineFunction((value) => computeLogarithm('log2', value)),
    log10: defineFunction((value) => computeLogarithm('log10', value)),
    floorDiv: defineFunction(floorDivide, 2),
    signed: defineFunction(toTwosComplement, 2),
    isFinite: defineFunction((value) => Number.isFinite(toFloat(value))),
    format: defineFunction(formatWithSpecification, 1, 2),
  }),
);
