import t from 'tap';
import { NO_ROW } from '../../../../devices/daq/readout/frame-decoder.ts';
import { EncoderDecoder } from '../../../../devices/encoder/quadrature/payload-decoder.ts';
import { EncoderDest, HEADER_BYTES } from '../../../../devices/timing/event-header.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { FRAME_BAD } from '../../../../tree/transport/link.ts';
import { buildSuperFrame } from '../../../support/super-frames.ts';
import { createEventBatch } from './event-batch.ts';

const HEADER = { dest: EncoderDest.event, data: Buffer.alloc(HEADER_BYTES) };
const TRANSITION = { dest: EncoderDest.transition, data: Buffer.alloc(HEADER_BYTES, 1) };
const SAMPLE = { dest: EncoderDest.sample, data: Buffer.of(0xfe, 0xff, 0xff, 0xff, 3, 4, 5, 0) };
const DECODED_SAMPLE = { position: -2, errors: 3, missedTriggers: 4, latches: 5, damage: 0 };
const MISSING_SAMPLE = { position: 0, errors: 0, missedTriggers: 0, latches: 0, damage: DAMAGE.MissingData };

/** Each of `frames` is a list of sub-frames. A header that starts with 1 is a transition. */
function decodeFrames(frames, flags = []) {
  const buffers = frames.map((subFrames, sequence) => buildSuperFrame(subFrames, sequence));
  const lengths = buffers.map(({ length }) => length);
  const offsets = lengths.map((_, index) => Buffer.concat(buffers.slice(0, index)).length);
  const events = createEventBatch(frames.map(() => ({})));
  const rows = [];
  const headers = {
    events,
    counts: { badFrames: 0 },
    decodeHeader: (view, offset) => (view.getUint8(offset) === 1 ? NO_ROW : rows.length),
    finishRow: () =>
      rows.push(Object.fromEntries(Object.keys(DECODED_SAMPLE).map((name) => [name, events[name][rows.length]]))),
  };
  new EncoderDecoder().decode(
    { bytes: Buffer.concat(buffers), count: frames.length, offsets, lengths, flags },
    headers,
  );
  return { rows, badFrames: headers.counts.badFrames };
}

t.test('an L1Accept has a row with its sample, and a transition has no row', async (t) => {
  t.strictSame(decodeFrames([[TRANSITION], [HEADER, SAMPLE]]), { rows: [DECODED_SAMPLE], badFrames: 0 });
});

for (const [title, subFrames] of Object.entries({
  'no sample': [HEADER],
  'a sample of another length': [HEADER, { ...SAMPLE, data: Buffer.alloc(16, 7) }],
  'a sample of another destination': [HEADER, { ...SAMPLE, dest: EncoderDest.timingMessage }],
})) {
  t.test(`an event with ${title} is damaged`, async (t) => {
    t.strictSame(decodeFrames([[HEADER, SAMPLE], subFrames]).rows, [DECODED_SAMPLE, MISSING_SAMPLE]);
  });
}

for (const [title, subFrames, flags] of [
  ['an error flag', [HEADER, SAMPLE], FRAME_BAD],
  ['a header of another length', [{ ...HEADER, data: Buffer.alloc(24) }, SAMPLE], 0],
  ['a header of another destination', [{ ...HEADER, dest: EncoderDest.sample }, SAMPLE], 0],
]) {
  t.test(`a frame with ${title} is counted and dropped`, async (t) => {
    t.strictSame(decodeFrames([subFrames], [flags]), { rows: [], badFrames: 1 });
  });
}
