import { deepStrictEqual } from 'node:assert';
import * as fc from 'fast-check';
import t from 'tap';
import { Events } from '../../../../devices/daq/readout/events.ts';
import { ReadoutCounts } from '../../../../devices/daq/readout/frame-decoder.ts';
import { SampleDecoder } from '../../../../devices/daq/readout/sample-decoder.ts';
import { EncoderDest, HEADER_BYTES } from '../../../../devices/timing/event-header.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { createSingleFrameBatch } from '../../../../tree/transport/link.ts';

const ROW = 1;
const STALE_BYTE = 0xee;

/** Encodes a sub-frame in version 2 of the batcher format. */
const encodeSubFrame = (dest: number, data: Uint8Array) => [...data, data.length, 0, 0, 0, dest, 0, 0];
const HEADER_FRAME = [2, 0, ...encodeSubFrame(EncoderDest.event, new Uint8Array(HEADER_BYTES))];
const encodeEvent = (sample: Uint8Array) => [...HEADER_FRAME, ...encodeSubFrame(EncoderDest.sample, sample)];

function decodeFrame(frame: number[], bytes: number, offset: number) {
  const length = bytes - offset;
  const decoder = new SampleDecoder({ bytes, columns: { data: { offset, type: 'UINT8', length } } });
  const events = new Events(decoder.columns);
  const counts = new ReadoutCounts();
  events.reserve(ROW + 1);
  events.columnBytes[0].fill(STALE_BYTE);
  decoder.decode(createSingleFrameBatch(Uint8Array.from(frame)), {
    counts,
    events,
    decodeHeader: () => ROW,
    finishRow() {},
  });
  const data = [...events.columns.data.subarray(ROW * length, (ROW + 1) * length)];
  return { data, damage: events.damage[ROW], badFrames: counts.badFrames };
}

t.test('a column receives the bytes at its offset, for any size', async (t) => {
  const property = fc.property(
    fc.uint8Array({ minLength: 4, maxLength: 120, size: 'max' }),
    fc.nat(3),
    (sample, offset) => {
      const expected = { data: [...sample.subarray(offset)], damage: 0, badFrames: 0 };
      deepStrictEqual(decodeFrame(encodeEvent(sample), sample.length, offset), expected);
    },
  );
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 100 }));
});

t.test('a missing sample, or one of another size, gives zeros and damage', async (t) => {
  for (const frame of [HEADER_FRAME, encodeEvent(Uint8Array.of(1, 2, 3))])
    t.strictSame(decodeFrame(frame, 2, 0), { data: [0, 0], damage: DAMAGE.MissingData, badFrames: 0 });
});

t.test('a frame with no header is counted as bad', async (t) => {
  t.equal(decodeFrame([9, 9, 9], 2, 0).badFrames, 1);
});
