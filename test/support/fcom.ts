import { MESSAGE_HEADER_BYTES, writeBlob, writeMessageHeader } from '../../tree/protocol/fcom.ts';
import { toDataView } from '../../tree/protocol/framing.ts';

/** Encodes one datagram with the sender's encoding functions. */
export function encodeMessage(blobs) {
  const bytes = Buffer.alloc(2048);
  const view = toDataView(bytes);
  writeMessageHeader(view, 0, blobs.length);
  const end = blobs.reduce(
    (offset, blob) => writeBlob(view, offset, blob, blob.values, 0, blob.values.length),
    MESSAGE_HEADER_BYTES,
  );
  return bytes.subarray(0, end);
}
