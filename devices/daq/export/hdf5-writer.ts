// Writes the events as top-level datasets, and the SlowUpdates in the group `slow`.
import h5wasm, { type Dataset, type Group } from 'h5wasm/node';
import { getElementCount } from '../../../tree/protocol/xtc2/format.ts';
import type { StagedFile } from './staged-files.ts';
import { type Attributes, type Column, type ExportWriter, type NumericArray, type Table, isConstant } from './table.ts';

function writeAttributes(target: Group | Dataset, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'number') target.create_attribute(name, value, [], (value | 0) === value ? '<i' : '<d');
    else target.create_attribute(name, value as string | string[]);
  }
}

const isZero = (values: NumericArray): boolean => Object.is(values[0], 0) && isConstant(values, values.length);

class GroupWriter {
  private readonly group: Group;
  private readonly columns: readonly Column[];
  private readonly datasets = new Map<Column, Dataset>();
  /** All values of each text column, since h5wasm cannot append variable-length strings. */
  private readonly texts = new Map<Column, string[]>();
  private rowCount = 0;

  constructor(group: Group, { columns }: Table) {
    this.group = group;
    this.columns = columns;
  }

  readonly appendRows = (rowCount: number): void => {
    const end = this.rowCount + rowCount;
    for (const column of this.columns) {
      const { name, values, shape, attributes } = column;
      if (Array.isArray(values)) {
        this.texts.getOrInsert(column, []).push(...values.slice(0, rowCount));
        continue;
      }
      const data = values.subarray(0, rowCount * getElementCount(shape));
      let dataset = this.datasets.get(column);
      if (dataset) {
        dataset.resize([end, ...shape]);
        // A chunk that is never written reads as zeros, the usual value of the damage and error columns.
        if (!isZero(data)) dataset.write_slice([[this.rowCount, end]], data);
      } else {
        // The first batch sets the chunk size, so each later batch is one chunk, and a short run has no padding.
        const chunks = [Math.max(1, rowCount), ...shape];
        dataset = this.group.create_dataset({ name, data, shape: [end, ...shape], maxshape: [null, ...shape], chunks });
        writeAttributes(dataset, attributes);
        this.datasets.set(column, dataset);
      }
    }
    this.rowCount = end;
  };

  finishDatasets(): void {
    if (this.rowCount === 0) this.appendRows(0);
    for (const [{ name, attributes }, data] of this.texts)
      writeAttributes(this.group.create_dataset({ name, data, shape: [data.length], dtype: 'S' }), attributes);
  }
}

/** Runs h5wasm calls. The HDF5 library reports a failed system call only in its error text, which this converts. */
function withSystemErrors<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const reason = /errno = \d+, error message = '([^']+)'/.exec(String(error))?.[1];
    throw reason ? Object.assign(new Error(reason.toLowerCase(), { cause: error }), { syscall: 'write' }) : error;
  }
}

export async function createHdf5Writer(
  { temporaryPath }: StagedFile,
  events: Table,
  slow: Table,
): Promise<ExportWriter> {
  // By default, h5wasm prints an error and continues.
  (await h5wasm.ready).activate_throwing_error_handler();
  const file = withSystemErrors(() => new h5wasm.File(temporaryPath, 'w', { track_order: true }));
  const eventWriter = new GroupWriter(file, events);
  const slowWriter = new GroupWriter(file.create_group('slow', true), slow);
  return {
    appendEvents: (rowCount) => withSystemErrors(() => eventWriter.appendRows(rowCount)),
    appendSlowUpdates: (rowCount) => withSystemErrors(() => slowWriter.appendRows(rowCount)),
    finish: (attributes) =>
      withSystemErrors(() => {
        eventWriter.finishDatasets();
        slowWriter.finishDatasets();
        writeAttributes(file, attributes);
        file.close();
      }),
  };
}
