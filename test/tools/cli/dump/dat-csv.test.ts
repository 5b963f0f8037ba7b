import t from 'tap';
import { EncoderDest, HEADER_BYTES } from '../../../../devices/timing/event-header.ts';
import { DatCsv } from '../../../../tools/cli/dump/dat-csv.ts';

const formatHeader = (samples: unknown): string => `scamp:\n  Run: 1\n  Samples: ${JSON.stringify(samples)}\n`;
const DIODE = { source: 'Diode', channel: 2, bytes: 8, columns: { charge: { offset: 4, type: 'UINT8' } } };
/** An event in version 2 of the batcher format, with a timestamp of 0 and a sample of 8 bytes. */
const EVENT = Buffer.concat(
  [
    [2, 0],
    new Uint8Array(HEADER_BYTES),
    [HEADER_BYTES, 0, 0, 0, EncoderDest.event, 0, 0],
    [3, 0, 0, 0, 9, 0, 0, 0],
    [8, 0, 0, 0, EncoderDest.sample, 0, 0],
  ].map((bytes) => Uint8Array.from(bytes)),
);

t.test("a declared sample of the encoder's size is not decoded as a position", async (t) => {
  const csv = new DatCsv(formatHeader([DIODE]));
  t.equal(csv.header, 'position,Diode.charge');
  t.equal(csv.formatRow(1, EVENT), '0,0,3,');
  t.equal(csv.formatRow(2, EVENT), '0,0,,9');
});

t.test('a frame that is not an event has no row', async (t) => {
  t.equal(new DatCsv('').formatRow(1, Buffer.from('text')), undefined);
});

t.test('rejects an invalid layout in the header', async (t) => {
  t.throws(() => new DatCsv(formatHeader([{ ...DIODE, bytes: 4 }])), /Samples .* is invalid: .*charge.offset/);
  t.throws(() => new DatCsv(formatHeader(7)), /Samples .* is invalid/);
});
