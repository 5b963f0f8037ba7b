// Copies the fields of one stream's events into typed arrays.
import { quoteString } from '../../../tree/base/text.ts';
import { DAMAGE, type Names, getElementCount, getElementSize } from '../../../tree/protocol/xtc2/format.ts';
import { RESERVED_DETECTOR_NAMES } from '../layout.ts';
import type { EventLayout } from './event-layout.ts';
import { createFileError } from './find-streams.ts';
import { StreamCursor } from './stream-cursor.ts';
import { type Column, type NumericArray, createValues, isFloatArray } from './table.ts';

/** A block that events contain, with the shape of each field. */
export interface EventBlock {
  readonly names: Names;
  readonly shapes: readonly (readonly number[])[];
}

export interface BlockBatch {
  readonly names: Names;
  readonly fields: readonly Column<NumericArray>[];
  readonly isPresent: Uint8Array;
}

interface FieldCopy {
  readonly offset: number;
  readonly byteCount: number;
  readonly target: DataView;
}

/** The operations that copy an event of one layout. */
interface CopyPlan {
  readonly damage: number;
  readonly copies: readonly FieldCopy[];
  readonly presenceFlags: readonly Uint8Array[];
}

/** Adjacent events of one layout, from offset `start` of the cursor's view, that belong in consecutive rows. */
interface EventRange {
  layout: EventLayout | undefined;
  start: number;
  row: number;
  count: number;
}

function copyField(
  view: DataView,
  { offset, byteCount, target }: FieldCopy,
  { start, row, count }: EventRange,
  stride: number,
): void {
  const end = (row + count) * byteCount;
  let source = start + offset;
  let destination = row * byteCount;
  if (byteCount === 1) {
    for (; destination < end; destination++, source += stride) target.setUint8(destination, view.getUint8(source));
  } else if (byteCount === 2) {
    for (; destination < end; destination += 2, source += stride)
      target.setUint16(destination, view.getUint16(source, true), true);
  } else if (byteCount === 4) {
    for (; destination < end; destination += 4, source += stride)
      target.setInt32(destination, view.getInt32(source, true), true);
  } else {
    for (; destination < end; destination += byteCount, source += stride) {
      let byte = 0;
      for (; byte + 4 <= byteCount; byte += 4)
        target.setInt32(destination + byte, view.getInt32(source + byte, true), true);
      for (; byte < byteCount; byte++) target.setUint8(destination + byte, view.getUint8(source + byte));
    }
  }
}

export const ABSOLUTE_FIELDS = ['encoderValue', 'scale', 'scaleDenom'];

export const isAbsoluteBlock = ({ detType, fields }: Names): boolean =>
  detType === 'encoder' && ABSOLUTE_FIELDS.every((name) => fields.some((field) => field.name === name && !field.rank));

/** Lists a stream's event blocks. Configure declares no array shapes, so this reads the first event with each array. */
export function listEventBlocks(chunks: readonly string[]): EventBlock[] {
  using cursor = new StreamCursor(chunks);
  const declared = cursor.declarations.filter(
    (names) => !cursor.configure.blocks.has(names) && !RESERVED_DETECTOR_NAMES.includes(names.detName),
  );
  const shapes = new Map<Names, EventBlock['shapes']>();
  for (const names of declared)
    if (names.fields.every(({ rank }) => rank === 0))
      shapes.set(
        names,
        names.fields.map(() => []),
      );
  while (shapes.size < declared.length && cursor.advanceToEvent(cursor.rangeCount)) {
    for (const [names, fields] of cursor.layout!.blocks)
      if (declared.includes(names))
        shapes.getOrInsert(
          names,
          fields.map(({ shape }) => shape),
        );
  }
  return declared.flatMap((names) => (shapes.has(names) ? { names, shapes: shapes.get(names)! } : []));
}

export const getBlockBytes = ({ names, shapes }: EventBlock): number =>
  names.fields.reduce((sum, { type }, index) => sum + getElementSize(type) * getElementCount(shapes[index]), 0);

