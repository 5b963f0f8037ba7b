import { toDataView } from '../../../tree/protocol/framing.ts';
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import { FRAME_BAD, type FrameBatch } from '../../../tree/transport/link.ts';
import { EventFrame } from '../../daq/readout/event-frame.ts';
import { type HeaderDecoder, NO_ROW, type PayloadDecoder } from '../../daq/readout/frame-decoder.ts';
import { SAMPLE_BYTES, Sample } from '../../timing/event-header.ts';

/** Decodes the encoder board's super-frames: a header, and for an L1Accept a sample. */
export class EncoderDecoder implements PayloadDecoder {
  readonly hasTimingRecords = false;
  private readonly layout = new EventFrame(SAMPLE_BYTES);

  decode({ bytes, count, offsets, lengths, flags }: FrameBatch, headers: HeaderDecoder): void {
    const { layout } = this;
    const view = toDataView(bytes);
    for (let frame = 0; frame < count; frame++) {
      const start = offsets[frame];
      if (flags[frame] & FRAME_BAD || !layout.locateSubFrames(view, start, lengths[frame])) {
        headers.counts.badFrames++;
        continue;
      }
      const row = headers.decodeHeader(view, start + layout.headerOffset);
      if (row === NO_ROW) continue;
      const { events } = headers;
      const hasSample = layout.sampleOffset !== 0;
      const flagsWord = hasSample ? view.getInt32(start + layout.sampleOffset + Sample.errors, true) : 0;
      events.position[row] = hasSample ? view.getInt32(start + layout.sampleOffset, true) : 0;
      events.errors[row] = flagsWord;
      events.missedTriggers[row] = flagsWord >> 8;
      events.latches[row] = flagsWord >> 16;
      if (!hasSample) events.damage[row] = DAMAGE.MissingData;
      headers.finishRow();
    }
  }
}
