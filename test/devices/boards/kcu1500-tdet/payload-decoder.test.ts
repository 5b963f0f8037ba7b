import t from 'tap';
import { TdetDecoder } from '../../../../devices/boards/kcu1500-tdet/payload-decoder.ts';
import { NO_ROW } from '../../../../devices/daq/readout/frame-decoder.ts';
import { HEADER_BYTES, TIMING_RECORD_BYTES } from '../../../../devices/timing/event-header.ts';
import { FRAME_END_ERROR, FRAME_START, createSingleFrameBatch } from '../../../../tree/transport/link.ts';

const FULL_BYTES = HEADER_BYTES + TIMING_RECORD_BYTES;
const PAYLOAD_BYTE = 0xab;

function decodeFrame(byteCount: number, { hasTimingRecords = true, flags = FRAME_START, row = 1 } = {}) {
  let finishedRows = 0;
  const counts = { badFrames: 0 };
  const events = { damage: new Uint16Array(2), timingRecords: new Uint8Array(2 * TIMING_RECORD_BYTES) };
  const batch = createSingleFrameBatch(new Uint8Array(byteCount).fill(PAYLOAD_BYTE, HEADER_BYTES), flags);
  new TdetDecoder(hasTimingRecords).decode(batch, {
    counts,
    events,
    decodeHeader: () => row,
    finishRow: () => finishedRows++,
  });
  return {
    ...counts,
    finishedRows,
    isDamaged: events.damage[1] !== 0,
    recordOffset: events.timingRecords.indexOf(PAYLOAD_BYTE),
  };
}

const NO_EVENT = { badFrames: 0, finishedRows: 0, isDamaged: false, recordOffset: -1 };

t.test("a complete timing record is copied to the event's row", async (t) => {
  t.strictSame(decodeFrame(FULL_BYTES), { ...NO_EVENT, finishedRows: 1, recordOffset: TIMING_RECORD_BYTES });
});

t.test('a truncated timing record damages the event', async (t) => {
  t.strictSame(decodeFrame(FULL_BYTES - 1), { ...NO_EVENT, finishedRows: 1, isDamaged: true });
});

t.test('without timing records, a header alone is a valid event', async (t) => {
  t.strictSame(decodeFrame(HEADER_BYTES, { hasTimingRecords: false }), { ...NO_EVENT, finishedRows: 1 });
});

t.test('a truncated header or an error flag is a bad frame', async (t) => {
  t.strictSame(decodeFrame(HEADER_BYTES - 1), { ...NO_EVENT, badFrames: 1 });
  t.strictSame(decodeFrame(FULL_BYTES, { flags: FRAME_END_ERROR }), { ...NO_EVENT, badFrames: 1 });
});

t.test('a transition produces no row', async (t) => {
  t.strictSame(decodeFrame(FULL_BYTES, { row: NO_ROW }), NO_EVENT);
});
