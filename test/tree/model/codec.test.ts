import t from 'tap';
import { type BitField, decode, encode, getElementPosition, getWordCount } from '../../../tree/model/codec.ts';
import type { Value } from '../../../tree/model/value.ts';

const VECTORS: [Omit<BitField, 'bit'> & { bit?: number }, Value, number[]][] = [
  [{ type: 'uint', bits: 32 }, 0xffff_ffff, [0xffff_ffff]],
  [{ type: 'uint', bit: 25, bits: 8 }, 0xff, [0xfe00_0000, 1]],
  [{ type: 'uint', bits: 53 }, 2 ** 53 - 1, [0xffff_ffff, 0x1f_ffff]],
  [{ type: 'uint', bits: 54 }, 1n, [1, 0]],
  [{ type: 'int', bit: 4, bits: 4 }, -2, [0xe0]],
  [{ type: 'int', bits: 53 }, -1, [0xffff_ffff, 0x1f_ffff]],
  [{ type: 'int', bits: 54 }, -1n, [0xffff_ffff, 0x3f_ffff]],
  [{ type: 'bool', bit: 31, bits: 1 }, true, [0x8000_0000]],
  [{ type: 'enum', bits: 2, enum: { 0: 'Off', 2: 'On' } }, 'On', [2]],
  [{ type: 'fixed', bits: 4, fraction: 2 }, 3.5, [0xe]],
  [{ type: 'fixed', bits: 4, fraction: 2, signed: true }, -0.5, [0xe]],
  [{ type: 'float', bits: 32 }, 1.5, [0x3fc0_0000]],
  [{ type: 'float', bits: 64 }, 1.5, [0, 0x3ff8_0000]],
  [{ type: 'string', bits: 32 }, 'ab', [0x6261]],
  [{ type: 'uint', bits: 4, length: 3, stride: 16 }, [1, 2, 3], [0x2_0001, 3]],
];

for (const [options, value, words] of VECTORS) {
  const field = { bit: 0, ...options };
  t.test(`${JSON.stringify(options)} encodes and decodes ${String(value)}`, async (t) => {
    t.equal(getWordCount(field), words.length);
    t.strictSame(
      encode(field, value).map(({ bits }) => bits >>> 0),
      words,
    );
    t.strictSame(decode(field, Uint32Array.of(0xffff_ffff, ...words), 1), value);
  });
}

t.test('an enum code without a label decodes as INVALID', async (t) => {
  t.equal(decode({ type: 'enum', bit: 0, bits: 2, enum: { 0: 'Off' } }, Uint32Array.of(3), 0), 'INVALID: 3');
});

t.test('an element position has a word-aligned byte offset', async (t) => {
  t.strictSame(getElementPosition({ type: 'uint', bit: 4, bits: 12 }, 3), { offset: 4, bit: 8 });
});
