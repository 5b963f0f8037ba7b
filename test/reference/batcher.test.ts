import t from 'tap';
import { FrameDecoder } from '../../devices/daq/readout/frame-decoder.ts';
import { EncoderDecoder } from '../../devices/encoder/quadrature/payload-decoder.ts';
import { SuperFrameSplitter } from '../../tree/protocol/batcher.ts';
import { toDataView } from '../../tree/protocol/framing.ts';
import { FRAME_TRANSPORT_ERROR, createSingleFrameBatch } from '../../tree/transport/link.ts';
import { needsReference, readJson, getReferencePath } from '../support/paths.ts';

t.test('super-frames split as Rogue splits them', needsReference, async (t) => {
  const splitter = new SuperFrameSplitter();
  for (const { name, frame, frameError, subFrames } of readJson(getReferencePath('wire/batcher-vectors.json')).cases) {
    const bytes = Buffer.from(frame, 'hex');
    if (frameError) {
      const decoder = new FrameDecoder({ payload: new EncoderDecoder(), group: 0, groups: 1 }, () => t.fail(name));
      decoder.decode(createSingleFrameBatch(bytes, FRAME_TRANSPORT_ERROR));
      t.equal(decoder.counts.badFrames, 1, name);
      continue;
    }
    const found = splitter.split(toDataView(bytes), 0, bytes.length).map(({ offset, length, dest, flags }) => ({
      data: bytes.toString('hex', offset, offset + length),
      dest,
      firstUser: flags & 0xff,
      lastUser: flags >> 8,
    }));
    t.strictSame(found, subFrames, name);
  }
});
