import { DAT_HEADER_BYTES, datFraming, writeDatHeader } from '../../../tree/protocol/rogue-dat.ts';
import { FRAME_BAD, type FrameBatch, createSingleFrameBatch, getFrame } from '../../../tree/transport/link.ts';
import type { SampleLayout } from '../readout/columns.ts';
import { Spool } from './spool.ts';

/** The channel of the YAML frame that describes the other channels. */
export const DAT_CONFIG_CHANNEL = 255;
/** The YAML frame that `scamp repair` appends. */
export const DAT_REPAIR_FRAME = Buffer.from('scamp:\n  Repaired: True\n');
const ROGUE_FRAME_ERROR = 0x80;

/** Writes frames in the format of Rogue's StreamWriter. */
export class DatWriter {
  readonly path: string;
  private readonly spool: Spool;

  private constructor(path: string, spool: Spool) {
    this.path = path;
    this.spool = spool;
  }

  static async create(path: string, yaml: string): Promise<DatWriter> {
    const writer = new DatWriter(path, await Spool.create([path], datFraming));
    await writer.write(createSingleFrameBatch(Buffer.from(yaml), 0), DAT_CONFIG_CHANNEL);
    return writer;
  }

  async write(batch: FrameBatch, channel: number): Promise<void> {
    for (let index = 0; index < batch.count; index++) {
      const frame = getFrame(batch, index);
      const flags = batch.flags[index];
      const [page] = this.spool.reserve(DAT_HEADER_BYTES + frame.length);
      writeDatHeader(
        page.view,
        page.used,
        frame.length,
        (flags & 0xffff) | (flags & FRAME_BAD ? ROGUE_FRAME_ERROR << 16 : 0),
        channel,
      );
      page.bytes.set(frame, page.used + DAT_HEADER_BYTES);
      page.used += DAT_HEADER_BYTES + frame.length;
    }
    return this.spool.waitForCapacity();
  }

  close(isComplete: boolean): Promise<void> {
    return this.spool.close(isComplete);
  }
}

/** An entry of the key `Samples` in a file's YAML header. */
export interface DatSample extends SampleLayout {
  readonly source: string;
  readonly channel: number;
}
