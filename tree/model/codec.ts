import { getStoredBitMask, hasPartialByte, isReordered, reorderBits, toUnsigned } from './bit-order.ts';
import { decodeFloat, encodeFloat } from './float-encodings.ts';
import { type Scalar, type Value, type ValueType, MAX_NUMBER_BITS } from './value.ts';

/** Contiguous bits of a split field. `offset` is in bytes. */
export interface FieldRange {
  readonly offset: number;
  readonly bit: number;
  readonly bits: number;
}

/** The bit position of a value, relative to its first word. Words and bits are little-endian. */
export interface BitField extends ValueType {
  readonly bit: number;
  readonly bits: number;
  /** The distance in bits between consecutive elements of a packed array. */
  readonly stride?: number;
  /**
   * The ranges of a split field, least significant first, relative to its first word. `bit` is then the lowest position
   * of any range, and `bits` the total width.
   */
  readonly ranges?: readonly FieldRange[];
}

/** The bits of a field that lie in one word. */
export interface WordPart {
  /** The word index, relative to the field's first word. */
  readonly index: number;
  mask: number;
  bits: number;
}

export const createLowMask = (bits: number): number => 0xffff_ffff >>> (32 - bits);

export const getRangeStart = ({ offset, bit }: FieldRange): number => 8 * offset + bit;

/** Returns the number of words from the field's first to its last, including any gaps. */
export function getWordCount({ bit, bits, length = 1, stride = bits, ranges }: BitField): number {
  if (ranges) return Math.ceil(ranges.reduce((end, range) => Math.max(end, getRangeStart(range) + range.bits), 0) / 32);
  return Math.ceil((bit + (length - 1) * stride + bits) / 32);
}

/** Lists the runs of consecutive words that contain bits of the field. `index` is relative to its first word. */
export function listWordRuns(field: BitField): { index: number; count: number }[] {
  if (!field.ranges && (field.stride ?? 0) <= 32) return [{ index: 0, count: getWordCount(field) }];
  const runs: { index: number; count: number }[] = [];
  for (const { index } of packBits(field, 0)) {
    const last = runs.at(-1);
    if (last && last.index + last.count === index) last.count++;
    else runs.push({ index, count: 1 });
  }
  return runs;
}

/** Returns the position of element `index` of a packed array. `offset` is in bytes from the array's first word. */
export function getElementPosition(
  { bit, bits, stride = bits }: BitField,
  index: number,
): { offset: number; bit: number } {
  const start = bit + index * stride;
  return { offset: 4 * (start >>> 5), bit: start & 31 };
}

export function decode(field: BitField, words: Uint32Array, firstWord: number): Value {
  const { length, stride = field.bits } = field;
  const start = 32 * firstWord + field.bit;
  if (length === undefined) return fromRaw(field, extractRaw(field, words, start));
  return Array.from({ length }, (_, index) => fromRaw(field, extractRaw(field, words, start + index * stride)));
}

/** Returns the unsigned integer in the field, or in one of its elements. `start` is the index in `words` of its lowest bit. */
export function extractRaw(field: BitField, words: Uint32Array, start: number): Raw {
  const { ranges } = field;
  const stored = ranges ? joinRanges(ranges, words, start - field.bit) : extractBits(words, start, field.bits);
  return isReordered(field) ? reorderBits(field, BigInt(stored)) : stored;
}

function joinRanges(ranges: readonly FieldRange[], words: Uint32Array, origin: number): bigint {
  return ranges.reduceRight(
    (high, range) =>
      (high << BigInt(range.bits)) | BigInt(extractBits(words, origin + getRangeStart(range), range.bits)),
    0n,
  );
}

/** Encodes a value as register bits. The value must have been validated by `coerce`. */
export function encode(field: BitField, value: Value): WordPart[] {
  return packBits(
    field,
    typeof value === 'object' ? value.map((element) => toRaw(field, element)) : toRaw(field, value),
  );
}

export type Raw = number | bigint;

/**
 * Splits `raw` into one WordPart for each word of the field, in address order. One raw value for a packed array fills
 * every element.
 */
export function packBits(field: BitField, raw: Raw | readonly Raw[]): WordPart[] {
  const { bit, bits, length, stride = bits, ranges } = field;
  const needsReordering = isReordered(field);
  if (typeof raw === 'number' && length === undefined && bit + bits <= 32 && !ranges && !needsReordering) {
    const mask = createLowMask(bits) << bit;
    return [{ index: 0, mask, bits: (raw << bit) & mask }];
  }
  const parts: WordPart[] = [];
  for (let element = 0; element < (length ?? 1); element++) {
    const integer = BigInt(typeof raw === 'object' ? raw[element] : raw);
    const stored = needsReordering ? reorderBits(field, truncateToField(field, integer)) : integer;
    if (ranges) appendRanges(parts, ranges, stored);
    else appendBits(parts, bit + element * stride, bits, stored);
  }
  return parts;
}

