import type { CommonOptions, FieldDefinition, FieldOptions } from './definition.ts';
import { createUniqueLabels, hasRepeatedLabel, listEnumEntries } from './enum-labels.ts';
import { type FieldPosition, type RangeOptions, resolveRanges } from './field-ranges.ts';
import { FLOAT_FORMATS } from './float-encodings.ts';
import type { TypeName, ValueType } from './value.ts';

type IntegersBelow<N extends number, Indexes extends number[] = []> = Indexes['length'] extends N
  ? Indexes[number]
  : IntegersBelow<N, [...Indexes, Indexes['length']]>;
type IntegerOfWidth<B> = number extends B ? number : B extends IntegersBelow<54> ? number : bigint;
type Tuple<N, Items extends 0[] = []> = Items['length'] extends N ? Items : Tuple<N, [...Items, 0]>;
type RangeWidth<R> = R extends { bits: infer B } ? B : R extends { bit: number } ? 1 : 32;
/** The integer type of a split field. `Total` has one element for each bit of the preceding ranges. */
type IntegerOfRanges<P, Total extends 0[] = []> = P extends readonly [infer First, ...infer Rest]
  ? number extends RangeWidth<First>
    ? number | bigint
    : bigint extends IntegerOfWidth<RangeWidth<First> | Total['length']>
      ? bigint
      : IntegerOfRanges<Rest, [...Total, ...Tuple<RangeWidth<First>>]>
  : P extends readonly []
    ? IntegerOfWidth<Total['length']>
    : number | bigint;
type Integer<O, P> = P extends readonly RangeOptions[]
  ? IntegerOfRanges<P>
  : O extends { bits: infer B }
    ? IntegerOfWidth<B>
    : number;
type Packed<O, T> = O extends { length: number } ? readonly T[] : T;
type Field<O, V, W = V> = FieldDefinition<Packed<O, V>, O extends { access: 'ro' } ? never : Packed<O, W>>;
type IntegerField<O, P> = Field<O, Integer<O, P>, number | bigint>;
type Code<L> = keyof L & number;
/** The labels of an enum's values. A repeated label has its code appended. */
type Label<L extends Record<number, string>> = {
  [C in Code<L>]: L[C] extends L[Exclude<Code<L>, C>] ? `${L[C]} (${C})` : L[C];
}[Code<L>];
type RegisterCommand = FieldDefinition<never, never>;

/** Options for a read-only field: `uint(0x04, '…', { ...RO, bits: 8 })`. */
export const RO = { access: 'ro' } as const;

export type AnyFieldOptions = FieldOptions & Partial<ValueType> & Pick<FieldDefinition, 'command' | 'value' | 'alarm'>;

const SIMPLE_FIELD_KEY_COUNT = 7;
const isSimpleOption = (key: string): boolean => key === 'bit' || key === 'bits' || key === 'access';

/** Creates one of two object shapes, so that V8's property accesses stay fast. Most fields use the smaller shape. */
export function defineField<F>(
  type: TypeName,
  position: FieldPosition,
  description: string,
  options: AnyFieldOptions = {},
): F {
  if (typeof position !== 'number') {
    const { offset, bit, bits, ranges } = resolveRanges(position, options);
    return { ...defineField<FieldDefinition>(type, offset, description, { ...options, bit, bits }), ranges } as F;
  }
  const { bit = 0, bits = options.bit === undefined && type !== 'bool' ? 32 : 1 } = options;
  const { access = 'rw' } = options;
  const offset = position + 4 * (bit >>> 5);
  if (Object.keys(options).every(isSimpleOption))
    return { kind: 'field', type, description, offset, bit: bit & 31, bits, access } as F;
  const labels =
    options.enum && hasRepeatedLabel(options.enum) ? createUniqueLabels(listEnumEntries(options)) : options;
  const definition: FieldDefinition = {
    kind: 'field',
    type,
    description,
    offset,
    bit: bit & 31,
    bits,
    access,
    length: options.length,
    stride: options.stride,
    byteOrder: options.byteOrder,
    bitOrder: options.bitOrder,
    encoding: options.encoding,
    enum: labels.enum,
    enumAliases: labels.enumAliases,
    fraction: options.fraction,
    signed: options.signed,
    min: options.min,
    max: options.max,
    units: options.units,
    format: options.format,
    effect: options.effect,
    volatile: options.volatile,
    reset: options.reset,
    counter: options.counter,
    config: options.config,
    bulk: options.bulk,
    hidden: options.hidden,
    confirm: options.confirm,
    losesHome: options.losesHome,
    selector: options.selector,
    appliedBy: options.appliedBy,
    clearedBy: options.clearedBy,
    safe: options.safe,
    resources: options.resources,
    command: options.command,
    value: options.value,
    alarm: options.alarm,
  };
  return definition as F;
}

/** Returns the option for a default width of `bits`. A split field has none, since its ranges determine its width. */
export const getDefaultWidth = (position: FieldPosition, bits: number): { bits?: number } =>
  typeof position === 'number' ? { bits } : {};

