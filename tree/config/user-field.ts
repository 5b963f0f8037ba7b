import { formatList, quoteString } from '../base/text.ts';
import { toUnsigned } from '../model/bit-order.ts';
import { toRaw } from '../model/codec.ts';
import { coerce } from '../model/coerce.ts';
import type { FieldDefinition } from '../model/definition.ts';
import { type EnumLabels, createUniqueLabels, hasRepeatedLabel } from '../model/enum-labels.ts';
import { checkEnumCode, checkField, createSpecError } from '../model/field-limits.ts';
import type { FieldPosition, RangeOptions } from '../model/field-ranges.ts';
import {
  type AnyFieldOptions,
  defineField,
  getCommandOptions,
  getDefaultFloatWidth,
  getDefaultWidth,
} from '../model/fields.ts';
import type { Effect } from '../model/info.ts';
import { SIMPLE_INTEGER, parseNumber } from '../model/number-text.ts';
import type { Scalar } from '../model/value.ts';
import { listKeysInFileOrder } from './key-order.ts';

/** A field, as declared in a user map. */
export interface FieldSpec extends Omit<AnyFieldOptions, 'reset' | 'enum'> {
  readonly description?: string;
  readonly offset?: number;
  readonly ranges?: readonly RangeOptions[];
  readonly kind?: string;
  readonly saturates?: boolean;
  readonly overlap?: boolean;
  readonly strideBits?: number;
  readonly reset?: string;
  readonly enum?: Readonly<Record<string, string>>;
}

export const FIELD_KEYS: readonly string[] = [
  ...'offset description hidden count stride bit bits type access kind saturates volatile overlap safe'.split(' '),
  ...'config confirm losesHome reset enum fraction signed length strideBits min max units format'.split(' '),
  ...'ranges byteOrder bitOrder encoding value bulk'.split(' '),
];

function assertSpec(condition: unknown, key: string, message: string): void {
  if (!condition) throw createSpecError(key, message);
}

function getKindOptions(spec: FieldSpec, position: FieldPosition, alarmMessage: string): AnyFieldOptions {
  const { kind, saturates, access, value, bit } = spec;
  const { bits } = defineField<FieldDefinition>('bool', position, '', { bits: spec.bits });
  const counterOptions = { access: 'ro', format: 'd', counter: saturates ? 'saturates' : 'wraps' } as const;
  switch (kind) {
    case 'strobe':
      // Without a value, a strobe of several bits accepts a mask, so it is a writable field and not a command.
      return bits > 1 && value === undefined
        ? { access: 'wo', effect: 'strobe' }
        : getCommandOptions(kind, position, value);
    case 'posted':
    case 'pulse':
      return getCommandOptions(kind, position, value);
    case 'counter':
      return counterOptions;
    case 'errorCounter':
      return { ...counterOptions, alarm: { message: alarmMessage, severity: 'warning' } };
    case 'alarm':
      return {
        type: bits === 1 ? 'bool' : 'uint',
        bit: spec.ranges ? bit : (bit ?? 0),
        access: 'ro',
        alarm: { message: alarmMessage, severity: 'error' },
      };
    case 'clearOnRead':
      return { access: access ?? 'ro', effect: kind };
    default:
      return { effect: kind as Effect | undefined };
  }
}

export function parseEnumLabels(spec: Pick<FieldSpec, 'enum'>, name: string, bits: number): EnumLabels {
  if (!spec.enum) return {};
  const labels = new Map<number, string>();
  for (const key of listKeysInFileOrder(spec.enum)) {
    const code = SIMPLE_INTEGER.test(key) ? BigInt(key) : parseNumber(key, name);
    if (typeof code !== 'bigint')
      throw createSpecError(
        'enum',
        `${name} has the code ${quoteString(key)}, which is not an integer. Write code: label.`,
      );
    checkEnumCode(Number(code), bits, name, key);
    if (labels.has(Number(code))) throw createSpecError('enum', `${name} has the duplicate code ${code}.`);
    labels.set(Number(code), spec.enum[key]);
  }
  return createUniqueLabels([...labels]);
}

