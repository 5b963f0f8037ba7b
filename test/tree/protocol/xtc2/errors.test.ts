import t from 'tap';
import { toDataView } from '../../../../tree/protocol/framing.ts';
import { DatagramDecoder, xtc2Framing } from '../../../../tree/protocol/xtc2/decode.ts';
import { encodeBlock, encodeDatagram, encodeNames } from '../../../../tree/protocol/xtc2/encode.ts';
import { EventEncoder } from '../../../../tree/protocol/xtc2/event-encoder.ts';
import { DAMAGE, DATAGRAM, FIELD, NAMES, SHAPE_BYTES, XTC, XTC_TYPE } from '../../../../tree/protocol/xtc2/format.ts';

const STAMP = { seconds: 1, nanoseconds: 2, env: 0 };
const COUNT_FIELD = { name: 'count', type: 'UINT8', rank: 0 };
const DETECTOR = {
  namesId: 5,
  detName: 'det',
  detType: 'type',
  detId: '',
  segment: 0,
  alg: 'raw',
  version: [1, 2, 3],
  fields: [COUNT_FIELD, { name: 'samples', type: 'INT16', rank: 1 }, { name: 'label', type: 'CHARSTR', rank: 1 }],
};
const VALUES = { count: 255, samples: { shape: [2], elements: Int16Array.of(-1, 7) }, label: 'ok' };

const NAMES_OFFSET = DATAGRAM.bytes;
const FIELD_OFFSET = NAMES_OFFSET + XTC.bytes + NAMES.bytes;
const BLOCK_OFFSET = NAMES_OFFSET + encodeNames(DETECTOR).length;
const SHAPES_OFFSET = BLOCK_OFFSET + XTC.bytes;
const DATA_OFFSET = SHAPES_OFFSET + XTC.bytes + 2 * SHAPE_BYTES;

const createDatagram = () => encodeDatagram(STAMP, 0, [encodeNames(DETECTOR), encodeBlock(DETECTOR, VALUES)]);

function decodeValues(bytes) {
  const view = toDataView(bytes);
  const decoder = new DatagramDecoder();
  xtc2Framing.getRecordSize(view, 0);
  decoder.decode(view, 0);
  return decoder.blocks.slice(0, decoder.blockCount).map((block) => decoder.readValues(block));
}

t.test('the unmodified datagram decodes to its values', async (t) => {
  t.strictSame(decodeValues(createDatagram()), [Object.values(VALUES)]);
});

// The offset, width and value of the corruption; then the expected message, and the offset that it reports.
for (const [offset, width, value, message, errorOffset] of [
  [DATAGRAM.root + XTC.type, 2, XTC_TYPE.Data, /root has type 3/, 0],
  [DATAGRAM.env + 3, 1, 13, /unknown transition id 13/, 0],
  [DATAGRAM.root + XTC.extent, 4, 11, /extent is 11, below 12/, 0],
  [DATAGRAM.root + XTC.extent, 4, 2 ** 28, /size of 268435468 bytes/, 0],
  [DATAGRAM.root + XTC.extent, 4, 23, /11 trailing bytes/, NAMES_OFFSET],
  [NAMES_OFFSET + XTC.extent, 4, 0, /extent is 0, below 12/, NAMES_OFFSET],
  [NAMES_OFFSET + XTC.extent, 4, 2 ** 20, /overruns its parent/, NAMES_OFFSET],
  [NAMES_OFFSET + XTC.extent, 4, XTC.bytes + NAMES.bytes + 1, /integer number of fields/, NAMES_OFFSET],
  [NAMES_OFFSET + XTC.type, 2, XTC_TYPE.Data, /Parent cannot contain a container of type 3/, NAMES_OFFSET],
  [FIELD_OFFSET + FIELD.type, 4, 13, /unknown field type 13/, FIELD_OFFSET + FIELD.type],
  [FIELD_OFFSET + FIELD.rank, 4, 5, /rank of 5 exceeds 4/, FIELD_OFFSET + FIELD.rank],
  [FIELD_OFFSET + FIELD.rank, 4, 1, /too few shapes for its 3 arrays/, BLOCK_OFFSET],
  [BLOCK_OFFSET + XTC.source, 4, 6, /no Names with id 0x6/, BLOCK_OFFSET],
  [SHAPES_OFFSET + XTC.type, 2, XTC_TYPE.Names, /one Shapes and one Data/, SHAPES_OFFSET],
  [SHAPES_OFFSET + XTC.type, 2, XTC_TYPE.Data, /received a container of type 3/, DATA_OFFSET],
  [DATA_OFFSET + XTC.type, 2, XTC_TYPE.Shapes, /received a container of type 2/, DATA_OFFSET],
  [SHAPES_OFFSET + XTC.bytes, 4, 3, /8 bytes of data, and requires 10/, BLOCK_OFFSET],
  [createDatagram().length - 1, 1, 65, /no NUL/, createDatagram().length - 3],
]) {
  t.test(`the decoder reports: ${message.source}`, async (t) => {
    const bytes = createDatagram();
    bytes.writeUIntLE(value, offset, width);
    t.equal(t.throws(() => decodeValues(bytes), message).at, errorOffset);
  });
}

