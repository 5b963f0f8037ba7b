import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { toDataView } from '../../../../tree/protocol/framing.ts';
import { DatagramDecoder } from '../../../../tree/protocol/xtc2/decode.ts';
import { encodeBlock, encodeDatagram, encodeNames } from '../../../../tree/protocol/xtc2/encode.ts';
import { EventEncoder, writeEventTemplates } from '../../../../tree/protocol/xtc2/event-encoder.ts';
import { DAMAGE, DATAGRAM, FIELD_ARRAYS, XTC, getServiceBits } from '../../../../tree/protocol/xtc2/format.ts';
import { SEED } from '../../../support/seeded.ts';

const NODE = 3;
const ROW_COUNT = 3;
const createNames = (fields) => ({
  namesId: 1,
  detName: 'det',
  detType: 't',
  detId: '',
  segment: 0,
  alg: 'raw',
  version: [0, 0, 1],
  fields,
});
const COUNTER = createNames([{ name: 'count', type: 'UINT16', rank: 0 }]);
const COUNTER_COLUMNS = { columns: { count: Uint16Array.of(10, 11, 12) } };

const createBatch = (blocks, changes = {}) => ({
  count: ROW_COUNT,
  seconds: Uint32Array.of(1, 2, 3),
  nanoseconds: Uint32Array.of(4, 5, 6),
  env: new Uint32Array(ROW_COUNT).fill(getServiceBits('Configure') | 1),
  blocks,
  ...changes,
});

/** Encodes every row with an EventEncoder. A write beyond the last event throws. */
function encodeEvents(names, batch) {
  const encoder = new EventEncoder(NODE, [names]);
  encoder.load(batch, 0, batch.count);
  const ranges = [];
  for (let from = 0, to; from < batch.count; from = to) {
    to = encoder.findRangeEnd(batch, from, batch.count);
    const layout = encoder.getLayout(batch, from);
    const bytes = new Uint8Array((to - from) * layout.eventBytes);
    const view = toDataView(bytes);
    writeEventTemplates({ bytes, view }, 0, layout, batch, from, to);
    encoder.writeValues(view, 0, layout, from, to);
    ranges.push({ bytes, hasDamage: encoder.writeDamage(view, 0, layout, from, to) });
  }
  return { ranges, bytes: Buffer.concat(ranges.map(({ bytes }) => bytes)) };
}

/** Encodes one datagram for each row. An undefined row has no block. */
function encodeExpected(names, rows) {
  const env = getServiceBits('L1Accept') | 1;
  const encodeRow = (values, row) =>
    encodeDatagram({ seconds: row + 1, nanoseconds: row + 4, env }, NODE, values ? [encodeBlock(names, values)] : []);
  return Buffer.concat(rows.map(encodeRow));
}

for (const type of Object.keys(FIELD_ARRAYS).filter((name) => name !== 'CHARSTR')) {
  t.test(`columns of ${type} equal single datagrams, and decode to their values`, async (t) => {
    const convert = type.endsWith('64') ? BigInt : Number;
    const isPreserved = (length, numbers) => {
      const names = createNames([
        { name: 'scalar', type, rank: 0 },
        { name: 'array', type, rank: 1, shape: [length] },
      ]);
      const column = FIELD_ARRAYS[type].from(numbers, (number) => convert(number));
      const rows = Array.from({ length: ROW_COUNT }, (_, row) => ({
        scalar: column[row],
        array: { shape: [length], elements: column.slice(row * length, (row + 1) * length) },
      }));
      const { bytes } = encodeEvents(names, createBatch([{ columns: { scalar: column, array: column } }]));
      const decoder = new DatagramDecoder();
      decoder.decode(toDataView(encodeDatagram({ seconds: 0, nanoseconds: 0, env: 0 }, NODE, [encodeNames(names)])), 0);
      decoder.decode(toDataView(bytes), 0);
      assert.deepEqual(bytes, encodeExpected(names, rows));
      assert.deepEqual(decoder.readValues(decoder.blocks[0]), Object.values(rows[0]));
    };
    const numbers = fc.array(fc.integer(), { minLength: 5 * ROW_COUNT, maxLength: 5 * ROW_COUNT });
    const property = fc.property(fc.integer({ min: 1, max: 5 }), numbers, isPreserved);
    t.doesNotThrow(() => fc.assert(property, { seed: SEED, numRuns: 20 }));
  });
}