/** Whether each code is spelled as JavaScript prints it, and each label is unique, so that parsing changes nothing. */
const isNormalizedEnum = (labels: Readonly<Record<string, string>>): boolean =>
  Object.keys(labels).every((key) => String(Number(key)) === key) && !hasRepeatedLabel(labels);

function checkOptionCombination(definition: FieldDefinition, name: string): void {
  const { type, length, command, access } = definition;
  assertSpec(
    (type === 'enum') === (definition.enum !== undefined),
    'type',
    `${name}: "enum" is required for type enum and invalid for other types; the type is ${type}.`,
  );
  assertSpec(
    (type === 'fixed') === (definition.fraction !== undefined),
    'type',
    `${name}: "fraction" is required for type fixed and invalid for other types; the type is ${type}.`,
  );
  assertSpec(
    type === 'fixed' || definition.signed === undefined,
    'signed',
    `${name}: "signed" requires type fixed. For a signed integer, write type: int.`,
  );
  assertSpec(
    length !== undefined || definition.stride === undefined,
    'strideBits',
    `${name}: "strideBits" requires "length".`,
  );
  assertSpec(
    !command || (!length && access === 'wo'),
    'kind',
    `${name} is a command, so it must be write-only, and cannot be a packed array.`,
  );
  assertSpec(
    !definition.format || type === 'uint' || type === 'int' || definition.format[0] === '.',
    'format',
    `${name}: format ${definition.format} requires an integer type; the type is ${type}.`,
  );
  checkField(definition, name);
}

/** Whether `spec` has no key that requires conversion to a field option. */
const hasOnlyFieldOptions = (spec: FieldSpec): spec is FieldSpec & AnyFieldOptions =>
  (spec.kind ?? spec.enum ?? spec.reset ?? spec.stride ?? spec.strideBits) === undefined;

/** `isValidated` skips the checks of the options, for a `spec` that has passed them before. */
export function createField(spec: FieldSpec, name: string, isValidated = false): FieldDefinition {
  if (spec.offset === undefined && !spec.ranges)
    throw createSpecError('offset', `${name} requires ${formatList(['"offset"', '"nodes"', '"from"', '"steps"'])}.`);
  assertSpec(spec.offset === undefined || !spec.ranges, 'offset', `${name} has "ranges", and so cannot have "offset".`);
  const { description = '', reset, strideBits } = spec;
  const position = spec.ranges ?? spec.offset!;
  const kindOptions = spec.kind ? getKindOptions(spec, position, description || `${name} is raised`) : {};
  const type =
    spec.type ??
    kindOptions.type ??
    (spec.enum ? 'enum' : spec.encoding ? 'float' : spec.fraction === undefined ? 'uint' : 'fixed');
  const defaultWidth = type === 'float' ? getDefaultWidth(position, getDefaultFloatWidth(spec)) : {};
  // Most specs are valid options as they are, and copying one takes longer than defining its field.
  const options =
    type !== 'float' && hasOnlyFieldOptions(spec)
      ? spec
      : Object.assign({}, defaultWidth, kindOptions, spec, { stride: strideBits, enum: undefined, reset: undefined });
  const baseDefinition: FieldDefinition = defineField(type, position, description, options);
  const labels =
    isValidated && spec.enum && isNormalizedEnum(spec.enum)
      ? { enum: spec.enum }
      : parseEnumLabels(spec, name, baseDefinition.bits);
  const definition = Object.assign(baseDefinition, labels);
  if (!isValidated) checkOptionCombination(definition, name);
  if (reset === undefined) return definition;
  const subject = `The reset value of ${name}`;
  const input = type === 'string' ? reset : (parseNumber(reset, subject) ?? reset);
  const value = coerce({ ...definition, length: undefined }, input, subject);
  const raw = toUnsigned(definition, toRaw(definition, value as Scalar));
  return { ...definition, reset: definition.bits > 32 ? raw : Number(raw) };
}
