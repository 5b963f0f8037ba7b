import { toDataView } from '../../../tree/protocol/framing.ts';
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import { FRAME_BAD, type FrameBatch } from '../../../tree/transport/link.ts';
import { type SampleLayout, getRowBytes } from './columns.ts';
import { EventFrame } from './event-frame.ts';
import { type HeaderDecoder, NO_ROW, type PayloadDecoder } from './frame-decoder.ts';

/** Row size in bytes above which a block copy is used instead of a loop. */
const MAX_LOOP_BYTES = 48;

/** Decodes an event builder's super-frames into the columns of a SampleLayout. */
export class SampleDecoder implements PayloadDecoder {
  readonly columns: SampleLayout['columns'];
  private readonly frame: EventFrame;
  private readonly columnOffsets: Uint32Array;
  private readonly rowBytes: Uint32Array;

  constructor({ bytes, columns }: SampleLayout) {
    this.columns = columns;
    this.frame = new EventFrame(bytes);
    this.columnOffsets = Uint32Array.from(Object.values(columns), ({ offset }) => offset);
    this.rowBytes = Uint32Array.from(Object.values(columns), getRowBytes);
  }

  decode({ bytes, count, offsets, lengths, flags }: FrameBatch, headers: HeaderDecoder): void {
    const { frame, rowBytes } = this;
    const view = toDataView(bytes);
    for (let index = 0; index < count; index++) {
      const start = offsets[index];
      if (flags[index] & FRAME_BAD || !frame.locateSubFrames(view, start, lengths[index])) {
        headers.counts.badFrames++;
        continue;
      }
      const row = headers.decodeHeader(view, start + frame.headerOffset);
      if (row === NO_ROW) continue;
      const { columnBytes, damage } = headers.events;
      if (frame.sampleOffset === 0) {
        damage[row] = DAMAGE.MissingData;
        columnBytes.forEach((target, column) => target.fill(0, row * rowBytes[column], (row + 1) * rowBytes[column]));
      } else this.copySample(bytes, start + frame.sampleOffset, columnBytes, row);
      headers.finishRow();
    }
  }

  /** Copies each column as bytes, so that a 64-bit column allocates no BigInt. */
  private copySample(bytes: Uint8Array, sampleStart: number, targets: readonly Uint8Array[], row: number): void {
    const { columnOffsets, rowBytes } = this;
    for (let column = 0; column < targets.length; column++) {
      const target = targets[column];
      const size = rowBytes[column];
      const start = sampleStart + columnOffsets[column];
      if (size > MAX_LOOP_BYTES) target.set(bytes.subarray(start, start + size), row * size);
      else for (let byte = 0; byte < size; byte++) target[row * size + byte] = bytes[start + byte];
    }
  }
}
