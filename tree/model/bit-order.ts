// Conversion between a value's bits and their order in the register.
import type { ValueType } from './value.ts';

export interface BitOrdering {
  /** `big`: the field's first byte is the value's most significant byte. */
  readonly byteOrder?: 'little' | 'big';
  /** `reversed`: the field's first bit is the value's most significant bit. */
  readonly bitOrder?: 'normal' | 'reversed';
}

type OrderedType = BitOrdering & Pick<ValueType, 'bits'>;

export const isReordered = ({ byteOrder, bitOrder }: BitOrdering): boolean =>
  byteOrder === 'big' || bitOrder === 'reversed';

/**
 * Whether a big-endian field ends in a partial byte. That byte is the value's least significant, as in Rogue, so a
 * 12-bit field stores bits 15:8 and 3:0 of its value.
 */
export const hasPartialByte = ({ byteOrder, bits = 0 }: OrderedType): boolean =>
  byteOrder === 'big' && bits > 8 && bits % 8 !== 0;

/** Returns the width of the field's value in bits. A partial byte counts as a whole one. */
export const getValueWidth = (type: OrderedType): number | undefined =>
  hasPartialByte(type) ? 8 * Math.ceil(type.bits! / 8) : type.bits;

/** Reverses the bytes or the bits of the unsigned integer `raw`. The conversion is its own inverse. */
export function reorderBits({ byteOrder, bits = 0 }: OrderedType, raw: bigint): bigint {
  if (byteOrder !== 'big') return BigInt(`0b${raw.toString(2).padStart(bits, '0').split('').reverse().join('')}`);
  const bytes = Buffer.from(raw.toString(16).padStart(2 * Math.ceil(bits / 8), '0'), 'hex');
  return BigInt(`0x${bytes.reverse().toString('hex')}`);
}

/** Returns the mask of the value's bits that the field stores. */
export function getStoredBitMask(type: OrderedType): bigint {
  const allOnes = BigInt.asUintN(type.bits ?? 0, -1n);
  return hasPartialByte(type) ? reorderBits(type, allOnes) : allOnes;
}

/** Converts a negative `raw` to two's complement at the field's width. */
export const toUnsigned = ({ bits = 0 }: OrderedType, raw: number | bigint): bigint =>
  raw < 0 ? BigInt.asUintN(bits, BigInt(raw)) : BigInt(raw);

/** Whether the field stores every set bit of `raw`. */
export const canStoreInteger = (type: OrderedType, raw: number | bigint): boolean =>
  (toUnsigned(type, raw) & ~getStoredBitMask(type)) === 0n;
