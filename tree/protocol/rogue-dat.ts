// The records of Rogue's data files: a size word, 16 bits of flags, an error byte, a channel byte, then the payload.
import { MalformedDataError, toBytes, type Framing } from './framing.ts';

export const DAT_HEADER_BYTES = 8;
const MAX_DAT_PAYLOAD_BYTES = 256 * 2 ** 20;
/** Number of header bytes that the size word includes: the header's second word. */
const COUNTED_HEADER_BYTES = 4;

export interface DatRecord {
  /** Frame flags: the first user byte in bits 7:0, and the last user byte in bits 15:8. */
  readonly flags: number;
  readonly error: number;
  readonly channel: number;
  readonly data: Buffer;
}

export const datFraming: Framing = {
  noun: 'record',
  headerBytes: DAT_HEADER_BYTES,
  getRecordSize(view, offset) {
    const word = view.getUint32(offset, true);
    const size = word - COUNTED_HEADER_BYTES;
    if (size < 0) throw new MalformedDataError(offset, `the size word is ${word}, below ${COUNTED_HEADER_BYTES}`);
    if (size > MAX_DAT_PAYLOAD_BYTES) {
      throw new MalformedDataError(
        offset,
        `the record size is ${size} bytes, and the limit is ${MAX_DAT_PAYLOAD_BYTES}`,
      );
    }
    return DAT_HEADER_BYTES + size;
  },
};

/** Decodes one record. The returned payload aliases the bytes of `view`. */
export function decodeDatRecord(view: DataView, offset: number): DatRecord {
  return {
    flags: view.getUint16(offset + 4, true),
    error: view.getUint8(offset + 6),
    channel: view.getUint8(offset + 7),
    data: toBytes(view, offset + DAT_HEADER_BYTES, view.getUint32(offset, true) - COUNTED_HEADER_BYTES),
  };
}

/** `flagsAndError` holds the flags in bits 15:0 and the error in 23:16. */
export function writeDatHeader(
  view: DataView,
  offset: number,
  size: number,
  flagsAndError: number,
  channel: number,
): void {
  view.setUint32(offset, size + COUNTED_HEADER_BYTES, true);
  view.setInt32(offset + 4, (flagsAndError & 0xff_ffff) | (channel << 24), true);
}
