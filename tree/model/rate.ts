import type { NodeInfo } from './info.ts';
import type { Value } from './value.ts';

export interface Sample {
  readonly value: Value | undefined;
  readonly timeMs: number;
}

/** True if a saturating counter is at its maximum value. */
export function isSaturated({ counter, bits }: NodeInfo, value: Value | undefined): boolean {
  if (counter !== 'saturates' || bits === undefined) return false;
  return typeof value === 'bigint' ? value === BigInt.asUintN(bits, -1n) : Number(value) === 2 ** bits - 1;
}

/**
 * Returns the counter's increment, or undefined if it is indeterminate. A decrease is treated as a wraparound if the
 * modular increment is less than half the counter's range, and otherwise as a reset.
 */
export function getCountDelta(info: NodeInfo, previous: Value, current: Value): number | undefined {
  const delta =
    typeof current === 'bigint' ? Number(current - (previous as bigint)) : Number(current) - Number(previous);
  if (delta >= 0) return delta;
  if (typeof current === 'bigint' && info.counter === 'wraps' && info.bits !== undefined) {
    const wrappedDelta = BigInt.asIntN(info.bits, current - (previous as bigint));
    return wrappedDelta > 0n ? Number(wrappedDelta) : undefined;
  }
  const range = 2 ** (info.bits ?? Infinity);
  return info.counter === 'wraps' && delta + range < range / 2 ? delta + range : undefined;
}

/** The rate in hertz. Undefined for a non-counter, and across a reset or saturation. */
export function computeRate(info: NodeInfo, previous: Sample, current: Sample): number | undefined {
  if (!info.counter || previous.value === undefined || current.value === undefined) return undefined;
  if (!(current.timeMs > previous.timeMs) || isSaturated(info, current.value)) return undefined;
  const counts = getCountDelta(info, previous.value, current.value);
  return counts === undefined ? undefined : (1000 * counts) / (current.timeMs - previous.timeMs);
}

/**
 * Formats a counter's rate. For a counter of 16 bits or fewer, it is a lower bound, since a wrap between two reads is
 * undetectable.
 */
export function formatCounterRate({ counter, bits = Infinity }: NodeInfo, hertz: number): string {
  return `${counter === 'wraps' && bits <= 16 && hertz > 0 ? '>=' : ''}${formatRate(hertz)}`;
}

/** Formats `hertz` with an SI prefix and 4 significant digits, as in `928.6 kHz`. */
export function formatRate(hertz: number): string {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.abs(hertz)) / 3)));
  return `${Number((hertz / 1000 ** power).toPrecision(4))} ${['', 'k', 'M', 'G'][power]}Hz`;
}
