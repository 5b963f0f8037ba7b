import { escapeControlCharacters } from '../base/text.ts';
import type { Format, Scalar, Value, ValueType } from './value.ts';

/** Formats `value` as Rogue does, without units, and with control characters escaped. */
export function formatValue(type: ValueType, value: Value): string {
  if (typeof value !== 'object') return formatScalar(type, value);
  return `[${value.map((element) => formatScalar(type, element)).join(', ')}]`;
}

/** As `formatValue`, but with full precision, for a file or an editor. */
export function formatValueExactly(type: ValueType, value: Value): string {
  return formatValue(type.format?.startsWith('.') ? { ...type, format: undefined } : type, value);
}

/** Appends the units to `text`, unless `value` is NaN. */
export function appendUnits(text: string, { units }: Partial<ValueType>, value: Value | undefined): string {
  return units === undefined || Number.isNaN(value) ? text : `${text} ${units}`.trimEnd();
}

function formatScalar(type: ValueType, value: Scalar): string {
  if (typeof value === 'string') return escapeControlCharacters(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  const format = getDisplayFormat(type);
  if (format === 'd') return String(value);
  if (format.endsWith('x')) return formatHex(value, parseInt(format) || 0);
  const number = Number(value);
  if (Number.isNaN(number) && type.isNanUnknown) return 'unknown';
  if (!Number.isFinite(number)) return Number.isNaN(number) ? 'nan' : number > 0 ? 'inf' : '-inf';
  if (format === 'repr')
    return formatShortest(type.type === 'float' && type.bits === 32 ? shortenFloat32(number) : number);
  const decimals = parseInt(format.slice(1));
  return format.endsWith('f') ? formatFixedHalfEven(number, decimals) : widenExponent(number.toExponential(decimals));
}

export function getDisplayFormat({ type, units, bits, format }: ValueType): Format {
  if (format) return format;
  if (type === 'float' || type === 'fixed') return 'repr';
  return type === 'uint' && units === undefined && bits !== undefined ? 'x' : 'd';
}

function formatHex(value: number | bigint, width: number): string {
  return value < 0 ? `-${formatHex(-value, width - 1)}` : `0x${value.toString(16).padStart(width - 2, '0')}`;
}

/** Returns the shortest decimal that rounds to the same 32-bit float: 0.1, not 0.10000000149011612. */
function shortenFloat32(value: number): number {
  if (value === 0) return value;
  for (let digits = 1; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(9));
}

function formatShortest(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  const magnitude = Math.abs(value);
  if (magnitude >= 1e16 || (magnitude < 1e-4 && magnitude > 0)) return widenExponent(value.toExponential());
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

const widenExponent = (text: string): string => text.replace(/e([+-])(\d)$/, 'e$10$2');

/** JavaScript rounds an exact tie up, and Python to even. */
function formatFixedHalfEven(value: number, decimals: number): string {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const truncated = value.toFixed(decimals + 1).replace(/\.?\d$/, '');
  return isTie && Number(truncated.at(-1)) % 2 === 0 ? truncated : value.toFixed(decimals);
}
