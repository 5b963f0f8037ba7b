import { FRAME_START } from '../../tree/transport/link.ts';

function buildTail({ data, dest, flags = FRAME_START }) {
  const tail = Buffer.of(0, 0, 0, 0, dest, flags, flags >> 8);
  tail.writeUInt32LE(data.length);
  return tail;
}

/** Builds a super-frame in the format of surf's AxiStreamBatcher. `width` is the stream width in bytes: a power of two from 2 to 64. */
export function buildSuperFrame(subFrames, sequence, width = 8) {
  const widthCode = Math.log2(width) - 1;
  const padToWidth = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / width) * width);
  const parts = subFrames.flatMap((subFrame) => [
    padToWidth(subFrame.data),
    padToWidth(Buffer.of(...buildTail(subFrame), widthCode)),
  ]);
  return Buffer.concat([padToWidth(Buffer.from([1 | (widthCode << 4), sequence])), ...parts]);
}

/** Version 2 has no padding, and a tail of 7 bytes. The firmware still sends the stream's width code. */
export function buildSuperFrameV2(subFrames, sequence, widthCode = 2) {
  const parts = subFrames.flatMap((subFrame) => [subFrame.data, buildTail(subFrame)]);
  return Buffer.concat([Buffer.of(2 | (widthCode << 4), sequence), ...parts]);
}
