import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import t from 'tap';
import { canStoreInteger, getStoredBitMask, getValueWidth, reorderBits } from '../../../tree/model/bit-order.ts';
import { decode, encode } from '../../../tree/model/codec.ts';
import { coerce } from '../../../tree/model/coerce.ts';
import { device, fixed, choice, int, uint } from '../../../tree/model/index.ts';
import { forAll } from '../../support/seeded.ts';

const BIG = { byteOrder: 'big' };

t.test('bytes and bits are reversed within the width', async (t) => {
  t.equal(reorderBits({ ...BIG, bits: 24 }, 0x1234n), 0x34_1200n);
  t.equal(reorderBits({ bitOrder: 'reversed', bits: 5 }, 0b00011n), 0b11000n);
});

t.test('reordering twice restores the value', async (t) => {
  const orderings = fc.constantFrom(BIG, { bitOrder: 'reversed' });
  await t.resolves(
    forAll([orderings, fc.integer({ min: 1, max: 130 }), fc.bigInt()], (ordering, bits, integer) => {
      const raw = BigInt.asUintN(bits, integer);
      assert.equal(reorderBits({ ...ordering, bits }, reorderBits({ ...ordering, bits }, raw)), raw);
    }),
  );
});

t.test("a partial byte is the value's least significant", async (t) => {
  t.equal(getStoredBitMask({ ...BIG, bits: 12 }), 0xff0fn);
  t.strictSame(
    [7, 12, 16].map((bits) => getValueWidth({ ...BIG, bits })),
    [7, 16, 16],
  );
  t.strictSame(
    [0xf, 0x10, 0xff0f].map((raw) => canStoreInteger({ ...BIG, bits: 12 }, raw)),
    [true, false, true],
  );
  t.equal(decode(uint(0, '', { ...BIG, bits: 12 }), Uint32Array.of(0xabc), 0), 0xbc0a);
});

t.test('a value that a partial byte would truncate is refused', async (t) => {
  t.throws(
    () => coerce(uint(0, '', { ...BIG, bits: 12 }), 0x123, 'A'),
    /0 to 65295 in which bits 7:4 are 0; received 291/,
  );
  t.throws(() => coerce(int(0, '', { ...BIG, bits: 15 }), -1, 'A'), /bit 7 is 0; received -1/);
});

t.test('a negative value reads back from a field with a partial byte', async (t) => {
  const field = int(0, '', { ...BIG, bits: 12 });
  const [{ bits }] = encode(field, coerce(field, -241, 'A'));
  t.equal(decode(field, Uint32Array.of(bits), 0), -241);
});

for (const [field, message] of [
  [uint(0, '', { ...BIG, bitOrder: 'reversed' }), /cannot have both/],
  [uint(0, '', { ...BIG, bits: 49 }), /a multiple of 8 bits/],
  [fixed(0, '', { ...BIG, bits: 12, fraction: 1 }), /a multiple of 8 bits/],
  [choice(0, '', { 16: 'A' }, { ...BIG, bits: 12 }), /cannot store the code 16/],
]) {
  t.test(`a ${field.type} of ${field.bits} bits is rejected with ${message}`, async (t) => {
    t.throws(() => device('', { A: field }), message);
  });
}
