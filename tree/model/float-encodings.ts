// Reduced-precision floating-point formats, each with a sign bit, a biased exponent and a mantissa.

export type FloatEncoding = 'float16' | 'bfloat16' | 'tensorFloat32' | 'float8' | 'float6' | 'float4';

interface FloatFormat {
  /** The valid field widths. The first is Rogue's, and the default. */
  readonly widths: readonly number[];
  readonly exponentBits: number;
  readonly mantissaBits: number;
  /** The number of low mantissa bits that are written as 0. */
  readonly paddingBits?: number;
  /** The largest finite value. */
  readonly max: number;
  readonly hasInfinity?: boolean;
}

export const FLOAT_FORMATS: Readonly<Record<FloatEncoding, FloatFormat>> = {
  float16: { widths: [16], exponentBits: 5, mantissaBits: 10, max: 65_504, hasInfinity: true },
  bfloat16: { widths: [16], exponentBits: 8, mantissaBits: 7, max: 255 * 2 ** 120, hasInfinity: true },
  tensorFloat32: {
    widths: [32],
    exponentBits: 8,
    mantissaBits: 23,
    paddingBits: 13,
    max: 2047 * 2 ** 117,
    hasInfinity: true,
  },
  float8: { widths: [8], exponentBits: 4, mantissaBits: 3, max: 448 },
  float6: { widths: [8, 6], exponentBits: 3, mantissaBits: 2, max: 28 },
  float4: { widths: [8, 4], exponentBits: 2, mantissaBits: 1, max: 6 },
};

const getBias = (exponentBits: number): number => 2 ** (exponentBits - 1) - 1;

/** Decodes `raw`. Bits above the sign bit are ignored. */
export function decodeFloat(encoding: FloatEncoding, raw: number): number {
  const { exponentBits, mantissaBits, max, hasInfinity } = FLOAT_FORMATS[encoding];
  const sign = (raw >>> (exponentBits + mantissaBits)) & 1 ? -1 : 1;
  const exponent = (raw >>> mantissaBits) % 2 ** exponentBits;
  const mantissa = raw % 2 ** mantissaBits;
  if (hasInfinity && exponent === 2 ** exponentBits - 1) return mantissa === 0 ? sign * Infinity : NaN;
  const significand = exponent === 0 ? mantissa : mantissa + 2 ** mantissaBits;
  const magnitude = significand * 2 ** (Math.max(exponent, 1) - getBias(exponentBits) - mantissaBits);
  return !hasInfinity && magnitude > max ? NaN : sign * magnitude;
}

/**
 * Encodes `value` as Rogue does: it is rounded to a 32-bit float, and then toward zero. Only an emulator model can pass
 * NaN or a magnitude above `max`, since `coerce` rejects both.
 */
export function encodeFloat(encoding: FloatEncoding, value: number): number {
  const { exponentBits, mantissaBits, paddingBits = 0, max, hasInfinity } = FLOAT_FORMATS[encoding];
  const signBit = 2 ** (exponentBits + mantissaBits);
  if (Number.isNaN(value)) return signBit - 2 ** paddingBits;
  const sign = value < 0 || Object.is(value, -0) ? signBit : 0;
  if (hasInfinity && !Number.isFinite(value)) return sign + signBit - 2 ** mantissaBits;
  const magnitude = Math.min(Math.fround(Math.abs(value)), max);
  const minExponent = 1 - getBias(exponentBits);
  // Math.log2 is exact enough for the 24 significant bits of `magnitude`.
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), minExponent);
  const significand = Math.floor(magnitude / 2 ** (exponent - mantissaBits + paddingBits)) * 2 ** paddingBits;
  // The leading 1 of a normal significand increments the exponent field.
  return sign + (exponent - minExponent) * 2 ** mantissaBits + significand;
}
