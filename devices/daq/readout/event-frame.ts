import { type SubFrameLocation, SuperFrameSplitter } from '../../../tree/protocol/batcher.ts';
import { EncoderDest, HEADER_BYTES } from '../../timing/event-header.ts';

/** Finds the header and the sample in each frame of an event builder. */
export class EventFrame {
  /** Byte offsets from the start of the frame; 0 if the sub-frame is missing. */
  headerOffset = 0;
  sampleOffset = 0;
  private readonly sampleBytes: number;
  private readonly splitter = new SuperFrameSplitter();
  private locations: readonly SubFrameLocation[] = [];

  /** A sub-frame whose size is not `sampleBytes` is treated as a missing sample. */
  constructor(sampleBytes: number) {
    this.sampleBytes = sampleBytes;
  }

  /** Sets the header and sample offsets. Returns false if the frame has no header. */
  locateSubFrames(view: DataView, start: number, length: number): boolean {
    const locations = this.splitter.split(view, start, length);
    if (locations !== this.locations) {
      this.locations = locations;
      const [header, sample] = locations;
      this.headerOffset = header?.dest <= EncoderDest.transition && header.length === HEADER_BYTES ? header.offset : 0;
      this.sampleOffset = sample?.dest === EncoderDest.sample && sample.length === this.sampleBytes ? sample.offset : 0;
    }
    return this.headerOffset !== 0;
  }
}
