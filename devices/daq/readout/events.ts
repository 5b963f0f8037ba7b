import { InputError } from '../../../tree/base/errors.ts';
import type { MaybePromise } from '../../../tree/base/maybe-promise.ts';
import { quoteString, suggestName } from '../../../tree/base/text.ts';
import type { Column } from '../../../tree/protocol/xtc2/event-encoder.ts';
import { FIELD_ARRAYS } from '../../../tree/protocol/xtc2/format.ts';
import { TIMING_RECORD_BYTES } from '../../timing/event-header.ts';
import type { TransitionName } from '../../timing/transitions.ts';
import { type ColumnDefinition, type ColumnType, getRowBytes } from './columns.ts';

const HEADER_COLUMNS = ['pulseId', 'seconds', 'nanoseconds', 'env', 'groups', 'damage'] as const;
const SAMPLE_COLUMNS = ['position', 'errors', 'missedTriggers', 'latches'] as const;

/** The L1Accepts of one source, one per row. The arrays may be longer than `count`. */
export class Events {
  count = 0;
  /** Pulse id of each event. A float64 is exact below 2^53, which is 300 years of pulses at 929 kHz. */
  pulseId = new Float64Array(0);
  /** Timestamp of each event, in seconds since the start of 1990. */
  seconds = new Uint32Array(0);
  nanoseconds = new Uint32Array(0);
  /** The `env` word of the XTC2 datagram. */
  env = new Uint32Array(0);
  /** The readout groups that accepted the pulse. */
  groups = new Uint8Array(0);
  /** XTC2 damage bits of each event; 0 for an undamaged event. */
  damage = new Uint16Array(0);

  /** An encoder board's sample. `latches` has E, P and Q in bits 0 to 2. */
  position = new Int32Array(0);
  errors = new Uint8Array(0);
  missedTriggers = new Uint8Array(0);
  latches = new Uint8Array(0);

  /** The timing records of a TDet whose `Length` is 0: 153 bytes per row. */
  timingRecords = new Uint8Array(0);

  /** The absolute encoder's columns; defined only on the stream that carries its values. */
  absolute: AbsoluteColumns | undefined = undefined;

  /** The state of the source's deferred checks, including this batch; undefined if the source has none. */
  pendingDamage: PendingDamage | undefined = undefined;

  /** The columns that the source's detector declares, by name. The elements of an array column's row are contiguous. */
  readonly columns: Record<string, Column> = {};
  /** Byte views of `columns`, in declaration order. */
  readonly columnBytes: Uint8Array[] = [];
  private readonly definitions: readonly (readonly [name: string, ColumnDefinition])[];

  constructor(definitions: Readonly<Record<string, ColumnDefinition>> = {}) {
    this.definitions = Object.entries(definitions);
    this.allocateColumns(0);
  }

  /** Returns the declared column `name`. Throws an InputError if it does not exist or its type is not `type`. */
  getColumn<T extends ColumnType>(name: string, type: T): (typeof FIELD_ARRAYS)[T]['prototype'] {
    const [, definition] = this.definitions.find(([columnName]) => columnName === name) ?? [];
    if (!definition)
      throw new InputError(`Unknown column ${quoteString(name)}. ${suggestName(name, Object.keys(this.columns))}`);
    if (definition.type !== type)
      throw new InputError(`The column ${name} has the type ${definition.type}; received ${quoteString(type)}.`);
    return this.columns[name];
  }

  /** Ensures a capacity of `rows`, and keeps the existing rows. */
  reserve(rows: number, withRecords = false): void {
    if (rows > this.pulseId.length) {
      for (const name of [...HEADER_COLUMNS, ...SAMPLE_COLUMNS])
        Object.assign(this, { [name]: growColumn(this[name], 2 * rows) });
      this.allocateColumns(2 * rows);
    }
    if (withRecords && rows * TIMING_RECORD_BYTES > this.timingRecords.length) {
      this.timingRecords = new Uint8Array(2 * rows * TIMING_RECORD_BYTES);
    }
  }

  /** Returns the first row from `start` up to `end` whose pulse id is greater than `pulseId`; `end` if there is none. */
  findRowAfter(pulseId: number, start = 0, end = this.count): number {
    while (start < end) {
      const middle = (start + end) >>> 1;
      if (this.pulseId[middle] > pulseId) end = middle;
      else start = middle + 1;
    }
    return start;
  }

