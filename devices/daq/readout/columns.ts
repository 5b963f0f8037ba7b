// The event columns that a detector declares, and their location in its sample.
import { InputError } from '../../../tree/base/errors.ts';
import { quoteString } from '../../../tree/base/text.ts';
import { FIELD_TYPES, type FieldType, getElementSize } from '../../../tree/protocol/xtc2/format.ts';

export const MAX_SAMPLE_BYTES = 8192;

export type ColumnType = Exclude<FieldType, 'CHARSTR' | 'ENUMVAL' | 'ENUMDICT'>;
const COLUMN_TYPES = FIELD_TYPES.filter((type) => !['CHARSTR', 'ENUMVAL', 'ENUMDICT'].includes(type));

export interface ColumnDefinition {
  readonly type: ColumnType;
  /** Number of elements per event, for an array column. Omitted for a scalar column. */
  readonly length?: number;
}

export interface SampleColumn extends ColumnDefinition {
  /** Byte offset of the little-endian value in the sample. */
  readonly offset: number;
}

/** The layout of the fixed-size frame that a detector sends to its event builder for each trigger. */
export interface SampleLayout {
  readonly bytes: number;
  readonly columns: Readonly<Record<string, SampleColumn>>;
}

/** Pattern of the names that psana can expose as Python attributes. */
const NAME_PATTERN = /^[A-Za-z]\w{0,63}$/;

export const getRowBytes = ({ type, length = 1 }: ColumnDefinition): number => length * getElementSize(type);

export function checkXtc2Name(parameter: string, name: string): void {
  if (typeof name === 'string' && NAME_PATTERN.test(name)) return;
  throw new InputError(`${parameter} must match ${NAME_PATTERN}; received ${quoteString(String(name))}.`);
}

export function checkIntegerRange(parameter: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new InputError(`${parameter} must be an integer from ${min} to ${max}; received ${value}.`);
}

/** Throws an InputError unless each column has a valid name and type, and is within the sample. */
export function checkSampleLayout({ bytes, columns }: SampleLayout): void {
  checkIntegerRange('sample.bytes', bytes, 1, MAX_SAMPLE_BYTES);
  if (Object.keys(columns ?? {}).length === 0) throw new InputError('sample.columns must have at least one column.');
  for (const [name, column] of Object.entries(columns)) {
    const { type, offset, length = 1 } = column;
    const parameter = `sample.columns.${name}`;
    checkXtc2Name('A column name', name);
    if (!COLUMN_TYPES.includes(type)) {
      const received = quoteString(String(type));
      throw new InputError(`${parameter}.type must be one of ${COLUMN_TYPES.join(', ')}; received ${received}.`);
    }
    checkIntegerRange(`${parameter}.length`, length, 1, bytes);
    checkIntegerRange(`${parameter}.offset`, offset, 0, bytes - 1);
    const end = offset + getRowBytes(column);
    if (end > bytes) throw new InputError(`${parameter} ends at byte ${end}, but sample.bytes is ${bytes}.`);
  }
}
