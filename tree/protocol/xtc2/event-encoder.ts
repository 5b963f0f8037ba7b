// Encodes columns as L1Accept datagrams. Events with the same blocks differ only in their values, so a range of them is
// one copy of a template, and then one tight loop for each column.
import { InputError } from '../../base/errors.ts';
import { toDataView } from '../framing.ts';
import { encodeBlock, encodeDatagram } from './encode.ts';
import {
  DATAGRAM,
  FIELD_ARRAYS,
  SERVICE_MASK,
  XTC,
  getElementSize,
  getElementCount,
  getServiceBits,
  type FieldType,
  type Names,
} from './format.ts';

/**
 * Typed array that matches the field's type, so no value is rounded or wrapped. Rows of an array field are contiguous.
 */
export type Column = (typeof FIELD_ARRAYS)[FieldType]['prototype'];

export type BlockColumns = {
  /**
   * Presence flag per event: 0 if the event omits this block. Defaults to all present. Columns have a row for every
   * event.
   */
  readonly present?: Uint8Array;
} & (
  | { readonly columns: Readonly<Record<string, Column>> }
  /** Values already packed in the declared layout. The values of event `i` start at `bytes[offsets[i]]`. */
  | { readonly bytes: Uint8Array; readonly offsets: Uint32Array }
);

export interface EventBatch {
  readonly count: number;
  readonly seconds: Uint32Array;
  readonly nanoseconds: Uint32Array;
  /** The env word of each event. Bits 27:24 are replaced by the id of L1Accept. */
  readonly env: Uint32Array;
  readonly damage?: Uint16Array;
  /** Column data for each of the stream's event blocks, in the same order. */
  readonly blocks: readonly BlockColumns[];
}

/** Template size in bytes, small enough that a range of events stays in the CPU cache between column writes. */
const TEMPLATE_BYTES = 16_384;
const MAX_BLOCKS = 30;
const L1_ACCEPT = getServiceBits('L1Accept');

/** The byte layout of events that have the same set of blocks. */
export interface EventLayout {
  readonly eventBytes: number;
  readonly maxRangeRows: number;
  readonly template: Uint8Array;
  /** The byte offset of each block's values in an event; 0 for a missing block. */
  readonly valueOffsets: readonly number[];
  /** Offsets of the root and block damage fields. psana reads the root damage only if a detector's block is missing. */
  readonly damageOffsets: readonly number[];
}

/** Copies the rows in [`from`, `to`) into events whose offsets differ by `stride`. */
type RowWriter = (view: DataView, offset: number, stride: number, from: number, to: number) => void;

const getValueBytes = ({ fields }: Names): number =>
  fields.reduce((sum, { type, shape = [] }) => sum + getElementCount(shape) * getElementSize(type), 0);

export function createEventLayout(node: number, blocks: readonly (Names | undefined)[]): EventLayout {
  const children: Uint8Array[] = [];
  let end: number = DATAGRAM.bytes;
  const damageOffsets = [DATAGRAM.root + XTC.damage];
  const valueOffsets = blocks.map((names) => {
    if (!names) return 0;
    const zeros = names.fields.map(({ name, shape }) => [
      name,
      shape ? { shape, elements: new Uint8Array(getElementCount(shape)) } : 0,
    ]);
    const child = encodeBlock(names, Object.fromEntries(zeros));
    children.push(child);
    damageOffsets.push(end + XTC.damage);
    return (end += child.length) - getValueBytes(names);
  });
  const event = encodeDatagram({ seconds: 0, nanoseconds: 0, env: 0 }, node, children);
  const maxRangeRows = Math.ceil(TEMPLATE_BYTES / event.length);
  const template = new Uint8Array(Buffer.alloc(maxRangeRows * event.length, event));
  return { eventBytes: event.length, maxRangeRows, template, valueOffsets, damageOffsets };
}

