import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { decode, encode, getWordCount } from '../../../tree/model/codec.ts';
import { resolveRanges } from '../../../tree/model/field-ranges.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { forAll } from '../../support/seeded.ts';

t.test('ranges are relative to the lowest word, and keep their order', async (t) => {
  t.strictSame(resolveRanges([{ offset: 16 }, { offset: 4, bit: 35 }], {}), {
    offset: 8,
    bit: 3,
    bits: 33,
    ranges: [
      { offset: 8, bit: 0, bits: 32 },
      { offset: 0, bit: 3, bits: 1 },
    ],
  });
});

t.test('each bit of the value is stored at its position in the ranges', async (t) => {
  const SLOT_BYTES = 12;
  const slot = fc.record({ slot: fc.nat(5), bit: fc.nat(40), bits: fc.integer({ min: 1, max: 50 }) });
  const slots = fc.uniqueArray(slot, { minLength: 1, selector: (range) => range.slot });
  await t.resolves(
    forAll([slots, fc.bigInt()], (ranges, integer) => {
      const field = uint(
        ranges.map((range) => ({ ...range, offset: SLOT_BYTES * range.slot })),
        '',
      );
      const value = BigInt.asUintN(field.bits, integer);
      const expected = new Uint32Array(getWordCount(field));
      ranges
        .flatMap((range) =>
          Array.from(
            { length: range.bits },
            (_, index) => 8 * (SLOT_BYTES * range.slot - field.offset) + range.bit + index,
          ),
        )
        .forEach(
          (position, bit) => (expected[position >> 5] |= Number((value >> BigInt(bit)) & 1n) << (position & 31)),
        );
      const actual = new Uint32Array(expected.length);
      for (const { index, bits } of encode(field, value)) actual[index] = bits;
      assert.deepEqual(actual, expected);
      assert.equal(BigInt(decode(field, expected, 0)), value);
    }),
  );
});

t.test('ranges may span 65,536 words', async (t) => {
  t.doesNotThrow(() => device('', { A: uint([{ offset: 0 }, { offset: 0x3fffc }], '') }));
});

for (const [ranges, options, message] of [
  [[], {}, /at least 1 range/],
  [[{ offset: 2 }], {}, /word-aligned offset.*received offset 2/],
  [[{ offset: 0, bits: 0 }], {}, /bits 0/],
  [[{ offset: 0 }], { bit: 1 }, /cannot have "bit"/],
  [[{ offset: 0 }], { bits: 8 }, /total width of the ranges, 32; received 8/],
  [[{ offset: 0 }], { length: 2 }, /cannot be a packed array/],
  [
    [
      { offset: 4, bit: 7 },
      { offset: 4, bits: 8 },
    ],
    {},
    /overlap at offset 0x4, bit 7/,
  ],
  [[{ offset: 0 }, { offset: 0x40000 }], {}, /at most 65536 words; received 65537/],
]) {
  t.test(`invalid ranges are rejected with ${message}`, async (t) => {
    t.throws(() => device('', { A: uint(ranges, '', options) }), message);
  });
}
