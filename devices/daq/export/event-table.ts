// Joins the streams of a run by timestamp, into batches with one row for each event.
import { type DetectorColumns, createDetectorColumns } from './detector-columns.ts';
import { IndexColumns } from './index-columns.ts';
import { StreamBatch, getBlockBytes, listEventBlocks } from './stream-batch.ts';
import { type StreamCursor, findBlockValues } from './stream-cursor.ts';
import { type Attributes, type Column, type Table, createScalarColumn, isConstant } from './table.ts';

const MAX_BATCH_ROWS = 1 << 16;
const MAX_BATCH_FIELD_BYTES = 4 << 20;

interface ScanVariable {
  readonly cursor: StreamCursor;
  readonly name: string;
  readonly values: Float64Array;
}

function listScanVariables(cursor: StreamCursor, capacity: number): ScanVariable[] {
  const fields = cursor.declarations.find(({ detName }) => detName === 'scan')?.fields ?? [];
  return fields
    .filter(({ name, rank }) => rank === 0 && name !== 'step_value')
    .map(({ name }) => ({ cursor, name, values: new Float64Array(capacity) }));
}

/**
 * Returns the number of leading events of `earliest`, at most `maxCount`, that every stream of `matching` also contains,
 * and whose nanoseconds are below `endNanoseconds`.
 */
function countSharedEvents(
  earliest: StreamCursor,
  matching: readonly StreamCursor[],
  maxCount: number,
  endNanoseconds: number,
): number {
  for (let count = 1; count < maxCount; count++) {
    const nanoseconds = earliest.getNanoseconds(count);
    if (nanoseconds >= endNanoseconds) return count;
    for (let index = 0; index < matching.length; index++)
      if (matching[index].getNanoseconds(count) !== nanoseconds) return count;
  }
  return maxCount;
}

export class EventTable implements Table {
  readonly capacity: number;
  readonly columns: readonly Column[];
  /** Calibration and homing state of the first quadrature encoder. Undefined if the run has none. */
  readonly axis: Attributes | undefined;
  eventCount = 0;
  damagedCount = 0;
  private readonly streams: readonly StreamBatch[];
  private readonly index: IndexColumns;
  private readonly detectors: readonly DetectorColumns[];
  private readonly scanVariables: readonly ScanVariable[];

  constructor(cursors: readonly StreamCursor[]) {
    const blocks = cursors.map(({ chunks }) => listEventBlocks(chunks));
    const rowBytes = blocks.flat().reduce((sum, block) => sum + getBlockBytes(block), 1);
    const capacity = Math.min(MAX_BATCH_ROWS, Math.ceil(MAX_BATCH_FIELD_BYTES / rowBytes));
    this.capacity = capacity;
    this.streams = cursors.map((cursor, index) => new StreamBatch(cursor, blocks[index], capacity));
    this.index = new IndexColumns(capacity, cursors[0].beginRun);
    this.scanVariables = cursors.flatMap((cursor) => listScanVariables(cursor, capacity));
    // The encoders are first, so that no other detector's field takes their column names.
    this.detectors = this.streams
      .flatMap((stream) => stream.blocks.map((block) => createDetectorColumns(stream, block)))
      .toSorted((a, b) => Number(!a.computeRows) - Number(!b.computeRows));
    this.axis = this.detectors.find(({ axis }) => axis)?.axis;
    this.columns = [...this.index.columns, ...this.nameColumns()];
  }

  /** Fills the columns with each batch in turn, and yields its row count. */
  *readBatches(): Generator<number> {
    for (const { cursor } of this.streams) cursor.advanceToEvent();
    for (let rowCount; (rowCount = this.joinRows()) > 0;) {
      this.combineDamage(rowCount);
      for (const { computeRows } of this.detectors) computeRows?.(rowCount);
      for (const variable of this.scanVariables) this.fillScanValues(variable, rowCount);
      this.eventCount += rowCount;
      yield rowCount;
    }
  }

