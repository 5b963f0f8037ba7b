// The SlowUpdates of a run, with one row for each.
import type { ArrayValue, Field, Value } from '../../../tree/protocol/xtc2/format.ts';
import { IndexColumns } from './index-columns.ts';
import { type StreamCursor, type Transition, findBlockValues } from './stream-cursor.ts';
import { type AppendRows, type Column, type Table, createScalarColumn, createValues, isFloatArray } from './table.ts';

interface Variable {
  readonly field: Field;
  /** Bit index in StaleFlags. */
  readonly staleBit: number;
  readonly column: Column & { readonly isPresent: Uint8Array };
  readonly staleColumn: Column<Uint8Array>;
}

const findSlowFields = ({ declarations }: StreamCursor): readonly Field[] | undefined =>
  declarations.find(({ detName }) => detName === 'epics')?.fields.filter(({ name }) => name !== 'StaleFlags');

function getMissingValue({ values }: Column): Value {
  if (Array.isArray(values)) return '';
  if (isFloatArray(values)) return NaN;
  return values.BYTES_PER_ELEMENT === 8 ? 0n : 0;
}

export class SlowTable implements Table {
  readonly capacity = 1024;
  readonly columns: readonly Column[];
  updateCount = 0;
  /** The stream that has the values. */
  private readonly cursor: StreamCursor;
  private readonly index: IndexColumns;
  private readonly variables: readonly Variable[];
  private bufferedCount = 0;
  private appendRows: AppendRows | undefined;

  constructor(cursors: readonly StreamCursor[]) {
    const { capacity } = this;
    this.cursor = cursors.find(findSlowFields) ?? cursors[0];
    this.index = new IndexColumns(capacity, this.cursor.beginRun);
    const { names } = this.index;
    const paths = findBlockValues(this.cursor.configure, 'epicsinfo');
    this.variables = (findSlowFields(this.cursor) ?? []).flatMap((field, staleBit) => {
      if (field.rank > 0 && field.type !== 'CHARSTR') return [];
      const name = names.allocateName(field.name, 'value');
      const values = field.type === 'CHARSTR' ? [] : createValues(field.type, capacity);
      const path = paths?.[field.name];
      const column = createScalarColumn(name, values, typeof path === 'string' ? { path } : {});
      return {
        field,
        staleBit,
        column: { ...column, isPresent: new Uint8Array(capacity) },
        staleColumn: createScalarColumn(names.allocateName(`${name}_stale`, 'value'), new Uint8Array(capacity)),
      };
    });
    this.columns = [
      ...this.index.columns,
      ...this.variables.flatMap(({ column, staleColumn }) => [column, staleColumn]),
    ];
  }

  /** Collects the SlowUpdates that the cursor passes, and calls `appendRows` with each full batch. */
  collectUpdates(appendRows: AppendRows): void {
    this.appendRows = appendRows;
    this.cursor.onSlowUpdate = (transition) => this.addRow(transition);
  }

  flushRows(): void {
    if (this.bufferedCount > 0) this.appendRows?.(this.bufferedCount);
    this.bufferedCount = 0;
  }

  private addRow(transition: Transition): void {
    const row = this.bufferedCount++;
    this.updateCount++;
    const { seconds, nanoseconds } = transition;
    this.index.setRows(row, 1, seconds, { getNanoseconds: () => nanoseconds }, this.cursor.steps.length);
    this.index.damage[row] = transition.damage;
    const values = transition.damage ? undefined : findBlockValues(transition, 'epics');
    const staleWords = (values?.StaleFlags as ArrayValue | undefined)?.elements;
    for (const { field, staleBit, column, staleColumn } of this.variables) {
      const isStale = !values || ((Number(staleWords?.[staleBit >> 5]) >>> (staleBit & 31)) & 1) === 1;
      (column.values as Value[])[row] = isStale ? getMissingValue(column) : values[field.name];
      column.isPresent[row] = Number(!isStale);
      staleColumn.values[row] = Number(isStale);
    }
    if (this.bufferedCount === this.capacity) this.flushRows();
  }
}