  /** Removes the leading rows, and shifts the remaining rows down. The columns of `absolute` are not shifted. */
  removeFirstRows(rows: number): void {
    const { count } = this;
    this.count -= rows;
    if (this.count === 0) return;
    for (const name of [...HEADER_COLUMNS, ...SAMPLE_COLUMNS]) this[name].copyWithin(0, rows, count);
    this.timingRecords.copyWithin(0, rows * TIMING_RECORD_BYTES, count * TIMING_RECORD_BYTES);
    for (const [index, [, definition]] of this.definitions.entries()) {
      const rowBytes = getRowBytes(definition);
      this.columnBytes[index].copyWithin(0, rows * rowBytes, count * rowBytes);
    }
  }

  /** Appends the header columns of the rows `start` up to `end` of `from`. */
  appendHeaders(from: Events, start: number, end: number): void {
    this.reserve(this.count + end - start);
    for (const name of HEADER_COLUMNS) this[name].set(from[name].subarray(start, end), this.count);
    this.count += end - start;
  }

  private allocateColumns(rows: number): void {
    for (const [index, [name, definition]] of this.definitions.entries()) {
      const bytes = growColumn(this.columnBytes[index] ?? new Uint8Array(0), rows * getRowBytes(definition));
      this.columnBytes[index] = bytes;
      this.columns[name] = new FIELD_ARRAYS[definition.type](bytes.buffer as ArrayBuffer);
    }
  }
}

export function growColumn<T extends { length: number; set(values: T): void }>(column: T, length: number): T {
  const larger = new (column.constructor as new (length: number) => T)(length);
  larger.set(column);
  return larger;
}

/**
 * psana's encoder fields. Except for the values, a row copies the fields of the packet that ends its interpolation
 * interval.
 */
export interface AbsoluteColumns {
  readonly hasInterpolated: Uint8Array;
  /** Per-event flag: 1 if the event triggered the PLC and the resulting packet arrived. */
  readonly hasRaw: Uint8Array;
  readonly interpolated: Uint32Array;
  readonly raw: Uint32Array;
  readonly frameCount: Uint16Array;
  readonly timing: Uint32Array;
  readonly scale: Uint16Array;
  readonly scaleDenom: Uint16Array;
  readonly mode: Uint8Array;
  readonly error: Uint8Array;
}

/** Consecutive events of one source that were found to be unreliable after delivery to the consumers. */
export interface DamagedSpan {
  /** Zero-based index of the span's first event among the source's events since Enable. */
  readonly firstIndex: number;
  readonly count: number;
  /** The number of these events that were delivered without damage. */
  readonly undamagedCount: number;
  /** Inclusive pulse id bounds of the span. */
  readonly firstPulseId: number;
  readonly lastPulseId: number;
}

/** The damage that the next Disable will or may add. Indexes count the source's events since Enable. */
export interface PendingDamage {
  /** Index of the first event that a deferred check may still reject. Every later event is also unverified. */
  readonly firstUnverifiedIndex?: number;
  /** Sorted spans that a check has already rejected, and their damage bits. */
  readonly spans: readonly Pick<DamagedSpan, 'firstIndex' | 'count'>[];
  readonly damage: number;
}

export interface TransitionEvent {
  readonly name: TransitionName;
  readonly pulseId: number;
  /** The timestamp of a SlowUpdate is 1 ns after its pulse. */
  readonly seconds: number;
  readonly nanoseconds: number;
  readonly env: number;
  /** True for a SlowUpdate that shared its bucket with the preceding L1Accept. */
  readonly merged: boolean;
  damage?: number;
  /** For a Disable, the spans of events since Enable to which its `damage` also applies. */
  damagedSpans?: readonly DamagedSpan[];
  /** A BeginStep's motor positions, or a SlowUpdate's values. */
  values?: Readonly<Record<string, number | bigint | string | undefined>>;
  /** On a BeginStep: the requested event count of the step. */
  quota?: number;
}

/** A duplicate of a transition. It occupies a bucket, and is not delivered to consumers. */
export class RepeatedTransition {
  readonly name: TransitionName;
  readonly pulseId: number;
  readonly merged = false;

  constructor(name: TransitionName, pulseId: number) {
    this.name = name;
    this.pulseId = pulseId;
  }
}

export type ReadoutItem = Events | TransitionEvent | RepeatedTransition;

/**
 * Receives a source's events and transitions. Each call is awaited before the next, and a batch is valid only until its
 * call completes. A slow consumer causes dead time.
 */
export interface Consumer {
  events(batch: Events): MaybePromise<unknown>;
  transition?(transition: TransitionEvent): MaybePromise<unknown>;
}

/** The first consumer of a source, which also counts repeated transitions. */
export interface ReadoutConsumer extends Consumer {
  countRepeat?(repeat: RepeatedTransition): void;
}