function createBlockBatch({ names, shapes }: EventBlock, capacity: number): BlockBatch {
  const isPresent = new Uint8Array(capacity);
  const fields = names.fields.map(({ name, type }, index) => {
    const shape = shapes[index];
    return { name, values: createValues(type, capacity, shape), shape, attributes: {}, isPresent };
  });
  return { names, fields, isPresent };
}

export class StreamBatch {
  readonly cursor: StreamCursor;
  readonly blocks: readonly BlockBatch[];
  /** Damage bits of each row in this stream. DroppedContribution marks an event that the stream does not contain. */
  readonly damage: Uint16Array;
  private readonly plans = new WeakMap<EventLayout, CopyPlan>();
  private readonly range: EventRange = { layout: undefined, start: 0, row: 0, count: 0 };

  constructor(cursor: StreamCursor, blocks: readonly EventBlock[], capacity: number) {
    this.cursor = cursor;
    cursor.onBufferEnd = () => this.flushRange();
    this.blocks = blocks.map((block) => createBlockBatch(block, capacity));
    this.damage = new Uint16Array(capacity);
  }

  /** Marks every row as missing. */
  clearRows(): void {
    this.damage.fill(DAMAGE.DroppedContribution);
    for (const { fields, isPresent } of this.blocks) {
      isPresent.fill(0);
      for (const { values } of fields) {
        if (isFloatArray(values)) values.fill(NaN);
        else new Uint8Array(values.buffer).fill(0);
      }
    }
  }

  /** Assigns the cursor's next `count` events, whose layout is `layout`, to the rows from `row`. They are copied by `flushRange`. */
  addEvents(layout: EventLayout, row: number, count: number): void {
    const { range } = this;
    const { start } = this.cursor;
    if (
      layout !== range.layout ||
      row !== range.row + range.count ||
      start !== range.start + range.count * layout.byteCount
    ) {
      this.flushRange();
      range.layout = layout;
      range.row = row;
      range.start = start;
    }
    range.count += count;
  }

  /** Copies the pending events, one field at a time. */
  flushRange(): void {
    const { range } = this;
    const { layout, row, count } = range;
    if (!layout) return;
    const { damage, copies, presenceFlags } = this.plans.getOrInsertComputed(layout, this.createPlan);
    this.damage.fill(damage, row, row + count);
    for (const flags of presenceFlags) flags.fill(1, row, row + count);
    for (const copy of copies) copyField(this.cursor.view, copy, range, layout.byteCount);
    range.layout = undefined;
    range.count = 0;
  }

  private readonly createPlan = (layout: EventLayout): CopyPlan => {
    let { damage } = layout;
    const copies: FieldCopy[] = [];
    const presenceFlags: Uint8Array[] = [];
    for (const { names, fields, isPresent } of this.blocks) {
      const locations = layout.blocks.entries().find(([{ namesId }]) => namesId === names.namesId)?.[1];
      // The absolute encoder's blocks are optional, and its columns are NaN without them.
      if (!locations && !isAbsoluteBlock(names)) damage |= DAMAGE.MissingData;
      // The recorder writes zeros for a missing sample.
      if (!locations || layout.damage & DAMAGE.MissingData) continue;
      presenceFlags.push(isPresent);
      for (const [index, { name, shape, values }] of fields.entries()) {
        const { offset, byteCount, shape: actualShape } = locations[index];
        if (String(actualShape) !== String(shape)) {
          const change = `changes from [${String(shape)}] to [${String(actualShape)}]`;
          throw createFileError(
            this.cursor.file,
            `the shape of ${quoteString(name)} ${change}; export requires a constant shape.`,
          );
        }
        if (isAbsoluteBlock(names) && !ABSOLUTE_FIELDS.includes(name)) continue;
        copies.push({ offset, byteCount, target: new DataView(values.buffer) });
      }
    }
    return { damage, copies, presenceFlags };
  };
}
