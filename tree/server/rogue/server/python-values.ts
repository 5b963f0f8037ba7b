// Converts between scamp's values and the Python values that Rogue's clients expect.
import { InputError } from '../../../base/errors.ts';
import { getValueWidth } from '../../../model/bit-order.ts';
import { formatValue } from '../../../model/display.ts';
import { type Scalar, type Value, type ValueType, MAX_NUMBER_BITS } from '../../../model/value.ts';
import { NdArray, PyGlobal, PyObject, PyTuple } from '../../../protocol/pickle/index.ts';

const MAX_NUMPY_BITS = 64;
const MAX_REPR_DEPTH = 100;
const MAX_QUOTED_LENGTH = 80;
/** Matches the value of an enum field whose code has no label. */
const UNLABELED_CODE = /^INVALID: (-?\d+)$/;

const isInteger = ({ type }: ValueType): boolean => type === 'uint' || type === 'int';

function getEnumCode({ enum: labels = {} }: ValueType, label: string): bigint | string {
  const code = Object.keys(labels).find((key) => labels[Number(key)] === label) ?? UNLABELED_CODE.exec(label)?.[1];
  return code === undefined ? label : BigInt(code);
}

function convertScalar(type: ValueType, value: Scalar): Scalar {
  if (type.type === 'enum' && typeof value === 'string') return getEnumCode(type, value);
  return isInteger(type) && Number.isInteger(value) ? BigInt(value) : value;
}

/** Returns the numpy type of an array's elements, or undefined for strings and for integers wider than 64 bits. */
function getDtype(type: ValueType): NdArray['dtype'] | undefined {
  const bits = getValueWidth(type) ?? MAX_NUMBER_BITS;
  if (type.type === 'bool') return 'b1';
  if (type.type === 'float' || type.type === 'fixed') return type.type === 'float' && bits === 32 ? 'f4' : 'f8';
  if (type.type === 'string' || bits > MAX_NUMPY_BITS) return undefined;
  if (type.type === 'int') return bits > 32 ? 'i8' : 'i4';
  return bits > 32 ? 'u8' : 'u4';
}

/** Converts a node's value. An enum becomes its code, and an array becomes an ndarray if numpy has its type. */
export function toPythonValue(type: ValueType, value: Value): unknown {
  if (typeof value !== 'object') return convertScalar(type, value);
  const elements = value.map((element) => convertScalar(type, element));
  const dtype = getDtype(type);
  return dtype ? new NdArray(dtype, [elements.length], elements as NdArray['values']) : elements;
}

/** Converts a value with no declared type, such as a command's result. A whole number becomes an int. */
export function toPythonResult(value: Value | undefined): unknown {
  if (typeof value === 'object') return value.map(toPythonResult);
  return Number.isSafeInteger(value) ? BigInt(value as number) : (value ?? null);
}

const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;

function unwrapSequence(value: unknown): unknown {
  if (value instanceof Uint8Array) return [...value];
  if (!(value instanceof NdArray)) return value instanceof PyTuple ? value.items : value;
  if (value.shape.length > 1)
    throw new InputError(`An array must have one dimension; received the shape (${value.shape.join(', ')}).`);
  return value.shape.length === 0 ? value.values[0] : value.values;
}

/** Converts a client's value to an input of `set` or `exec`. Throws an InputError unless it is a scalar or a flat list. */
export function fromPythonValue(value: unknown): unknown {
  const input = unwrapSequence(value);
  if (!(Array.isArray(input) ? input.some(isContainer) : isContainer(input))) return input;
  const text = formatPythonValue(value).slice(0, MAX_QUOTED_LENGTH);
  throw new InputError(`A value must be a scalar or a list of scalars; received ${text}.`);
}

/**
 * Formats a value as Python's `repr` does. Unlike numpy, it never pads or abbreviates an array. A container that is
 * repeated, as in a cycle, or that is nested deeper than MAX_REPR_DEPTH is formatted as `...`.
 */
function formatRepr(value: unknown, visited = new Set<object>(), depth = 0): string {
  if (typeof value === 'string') return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
  if (typeof value === 'number' || typeof value === 'boolean') return formatValue({ type: 'float' }, value);
  if (typeof value === 'bigint') return String(value);
  if (!isContainer(value)) return 'None';
  if (value instanceof PyGlobal) return `<class '${value.module}.${value.name}'>`;
  if (visited.has(value) || depth > MAX_REPR_DEPTH) return '...';
  visited.add(value);
  const formatItem = (item: unknown): string => formatRepr(item, visited, depth + 1);
  if (Array.isArray(value)) return `[${value.map(formatItem).join(', ')}]`;
  if (value instanceof PyTuple)
    return `(${value.items.map(formatItem).join(', ')}${value.items.length === 1 ? ',' : ''})`;
  if (value instanceof Uint8Array) return `b'${value.toHex().replace(/../g, '\\x$&')}'`;
  if (value instanceof NdArray) return `[${value.values.map(formatItem).join(' ')}]`;
  if (value instanceof PyObject) return `${formatItem(value.callable)}(${formatItem(value.state ?? value.args[0])})`;
  if (!(value instanceof Map)) return '<object>';
  return `{${Array.from(value, (entry) => entry.map(formatItem).join(': ')).join(', ')}}`;
}

/** Formats a value as Python's `str` does. */
export const formatPythonValue = (value: unknown): string => (typeof value === 'string' ? value : formatRepr(value));

export const createDict = (entries: object): Map<string, unknown> => new Map(Object.entries(entries));
