// The structure of an L1Accept. Events with identical container headers share a layout, and are decoded only once.
import { type DatagramDecoder, type DecodedBlock, readServiceId } from '../../../tree/protocol/xtc2/decode.ts';
import {
  DATAGRAM,
  type Names,
  SERVICES,
  SHAPE_BYTES,
  getDatagramSize,
  getElementCount,
  getElementSize,
} from '../../../tree/protocol/xtc2/format.ts';

const L1_ACCEPT = SERVICES.indexOf('L1Accept');

export const isEvent = (view: DataView, start: number): boolean => readServiceId(view, start) === L1_ACCEPT;

export interface FieldLocation {
  /** Byte offset from the start of the datagram. */
  readonly offset: number;
  readonly byteCount: number;
  readonly shape: readonly number[];
}

function locateFields(
  view: DataView,
  start: number,
  { names, dataOffset, shapesOffset }: DecodedBlock,
): FieldLocation[] {
  return names.fields.map(({ type, rank }) => {
    const shape = Array.from({ length: rank }, (_, axis) => view.getUint32(shapesOffset + 4 * axis, true));
    const location = { offset: dataOffset - start, byteCount: getElementCount(shape) * getElementSize(type), shape };
    if (rank > 0) shapesOffset += SHAPE_BYTES;
    dataOffset += location.byteCount;
    return location;
  });
}

/** The size of the unit of comparison. It is less than a container's header, so every header is fully covered. */
const WORD_BYTES = 8;

/** Number of events that are checked at a time, so that they stay in the CPU cache. */
const MAX_SLICE_EVENTS = 256;

/** Returns the first offset from `from`, in steps of `stride`, whose word differs from `word`; or else `to`. */
function findOtherWord(view: DataView, from: number, to: number, stride: number, word: number): number {
  let offset = from;
  while (offset < to && view.getFloat64(offset, true) === word) offset += stride;
  return offset;
}

/** Returns the offset of the first datagram from `from` that cannot extend the range at `start`; or else `to`. */
function findRangeEnd(view: DataView, start: number, from: number, to: number, stride: number): number {
  const { seconds: secondsOffset, nanoseconds: nanosecondsOffset } = DATAGRAM;
  const seconds = view.getInt32(start + secondsOffset, true);
  let previous = from === start ? 0 : view.getInt32(from - stride + nanosecondsOffset, true);
  let offset = from;
  for (; offset < to && isEvent(view, offset); offset += stride) {
    const nanoseconds = view.getInt32(offset + nanosecondsOffset, true);
    const isOrdered = nanoseconds > previous && nanoseconds < 1e9;
    if (view.getInt32(offset + secondsOffset, true) !== seconds || (!isOrdered && offset !== start)) break;
    previous = nanoseconds;
  }
  return offset;
}

export class EventLayout {
  readonly damage: number;
  readonly byteCount: number;
  readonly blocks: ReadonlyMap<Names, readonly FieldLocation[]>;
  /** Offsets of the words that cover all bytes other than field values. */
  private readonly headerOffsets: Int32Array;
  /** Those words as doubles, the widest type that is read without a BigInt. A NaN only causes another decode. */
  private readonly headerWords: Float64Array;

  /** `decoder` must have decoded the datagram at offset `start` of its view. */
  constructor({ view, damage, blocks, blockCount }: DatagramDecoder, start: number) {
    this.damage = damage;
    this.byteCount = getDatagramSize(view, start);
    this.blocks = new Map(blocks.slice(0, blockCount).map((block) => [block.names, locateFields(view, start, block)]));
    const offsets: number[] = [];
    let offset: number = DATAGRAM.root;
    const addWordsUntil = (end: number): void => {
      if (end - offset < WORD_BYTES) return;
      for (; offset < end; offset += WORD_BYTES) offsets.push(Math.min(offset, end - WORD_BYTES));
    };
    for (const field of [...this.blocks.values()].flat().toSorted((a, b) => a.offset - b.offset)) {
      addWordsUntil(field.offset);
      offset = field.offset + field.byteCount;
    }
    addWordsUntil(this.byteCount);
    this.headerOffsets = Int32Array.from(offsets);
    this.headerWords = Float64Array.from(offsets, (wordOffset) => view.getFloat64(start + wordOffset, true));
  }

  /**
   * Counts the adjacent events of this layout from offset `start` up to `end`. Their timestamps have equal seconds
   * and valid, increasing nanoseconds. The caller checks the first timestamp.
   */
  countEvents(view: DataView, start: number, end: number): number {
    const { headerOffsets, headerWords, byteCount } = this;
    const maxCount = Math.floor((end - start) / byteCount);
    let count = 0;
    // Each word is checked in its own loop. The slices double in size, so a mismatch wastes at most the work done so far.
    for (let limit = 0; count === limit && count < maxCount;) {
      limit = Math.min(maxCount, count + Math.min(count + 1, MAX_SLICE_EVENTS));
      const from = start + count * byteCount;
      let to = start + limit * byteCount;
      for (let index = 0; index < headerOffsets.length; index++) {
        const wordOffset = headerOffsets[index];
        to = findOtherWord(view, from + wordOffset, to + wordOffset, byteCount, headerWords[index]) - wordOffset;
      }
      count = (findRangeEnd(view, start, from, to, byteCount) - start) / byteCount;
    }
    return count;
  }
}
