// Correctly rounded conversions between floats, integers and decimal digits. Ties round to even, as in Python.
import { InputError } from '../base/errors.ts';
import { getBitLength, getMagnitude } from './values.ts';

const SIGNIFICAND_BITS = 53;
const MIN_BINARY_EXPONENT = -1074;

/** Rounds the quotient of a non-negative `dividend` and a positive `divisor`. */
function roundQuotient(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = 2n * (dividend % divisor) - divisor;
  return excess > 0n || (excess === 0n && quotient & 1n) ? quotient + 1n : quotient;
}

/** Returns the float nearest to `dividend / divisor`, for integers of any width. `divisor` must be nonzero. */
export function divideIntegers(dividend: bigint, divisor: bigint): number {
  if (Number.isSafeInteger(Number(dividend)) && Number.isSafeInteger(Number(divisor)))
    return Number(dividend) / Number(divisor);
  const numerator = getMagnitude(dividend);
  const denominator = getMagnitude(divisor);
  const bitDifference = getBitLength(numerator) - getBitLength(denominator);
  const hasExtraBit = numerator << BigInt(-bitDifference) >= denominator;
  const exponent = Math.max(bitDifference + Number(hasExtraBit) - SIGNIFICAND_BITS, MIN_BINARY_EXPONENT);
  const significand =
    exponent < 0
      ? roundQuotient(numerator << BigInt(-exponent), denominator)
      : roundQuotient(numerator, denominator << BigInt(exponent));
  const magnitude = Number(significand) * 2 ** exponent;
  if (!Number.isFinite(magnitude)) throw new InputError('The quotient of the integers is too large for a float.');
  return dividend < 0n === divisor < 0n ? magnitude : -magnitude;
}

/** Rounds `abs(value) * 10 ** digitCount` to an integer. `value` must be finite. */
export function roundScaledMagnitude(value: number | bigint, digitCount: number): bigint {
  let scaled = value;
  let denominator = 1n;
  while (typeof scaled === 'number' && !Number.isInteger(scaled)) {
    scaled *= 2;
    denominator *= 2n;
  }
  const numerator = getMagnitude(BigInt(scaled));
  const powerOfTen = 10n ** BigInt(Math.abs(digitCount));
  return digitCount < 0
    ? roundQuotient(numerator, denominator * powerOfTen)
    : roundQuotient(numerator * powerOfTen, denominator);
}

/** True for a negative value, including -0. */
export const hasSignBit = (value: number | bigint): boolean => value < 0 || Object.is(value, -0);
