import t from 'tap';
import {
  ELEMENT_TYPES,
  checkId,
  createId,
  decodeMessage,
  isRepresentable,
  writeBlob,
} from '../../../tree/protocol/fcom.ts';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { encodeMessage } from '../../support/fcom.ts';

const BLOB = { version: 0x11, id: createId(8, 8), res3: 0, tsHi: 1, tsLo: 2, status: 3, type: 'int32', values: [1] };
const COUNT_OFFSET = 36;
const SECOND_BLOB_OFFSET = 44;

for (const type of ELEMENT_TYPES) {
  t.test(`${type} values round-trip`, async (t) => {
    const blobs = [[1, 2, 127], []].map((values) => ({ ...BLOB, type, values }));
    t.strictSame(decodeMessage(encodeMessage(blobs)), { blobs });
  });
}

for (const [type, valid, invalid] of [
  ['float', [0.1, Infinity, NaN], [1e39]],
  ['double', [0.1, 1e300], []],
  ['uint32', [0, 2 ** 32 - 1], [-1, 2 ** 32, 0.5]],
  ['int32', [-(2 ** 31), 2 ** 31 - 1], [2 ** 31]],
  ['int8', [-128, 127], [-129, 128]],
] as const) {
  t.test(`${type} represents only its range`, async (t) => {
    t.strictSame(
      [...valid, ...invalid].filter((value) => isRepresentable(type, value)),
      valid,
    );
  });
}

t.test('the group and the signal of an id start at 8', async (t) => {
  t.doesNotThrow(() => checkId(createId(8, 8)));
  for (const id of [createId(7, 8), createId(8, 7), 0x8_0008]) t.throws(() => checkId(id), { kind: 'input' });
});

t.test('an unsupported version or type stops decoding, and preceding blobs are returned', async (t) => {
  const bytes = Uint8Array.from(encodeMessage([BLOB, BLOB]));
  t.strictSame(decodeMessage(bytes.with(3, 0x21)), { blobs: [], fault: 'version' });
  t.strictSame(decodeMessage(bytes.with(SECOND_BLOB_OFFSET + 3, 0x21)), { blobs: [BLOB], fault: 'version' });
  t.strictSame(decodeMessage(bytes.with(SECOND_BLOB_OFFSET + 27, 6)), { blobs: [BLOB], fault: 'type' });
});

t.test('a message may be empty, but may have no trailing bytes', async (t) => {
  t.strictSame(decodeMessage(encodeMessage([])), { blobs: [] });
  t.strictSame(decodeMessage(Uint8Array.of(...encodeMessage([BLOB]), 0)), { blobs: [], fault: 'size' });
});

t.test('a blob has at most 65535 values', async (t) => {
  const decode = (count) => {
    const bytes = Buffer.concat([encodeMessage([{ ...BLOB, type: 'int8', values: [] }]), Buffer.alloc(0x1_0000)]);
    bytes.writeUInt32BE(count, COUNT_OFFSET);
    return decodeMessage(bytes);
  };
  t.equal(decode(0xffff).blobs[0].values.length, 0xffff);
  t.strictSame(decode(0x1_0000), { blobs: [], fault: 'size' });
});

t.test('writeBlob writes only `count` values, and pads them with zeros', async (t) => {
  const bytes = Buffer.alloc(36, 0xff);
  t.equal(writeBlob(toDataView(bytes), 0, { ...BLOB, type: 'int8' }, [1, 2, 3, 4], 1, 2), 36);
  t.equal(bytes.toString('hex', 32), '02030000');
});
