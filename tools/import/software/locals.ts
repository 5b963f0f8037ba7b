// Translates LocalVariables that only store a value, and the keys that all software values share.
import { convertCommonKeys } from '../convert-device.ts';
import { convertFormat } from '../convert-variable.ts';
import type { MapNode, MapScalar } from '../map-node.ts';
import { decodeInteger, decodeScalar } from '../python-value.ts';
import { type NodeEntry, UntranslatableError } from './catalog.ts';
import { type Scalar, type TermType, getScalarType, isIntegerType } from './term.ts';

type VariableDescription = NodeEntry['description'];

export const toMapScalar = (value: Scalar): MapScalar =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** Returns `type`, or the type enum with its labels if the variable has an enum of integer codes. */
export function getTypeKeys(variable: VariableDescription, type: TermType): Pick<MapNode, 'type' | 'enum'> {
  const entries = (variable.enum ?? []).map(([code, label]) => [decodeInteger(code), label] as const);
  const isBoolean = entries.map(([, label]) => label).join() === 'False,True';
  if (isBoolean && type === 'bool') return { type };
  const hasIntegerCodes =
    entries.length > 0 && entries.every(([code, label]) => label && code !== undefined && code >= 0n);
  return hasIntegerCodes && (isIntegerType(type) || type === 'bool')
    ? { type: 'enum', enum: Object.fromEntries(entries) }
    : { type };
}

export function getValueKeys(variable: VariableDescription, type: TermType): MapNode {
  const typeKeys = getTypeKeys(variable, type);
  const format = convertFormat(variable.disp, typeKeys.type!, typeKeys.type === 'uint' && !variable.units);
  return { ...typeKeys, ...(variable.units && { units: String(variable.units) }), ...(format && { format }) };
}

/** Returns `min` and `max` for a numeric `type`. */
export function getLimitKeys(variable: VariableDescription, type: MapNode['type']): Pick<MapNode, 'min' | 'max'> {
  if (type !== 'uint' && type !== 'int' && type !== 'float') return {};
  const limits = Object.entries({ min: variable.minimum, max: variable.maximum });
  const numbers = limits.map(([key, limit]) => [key, Number(decodeScalar(limit))] as const);
  return Object.fromEntries(numbers.filter(([, limit]) => Math.abs(limit) <= Number.MAX_SAFE_INTEGER));
}

export function translateStorage({ description: variable, device }: NodeEntry): MapNode {
  const value = decodeScalar(variable.default);
  if (value === undefined) throw new UntranslatableError('its value is a list or an object');
  if (typeof value === 'number' && !Number.isFinite(value)) throw new UntranslatableError(`its value is ${value}`);
  const valueKeys = getValueKeys(variable, typeof value === 'bigint' ? 'int' : getScalarType(value));
  if (variable.enum && !valueKeys.enum && valueKeys.type !== 'bool')
    throw new UntranslatableError('its enum has a code that is not an unsigned integer');
  return {
    ...convertCommonKeys(variable, device.description),
    initial: valueKeys.enum?.[Number(value)] ?? toMapScalar(value),
    ...valueKeys,
    ...getLimitKeys(variable, valueKeys.type),
    ...(variable.mode === 'RO' && { access: 'ro' }),
  };
}