/** Writes a range of events with their time and env, and zeros for every value. */
export function writeEventTemplates(
  target: { readonly bytes: Uint8Array; readonly view: DataView },
  offset: number,
  { template, eventBytes }: EventLayout,
  { seconds, nanoseconds, env }: EventBatch,
  from: number,
  to: number,
): void {
  const { bytes, view } = target;
  const length = (to - from) * eventBytes;
  bytes.set(length === template.length ? template : template.subarray(0, length), offset);
  for (let row = from; row < to; row++, offset += eventBytes) {
    // The offsets of DATAGRAM, as literals: this loop runs twice for every event.
    view.setUint32(offset, nanoseconds[row], true);
    view.setUint32(offset + 4, seconds[row], true);
    view.setUint32(offset + 8, (env[row] & ~SERVICE_MASK) | L1_ACCEPT, true);
  }
}

/** Floats and 64-bit integers are copied as 32-bit words, which keeps every bit and avoids BigInt. */
function createColumnWriter(column: Column, rowBytes: number, fieldOffset: number): RowWriter {
  const { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT: width } = column;
  if (rowBytes === 1) {
    const source = new Uint8Array(buffer, byteOffset, byteLength);
    return (view, offset, stride, from, to) => {
      for (offset += fieldOffset; from < to; offset += stride) view.setUint8(offset, source[from++]);
    };
  }
  if (rowBytes === 2 && width === 2) {
    const source = new Uint16Array(buffer, byteOffset, byteLength / 2);
    return (view, offset, stride, from, to) => {
      for (offset += fieldOffset; from < to; offset += stride) view.setUint16(offset, source[from++], true);
    };
  }
  if (rowBytes === 4 && width === 4) {
    const source = new Int32Array(buffer, byteOffset, byteLength / 4);
    return (view, offset, stride, from, to) => {
      for (offset += fieldOffset; from < to; offset += stride) view.setInt32(offset, source[from++], true);
    };
  }
  const source = new DataView(buffer, byteOffset, byteLength);
  return (view, offset, stride, from, to) => {
    for (offset += fieldOffset; from < to; offset += stride)
      copyBytes(source, from++ * rowBytes, view, offset, rowBytes);
  };
}

function copyBytes(source: DataView, from: number, target: DataView, offset: number, length: number): void {
  let copiedBytes = 0;
  for (; copiedBytes + 4 <= length; copiedBytes += 4)
    target.setInt32(offset + copiedBytes, source.getInt32(from + copiedBytes, true), true);
  for (; copiedBytes < length; copiedBytes++)
    target.setUint8(offset + copiedBytes, source.getUint8(from + copiedBytes));
}

function checkColumn(label: string, column: Column | undefined, type: FieldType, length: number): void {
  if (column instanceof FIELD_ARRAYS[type] && column.length >= length) return;
  throw new InputError(`The column ${label} must be a ${FIELD_ARRAYS[type].name} of at least ${length} elements.`);
}

function createBlockWriters(names: Names, block: BlockColumns, from: number, to: number): RowWriter[] {
  const { present } = block;
  if (present) checkColumn(`${names.detName}.present`, present, 'UINT8', to);
  if ('columns' in block) {
    let fieldOffset = 0;
    return names.fields.map(({ name, type, shape = [] }) => {
      checkColumn(`${names.detName}.${name}`, block.columns[name], type, to * getElementCount(shape));
      const rowBytes = getElementCount(shape) * getElementSize(type);
      fieldOffset += rowBytes;
      return createColumnWriter(block.columns[name], rowBytes, fieldOffset - rowBytes);
    });
  }
  const { offsets, bytes } = block;
  const source = toDataView(bytes);
  const length = getValueBytes(names);
  checkColumn(`${names.detName}.offsets`, offsets, 'UINT32', to);
  for (let row = from, last = bytes.length - length; row < to; row++) {
    if (offsets[row] > last && present?.[row] !== 0) {
      throw new InputError(`The ${length} bytes of ${names.detName} in event ${row} are outside the batch.`);
    }
  }
  return [
    (view, offset, stride, row, end) => {
      for (; row < end; offset += stride) copyBytes(source, offsets[row++], view, offset, length);
    },
  ];
}

