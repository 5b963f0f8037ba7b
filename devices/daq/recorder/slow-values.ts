// The values in SlowUpdates. psana reads them from a detector named `epics`, whatever their source.
import { InputError } from '../../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../../tree/base/text.ts';
import type { Block, FieldType, Value, Values } from '../../../tree/protocol/xtc2/format.ts';
import { createXtcBlock, createArrayField, createScalarField, createTextField } from './blocks.ts';

export interface SlowVariable {
  /** Variable name: a node path, or any other string. */
  readonly name: string;
  /** XTC2 data type. CHARSTR is text; the other types are scalars. */
  readonly type: FieldType;
}

/** Values indexed by variable name. An omitted value is recorded as zero or empty, and flagged as stale. */
export type SlowValues = Readonly<Record<string, Value | undefined>>;

/**
 * Converts `Card.Lane[2].Errors` to `Card_Lane_2_Errors`: XTC2 names cannot contain brackets, and psana treats dots as
 * nesting.
 */
const formatFieldName = (name: string): string => name.replace(/[^\w:]+/g, '_').replace(/_$/, '');

const countStaleWords = (variables: readonly SlowVariable[]): number => Math.ceil(variables.length / 32);

export const createSlowBlock = (variables: readonly SlowVariable[]): Block =>
  createXtcBlock(
    'epics',
    'epics',
    'raw',
    [2, 0, 0],
    [
      createArrayField('StaleFlags', 'UINT32', countStaleWords(variables)),
      ...variables.map(({ name, type }) =>
        type === 'CHARSTR' ? createTextField(formatFieldName(name)) : createScalarField(formatFieldName(name), type),
      ),
    ],
  );

/** Returns the Configure block that maps each field to its variable's full name. */
export function createSlowNames(variables: readonly SlowVariable[]): { block: Block; values: Values } {
  const entries = [['keys', 'epicsname'], ...variables.map(({ name }) => [formatFieldName(name), name])];
  const fields = entries.map(([name]) => createTextField(name));
  return {
    block: createXtcBlock('epicsinfo', 'epicsinfo', 'epicsinfo', [1, 0, 0], fields),
    values: Object.fromEntries(entries),
  };
}

export function getSlowFields(variables: readonly SlowVariable[], values: SlowValues): Values {
  const knownNames = new Set(variables.map(({ name }) => name));
  const unknownName = Object.keys(values).find((name) => !knownNames.has(name));
  if (unknownName !== undefined) {
    throw new InputError(
      `${quoteString(unknownName)} is not a slow value of this stream. ${suggestName(unknownName, [...knownNames])}`,
    );
  }
  const stale = new Uint32Array(countStaleWords(variables));
  const entries = variables.map(({ name, type }, index) => {
    if (values[name] === undefined) stale[index >> 5] |= 1 << (index & 31);
    return [formatFieldName(name), values[name] ?? (type === 'CHARSTR' ? '' : 0)];
  });
  return { StaleFlags: { shape: [stale.length], elements: stale }, ...Object.fromEntries(entries) };
}
