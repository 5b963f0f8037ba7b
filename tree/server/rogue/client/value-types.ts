// Derives a ValueType from the properties of a Rogue variable.
import { type Dtype, PyGlobal } from '../../../protocol/pickle/index.ts';
import { getValueRange } from '../../../model/coerce.ts';
import { createUniqueLabels } from '../../../model/enum-labels.ts';
import { FLOAT_FORMATS, type FloatEncoding } from '../../../model/float-encodings.ts';
import type { Format, ValueType } from '../../../model/value.ts';
import type { Fields } from './messages.ts';

/** A ValueType, with the metadata required to convert its values to and from Python. */
export interface RogueType {
  readonly valueType: ValueType;
  /** The Python key of each label of an enum. */
  readonly enumKeys?: ReadonlyMap<string, unknown>;
  /** The numpy type code of a software array, such as `u4`. */
  readonly dtype?: Dtype;
  /** True for a Python object with no equivalent type, such as a dict. It is read and written as Rogue's text. */
  readonly isOpaque?: boolean;
  /** Rogue's integer limits. `valueType` omits those that a double cannot represent. */
  readonly exactMin?: bigint;
  readonly exactMax?: bigint;
}

const OPAQUE_TYPE: RogueType = { valueType: { type: 'string' }, isOpaque: true };
const DTYPE_KINDS: Readonly<Record<string, string>> = { uint: 'u', int: 'i', float: 'f', bool: 'b' };

function parseFormat(display: unknown, { type }: ValueType): Format | undefined {
  const specifier = /\{\d?:([^}]*)\}/.exec(String(display))?.[1] ?? '';
  if (type === 'uint' || type === 'int') {
    const [hex, prefix, width] = /(#?)(?:0(\d{1,2}))?_?x$/i.exec(specifier) ?? [];
    if (!hex) return 'd';
    return width ? `0${Number(width) + (prefix ? 0 : 2)}x` : 'x';
  }
  return type === 'float' || type === 'fixed' ? (/\.\d{1,2}[fe]$/.exec(specifier)?.[0] as Format) : undefined;
}

/** Parses the name of a register's model, such as `UInt32`, `String(16)` or `Fixed_16_8`. */
function parseModelName(name: string, bits: number): ValueType | undefined {
  const encoding = Object.keys(FLOAT_FORMATS).find((key) => key.toLowerCase() === name.toLowerCase());
  if (encoding) return { type: 'float', bits, encoding: encoding as FloatEncoding };
  const [fixed, unsignedPrefix, fraction] = /^(U?)Fixed_\d+_(\d+)$/.exec(name) ?? [];
  if (fixed) return { type: 'fixed', bits, fraction: Number(fraction), signed: !unsignedPrefix };
  if (name.startsWith('UInt')) return { type: 'uint', bits };
  if (name.startsWith('Int')) return { type: 'int', bits };
  if (/^(Float|Double)/.test(name)) return { type: 'float', bits };
  // Rogue reserves the last byte for a terminator, and silently truncates a longer string.
  return name.startsWith('String') ? { type: 'string', bits: bits - 8 } : undefined;
}

/** Parses the name of a Python or numpy scalar type, such as `int`, `uint16` or `str`. */
function parseNativeName(name: string): ValueType | undefined {
  const [, kind, bits] = /^(uint|int|float|bool|str)_?(\d*)$/.exec(name) ?? [];
  if (!kind) return undefined;
  return { type: kind === 'str' ? 'string' : (kind as ValueType['type']), bits: bits ? Number(bits) : undefined };
}

function createEnumType(labelsByKey: Fields): RogueType {
  // A key that is not a number gets a fractional code, which no integer input selects.
  const entries = Array.from(labelsByKey, ([key, label], index) => ({
    key,
    code: ['bigint', 'number', 'boolean'].includes(typeof key) ? Number(key) : index + 0.5,
    label: String(label),
  }));
  const labels = createUniqueLabels(entries.map(({ code, label }) => [code, label]));
  const enumKeys = new Map(entries.map(({ key, code }) => [labels.enum![code], key]));
  return { valueType: { type: 'enum', ...labels }, enumKeys };
}

function createBaseType(properties: Fields): RogueType {
  const labelsByKey = properties.get('enum');
  if (labelsByKey instanceof Map) {
    const isBoolean = labelsByKey.get(false) === 'False' && labelsByKey.get(true) === 'True';
    return isBoolean ? { valueType: { type: 'bool' } } : createEnumType(labelsByKey);
  }
  const typeName = String(properties.get('typeStr'));
  const registerBits = properties.has('bitSize') ? Number(properties.get('valueBits')) : undefined;
  const [, elementName, length] = /^(\w+)\((\d+),\)$/.exec(typeName) ?? [];
  if (length) {
    const element = parseNativeName(elementName);
    if (!element) return OPAQUE_TYPE;
    const bits = element.type === 'uint' || element.type === 'int' ? (registerBits ?? element.bits) : element.bits;
    const dtype = registerBits ? undefined : (`${DTYPE_KINDS[element.type]}${(element.bits ?? 8) / 8}` as Dtype);
    return { valueType: { ...element, bits, length: Number(length) }, dtype };
  }
  const nativeType = properties.get('nativeType');
  const valueType =
    (registerBits ? parseModelName(typeName, registerBits) : undefined) ??
    parseNativeName(nativeType instanceof PyGlobal ? nativeType.name : typeName);
  return valueType ? { valueType } : OPAQUE_TYPE;
}

const isNumeric = (value: unknown): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';
const isUnsafeInteger = (limit: unknown): limit is bigint =>
  typeof limit === 'bigint' && !Number.isSafeInteger(Number(limit));

/** Returns the type of the variable that has `properties`. Its minimum and maximum only narrow the type's range. */
export function createRogueType(properties: Fields): RogueType {
  const baseType = createBaseType(properties);
  const { valueType } = baseType;
  const units = properties.get('units');
  const displayedType = {
    ...valueType,
    units: typeof units === 'string' && units ? units : undefined,
    format: parseFormat(properties.get('disp'), valueType),
  };
  if (!['uint', 'int', 'float', 'fixed'].includes(valueType.type)) return { ...baseType, valueType: displayedType };
  const range = getValueRange(valueType);
  const minimum = properties.get('minimum');
  const maximum = properties.get('maximum');
  const max = isNumeric(maximum) && !isUnsafeInteger(maximum) && maximum < range.max ? Number(maximum) : undefined;
  // The minimum of a float would otherwise default to the negated maximum.
  const defaultMin = valueType.type === 'float' && max !== undefined ? range.min : undefined;
  return {
    ...baseType,
    valueType: {
      ...displayedType,
      min: isNumeric(minimum) && !isUnsafeInteger(minimum) && minimum > range.min ? Number(minimum) : defaultMin,
      max,
    },
    exactMin: typeof minimum === 'bigint' ? minimum : undefined,
    exactMax: typeof maximum === 'bigint' ? maximum : undefined,
  };
}
