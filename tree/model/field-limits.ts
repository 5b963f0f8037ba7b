// Validation of field definitions, shared by YAML and TypeScript maps.
import { InputError } from '../base/errors.ts';
import { formatList, quoteString } from '../base/text.ts';
import { canStoreInteger, hasPartialByte } from './bit-order.ts';
import { getRangeStart, getWordCount } from './codec.ts';
import { coerce } from './coerce.ts';
import type { FieldDefinition } from './definition.ts';
import { listEnumEntries } from './enum-labels.ts';
import { FLOAT_FORMATS } from './float-encodings.ts';
import { MAX_NUMBER_BITS } from './value.ts';

const MAX_FIELD_BITS = 65_536;
/** The maximum distance from the first word of a split field to its last. */
const MAX_SPLIT_FIELD_WORDS = 65_536;
const MAX_COMMAND_BITS = 32;
/** The whole bytes that a number can represent, in bits. */
const MAX_NUMBER_BYTE_BITS = 48;
export const MAX_FIELD_WORDS = 4_000_000;

/** `key` is the name of the invalid field option in a YAML map. */
export class SpecError extends InputError {
  key: string | undefined;
  /** The nested object that has `key`. The default is the node's specification. */
  owner: object | undefined;
}

export const createSpecError = (key: string, message: string): SpecError =>
  Object.assign(new SpecError(message), { key });

const isIntegerBetween = (value: number, min: number, max: number): boolean =>
  Number.isInteger(value) && value >= min && value <= max;

/** Describes the valid widths of the field's type, or returns undefined if the field's width is valid. */
function describeAllowedWidths(field: FieldDefinition): string | undefined {
  const { type, bits, encoding } = field;
  if (!isIntegerBetween(bits, 1, MAX_FIELD_BITS)) return `1 to ${MAX_FIELD_BITS} bits`;
  if (encoding) {
    const { widths } = FLOAT_FORMATS[encoding];
    return widths.includes(bits) ? undefined : `${formatList(widths.map(String))} bits for the encoding ${encoding}`;
  }
  if (hasPartialByte(field) && (type === 'fixed' || (bits > MAX_NUMBER_BYTE_BITS && bits <= MAX_NUMBER_BITS)))
    return 'a multiple of 8 bits, since it is big-endian';
  if (type === 'float' && bits !== 32 && bits !== 64) return '32 or 64 bits';
  if (type === 'string' && bits % 8 !== 0) return 'a multiple of 8 bits';
  // A wider value would lose its low bits in a double.
  return type === 'fixed' && bits > MAX_NUMBER_BITS ? `at most ${MAX_NUMBER_BITS} bits` : undefined;
}

/** Validates an enum code. Codes are object keys, so each must be exactly representable as a number. */
export function checkEnumCode(code: number, bits: number, name: string, text = String(code)): void {
  const maxCode = 2 ** Math.min(bits, MAX_NUMBER_BITS) - 1;
  if (isIntegerBetween(code, 0, maxCode)) return;
  throw createSpecError('enum', `${name} has ${bits} bits, so its codes are 0 to ${maxCode}; received ${text}.`);
}

function checkEncoding({ type, encoding, byteOrder, bitOrder }: FieldDefinition, name: string): void {
  if (byteOrder === 'big' && bitOrder === 'reversed')
    throw createSpecError('bitOrder', `${name} cannot have both byteOrder big and bitOrder reversed.`);
  if (encoding === undefined) return;
  if (type !== 'float')
    throw createSpecError('encoding', `${name}: "encoding" requires type float; the type is ${type}.`);
  if (!Object.hasOwn(FLOAT_FORMATS, encoding)) {
    const encodings = formatList(Object.keys(FLOAT_FORMATS));
    throw createSpecError('encoding', `${name}'s encoding must be ${encodings}; received ${quoteString(encoding)}.`);
  }
}

