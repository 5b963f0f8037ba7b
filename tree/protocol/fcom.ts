// FCOM, the LCLS fast-feedback network: a datagram is a group of blobs, in big-endian 32-bit words.
import { InputError } from '../base/errors.ts';
import { formatHexWord } from '../base/text.ts';

export const FCOM_VERSION = 0x11;
export const FCOM_PORT = 4586;
export const MAX_DATAGRAM_BYTES = 1472;
export const MESSAGE_HEADER_BYTES = 8;
const BLOB_HEADER_BYTES = 32;

/** Element type names, ordered by type code. The first has code 1. */
export const ELEMENT_TYPES = ['float', 'double', 'uint32', 'int32', 'int8'] as const;
export type ElementType = (typeof ELEMENT_TYPES)[number];
const ELEMENT_BYTES = { float: 4, double: 8, uint32: 4, int32: 4, int8: 1 };

export interface BlobHeader {
  readonly version: number;
  readonly id: number;
  readonly res3: number;
  readonly tsHi: number;
  readonly tsLo: number;
  readonly status: number;
  readonly type: ElementType;
}

export interface Blob extends BlobHeader {
  readonly values: readonly number[];
}

export const getGroupId = (id: number): number => (id >>> 16) & 0x7ff;
export const getSignalId = (id: number): number => id & 0xffff;
export const createId = (gid: number, sid: number): number => 0x1000_0000 | (gid << 16) | sid;

export function checkId(id: number): void {
  if (id === createId(getGroupId(id), getSignalId(id)) && getGroupId(id) >= 8 && getSignalId(id) >= 8) return;
  throw new InputError(
    `An FCOM id must be 0x1GGGSSSS, with a group from 8 to 0x7ff and a signal of at least 8; received ${formatHexWord(id)}.`,
  );
}

export const getBlobSize = (type: ElementType, count: number): number =>
  BLOB_HEADER_BYTES + ((ELEMENT_BYTES[type] * count + 3) & ~3);

/** Writes a blob whose values are at `firstIndex` in `values`, and returns its end offset. It does no validation. */
export function writeBlob(
  view: DataView,
  offset: number,
  header: BlobHeader,
  values: ArrayLike<number>,
  firstIndex: number,
  count: number,
): number {
  const { type } = header;
  const end = offset + getBlobSize(type, count);
  view.setUint32(end - 4, 0);
  view.setUint32(offset, header.version);
  view.setUint32(offset + 4, header.id);
  view.setUint32(offset + 8, header.res3);
  view.setUint32(offset + 12, header.tsHi);
  view.setUint32(offset + 16, header.tsLo);
  view.setUint32(offset + 20, header.status);
  view.setUint32(offset + 24, type === 'float' ? 1 : ELEMENT_TYPES.indexOf(type) + 1);
  view.setUint32(offset + 28, count);
  for (let index = 0, start = offset + BLOB_HEADER_BYTES; index < count; index++) {
    const value = values[firstIndex + index];
    if (type === 'float') view.setFloat32(start + 4 * index, value);
    else if (type === 'double') view.setFloat64(start + 8 * index, value);
    else if (type === 'int8') view.setInt8(start + index, value);
    else view.setUint32(start + 4 * index, value);
  }
  return end;
}

export function writeMessageHeader(view: DataView, offset: number, blobCount: number): void {
  view.setUint32(offset, FCOM_VERSION);
  view.setUint32(offset + 4, blobCount);
}

/** Whether `type` can represent `value` exactly or, for a float, after rounding. */
export function isRepresentable(type: ElementType, value: number): boolean {
  if (type === 'float') return Number.isFinite(Math.fround(value)) === Number.isFinite(value);
  return (
    type === 'double' ||
    value === (type === 'uint32' ? value >>> 0 : type === 'int32' ? value | 0 : (value << 24) >> 24)
  );
}

const READERS: Record<ElementType, (view: DataView, offset: number) => number> = {
  float: (view, offset) => view.getFloat32(offset),
  double: (view, offset) => view.getFloat64(offset),
  uint32: (view, offset) => view.getUint32(offset),
  int32: (view, offset) => view.getInt32(offset),
  int8: (view, offset) => view.getInt8(offset),
};

/**
 * Returns no blobs if the datagram's sizes are inconsistent. As in the reference receiver, decoding stops at a blob of
 * an unsupported version or type, and the preceding blobs are returned.
 */
export function decodeMessage(bytes: Uint8Array): { blobs: Blob[]; fault?: 'size' | 'version' | 'type' } {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isSupportedVersion = (offset: number): boolean => view.getUint32(offset) >>> 4 === FCOM_VERSION >> 4;
  if (bytes.length < MESSAGE_HEADER_BYTES) return { blobs: [], fault: 'size' };
  if (!isSupportedVersion(0)) return { blobs: [], fault: 'version' };
  const blobs: Blob[] = [];
  let offset = MESSAGE_HEADER_BYTES;
  for (let remaining = view.getUint32(4); remaining > 0; remaining--) {
    if (offset + BLOB_HEADER_BYTES > bytes.length) return { blobs: [], fault: 'size' };
    const readWord = (index: number): number => view.getUint32(offset + 4 * index);
    const type = ELEMENT_TYPES[readWord(6) - 1];
    const count = readWord(7);
    if (!isSupportedVersion(offset) || !type) return { blobs, fault: type ? 'version' : 'type' };
    if (count > 0xffff || offset + getBlobSize(type, count) > bytes.length) return { blobs: [], fault: 'size' };
    const values: number[] = [];
    while (values.length < count)
      values.push(READERS[type](view, offset + BLOB_HEADER_BYTES + values.length * ELEMENT_BYTES[type]));
    blobs.push({
      version: readWord(0),
      id: readWord(1),
      res3: readWord(2),
      tsHi: readWord(3),
      tsLo: readWord(4),
      status: readWord(5),
      type,
      values,
    });
    offset += getBlobSize(type, count);
  }
  return offset === bytes.length ? { blobs } : { blobs: [], fault: 'size' };
}
