import type { Stamp } from '../../../tree/protocol/xtc2/format.ts';
import { type Column, ColumnNames, createScalarColumn } from './table.ts';

export type Timestamp = Pick<Stamp, 'seconds' | 'nanoseconds'>;

interface NanosecondSource {
  getNanoseconds(index: number): number;
}

/** Names of the HDF5 group of SlowUpdates, and of the CSV columns that label the origin of the data. */
const RESERVED_NAMES = ['slow', 'EMULATED', 'SIMULATED'];

/** The columns that identify a row, in both the event table and the SlowUpdate table. */
export class IndexColumns {
  readonly columns: readonly Column[];
  /** The name allocator for the table's other columns. */
  readonly names: ColumnNames;
  readonly step: Uint32Array;
  readonly damage: Uint16Array;
  private readonly timestampWords: Uint32Array;
  private readonly time: Float64Array;
  private readonly runStart: Timestamp;

  constructor(capacity: number, runStart: Timestamp) {
    const timestamp = new BigUint64Array(capacity);
    this.timestampWords = new Uint32Array(timestamp.buffer);
    this.time = new Float64Array(capacity);
    this.step = new Uint32Array(capacity);
    this.damage = new Uint16Array(capacity);
    this.runStart = runStart;
    this.columns = [
      createScalarColumn('timestamp', timestamp, { description: 'seconds since 1990-01-01 << 32 | nanoseconds' }),
      {
        ...createScalarColumn('time', this.time, { units: 's', description: 'time since BeginRun' }),
        isDuration: true,
      },
      createScalarColumn('step', this.step, { description: 'step number, from 1' }),
      createScalarColumn('damage', this.damage, { description: 'XTC2 damage bits; 0 if the row is undamaged' }),
    ];
    this.names = new ColumnNames().reserveNames([...RESERVED_NAMES, ...this.columns.map(({ name }) => name)]);
  }

  /** Sets `count` rows from `firstRow`, whose timestamps differ only in their nanoseconds. */
  setRows(firstRow: number, count: number, seconds: number, source: NanosecondSource, step: number): void {
    const { timestampWords, time, runStart, step: steps } = this;
    const elapsedNanoseconds = (seconds - runStart.seconds) * 1e9 - runStart.nanoseconds;
    for (let index = 0, row = firstRow; index < count; index++, row++) {
      const nanoseconds = source.getNanoseconds(index);
      timestampWords[2 * row] = nanoseconds;
      timestampWords[2 * row + 1] = seconds;
      time[row] = (elapsedNanoseconds + nanoseconds) / 1e9;
      steps[row] = step;
    }
  }
}