/** Batch encoder. Call `load` with a batch, and then write the batch in ranges of events that have the same layout. */
export class EventEncoder {
  private readonly node: number;
  private readonly blocks: readonly Names[];
  private readonly layouts = new Map<number, EventLayout>();
  private blockWriters: RowWriter[][] = [];
  private damage: Uint16Array | undefined;

  constructor(node: number, blocks: readonly Names[]) {
    if (blocks.length > MAX_BLOCKS)
      throw new InputError(`A stream must have at most ${MAX_BLOCKS} event blocks; received ${blocks.length}.`);
    this.node = node;
    this.blocks = blocks;
    // Throws for a block whose size is not fixed.
    createEventLayout(node, blocks);
  }

  /** Validates the rows in [`from`, `to`), so that the subsequent writes cannot fail. */
  load(batch: EventBatch, from: number, to: number): void {
    if (!Number.isInteger(from) || !Number.isInteger(to) || from < 0 || from > to || to > batch.count) {
      throw new InputError(
        `from and to must be integers with 0 <= from <= to <= ${batch.count}; received ${from}, ${to}.`,
      );
    }
    if (batch.blocks.length !== this.blocks.length) {
      throw new InputError(`The batch has ${batch.blocks.length} blocks; the stream requires ${this.blocks.length}.`);
    }
    for (const name of ['seconds', 'nanoseconds', 'env'] as const) checkColumn(name, batch[name], 'UINT32', to);
    if (batch.damage) checkColumn('damage', batch.damage, 'UINT16', to);
    this.damage = batch.damage;
    this.blockWriters = this.blocks.map((names, index) => createBlockWriters(names, batch.blocks[index], from, to));
  }

  getLayout({ blocks }: EventBatch, row: number): EventLayout {
    let mask = 0;
    for (let index = 0; index < blocks.length; index++) if (blocks[index].present?.[row] !== 0) mask |= 1 << index;
    let layout = this.layouts.get(mask);
    if (!layout) {
      const present = this.blocks.map((names, index) => (mask & (1 << index) ? names : undefined));
      this.layouts.set(mask, (layout = createEventLayout(this.node, present)));
    }
    return layout;
  }

  /** Returns the first row whose set of blocks differs from that of row `from`, or `limit`. */
  findRangeEnd({ blocks }: EventBatch, from: number, limit: number): number {
    for (const { present } of blocks) {
      if (!present) continue;
      let row = from + 1;
      while (row < limit && present[row] === present[from]) row++;
      limit = row;
    }
    return limit;
  }

  /** Fills in the damage of events that `writeEventTemplates` wrote. Returns false if no event is damaged. */
  writeDamage(
    view: DataView,
    offset: number,
    { eventBytes, damageOffsets }: EventLayout,
    from: number,
    to: number,
  ): boolean {
    const { damage } = this;
    let hasDamage = false;
    for (let row = from; damage && row < to; row++) {
      if (damage[row] === 0) continue;
      hasDamage = true;
      for (const fieldOffset of damageOffsets)
        view.setUint16(offset + (row - from) * eventBytes + fieldOffset, damage[row], true);
    }
    return hasDamage;
  }

  /** Fills in the values of events that `writeEventTemplates` wrote. */
  writeValues(
    view: DataView,
    offset: number,
    { eventBytes, valueOffsets }: EventLayout,
    from: number,
    to: number,
  ): void {
    for (let index = 0; index < valueOffsets.length; index++) {
      if (valueOffsets[index])
        for (const writeRows of this.blockWriters[index])
          writeRows(view, offset + valueOffsets[index], eventBytes, from, to);
    }
  }
}
