import { toDataView } from '../../../tree/protocol/framing.ts';
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import { FRAME_BAD, type FrameBatch } from '../../../tree/transport/link.ts';
import { type HeaderDecoder, NO_ROW, type PayloadDecoder } from '../../daq/readout/frame-decoder.ts';
import { HEADER_BYTES, TIMING_RECORD_BYTES } from '../../timing/event-header.ts';

/** Decodes TDet frames: an event header, followed by the timing record if `Length` is 0. */
export class TdetDecoder implements PayloadDecoder {
  readonly hasTimingRecords: boolean;

  constructor(hasTimingRecords: boolean) {
    this.hasTimingRecords = hasTimingRecords;
  }

  decode({ bytes, count, offsets, lengths, flags }: FrameBatch, headers: HeaderDecoder): void {
    const { hasTimingRecords } = this;
    const view = toDataView(bytes);
    for (let frame = 0; frame < count; frame++) {
      if (flags[frame] & FRAME_BAD || lengths[frame] < HEADER_BYTES) {
        headers.counts.badFrames++;
        continue;
      }
      const row = headers.decodeHeader(view, offsets[frame]);
      if (row === NO_ROW) continue;
      if (hasTimingRecords) {
        const { events } = headers;
        const start = offsets[frame] + HEADER_BYTES;
        if (lengths[frame] < HEADER_BYTES + TIMING_RECORD_BYTES) events.damage[row] = DAMAGE.Truncated;
        else events.timingRecords.set(bytes.subarray(start, start + TIMING_RECORD_BYTES), row * TIMING_RECORD_BYTES);
      }
      headers.finishRow();
    }
  }
}