t.test('the decoder skips the children of a corrupted container', async (t) => {
  const bytes = createDatagram().fill(0xff, NAMES_OFFSET);
  bytes.writeUInt16LE(DAMAGE.Corrupted, DATAGRAM.root + XTC.damage);
  t.strictSame(decodeValues(bytes), []);
});

t.test('the decoder accepts 64 nested containers, and rejects 65', async (t) => {
  const createNested = (depth) =>
    encodeDatagram(STAMP, 0, depth > 1 ? [createNested(depth - 1).subarray(DATAGRAM.root)] : []);
  t.strictSame(decodeValues(createNested(64)), []);
  t.throws(() => decodeValues(createNested(65)), /limit of 64/);
});

for (const [changes, message] of [
  [{ count: 256 }, /det\.count is UINT8, and cannot represent "256"/],
  [{ count: -1 }, /cannot represent "-1"/],
  [{ count: 1.5 }, /cannot represent "1\.5"/],
  [{ count: undefined }, /det\.count has no value/],
  [{ cuont: 1 }, /det has no "cuont"/],
  [{ label: 'a\0' }, /det\.label must be a string without a NUL/],
  [{ label: 1 }, /label must be a string/],
  [{ samples: { shape: [1, 2], elements: [1, 2] } }, /array of rank 1 whose/],
  [{ samples: 1 }, /det\.samples must be an array of rank 1/],
  [{ samples: { shape: [3], elements: [1, 2] } }, /element count matches its shape/],
] as const) {
  t.test(`encodeBlock reports: ${message.source}`, async (t) => {
    t.throws(() => encodeBlock(DETECTOR, { ...VALUES, ...changes }), message);
  });
}

for (const [changes, message] of [
  [{ detName: 'a b' }, /XTC2 name must .* received "a b"/],
  [{ alg: 'a'.repeat(256) }, /at most 255/],
  [{ fields: [{ ...COUNT_FIELD, type: 'UINT4' }] }, /UINT4 of rank 0/],
  [{ version: [256, 0, 0] }, /version of det is UINT8/],
  [{ fields: [COUNT_FIELD, COUNT_FIELD] }, /two fields named "count"/],
  [{ fields: [{ ...COUNT_FIELD, rank: 5 }] }, /UINT8 of rank 5/],
  [{ fields: [{ ...COUNT_FIELD, type: 'CHARSTR' }] }, /CHARSTR of rank 0/],
] as const) {
  t.test(`encodeNames reports: ${message.source}`, async (t) => {
    t.throws(() => encodeNames({ ...DETECTOR, ...changes }), message);
  });
}

const HEADER_COLUMN = new Uint32Array(2);
const BATCH = {
  count: 2,
  seconds: HEADER_COLUMN,
  nanoseconds: HEADER_COLUMN,
  env: HEADER_COLUMN,
  blocks: [{ columns: { count: new Uint8Array(2) } }],
};

