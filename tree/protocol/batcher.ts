// Super-frames of surf's AxiStreamBatcher: a header, then each sub-frame's data and its tail. Version 1 pads each of
// these to the stream's width. Version 2 has no padding.

const MAX_WIDTH_CODE = 5;
const V1_MIN_TAIL_BYTES = 8;
const V1_MIN_SUPER_FRAME_BYTES = 16;
const V2_HEADER_BYTES = 2;
const V2_TAIL_BYTES = 7;
/** The size of a super-frame with one byte of data. */
const V2_MIN_SUPER_FRAME_BYTES = 10;
/** A tail has the size in bytes 0 to 3, then dest, first user and last user. Two overlapping words cover the 7 bytes. */
const TAIL_SECOND_WORD = 3;

interface Layout {
  readonly headerBytes: number;
  readonly tailBytes: number;
  /** Alignment in bytes, a power of two. Data is padded to a multiple of it. */
  readonly alignment: number;
  readonly minBytes: number;
}

const V2_LAYOUT: Layout = {
  headerBytes: V2_HEADER_BYTES,
  tailBytes: V2_TAIL_BYTES,
  alignment: 1,
  minBytes: V2_MIN_SUPER_FRAME_BYTES,
};

/** `header` is the first byte: the version in bits 3:0, and in bits 7:4 a width code that only version 1 uses. */
function getLayout(header: number): Layout | undefined {
  if ((header & 0xf) === 2) return V2_LAYOUT;
  if ((header & 0xf) !== 1 || header >> 4 > MAX_WIDTH_CODE) return undefined;
  const width = 2 << (header >> 4);
  const tailBytes = Math.max(V1_MIN_TAIL_BYTES, width);
  return { headerBytes: width, tailBytes, alignment: width, minBytes: V1_MIN_SUPER_FRAME_BYTES };
}

export interface SubFrameLocation {
  /** Byte offset from the start of the super-frame. */
  readonly offset: number;
  readonly length: number;
  readonly dest: number;
  /** Frame flags: the first user byte in bits 7:0, and the last user byte in bits 15:8. */
  readonly flags: number;
}

/** Locates the sub-frames of super-frames. Returns the cached list if the layout equals the previous one. */
export class SuperFrameSplitter {
  private locations: readonly SubFrameLocation[] = [];
  private length = -1;
  private header = 0;
  /** Cached layout, with three entries per tail: the tail's byte offset and its two words. */
  private tails: readonly number[] = [];

  /**
   * Returns the sub-frame locations, or an empty list if the header's version is not 1 or 2, or if the sub-frame sizes
   * do not sum to `length`.
   */
  split(view: DataView, start: number, length: number): readonly SubFrameLocation[] {
    const { tails } = this;
    let isSameLayout = length === this.length && view.getUint8(start) === this.header;
    for (let index = 0; isSameLayout && index < tails.length; index += 3) {
      const offset = start + tails[index];
      isSameLayout =
        view.getInt32(offset, true) === tails[index + 1] &&
        view.getInt32(offset + TAIL_SECOND_WORD, true) === tails[index + 2];
    }
    return isSameLayout ? this.locations : this.parseTails(view, start, length);
  }

  /** Only the tails contain sizes, so parsing proceeds backward from the end. */
  private parseTails(view: DataView, start: number, length: number): readonly SubFrameLocation[] {
    if (length === 0) return [];
    const header = view.getUint8(start);
    const layout = getLayout(header);
    if (!layout || length < layout.minBytes) return [];
    const { headerBytes, tailBytes, alignment } = layout;
    const locations: SubFrameLocation[] = [];
    const tails: number[] = [];
    for (let end = length; end !== headerBytes;) {
      end -= tailBytes;
      if (end < headerBytes) return [];
      const size = view.getUint32(start + end, true);
      if (size > end - headerBytes) return [];
      const secondWord = view.getInt32(start + end + TAIL_SECOND_WORD, true);
      tails.push(end, size, secondWord);
      end -= (size + alignment - 1) & -alignment;
      locations.push({ offset: end, length: size, dest: (secondWord >> 8) & 0xff, flags: secondWord >>> 16 });
    }
    this.length = length;
    this.header = header;
    this.tails = tails;
    this.locations = locations.reverse();
    return locations;
  }
}