function checkRanges(field: FieldDefinition, name: string): void {
  if (!field.ranges) return;
  if (field.length !== undefined)
    throw createSpecError('length', `${name} has ranges, so it cannot be a packed array.`);
  const wordCount = getWordCount(field);
  if (wordCount > MAX_SPLIT_FIELD_WORDS)
    throw createSpecError(
      'ranges',
      `${name}'s ranges must span at most ${MAX_SPLIT_FIELD_WORDS} words; received ${wordCount}.`,
    );
  let end = 0;
  for (const range of field.ranges.toSorted((a, b) => getRangeStart(a) - getRangeStart(b))) {
    if (getRangeStart(range) < end) {
      const offset = (field.offset + range.offset).toString(16);
      throw createSpecError('ranges', `${name}'s ranges overlap at offset 0x${offset}, bit ${range.bit}.`);
    }
    end = getRangeStart(range) + range.bits;
  }
}

function checkCommandValue(field: FieldDefinition, name: string): void {
  const { command, value, bits } = field;
  if (value === undefined) {
    if (command && bits > 1)
      throw createSpecError('kind', `${name} is a command of ${bits} bits, so it requires "value".`);
    return;
  }
  if (!command) throw createSpecError('value', `${name}: "value" requires kind strobe, pulse or posted.`);
  if (bits > MAX_COMMAND_BITS)
    throw createSpecError(
      'bits',
      `${name} is a command, so it must have at most ${MAX_COMMAND_BITS} bits; received ${bits}.`,
    );
  const type = { type: 'uint', bits, byteOrder: field.byteOrder, min: command === 'pulse' ? 1 : 0 } as const;
  coerce(type, value, `The value of ${name}`);
}

function checkEnum(field: FieldDefinition, name: string): void {
  const labels = new Set<string>();
  for (const [code, label] of listEnumEntries(field)) {
    checkEnumCode(code, field.bits, name);
    if (hasPartialByte(field) && !canStoreInteger(field, code))
      throw createSpecError(
        'enum',
        `${name} is big-endian with ${field.bits} bits, so it cannot store the code ${code}.`,
      );
    if (labels.has(label))
      throw createSpecError(
        'enum',
        `${name}'s label ${quoteString(label)} is also the display text of a repeated label.`,
      );
    labels.add(label);
  }
}

/** Throws an InputError for a field that could read a wrong value, or write a value other than the requested one. */
export function checkField(field: FieldDefinition, name: string): void {
  const { type, bits, length, stride = bits, fraction, min, max } = field;
  checkEncoding(field, name);
  const allowedWidths = describeAllowedWidths(field);
  if (allowedWidths)
    throw createSpecError('bits', `${name} of type ${type} must have ${allowedWidths}; received ${bits}.`);
  checkRanges(field, name);
  checkCommandValue(field, name);
  if (length !== undefined) {
    if (!isIntegerBetween(stride, bits, Infinity)) {
      throw createSpecError(
        'strideBits',
        `${name}'s stride must be an integer of at least ${bits} bits; received ${stride}.`,
      );
    }
    if (!isIntegerBetween(length, 1, Infinity) || getWordCount(field) > MAX_FIELD_WORDS) {
      const rule = `a positive integer that spans at most ${MAX_FIELD_WORDS} words`;
      throw createSpecError('length', `${name}'s length must be ${rule}; received ${length}.`);
    }
  }
  if (fraction !== undefined && !Number.isInteger(fraction)) {
    throw createSpecError('fraction', `${name}'s fraction must be an integer; received ${fraction}.`);
  }
  if (field.alarm && (type === 'enum' || type === 'string')) {
    throw createSpecError('kind', `${name} is an alarm, so its type must be bool or numeric; received ${type}.`);
  }
  if (field.enum) checkEnum(field, name);
  if (min === undefined && max === undefined) return;
  if (min !== undefined && max !== undefined && min > max)
    throw createSpecError('min', `${name}'s min (${min}) must not exceed its max (${max}).`);
  const unbounded = { ...field, min: undefined, max: undefined, length: undefined };
  if (min !== undefined) coerce(unbounded, min, `The min of ${name}`);
  if (max !== undefined) coerce(unbounded, max, `The max of ${name}`);
}
