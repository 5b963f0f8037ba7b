// Converts values between scamp and Python.
import { InputError } from '../../../base/errors.ts';
import { coerce } from '../../../model/coerce.ts';
import { MAX_NUMBER_BITS, type Scalar, type Value, type ValueType } from '../../../model/value.ts';
import { NdArray, PyObject, PyTuple } from '../../../protocol/pickle/index.ts';
import type { Fields } from './messages.ts';
import type { RogueType } from './value-types.ts';

/** Maximum accepted bit width of a Python `int`, which has arbitrary precision. */
export const PYTHON_INTEGER_BITS = 128;

const isScalar = (value: unknown): value is Scalar => ['bigint', 'number', 'boolean', 'string'].includes(typeof value);

function convertScalar({ type, bits = 0 }: Partial<ValueType>, value: Scalar): Scalar {
  if (type === 'bool' && (value === 0n || value === 1n)) return value === 1n;
  if (typeof value !== 'bigint') return value;
  const isWide = (type === 'uint' || type === 'int') && bits > MAX_NUMBER_BITS;
  return isWide || !Number.isSafeInteger(Number(value)) ? value : Number(value);
}

/** Returns the value of a VariableValue. A value with no equivalent is returned as Rogue displays it. */
export function convertFromPython({ valueType, enumKeys }: RogueType, variableValue: Fields): Value {
  const value = variableValue.get('value');
  const displayText = String(variableValue.get('valueDisp'));
  if (valueType.length !== undefined) {
    const elements: unknown = value instanceof NdArray ? value.values : value;
    const isScalarList = Array.isArray(elements) && elements.every(isScalar);
    return isScalarList ? elements.map((element) => convertScalar(valueType, element)) : displayText;
  }
  if (!isScalar(value) || (valueType.type === 'bool' && typeof value === 'string')) return displayText;
  // Python's True, 1 and 1.0 are the same dict key.
  const isSameKey = (key: unknown): boolean =>
    key === value || (typeof key !== 'string' && typeof value !== 'string' && Number(key) === Number(value));
  return enumKeys?.entries().find(([, key]) => isSameKey(key))?.[0] ?? convertScalar(valueType, value);
}

/** Converts a validated value to the Python type that Rogue expects. */
export function convertToPython({ valueType, enumKeys, dtype }: RogueType, value: Value): unknown {
  const isInteger = valueType.type === 'uint' || valueType.type === 'int';
  const convertElement = (element: Scalar): Scalar => (isInteger ? BigInt(element) : element);
  if (typeof value !== 'object') return enumKeys ? enumKeys.get(String(value)) : convertElement(value);
  const elements = value.map(convertElement);
  return dtype ? new NdArray(dtype, [elements.length], elements as NdArray['values']) : elements;
}

/** Validates and converts a value as `coerce` does, and also supports integers and limits above 2^53. */
export function coerceToRogueType({ valueType, exactMin, exactMax }: RogueType, input: unknown, path: string): Value {
  const isUnbounded = valueType.type === 'int' && valueType.bits === undefined;
  const value = coerce(isUnbounded ? { ...valueType, bits: PYTHON_INTEGER_BITS } : valueType, input, path);
  for (const element of [value].flat() as (number | bigint)[]) {
    if (exactMin !== undefined && element < exactMin)
      throw new InputError(`${path} must be at least ${exactMin}; received ${element}.`, { path });
    if (exactMax !== undefined && element > exactMax)
      throw new InputError(`${path} must be at most ${exactMax}; received ${element}.`, { path });
  }
  return isUnbounded ? convertScalar(valueType, value as bigint) : value;
}

function formatPythonValue(value: unknown, depth = 0): string {
  if (depth > 8) return '...';
  const formatItem = (item: unknown): string => formatPythonValue(item, depth + 1);
  if (isScalar(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  if (value instanceof Map) return `{${Array.from(value, (entry) => entry.map(formatItem).join(': ')).join(', ')}}`;
  const items = listItems(value);
  if (items) return `[${items.map(formatItem).join(', ')}]`;
  return value instanceof PyObject ? `<${value.callable.name}>` : value === null ? 'None' : '<object>';
}

function listItems(value: unknown): readonly unknown[] | undefined {
  if (value instanceof NdArray) return value.values;
  if (value instanceof PyTuple) return value.items;
  return Array.isArray(value) || value instanceof Uint8Array ? [...value] : undefined;
}

/** Converts a command's result. None is undefined, and an object that is not a scalar or a list of scalars is text. */
export function convertResult(result: unknown): Value | undefined {
  if (result === null) return undefined;
  if (isScalar(result)) return convertScalar({}, result);
  const items = listItems(result);
  return items?.every(isScalar) ? items.map((item) => convertScalar({}, item)) : formatPythonValue(result);
}
