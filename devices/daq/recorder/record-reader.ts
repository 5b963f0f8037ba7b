import { closeSync, openSync, readSync } from 'node:fs';
import { InputError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { type Framing, MalformedDataError, toDataView } from '../../../tree/protocol/framing.ts';

const CHUNK_BYTES = 1 << 20;

export class MalformedRecordError extends InputError {
  /** The fault, without the file name and the offset. */
  readonly fault: string;

  constructor(file: string, offset: number, cause: MalformedDataError) {
    super(`${escapeControlCharacters(file)}: at offset ${offset}, ${cause.message}.`);
    this.fault = cause.message;
    this.cause = cause;
  }
}

/**
 * Visits each complete record of `file`, and yields after each chunk that it has read, while its view is still valid. A
 * truncated or corrupt record is a MalformedRecordError. Only the bytes from `startOffset` up to `endOffset` are read.
 */
export function* readRecords(
  file: string,
  framing: Framing,
  visitRecord: (view: DataView, start: number, offset: number) => void,
  { startOffset = 0, endOffset = Infinity } = {},
): Generator<void> {
  let descriptor: number | undefined;
  let bytes = new Uint8Array(CHUNK_BYTES);
  let chunkOffset = startOffset;
  let filledBytes = 0;
  const readChunk = (fileDescriptor: number): number => {
    const position = chunkOffset + filledBytes;
    const length = Math.min(bytes.length - filledBytes, endOffset - position);
    // A pipe cannot be read at a position.
    return readSync(fileDescriptor, bytes, filledBytes, length, startOffset > 0 ? position : null);
  };
  try {
    descriptor = openSync(file, 'r');
    for (let size; (size = readChunk(descriptor)) > 0;) {
      const view = toDataView(bytes);
      let start = 0;
      let recordBytes = 0;
      for (
        filledBytes += size;
        filledBytes - start >= framing.headerBytes &&
        start + (recordBytes = framing.getRecordSize(view, start, filledBytes)) <= filledBytes;
        start += recordBytes
      ) {
        visitRecord(view, start, chunkOffset + start);
      }
      yield;
      const rest = bytes.subarray(start, filledBytes);
      if (recordBytes > bytes.length) bytes = new Uint8Array(recordBytes);
      bytes.set(rest);
      chunkOffset += start;
      filledBytes = rest.length;
    }
    if (filledBytes > 0)
      throw new MalformedDataError(0, `the file is truncated, ${filledBytes} bytes into a ${framing.noun}`);
  } catch (error) {
    if (error instanceof MalformedDataError) throw new MalformedRecordError(file, chunkOffset + error.at, error);
    throw 'syscall' in (error as Error)
      ? new InputError(`Cannot read ${escapeControlCharacters(file)}: ${formatSystemError(error)}.`)
      : error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