for (const [changes, message] of [
  [{ count: 1 }, /0 <= from <= to <= 1; received 0, 2/],
  [{ blocks: [] }, /0 blocks; the stream requires 1/],
  [{ env: new Uint32Array(1) }, /env must be a Uint32Array of at least 2/],
  [{ damage: new Uint8Array(2) }, /damage must be a Uint16Array/],
  [{ blocks: [{ columns: { count: new Int8Array(2) } }] }, /det\.count must be a Uint8Array/],
  [{ blocks: [{ bytes: new Uint8Array(2), offsets: Uint32Array.of(1, 2) }] }, /event 1 are outside the batch/],
] as const) {
  t.test(`EventEncoder.load reports: ${message.source}`, async (t) => {
    const encoder = new EventEncoder(0, [{ ...DETECTOR, fields: [COUNT_FIELD] }]);
    encoder.load(BATCH, 0, 2);
    t.throws(() => encoder.load({ ...BATCH, ...changes }, 0, 2), message);
  });
}

t.test('the maximum name length and the maximum rank are accepted', async (t) => {
  const names = { ...DETECTOR, alg: 'a'.repeat(255), fields: [{ ...COUNT_FIELD, rank: 4 }] };
  const count = { shape: [1, 2, 1, 1], elements: Uint8Array.of(1, 2) };
  t.strictSame(decodeValues(encodeDatagram(STAMP, 0, [encodeNames(names), encodeBlock(names, { count })])), [[count]]);
});

t.test('Names without fields decode to their declaration, and only in their own datagram', async (t) => {
  const names = { ...DETECTOR, fields: [] };
  const decoder = new DatagramDecoder();
  decoder.decode(toDataView(encodeDatagram(STAMP, 0, [encodeNames(names)])), 0);
  t.strictSame(decoder.names, [names]);
  decoder.decode(toDataView(encodeDatagram(STAMP, 0, [encodeBlock(names, {})])), 0);
  t.strictSame([decoder.names, decoder.blockCount], [[], 1]);
});

t.test('Names count their array fields', async (t) => {
  t.equal(encodeNames(DETECTOR).readUInt32LE(XTC.bytes + NAMES.arrayCount), 2);
});

t.test('a float is rounded, and must be a number', async (t) => {
  const names = { ...DETECTOR, fields: [{ ...COUNT_FIELD, type: 'FLOAT' }] };
  t.equal(encodeBlock(names, { count: 0.1 }).subarray(-4).readFloatLE(), Math.fround(0.1));
  t.throws(() => encodeBlock(names, { count: '1' }), /cannot represent "1"/);
});

t.test('a string of 0 bytes is empty', async (t) => {
  const bytes = createDatagram();
  bytes.writeUInt32LE(0, SHAPES_OFFSET + XTC.bytes + SHAPE_BYTES);
  t.equal(decodeValues(bytes)[0].at(-1), '');
});

t.test('the smallest and the largest datagram sizes are valid', async (t) => {
  const bytes = encodeDatagram(STAMP, 0, []);
  t.equal(xtc2Framing.getRecordSize(toDataView(bytes), 0), DATAGRAM.bytes);
  bytes.writeUInt32LE(2 ** 28 - DATAGRAM.root, DATAGRAM.root + XTC.extent);
  t.equal(xtc2Framing.getRecordSize(toDataView(bytes), 0), 2 ** 28);
});

t.test('a 64-bit integer field rejects a fraction and an unsafe integer', async (t) => {
  const names = { ...DETECTOR, fields: [{ ...COUNT_FIELD, type: 'UINT64' }] };
  t.strictSame(encodeBlock(names, { count: 5 }), encodeBlock(names, { count: 5n }));
  for (const count of [0.5, 2 ** 53]) t.throws(() => encodeBlock(names, { count }), /is UINT64, and cannot represent/);
});
