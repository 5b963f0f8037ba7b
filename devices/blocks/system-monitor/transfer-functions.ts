// The transfer functions of SYSMONE1, from Xilinx UG580. A code is the upper 12 bits of a 16-bit register.

export const MAX_CODE = 0xfff;
const CODE_COUNT = MAX_CODE + 1;

export interface Scale {
  readonly step: number;
  readonly zero: number;
}

export const SUPPLY: Scale = { step: 3 / CODE_COUNT, zero: 0 };
export const ANALOG_INPUT: Scale = { step: 1 / CODE_COUNT, zero: 0 };
export const CELSIUS_INTERNAL_REFERENCE: Scale = { step: 501.3743 / CODE_COUNT, zero: -273.6777 };
export const CELSIUS_EXTERNAL_REFERENCE: Scale = { step: 502.9098 / CODE_COUNT, zero: -273.8195 };

export const getCelsiusScale = (isReferenceInternal: boolean): Scale =>
  isReferenceInternal ? CELSIUS_INTERNAL_REFERENCE : CELSIUS_EXTERNAL_REFERENCE;

export const decodeUnsigned = ({ step, zero }: Scale, code: number): number => code * step + zero;
export const encodeUnsigned = ({ step, zero }: Scale, value: number): number => Math.round((value - zero) / step);

const extendSign = (code: number): number => (code << 20) >> 20;
export const decodeSigned = ({ step }: Scale, code: number): number => extendSign(code) * step;

/** Decodes the two's-complement offset coefficient in the upper 10 bits of `code`. */
export const decodeOffset = (scale: Scale, code: number): number => decodeSigned(scale, code & ~0b11);

/**
 * Returns the gain error in percent. Bits 5:0 of `coefficient` are the magnitude in steps of 0.1%, and bit 6 is 1 for
 * positive.
 */
export function decodeGain(coefficient: number): number {
  const magnitude = coefficient & 0x3f;
  return (coefficient & 0x40 ? magnitude : 0 - magnitude) / 10;
}
