import { HEADER_BYTES, MAX_WORDS } from '../../protocol/srp.ts';
import { FRAME_TRANSPORT_ERROR } from '../link.ts';
import { CONTINUES, ReadStruct, convertToFrameFlags } from './datadev-abi.ts';
import { type Descriptor, createDriverError } from './descriptor.ts';
import type { Reader, ReaderSink } from './dma-stream.ts';

const MAX_REPLY_BYTES = HEADER_BYTES + 4 * MAX_WORDS + 4;
const MAX_REPLIES_PER_READ = 32;

/**
 * Reads SRP replies on the calling thread, for a synchronous receiver. The driver copies each reply to user space and
 * recycles its buffer, so reading a register requires no mapping and no worker.
 */
export function startReplyReader({ libc, fd, geometry, poller }: Descriptor, sink: ReaderSink): Reader {
  const slotCount = Math.min(MAX_REPLIES_PER_READ, geometry.receiveCount);
  const bytes = Buffer.allocUnsafeSlow(slotCount * MAX_REPLY_BYTES);
  const offsets = Uint32Array.from({ length: slotCount }, (_, slot) => slot * MAX_REPLY_BYTES);
  const lengths = new Uint32Array(slotCount);
  const flags = new Uint32Array(slotCount);
  const structs = new Int32Array(slotCount * ReadStruct.words);
  const pointers = new BigUint64Array(structs.buffer);
  const address = libc.getAddress(bytes);
  for (let slot = 0; slot < slotCount; slot++) {
    pointers[(slot * ReadStruct.words + ReadStruct.data) / 2] = address + BigInt(offsets[slot]);
    structs[slot * ReadStruct.words + ReadStruct.capacity] = MAX_REPLY_BYTES;
  }
  /** Requests are sized for their replies to fit in one buffer, so the fragments of a longer frame are flagged as errors. */
  let isMidFrame = false;

  const stop = (): void => poller.setListener('readable', undefined);
  poller.setListener('readable', () => {
    const count = libc.read(fd, structs, structs.byteLength);
    if (count < 0) {
      const { reason } = createDriverError(libc, 'deliver a reply');
      stop();
      return sink.reportFailure(reason);
    }
    for (let slot = 0, structOffset = 0; slot < count; slot++, structOffset += ReadStruct.words) {
      const bufferFlags = structs[structOffset + ReadStruct.flags];
      const continues = (bufferFlags & CONTINUES) !== 0;
      lengths[slot] = Math.max(0, structs[structOffset + ReadStruct.length]);
      flags[slot] = convertToFrameFlags(bufferFlags, structs[structOffset + ReadStruct.error]);
      if (isMidFrame || continues) flags[slot] |= FRAME_TRANSPORT_ERROR;
      isMidFrame = continues;
    }
    if (count > 0) sink.deliverBatch({ bytes, count, offsets, lengths, flags }, () => {});
  });
  return { stop };
}
