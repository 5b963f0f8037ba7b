// The column-oriented batches that an export passes to its file writer.
import { FIELD_ARRAYS, type FieldType, getElementCount } from '../../../tree/protocol/xtc2/format.ts';

export type Attributes = Readonly<Record<string, string | number | readonly string[]>>;
export type NumericArray = (typeof FIELD_ARRAYS)[FieldType]['prototype'];

export interface Column<Values = NumericArray | string[]> {
  readonly name: string;
  /** Values of the current batch, in row-major order. */
  readonly values: Values;
  /** Dimensions of one row's value; empty for a scalar. */
  readonly shape: readonly number[];
  readonly attributes: Attributes;
  /** Per-row flags: 0 if the row has no value. Undefined if every row has one, or if NaN marks the missing values. */
  readonly isPresent?: Uint8Array;
  /** True if the values are non-negative seconds with nanosecond resolution. */
  readonly isDuration?: boolean;
}

export interface Table {
  readonly columns: readonly Column[];
  /** Maximum number of rows in a batch. */
  readonly capacity: number;
}

/** Appends the first `rowCount` rows of a table's current batch to a file. */
export type AppendRows = (rowCount: number) => void;

export interface ExportWriter {
  readonly appendEvents: AppendRows;
  readonly appendSlowUpdates: AppendRows;
  /** Writes the run's attributes and any buffered data. */
  finish(attributes: Attributes): void;
}

export const createValues = (type: FieldType, capacity: number, shape: readonly number[] = []): NumericArray =>
  new FIELD_ARRAYS[type](capacity * getElementCount(shape));

export const createScalarColumn = <Values>(
  name: string,
  values: Values,
  attributes: Attributes = {},
): Column<Values> => ({ name, values, shape: [], attributes });

export const isFloatArray = (values: unknown): values is Float32Array | Float64Array =>
  values instanceof Float32Array || values instanceof Float64Array;

function createSharedArray<Values extends NumericArray>({ constructor, byteLength }: Values): Values {
  return new (constructor as new (buffer: SharedArrayBuffer) => Values)(new SharedArrayBuffer(byteLength));
}

/** Returns a table with the same columns, whose batch is in shared memory. `table` must have no text column. */
export const createSharedTable = ({ columns, capacity }: Table): Table => ({
  capacity,
  columns: columns.map((column) => ({
    ...column,
    values: createSharedArray(column.values as NumericArray),
    isPresent: column.isPresent && createSharedArray(column.isPresent),
  })),
});

/** Copies the first `rowCount` rows of the batch. `source` and `target` must have the same columns. */
export function copyRows(source: Table, target: Table, rowCount: number): void {
  for (const [index, { values, shape, isPresent }] of source.columns.entries()) {
    const column = target.columns[index];
    if (Array.isArray(values)) Object.assign(column.values, values);
    else (column.values as Uint8Array).set((values as Uint8Array).subarray(0, rowCount * getElementCount(shape)));
    if (isPresent) column.isPresent?.set(isPresent);
  }
}

/** Compares the first `count` values with their successors, bitwise, in one native call. */
export function isConstant({ buffer, byteOffset, BYTES_PER_ELEMENT: size }: NumericArray, count: number): boolean {
  const byteCount = (count - 1) * size;
  return Buffer.from(buffer, byteOffset, byteCount).equals(Buffer.from(buffer, byteOffset + size, byteCount));
}

/** Assigns unique column names, which are valid as HDF5 link names and as numpy field names. */
export class ColumnNames {
  private readonly usedNames = new Set<string>();

  /** Returns `name` if it is unused, else `PREFIX_name`, with a numeric suffix if that is also in use. */
  allocateName(name: string, prefix: string): string {
    const sanitizeName = (text: string): string => text.replace(/\W/g, '_') || '_';
    let candidate = sanitizeName(name);
    for (let attempt = 1; this.usedNames.has(candidate); attempt++)
      candidate = sanitizeName(`${prefix}_${name}${attempt > 1 ? `_${attempt}` : ''}`);
    this.usedNames.add(candidate);
    return candidate;
  }

  /** Excludes `names` from allocation. */
  reserveNames(names: readonly string[]): this {
    for (const name of names) this.usedNames.add(name);
    return this;
  }
}