/** An unsigned integer, displayed in hex unless it has units. */
export function uint<const O extends FieldOptions = {}, const P extends FieldPosition = number>(
  position: P,
  description: string,
  options?: O,
): IntegerField<O, P> {
  return defineField('uint', position, description, options);
}

export function int<const O extends FieldOptions = {}, const P extends FieldPosition = number>(
  position: P,
  description: string,
  options?: O,
): IntegerField<O, P> {
  return defineField('int', position, description, options);
}

export function bool<const O extends FieldOptions = {}>(
  position: FieldPosition,
  description: string,
  options?: O,
): Field<O, boolean> {
  return defineField('bool', position, description, options);
}

/** An enum. Raw bits that have no label read as `INVALID: n`, and a repeated label as `Label (n)`. */
export function choice<const L extends Record<number, string>, const O extends FieldOptions = {}>(
  position: FieldPosition,
  description: string,
  labels: L,
  options?: O,
): Field<O, Label<L> | `INVALID: ${number}`, Label<L> | L[Code<L>] | number> {
  return defineField('enum', position, description, { ...options, enum: labels });
}

/** A fixed-point number. `set` rounds to the nearest multiple of 2^-fraction. */
export function fixed<const O extends FieldOptions & { fraction: number; signed?: boolean }>(
  position: FieldPosition,
  description: string,
  options: O,
): Field<O, number> {
  return defineField('fixed', position, description, options);
}

export const getDefaultFloatWidth = ({ encoding }: Pick<ValueType, 'encoding'> = {}): number =>
  (encoding && FLOAT_FORMATS[encoding]?.widths[0]) ?? 32;

/** An IEEE 754 floating-point field of 32 or 64 bits, or one with the specified `encoding`. */
export function float<const O extends FieldOptions & Pick<ValueType, 'encoding'> = {}>(
  position: FieldPosition,
  description: string,
  options?: O,
): Field<O, number> {
  return defineField('float', position, description, {
    ...getDefaultWidth(position, getDefaultFloatWidth(options)),
    ...options,
  });
}

/** A NUL-terminated UTF-8 string field. */
export function text<const O extends FieldOptions & { bits: number }>(
  position: FieldPosition,
  description: string,
  options: O,
): Field<O, string> {
  return defineField('string', position, description, options);
}

type CounterOptions = FieldOptions & { saturates?: boolean };

/** A read-only, monotonic counter. */
export function counter<const O extends CounterOptions = {}, const P extends FieldPosition = number>(
  position: P,
  description: string,
  options?: O,
): FieldDefinition<Packed<O, Integer<O, P>>, never> {
  const overflowMode = options?.saturates ? 'saturates' : 'wraps';
  return defineField('uint', position, description, { access: 'ro', format: 'd', counter: overflowMode, ...options });
}

/** A counter whose device reports a health warning while the count is nonzero. */
export function errorCounter<const O extends CounterOptions = {}, const P extends FieldPosition = number>(
  position: P,
  description: string,
  options?: O,
): FieldDefinition<Packed<O, Integer<O, P>>, never> {
  const alarm = { message: description, severity: 'warning' };
  return counter(position, description, { ...options, alarm } as CounterOptions) as FieldDefinition<
    Packed<O, Integer<O, P>>,
    never
  >;
}

/** A read-only flag whose device reports a health error while the flag is set. */
export function alarm(
  position: FieldPosition,
  description: string,
  options: FieldOptions = {},
): FieldDefinition<boolean, never> {
  return defineField('bool', position, description, {
    access: 'ro',
    ...options,
    alarm: { message: description, severity: 'error' },
  });
}

export interface RegisterCommandOptions
  extends CommonOptions, Pick<FieldOptions, 'bit' | 'bits' | 'byteOrder' | 'bitOrder' | 'selector' | 'safe'> {
  /** Option for a register on which any write triggers the action. */
  readonly effect?: 'anyWrite';
  /** The integer to write instead of 1. A command of several bits requires it. */
  readonly value?: number;
}

/** Returns the default options of a command. If `value` is 0, every write to the word triggers the command. */
export function getCommandOptions(
  command: NonNullable<FieldDefinition['command']>,
  position: FieldPosition,
  value: number | undefined,
): AnyFieldOptions {
  const effect = command === 'pulse' ? 'level' : value === 0 ? 'anyWrite' : 'strobe';
  return { ...getDefaultWidth(position, 1), access: 'wo', effect, command };
}

const createCommandBuilder =
  (command: NonNullable<FieldDefinition['command']>) =>
  (position: FieldPosition, description: string, options?: RegisterCommandOptions): RegisterCommand =>
    defineField('uint', position, description, { ...getCommandOptions(command, position, options?.value), ...options });

/** A command that writes 1, or `value`, to a field that clears itself. */
export const strobe = createCommandBuilder('strobe');

/** A command that writes 1, or `value`, and then 0 to a field that does not self-clear. */
export const pulse = createCommandBuilder('pulse');

/** A strobe that gets no reply, because it reboots the board. */
export const posted = createCommandBuilder('posted');

/** True if `definition` has only a type, a position and an access mode. */
export const isSimpleField = (definition: FieldDefinition): boolean =>
  Object.keys(definition).length === SIMPLE_FIELD_KEY_COUNT;
