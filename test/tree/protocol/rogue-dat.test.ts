import t from 'tap';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { DAT_HEADER_BYTES, datFraming, decodeDatRecord, writeDatHeader } from '../../../tree/protocol/rogue-dat.ts';

const MAX_PAYLOAD_BYTES = 256 * 2 ** 20;

function createRecord(payloadBytes: number) {
  const view = toDataView(Buffer.alloc(12, 7));
  writeDatHeader(view, 1, payloadBytes, 0x80_0102, 255);
  return view;
}

t.test('a record round-trips', async (t) => {
  t.strictSame(decodeDatRecord(createRecord(2), 1), {
    flags: 0x102,
    error: 0x80,
    channel: 255,
    data: Buffer.from([7, 7]),
  });
});

t.test('a payload has 0 to 256 MiB', async (t) => {
  for (const size of [0, MAX_PAYLOAD_BYTES])
    t.equal(datFraming.getRecordSize(createRecord(size), 1), DAT_HEADER_BYTES + size);
  t.throws(() => datFraming.getRecordSize(createRecord(-1), 1), /the size word is 3/);
  t.throws(() => datFraming.getRecordSize(createRecord(MAX_PAYLOAD_BYTES + 1), 1), /the limit is/);
});
