// Converts a RemoteVariable to a field.
import { InputError } from '../../tree/base/errors.ts';
import { MAX_NUMBER_BITS } from '../../tree/model/value.ts';
import type { RemoteDescription } from './description.ts';
import type { BitRange, MapNode, ValueType } from './map-node.ts';
import { decodeInteger, decodeScalar } from './python-value.ts';

interface Model extends Pick<MapNode, 'encoding' | 'signed' | 'bitOrder'> {
  readonly type: ValueType;
  /** The default `maximum` of a float in Rogue. */
  readonly limit?: number;
}

/** Rogue's models by class name, without the suffix `BE`. */
const MODELS = new Map<string, Model>([
  ['UInt', { type: 'uint' }],
  ['UIntReversed', { type: 'uint', bitOrder: 'reversed' }],
  ['Int', { type: 'int' }],
  ['Bool', { type: 'bool' }],
  ['String', { type: 'string' }],
  ['Fixed', { type: 'fixed', signed: true }],
  ['UFixed', { type: 'fixed' }],
  ['Float', { type: 'float', limit: 3.4e38 }],
  ['Double', { type: 'float', limit: Infinity }],
  ['Float16', { type: 'float', encoding: 'float16', limit: 65_504 }],
  ['BFloat16', { type: 'float', encoding: 'bfloat16', limit: 3.3895313892515355e38 }],
  ['TensorFloat32', { type: 'float', encoding: 'tensorFloat32', limit: 3.4011621342146535e38 }],
  ['Float8', { type: 'float', encoding: 'float8', limit: 448 }],
  ['Float6', { type: 'float', encoding: 'float6', limit: 28 }],
  ['Float4', { type: 'float', encoding: 'float4', limit: 6 }],
]);

/** Callback for a definition error in the pyrogue class that the conversion worked around. */
export type MistakeListener = (message: string) => void;

const getValueBits = ({ numValues, valueBits, bitSize }: RemoteDescription): number =>
  numValues > 0 ? valueBits : bitSize.reduce((sum, bits) => sum + bits);

/** Returns the word-aligned position of a RemoteVariable or RemoteCommand in its device. */
export function locateField(variable: RemoteDescription): MapNode {
  const { offset, bitOffset, bitSize, numValues, valueBits, valueStride } = variable;
  const spans: { start: number; bits: number }[] = [];
  for (const [index, bit] of bitOffset.entries()) {
    const start = 8 * offset + bit;
    const previous = spans.at(-1);
    if (previous && previous.start + previous.bits === start) previous.bits += bitSize[index];
    else spans.push({ start, bits: bitSize[index] });
  }
  const ranges = spans.map(({ start, bits }): BitRange => ({
    offset: 4 * Math.floor(start / 32),
    bit: start % 32,
    bits,
  }));
  if (ranges.length > 1) return { ranges };
  if (numValues === 0) return ranges[0];
  return { ...ranges[0], bits: valueBits, length: numValues, strideBits: valueStride };
}

/** Returns the `format` of Python's `disp`, or undefined if it is the default or has no equivalent. */
export function convertFormat(disp: string, type: ValueType, hasHexDefault: boolean): string | undefined {
  const [, width, decimals, code = ''] = /\{\d*:?[^{}\da-z.]*(\d*)[_,]?(?:\.(\d{1,2}))?([a-z])?\}/i.exec(disp) ?? [];
  if (type === 'float' || type === 'fixed')
    return decimals && /[fe]/i.test(code) ? `.${Number(decimals)}${code.toLowerCase()}` : undefined;
  if ((type !== 'uint' && type !== 'int') || width === undefined) return undefined;
  // A zero-padded width includes the prefix 0x only in Python's alternate form.
  if (/x/i.test(code) && /^0\d{1,2}$/.test(width)) return `0${Number(width) + (disp.includes('#') ? 0 : 2)}x`;
  const isHex = /[xbo]/i.test(code);
  return isHex === hasHexDefault ? undefined : isHex ? 'x' : 'd';
}