const truncateToField = (field: BitField, raw: bigint): bigint => toUnsigned(field, raw) & getStoredBitMask(field);

function appendRanges(parts: WordPart[], ranges: readonly FieldRange[], stored: bigint): void {
  let shift = 0;
  const slices = ranges.map((range) => {
    const slice = { start: getRangeStart(range), bits: range.bits, value: stored >> BigInt(shift) };
    shift += range.bits;
    return slice;
  });
  for (const { start, bits, value } of slices.sort((a, b) => a.start - b.start)) appendBits(parts, start, bits, value);
}

/** Adds the low `bits` of `value` at bit `start`, which must not precede the last word of `parts`. */
function appendBits(parts: WordPart[], start: number, bits: number, value: bigint): void {
  let remainingBits = value;
  for (let position = start, end = start + bits; position < end;) {
    const index = position >>> 5;
    const shift = position & 31;
    const width = Math.min(32 - shift, end - position);
    if (parts.at(-1)?.index !== index) parts.push({ index, mask: 0, bits: 0 });
    const part = parts.at(-1)!;
    part.mask |= createLowMask(width) << shift;
    part.bits |= Number(BigInt.asUintN(width, remainingBits)) << shift;
    remainingBits >>= BigInt(width);
    position += width;
  }
}

/** Returns the unsigned value: a number if the bits lie within one word, and otherwise a bigint. */
function extractBits(words: Uint32Array, start: number, bits: number): Raw {
  const first = start >>> 5;
  const shift = start & 31;
  if (shift + bits <= 32) return ((words[first] >>> shift) & createLowMask(bits)) >>> 0;
  let wide = 0n;
  for (let index = (start + bits - 1) >>> 5; index >= first; index--) wide = (wide << 32n) | BigInt(words[index]);
  return BigInt.asUintN(bits, wide >> BigInt(shift));
}

const floatView = new DataView(new ArrayBuffer(8));

export function fromRaw(field: BitField, raw: Raw): Scalar {
  switch (field.type) {
    case 'uint':
      return field.bits > MAX_NUMBER_BITS ? raw : Number(raw);
    case 'int':
      return hasPartialByte(field) ? signExtendPartialByte(BigInt(raw), field.bits) : signExtend(raw, field.bits);
    case 'bool':
      return Boolean(raw);
    case 'enum':
      return field.enum![Number(raw)] ?? `INVALID: ${raw}`;
    case 'fixed':
      return Number(field.signed ? signExtend(raw, field.bits) : raw) / 2 ** field.fraction!;
    case 'float':
      if (field.encoding) return decodeFloat(field.encoding, Number(raw));
      floatView.setBigUint64(0, BigInt(raw), true);
      return field.bits === 32 ? floatView.getFloat32(0, true) : floatView.getFloat64(0, true);
    case 'string':
      return Buffer.from(raw.toString(16).padStart(field.bits / 4, '0'), 'hex')
        .reverse()
        .toString()
        .split('\0', 1)[0];
  }
}

function signExtend(raw: Raw, bits: number): Raw {
  if (typeof raw === 'number') return (raw << (32 - bits)) >> (32 - bits);
  return bits > MAX_NUMBER_BITS ? BigInt.asIntN(bits, raw) : Number(BigInt.asIntN(bits, raw));
}

/** As in Rogue, 2^bits is subtracted once, although `raw` can be wider than `bits`. */
function signExtendPartialByte(raw: bigint, bits: number): Raw {
  const value = raw >> BigInt(bits - 1) ? raw - (1n << BigInt(bits)) : raw;
  return bits > MAX_NUMBER_BITS ? value : Number(value);
}

/** Converts a value to its raw integer. The result may be negative: `packBits` truncates it to two's complement. */
export function toRaw(field: ValueType, value: Scalar): Raw {
  switch (field.type) {
    case 'uint':
    case 'int':
      return value as Raw;
    case 'bool':
      return Number(value);
    case 'enum':
      return Number(Object.entries(field.enum!).find(([, label]) => label === value)![0]);
    case 'fixed':
      return Math.sign(value as number) * Math.round(Math.abs(value as number) * 2 ** field.fraction!) + 0;
    case 'float':
      if (field.encoding) return encodeFloat(field.encoding, value as number);
      if (field.bits === 32) floatView.setFloat32(0, value as number, true);
      else floatView.setFloat64(0, value as number, true);
      return field.bits === 32 ? floatView.getUint32(0, true) : floatView.getBigUint64(0, true);
    case 'string':
      return BigInt(
        `0x0${Buffer.from(value as string)
          .reverse()
          .toString('hex')}`,
      );
  }
}
