import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import t from 'tap';
import { MessageReader, Op, encodeMessage } from '../../../../tree/protocol/channel-access/messages.ts';
import { forAll } from '../../../support/seeded.ts';

const word = fc.nat(2 ** 32 - 1);
const message = fc.record(
  {
    op: fc.nat(27),
    type: fc.nat(0xffff),
    count: fc.oneof(fc.nat(10), word),
    p1: word,
    p2: word,
    payload: fc.constantFrom(0, 8, 40, 16_368, 16_376, 72_016).map((size) => Buffer.alloc(size, 'abc')),
  },
  { noNullPrototype: true },
);

t.test('an unaligned or oversized payload is invalid', async (t) => {
  const unaligned = encodeMessage({ op: Op.write });
  unaligned.writeUInt16BE(3, 2);
  t.equal(new MessageReader().read(unaligned), undefined);
  const oversized = encodeMessage({ op: Op.write, count: 0xffff });
  oversized.writeUInt32BE(2 ** 30, 16);
  t.equal(new MessageReader().read(oversized), undefined);
});

for (const [size, count, expectedHeader] of [
  [16_368, 0xfffe, '00043ff00006fffe0000000100000002'],
  [16_376, 3, '0004ffff00060000000000010000000200003ff800000003'],
  [0, 0xffff, '0004ffff000600000000000100000002000000000000ffff'],
] as const) {
  const sent = { op: Op.write, type: 6, count, p1: 1, p2: 2, payload: Buffer.alloc(size, 7) };

  t.test(`${size} bytes with count ${count} have a header of ${expectedHeader.length / 2} bytes`, async (t) => {
    const bytes = encodeMessage(sent);
    t.equal(bytes.toString('hex', 0, bytes.length - size), expectedHeader);
  });

  t.test(`${size} bytes with count ${count} are returned exactly at the last byte`, async (t) => {
    const bytes = encodeMessage(sent);
    const reader = new MessageReader();
    t.strictSame(reader.read(bytes.subarray(0, 16)), []);
    t.strictSame(reader.read(bytes.subarray(16, -1)), []);
    t.equal(isDeepStrictEqual(reader.read(bytes.subarray(-1)), [sent]), true);
  });
}

t.test('a header that declares the maximum payload of 8 MiB is valid', async (t) => {
  const header = encodeMessage({ op: Op.write, count: 0xffff });
  header.writeUInt32BE(8 << 20, 16);
  t.strictSame(new MessageReader().read(header), []);
});

t.test('a header without a payload is a complete message', async (t) => {
  t.hasStrict(new MessageReader().read(encodeMessage({ op: Op.echo })), [{ op: Op.echo }]);
});

t.test('a stream decodes to the same messages wherever it is split', (t) =>
  t.resolves(
    forAll([fc.array(message, { maxLength: 4 }), fc.array(fc.nat(30))], (messages, chunkSizes) => {
      const bytes = Buffer.concat(messages.map(encodeMessage));
      const reader = new MessageReader();
      let offset = 0;
      const decoded = [...chunkSizes, bytes.length].flatMap((size) =>
        reader.read(bytes.subarray(offset, (offset += size))),
      );
      assert.deepEqual(decoded, messages);
    }),
  ),
);
