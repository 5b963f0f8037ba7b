// Parsers for numbers with units in options and files.
import { InputError } from './errors.ts';
import { quoteString } from './text.ts';

const QUANTITY = /^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(\p{L}*)$/iu;

/** A unit's size, as a fraction, so that `100us` is exactly 0.1 ms. */
type Scale = readonly [multiplier: number, divisor: number];

const DURATION_UNITS = new Map<string, Scale>([
  ['ns', [1, 1e6]],
  ['us', [1, 1e3]],
  ['μs', [1, 1e3]],
  ['ms', [1, 1]],
  ['s', [1e3, 1]],
  ['min', [60e3, 1]],
  ['h', [3600e3, 1]],
]);

const FREQUENCY_UNITS = new Map<string, Scale>([
  ['mHz', [1, 1e3]],
  ['Hz', [1, 1]],
  ['kHz', [1e3, 1]],
  ['MHz', [1e6, 1]],
  ['GHz', [1e9, 1]],
]);

/**
 * Parses a number with a unit, or returns undefined if `text` is invalid. Units are case-insensitive, unless two differ
 * only in case.
 */
function parseQuantity(text: string, units: ReadonlyMap<string, Scale>, defaultUnit = ''): number | undefined {
  // NFKC maps the micro sign to the Greek letter, and a no-break space to a space.
  const [, digits, explicitUnit] = QUANTITY.exec(text.normalize('NFKC').trim()) ?? [];
  if (digits === undefined) return undefined;
  const unit = explicitUnit || defaultUnit;
  if (!unit) return Number(digits) === 0 ? 0 : undefined;
  const candidates = [...units.keys()].filter((name) => name.toLowerCase() === unit.toLowerCase());
  if (candidates.length > 1 && unit === unit.toLowerCase()) {
    const alternatives = candidates.map((name) => `${digits}${name}`).join(' or ');
    throw new InputError(`${quoteString(text)} is ambiguous: write ${alternatives}.`);
  }
  const scale = units.get(
    (candidates.length > 1 ? candidates.find((name) => name[0] === unit[0]) : candidates[0]) ?? '',
  );
  const value = scale && (Number(digits) * scale[0]) / scale[1];
  return Number.isFinite(value) ? value : undefined;
}

/** Parses `250ms` or `1.5 s` into milliseconds. Without `defaultUnit`, a bare number other than 0 is an error. */
export function parseDuration(text: string, defaultUnit?: 'ms' | 's'): number {
  const durationMs = parseQuantity(text, DURATION_UNITS, defaultUnit);
  if (durationMs !== undefined) return durationMs;
  throw new InputError(
    `A duration must be a number with a unit, such as 250ms, 2s or 5min; received ${quoteString(text)}.`,
  );
}

/** Parses `10Hz` or `1.5 kHz` into hertz, or returns undefined. `mHz` and `MHz` differ, so `mhz` throws an InputError. */
export function parseFrequency(text: string, defaultUnit?: 'Hz'): number | undefined {
  return parseQuantity(text, FREQUENCY_UNITS, defaultUnit);
}
