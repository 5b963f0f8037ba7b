// The framing common to XTC2 and Rogue data files: consecutive records, each with a header that specifies its size.

export interface Framing {
  /** The format's term for a record, used in error messages. */
  readonly noun: string;
  readonly headerBytes: number;
  /**
   * Returns the size of the record at `offset`, including its header. Throws MalformedDataError for an invalid header.
   * A reader may pass `end`, the offset after the valid bytes, so that a framing can merge the complete records before it.
   */
  getRecordSize(view: DataView, offset: number, end?: number): number;
}

/** Data that violates its format. `at` is the byte offset in the view that was being decoded. */
export class MalformedDataError extends Error {
  readonly at: number;

  constructor(at: number, cause: string) {
    super(cause);
    this.at = at;
  }
}

export const toDataView = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const toBytes = (view: DataView, offset: number, length: number): Buffer =>
  Buffer.from(view.buffer, view.byteOffset + offset, length);
