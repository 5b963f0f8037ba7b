import type { PythonValue } from './description.ts';

/** Converts a Python scalar: an int to a bigint, and a float to a number. Returns undefined for any other type. */
export function decodeScalar(value: PythonValue | undefined): bigint | number | boolean | string | undefined {
  if (value === null || typeof value !== 'object') return value ?? undefined;
  if ('int' in value) return BigInt(value.int);
  return 'float' in value ? Number(value.float.replace('inf', 'Infinity')) : undefined;
}

/** Converts an int, a bool or an integral float, which Python treats as equal. Returns undefined for any other value. */
export function decodeInteger(value: PythonValue | undefined): bigint | undefined {
  const scalar = decodeScalar(value);
  return typeof scalar === 'bigint' || typeof scalar === 'boolean' || Number.isInteger(scalar)
    ? BigInt(scalar!)
    : undefined;
}
