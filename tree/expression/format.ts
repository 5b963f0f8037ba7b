// Python's format(), for the specifications that register maps use.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { formatValue } from '../model/display.ts';
import { hasSignBit, roundScaledMagnitude } from './rounding.ts';
import { EXPRESSION_LIMITS, type ExpressionValue, getMagnitude, toFloat, toInteger, toNumeric } from './values.ts';

const SPECIFICATION_PATTERN =
  /^(?:(?<fill>.)?(?<align>[<>^]))?(?<sign>[-+ ])?(?<prefix>#(?=\d*[boxX]$))?(?<zero>0)?(?<width>\d+)?(?:\.(?<precision>\d+)(?=[efg]$))?(?<type>[bdoxXefgs])?$/u;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, d: 10, x: 16, X: 16 };

function formatFixed(magnitude: number, precision: number): string {
  const digits = String(roundScaledMagnitude(magnitude, precision)).padStart(precision + 1, '0');
  return precision ? `${digits.slice(0, -precision)}.${digits.slice(-precision)}` : digits;
}

/** Returns the decimal exponent of `magnitude` after rounding to `precision + 1` significant digits. */
function getDecimalExponent(magnitude: number, precision: number): number {
  const exponent = Number(magnitude.toExponential(20).split('e')[1]);
  return exponent + String(roundScaledMagnitude(magnitude, precision - exponent)).slice(precision + 1).length;
}

function formatExponential(magnitude: number, precision: number): string {
  const exponent = getDecimalExponent(magnitude, precision);
  const digits = String(roundScaledMagnitude(magnitude, precision - exponent)).padEnd(precision + 1, '0');
  const fraction = precision ? `.${digits.slice(1)}` : '';
  return `${digits.charAt(0)}${fraction}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function formatGeneral(magnitude: number, digitCount: number): string {
  const exponent = getDecimalExponent(magnitude, digitCount - 1);
  const text =
    exponent < -4 || exponent >= digitCount
      ? formatExponential(magnitude, digitCount - 1)
      : formatFixed(magnitude, digitCount - 1 - exponent);
  return text.includes('.') ? text.replace(/\.?0*(?=e|$)/, '') : text;
}

function formatMagnitude(value: bigint | number, type: string, precision: number): string {
  const radix = RADIXES[type];
  if (radix || (!type && typeof value === 'bigint')) return getMagnitude(toInteger(value)).toString(radix);
  const magnitude = Math.abs(toFloat(value));
  if (!Number.isFinite(magnitude)) return Number.isNaN(magnitude) ? 'nan' : 'inf';
  if (type === 'f') return formatFixed(magnitude, precision);
  if (type === 'e') return formatExponential(magnitude, precision);
  return type === 'g' ? formatGeneral(magnitude, precision || 1) : formatValue({ type: 'float' }, magnitude);
}

function padText(text: string, width: number, fill: string, align: string): string {
  const fillCount = Math.max(0, width - Array.from(text).length);
  const leftCount = align === '>' ? fillCount : align === '^' ? fillCount >> 1 : 0;
  return fill.repeat(leftCount) + text + fill.repeat(fillCount - leftCount);
}

export function formatWithSpecification(value: ExpressionValue, specification: ExpressionValue = ''): string {
  const parts = typeof specification === 'string' ? SPECIFICATION_PATTERN.exec(specification)?.groups : undefined;
  const { align, sign = '', prefix, zero, fill = zero ?? ' ', width = 0, precision = 6, type = '' } = parts ?? {};
  const isText = typeof value === 'string';
  const isValidForValue = isText ? !sign && (!type || type === 's') : type !== 's';
  if (!parts || !isValidForValue || Math.max(Number(width), Number(precision)) > EXPRESSION_LIMITS.digits)
    throw new InputError(`Cannot format ${value} with the specification ${quoteString(String(specification))}.`);
  if (isText) return padText(value, Number(width), fill, align ?? '<');
  if (typeof value === 'boolean' && !specification) return value ? 'True' : 'False';
  const numeric = toNumeric(value);
  const head = (hasSignBit(numeric) ? '-' : sign.replace('-', '')) + (prefix ? `0${type}` : '');
  const magnitudeText = formatMagnitude(numeric, type, Number(precision));
  const digits = type === 'X' ? magnitudeText.toUpperCase() : magnitudeText;
  if (zero && !align) return head + digits.padStart(Number(width) - head.length, '0');
  return padText(head + digits, Number(width), fill, align ?? '>');
}