function convertEnum(variable: RemoteDescription, { type }: Model, onMistake: MistakeListener): MapNode['enum'] {
  if (!variable.enum) return undefined;
  if (type !== 'uint' && type !== 'int' && type !== 'bool') return void onMistake(`dropped the enum of a ${type}`);
  const bits = getValueBits(variable);
  const labels = new Map<number, string>();
  const invalidCodes: string[] = [];
  for (const [key, label] of variable.enum) {
    const code = decodeInteger(key);
    const raw = code === undefined ? undefined : BigInt.asUintN(bits, code);
    const isValid =
      raw !== undefined && raw <= Number.MAX_SAFE_INTEGER && code === (type === 'int' ? BigInt.asIntN(bits, raw) : raw);
    if (isValid && label !== '') labels.set(Number(raw), label);
    else if (!isValid) invalidCodes.push(String(decodeScalar(key)));
  }
  if (invalidCodes.length > 0) {
    const others = invalidCodes.length > 1 ? ` and ${invalidCodes.length - 1} more` : '';
    onMistake(`dropped the enum code ${invalidCodes[0]}${others}, which ${bits} bits cannot represent`);
  }
  if (labels.size === 0) return undefined;
  // A duplicate label resolves to its last code. A JavaScript object sorts decimal keys, but keeps hex keys in
  // insertion order.
  const isAscending = [...labels.keys()].every((code, index, codes) => index === 0 || code > codes[index - 1]);
  const isOrderSignificant = !isAscending && new Set(labels.values()).size < labels.size;
  return Object.fromEntries(
    Array.from(labels, ([code, label]) => [isOrderSignificant ? `0x${code.toString(16)}` : code, label]),
  );
}

/** Returns the limits that are narrower than the range of the type. */
function convertLimits(variable: RemoteDescription, model: Model, onMistake: MistakeListener): MapNode {
  const { type, signed, limit } = model;
  const bits = getValueBits(variable);
  const step = type === 'fixed' ? 2 ** -variable.binPoint : 1;
  const isSigned = signed ?? type === 'int';
  const span = 2 ** (isSigned ? bits - 1 : bits) * step;
  const typeMin = limit ? -limit : isSigned ? -span : 0;
  const typeMax = limit ?? span - step;
  let min = Number(decodeScalar(variable.minimum) ?? typeMin);
  let max = Number(decodeScalar(variable.maximum) ?? typeMax);
  // Rogue checks no range if both limits are 0.
  if (min === 0 && max === 0) return {};
  if (type === 'uint' || type === 'int') {
    min = Math.ceil(min);
    max = Math.floor(max);
  }
  if (!(min <= max)) {
    onMistake(`dropped the limits, since the minimum ${min} exceeds the maximum ${max}`);
    return {};
  }
  const isExactBound = (bound: number): boolean => type === 'float' || Math.abs(bound) < 2 ** MAX_NUMBER_BITS;
  return { ...(min > typeMin && isExactBound(min) && { min }), ...(max < typeMax && isExactBound(max) && { max }) };
}

/** Returns the value that Rogue writes to a write-only field when it sets another field of the same word. */
function getShadowValue(variable: RemoteDescription, field: MapNode): MapNode['reset'] {
  if (Array.isArray(variable.default)) return undefined;
  const value = decodeScalar(variable.default) ?? (field.type === 'string' ? '' : 0);
  if (typeof value === 'string') return value;
  const isValid = field.enum
    ? Object.keys(field.enum).map(Number).includes(Number(value))
    : Number(value) >= (field.min ?? -Infinity) && Number(value) <= (field.max ?? Infinity);
  return isValid ? (typeof value === 'boolean' ? Number(value) : value) : undefined;
}

/**
 * Converts a RemoteVariable to a field. If the map format has no equivalent, throws an InputError whose message is the
 * reason to omit the variable.
 */
export function convertVariable(variable: RemoteDescription, onMistake: MistakeListener): MapNode {
  const [baseName] = variable.base;
  const model = MODELS.get(baseName.replace(/BE$/, ''));
  if (!model) throw new InputError(`its base ${baseName} is a custom model, defined in Python`);
  const { limit: _, ...encoding } = model;
  const field: MapNode = { ...locateField(variable), ...encoding };
  const labels = convertEnum(variable, model, onMistake);
  const isBoolean = getValueBits(variable) === 1 && labels?.[0] === 'False' && labels[1] === 'True';
  if (isBoolean) field.type = 'bool';
  else if (labels) Object.assign(field, { type: 'enum', enum: labels });
  else if (model.type !== 'bool' && model.type !== 'string')
    Object.assign(field, convertLimits(variable, model, onMistake));

  if (model.type === 'fixed') field.fraction = variable.binPoint;
  // Rogue reverses the bytes of a wider integer twice, in Python and in C++.
  if (baseName.endsWith('BE') && getValueBits(variable) <= 64) field.byteOrder = 'big';
  if (variable.mode !== 'RW') field.access = variable.mode === 'RO' ? 'ro' : 'wo';
  if (variable.units) field.units = String(variable.units);
  field.format = convertFormat(variable.disp, field.type!, field.type === 'uint' && !field.units);
  if (variable.mode === 'RW' && !variable.isVerified) field.volatile = true;
  if (variable.mode === 'WO') field.reset = getShadowValue(variable, field);
  else if (!variable.isBulk) field.bulk = false;
  return field;
}
