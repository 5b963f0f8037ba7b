// Split fields: those that consist of several bit ranges.
import { type BitField, type FieldRange, getRangeStart } from './codec.ts';
import type { FieldOptions } from './definition.ts';
import { createSpecError } from './field-limits.ts';

/** One range of a split field. `offset` is relative to the device. `bits` defaults to 32, or to 1 if `bit` is specified. */
export interface RangeOptions {
  readonly offset: number;
  readonly bit?: number;
  readonly bits?: number;
}

/** The byte offset of a field in its device, or its bit ranges, least significant first. */
export type FieldPosition = number | readonly RangeOptions[];

/** Returns the position of a split field, with `ranges` relative to its lowest word. `options.bits` must be the total width, if specified. */
export function resolveRanges(
  declaredRanges: readonly RangeOptions[],
  options: Pick<FieldOptions, 'bit' | 'bits'>,
): Pick<BitField, 'bit' | 'bits' | 'ranges'> & { offset: number } {
  const ranges = declaredRanges.map(normalizeRange);
  if (ranges.length === 0) throw createSpecError('ranges', 'A split field must have at least 1 range; received 0.');
  const bits = ranges.reduce((sum, range) => sum + range.bits, 0);
  if (options.bit !== undefined) throw createSpecError('bit', 'A field with ranges cannot have "bit".');
  if (options.bits !== undefined && options.bits !== bits)
    throw createSpecError(
      'bits',
      `"bits" must equal the total width of the ranges, ${bits}; received ${options.bits}.`,
    );
  const { offset, bit } = ranges.reduce((lowest, range) =>
    getRangeStart(range) < getRangeStart(lowest) ? range : lowest,
  );
  return { offset, bit, bits, ranges: ranges.map((range) => ({ ...range, offset: range.offset - offset })) };
}

function normalizeRange(range: RangeOptions): FieldRange {
  const { offset, bit = 0, bits = range.bit === undefined ? 32 : 1 } = range;
  if (![offset / 4, bit, bits - 1].every((number) => Number.isInteger(number) && number >= 0)) {
    const rule = 'a word-aligned offset, a bit of at least 0 and a width of at least 1';
    throw createSpecError('ranges', `A range must have ${rule}; received offset ${offset}, bit ${bit}, bits ${bits}.`);
  }
  return { offset: offset + 4 * (bit >>> 5), bit: bit & 31, bits };
}