  private nameColumns(): Column[] {
    const { names } = this.index;
    const scanColumns = this.scanVariables.map(({ name, values }) =>
      createScalarColumn(names.allocateName(`scan_${name}`, 'scan'), values, { description: `scan value of ${name}` }),
    );
    const detectorColumns = this.detectors.flatMap(({ names: { detName, segment }, columns }) =>
      columns.map((column) => ({
        ...column,
        name: names.allocateName(column.name, detName),
        attributes: { detector: detName, segment, ...column.attributes },
      })),
    );
    const damageColumns = this.streams.map(({ damage, blocks }, index) => {
      const source = blocks.at(0)?.names.detName ?? `stream${index}`;
      const description = `damage bits in the stream of ${source}`;
      return createScalarColumn(names.allocateName(`damage_${source}`, 'stream'), damage, { description });
    });
    return [...scanColumns, ...detectorColumns, ...(damageColumns.length > 1 ? damageColumns : [])];
  }

  /** Returns the cursor whose current event is the earliest, or undefined if all streams have ended. */
  private findEarliestCursor(): StreamCursor | undefined {
    const { streams } = this;
    let earliest: StreamCursor | undefined;
    for (let index = 0; index < streams.length; index++) {
      const { cursor } = streams[index];
      if (!cursor.layout) continue;
      const { seconds, nanoseconds } = cursor.time;
      if (!earliest || (seconds - earliest.time.seconds || nanoseconds - earliest.time.nanoseconds) < 0)
        earliest = cursor;
    }
    return earliest;
  }

  /** Returns the number of next rows, at most `maxCount`, for which each stream has either one range of events or none. */
  private countRangeRows(earliest: StreamCursor, maxCount: number): number {
    const { seconds, nanoseconds } = earliest.time;
    const matching: StreamCursor[] = [];
    let endNanoseconds = 1e9;
    for (const { cursor } of this.streams) {
      if (!cursor.layout || cursor.time.seconds !== seconds) continue;
      if (cursor.time.nanoseconds === nanoseconds) {
        maxCount = Math.min(maxCount, cursor.rangeCount);
        if (cursor !== earliest) matching.push(cursor);
      } else endNanoseconds = Math.min(endNanoseconds, cursor.time.nanoseconds);
    }
    return countSharedEvents(earliest, matching, maxCount, endNanoseconds);
  }

  private joinRows(): number {
    const { streams, capacity } = this;
    for (const stream of streams) stream.clearRows();
    let row = 0;
    for (let earliest; row < capacity && (earliest = this.findEarliestCursor());) {
      const count = this.countRangeRows(earliest, capacity - row);
      const { seconds, nanoseconds } = earliest.time;
      this.index.setRows(row, count, seconds, earliest, earliest.steps.length);
      for (const stream of streams) {
        const { cursor } = stream;
        if (cursor.layout && cursor.time.nanoseconds === nanoseconds && cursor.time.seconds === seconds) {
          stream.addEvents(cursor.layout, row, count);
          cursor.advanceToEvent(count);
        }
      }
      row += count;
    }
    for (const stream of streams) stream.flushRange();
    return row;
  }

  private combineDamage(rowCount: number): void {
    const combined = this.index.damage.fill(0);
    const damagedStreams = this.streams.filter(({ damage }) => damage[0] !== 0 || !isConstant(damage, rowCount));
    if (damagedStreams.length === 0) return;
    for (const { damage } of damagedStreams) for (let row = 0; row < rowCount; row++) combined[row] |= damage[row];
    for (let row = 0; row < rowCount; row++) if (combined[row] !== 0) this.damagedCount++;
  }

  private fillScanValues({ cursor, name, values }: ScanVariable, rowCount: number): void {
    const { step } = this.index;
    for (let row = 0, end = 0; row < rowCount; row = end) {
      while (end < rowCount && step[end] === step[row]) end++;
      const beginStep = cursor.steps.at(step[row] - 1);
      values.fill(beginStep?.damage ? NaN : Number(findBlockValues(beginStep, 'scan')?.[name]), row, end);
    }
  }
}
