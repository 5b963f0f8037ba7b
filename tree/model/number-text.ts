import { InputError } from '../base/errors.ts';

/** Maximum length of an integer literal: the widest field in binary, with a separator after every 4 digits. */
const MAX_NUMBER_LENGTH = 100_000;
/** Maximum length of a real literal, since the regular expression takes quadratic time. */
const MAX_REAL_LENGTH = 4096;
const INTEGER = /^([+-]?)(0x[\da-f]+|0b[01]+|0o[0-7]+|\d+)$/i;
/** Fast-path pattern that matches nearly every value in a saved configuration. */
export const SIMPLE_INTEGER = /^(?:0x[\da-f]{1,64}|[1-9]\d{0,63}|0)$/i;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Returns a bigint for an integer literal, a number for a real literal, and otherwise undefined. Throws an InputError
 * that names `subject` if Rogue parses `input` differently from its conventional meaning.
 */
export function parseNumber(input: string, subject: string): bigint | number | undefined {
  if (input.length > MAX_NUMBER_LENGTH) return undefined;
  const text = input.trim().replace(/(?<=[\da-fxo.])_+(?=[\da-f.]|$)/gi, '');
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits !== undefined) {
    const magnitude = BigInt(digits);
    if (/^0[0-7]+$/.test(digits) && magnitude > 7n) {
      const octal = BigInt(`0o${digits}`);
      const interpretations = `${sign}${magnitude} as written and ${sign}${octal} in Rogue, which reads it as octal`;
      throw new InputError(
        `${subject} received ${text}, which is ${interpretations}. Write the intended value in decimal, without a leading 0.`,
      );
    }
    return sign === '-' ? -magnitude : magnitude;
  }
  if (text.length > MAX_REAL_LENGTH) return undefined;
  if (/^[+-]?\d+(:[0-5]?\d)+(\.\d*)?$/.test(text)) {
    const parts = text.replace(/^[+-]/, '').split(':');
    const magnitude = parts.reduce((sum, part) => 60 * sum + Number(part), 0);
    const interpretations = `a time or a ratio as written and ${text[0] === '-' ? -magnitude : magnitude} in Rogue, which reads it in base 60`;
    throw new InputError(`${subject} received ${text}, which is ${interpretations}. Write a decimal number.`);
  }
  return DECIMAL.test(text) ? Number(text) : undefined;
}

/** True for an integer with thousands separators, such as `1,234,567`. */
export const isGroupedInteger = (text: string): boolean => /^[+-]?\d{1,3}(,\d{3})+$/.test(text.trim());

/** As `parseNumber`, for an integer, which may also have thousands separators or an exponent. Undefined for other text. */
export function parseInteger(input: string, subject: string): bigint | undefined {
  if (SIMPLE_INTEGER.test(input)) return BigInt(input);
  const text = input.trim();
  if (text.length <= MAX_NUMBER_LENGTH && isGroupedInteger(text)) {
    const integer = BigInt(text.replaceAll(',', ''));
    if (!/^[+-]?0/.test(text)) return integer;
    const interpretations = `a decimal fraction as written and ${integer} in Rogue`;
    throw new InputError(
      `${subject} received ${text}, which is ${interpretations}. Write an integer without a leading 0.`,
    );
  }
  const number = parseNumber(text, subject);
  if (typeof number !== 'number') return number;
  if (!Number.isInteger(number)) return undefined;
  const [mantissa, exponent] = text.replaceAll('_', '').split(/e/i);
  if (exponent === undefined) {
    if (!Number.isSafeInteger(number)) return undefined;
    const interpretations = `${number} as written and a float in Rogue, which rejects it for an integer`;
    throw new InputError(`${subject} received ${text}, which is ${interpretations}. Write ${number}.`);
  }
  // Rogue converts through a double, which may round.
  const integer = BigInt(number);
  const getSignificantDigits = (digits: string): string => digits.replace(/\D/g, '').replace(/^0+|0+$/g, '');
  if (getSignificantDigits(mantissa) === getSignificantDigits(String(integer))) return integer;
  throw new InputError(`${subject} received ${text}, which Rogue rounds to ${integer}. Write every digit.`);
}