t.test('a range ends where the presence of a block changes', async (t) => {
  const { ranges, bytes } = encodeEvents(
    COUNTER,
    createBatch([{ ...COUNTER_COLUMNS, present: Uint8Array.of(1, 1, 0) }]),
  );
  t.equal(ranges.length, 2);
  t.strictSame(bytes, encodeExpected(COUNTER, [{ count: 10 }, { count: 11 }, undefined]));
});

t.test('packed values are copied from their offsets, and the offset of an absent block is ignored', async (t) => {
  const block = { bytes: Uint8Array.of(1, 2, 0), offsets: Uint32Array.of(1, 99, 0), present: Uint8Array.of(1, 0, 1) };
  t.strictSame(
    encodeEvents(COUNTER, createBatch([block])).bytes,
    encodeExpected(COUNTER, [{ count: 2 }, undefined, { count: 0x201 }]),
  );
});

t.test('damage is written to the root and the block of the damaged event', async (t) => {
  const damage = Uint16Array.of(0, DAMAGE.TimedOut, 0);
  const { ranges, bytes } = encodeEvents(COUNTER, createBatch([COUNTER_COLUMNS], { damage }));
  const readDamage = (row, container) => bytes.readUInt16LE((row * bytes.length) / ROW_COUNT + container + XTC.damage);
  t.strictSame(
    [readDamage(0, DATAGRAM.root), readDamage(1, DATAGRAM.root), readDamage(1, DATAGRAM.bytes)],
    [0, DAMAGE.TimedOut, DAMAGE.TimedOut],
  );
  t.equal(ranges[0].hasDamage, true);
});

t.test('a damage column of zeros is no damage', async (t) => {
  const batch = createBatch([COUNTER_COLUMNS], { damage: new Uint16Array(ROW_COUNT) });
  t.equal(encodeEvents(COUNTER, batch).ranges[0].hasDamage, false);
});

t.test('load accepts an empty range, and rejects an invalid range or presence column', async (t) => {
  const encoder = new EventEncoder(NODE, [COUNTER]);
  const batch = createBatch([COUNTER_COLUMNS]);
  t.doesNotThrow(() => encoder.load(batch, 1, 1));
  for (const [from, to] of [
    [-1, 1],
    [2, 1],
    [0.5, 1],
    [0, 1.5],
  ])
    t.throws(() => encoder.load(batch, from, to), /from and to must be integers/);
  t.throws(() => encoder.load(createBatch([{ ...COUNTER_COLUMNS, present: new Uint8Array(2) }]), 0, 3), /det\.present/);
});

t.test('a stream has at most 30 blocks, each of a fixed size', async (t) => {
  const createEncoder = (length) =>
    new EventEncoder(
      NODE,
      Array.from({ length }, () => COUNTER),
    );
  t.doesNotThrow(() => createEncoder(30));
  t.throws(() => createEncoder(31), /at most 30 event blocks; received 31/);
  t.throws(() => new EventEncoder(NODE, [createNames([{ name: 'a', type: 'UINT8', rank: 1 }])]), /array of rank 1/);
});

for (const [type, length] of [
  ['UINT8', 1],
  ['UINT8', 2],
  ['UINT8', 4],
  ['UINT16', 1],
  ['UINT16', 2],
  ['UINT32', 1],
  ['UINT32', 2],
] as const) {
  t.test(`an unaligned column of ${length} ${type} elements per row is copied exactly`, async (t) => {
    const names = createNames([{ name: 'array', type, rank: 1, shape: [length] }]);
    const column = FIELD_ARRAYS[type].from({ length: ROW_COUNT * length + 1 }, (_, index) => -index).subarray(1);
    const rows = Array.from({ length: ROW_COUNT }, (_, row) => ({
      array: { shape: [length], elements: column.slice(row * length, (row + 1) * length) },
    }));
    const { bytes } = encodeEvents(names, createBatch([{ columns: { array: column } }]));
    t.equal(bytes.toString('hex'), encodeExpected(names, rows).toString('hex'));
  });
}

t.test('rows at or beyond `to` affect neither validation, the range end nor damage', async (t) => {
  const block = { bytes: Uint8Array.of(1, 2), offsets: Uint32Array.of(0, 0, 99), present: Uint8Array.of(1, 1, 1) };
  const batch = createBatch([block], { count: 2, damage: Uint16Array.of(0, 0, DAMAGE.TimedOut) });
  const { ranges, bytes } = encodeEvents(COUNTER, batch);
  t.strictSame(bytes, encodeExpected(COUNTER, [{ count: 0x201 }, { count: 0x201 }]));
  t.equal(ranges[0].hasDamage, false);
});
