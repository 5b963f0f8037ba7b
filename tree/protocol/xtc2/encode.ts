// Builds single datagrams, checking every name and value. Batches of events are in event-encoder.ts.
import { InputError } from '../../base/errors.ts';
import { quoteString, suggestName } from '../../base/text.ts';
import {
  DATAGRAM,
  FIELD,
  FIELD_ARRAYS,
  FIELD_TYPES,
  MAX_RANK,
  MAX_DATAGRAM_BYTES,
  NAMES,
  NAME_BYTES,
  SHAPE_BYTES,
  XTC,
  XTC_TYPE,
  getElementCount,
  type Element,
  type Field,
  type FieldType,
  type Names,
  type Stamp,
  type Value,
  type Values,
} from './format.ts';

function encodeContainer(type: number, source: number, children: readonly Uint8Array[]): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(XTC.bytes), ...children]);
  bytes.writeUInt32LE(source, XTC.source);
  bytes.writeUInt16LE(type, XTC.type);
  bytes.writeUInt32LE(bytes.length, XTC.extent);
  return bytes;
}

/** Encodes a datagram whose `children` are results of `encodeNames` and `encodeBlock`. */
export function encodeDatagram(stamp: Stamp, node: number, children: readonly Uint8Array[]): Buffer {
  const { nanoseconds, seconds, env, damage = 0 } = stamp;
  const bytes = Buffer.concat([
    encodeElements('The timestamp or env', 'UINT32', [nanoseconds, seconds, env]),
    encodeContainer(XTC_TYPE.Parent, node, children),
  ]);
  bytes.set(encodeElements('The damage', 'UINT16', [damage]), DATAGRAM.root + XTC.damage);
  if (bytes.length > MAX_DATAGRAM_BYTES) {
    throw new InputError(`A datagram of ${bytes.length} bytes exceeds the limit of ${MAX_DATAGRAM_BYTES}.`);
  }
  return bytes;
}

const WORD = { pattern: /^\w+$/, rule: 'letters, digits and "_"' };
const FIELD_NAME = { pattern: /^[\w.:]+$/, rule: 'letters, digits, "_", "." and ":"' };
const SERIAL_NUMBER = { pattern: /^[ -~]*$/, rule: 'printable ASCII' };

function writeName(bytes: Buffer, offset: number, name: string, { pattern, rule }: typeof WORD): void {
  if (!pattern.test(name) || name.length >= NAME_BYTES) {
    throw new InputError(
      `An XTC2 name must have at most ${NAME_BYTES - 1} characters (${rule}); received ${quoteString(name)}.`,
    );
  }
  bytes.write(name, offset, 'latin1');
}

export function encodeNames(names: Names): Buffer {
  const { detName, fields, version } = names;
  const bytes = Buffer.alloc(NAMES.bytes + fields.length * FIELD.bytes);
  bytes.writeUInt32LE(fields.filter(({ rank }) => rank > 0).length, NAMES.arrayCount);
  for (const key of ['detType', 'detName', 'alg'] as const) writeName(bytes, NAMES[key], names[key], WORD);
  writeName(bytes, NAMES.detId, names.detId, SERIAL_NUMBER);
  bytes.set(encodeElements(`The version of ${detName}`, 'UINT8', version.toReversed()), NAMES.version);
  bytes.set(encodeElements(`The segment of ${detName}`, 'UINT32', [names.segment]), NAMES.segment);
  const fieldNames = new Set<string>();
  for (const [index, { name, type, rank }] of fields.entries()) {
    const offset = NAMES.bytes + index * FIELD.bytes;
    writeName(bytes, offset + FIELD.name, name, FIELD_NAME);
    if (fieldNames.has(name)) throw new InputError(`${detName} has two fields named ${quoteString(name)}.`);
    fieldNames.add(name);
    if (!FIELD_TYPES.includes(type) || rank > MAX_RANK || (type === 'CHARSTR' && rank !== 1)) {
      throw new InputError(`${detName}.${name} cannot be ${type} of rank ${rank}.`);
    }
    bytes.writeUInt32LE(FIELD_TYPES.indexOf(type), offset + FIELD.type);
    bytes.writeUInt32LE(rank, offset + FIELD.rank);
  }
  return encodeContainer(XTC_TYPE.Names, names.namesId, [bytes]);
}

/** Encodes a block. The Data child is last, so the values are the last bytes of the result. */
export function encodeBlock({ namesId, detName, fields }: Names, values: Values): Buffer {
  const knownNames = new Set(fields.map(({ name }) => name));
  const unknownName = Object.keys(values).find((name) => !knownNames.has(name));
  if (unknownName !== undefined)
    throw new InputError(`${detName} has no ${quoteString(unknownName)}. ${suggestName(unknownName, [...knownNames])}`);
  const encoded = fields.map((field) => encodeValue(`${detName}.${field.name}`, field, values[field.name]));
  const shapes = encoded
    .filter(({ shape }) => shape.length > 0)
    .map(({ shape }) => Buffer.concat([encodeElements(`A shape in ${detName}`, 'UINT32', shape)], SHAPE_BYTES));
  const data = encoded.map(({ bytes }) => bytes);
  return encodeContainer(XTC_TYPE.ShapesData, namesId, [
    encodeContainer(XTC_TYPE.Shapes, 0, shapes),
    encodeContainer(XTC_TYPE.Data, 0, data),
  ]);
}

function encodeValue(
  label: string,
  { type, rank }: Field,
  value: Value | undefined,
): { shape: readonly number[]; bytes: Uint8Array } {
  if (value === undefined) throw new InputError(`${label} has no value.`);
  if (type === 'CHARSTR') {
    if (typeof value !== 'string' || value.includes('\0'))
      throw new InputError(`${label} must be a string without a NUL.`);
    const bytes = Buffer.from(`${value}\0`);
    return { shape: [bytes.length], bytes };
  }
  if (rank === 0) return { shape: [], bytes: encodeElements(label, type, [value as Element]) };
  if (
    typeof value !== 'object' ||
    value.shape.length !== rank ||
    value.elements.length !== getElementCount(value.shape)
  ) {
    throw new InputError(`${label} must be an array of rank ${rank} whose element count matches its shape.`);
  }
  return { shape: value.shape, bytes: encodeElements(label, type, value.elements) };
}

/** Encodes elements as `type`. Throws for an integer that the typed array cannot store exactly. */
function encodeElements(label: string, type: FieldType, elements: ArrayLike<Element>): Uint8Array {
  const array = new FIELD_ARRAYS[type](elements.length);
  const isFloat = type === 'FLOAT' || type === 'DOUBLE';
  const convert = type.endsWith('64') ? BigInt : Number;
  for (let index = 0; index < elements.length; index++) {
    const element = elements[index];
    const isValid =
      typeof element === 'bigint' || (isFloat ? typeof element === 'number' : Number.isSafeInteger(element));
    if (isValid) array[index] = convert(element);
    if (!isValid || (!isFloat && array[index] !== convert(element))) {
      throw new InputError(`${label} is ${type}, and cannot represent ${quoteString(String(element))}.`);
    }
  }
  return new Uint8Array(array.buffer);
}
