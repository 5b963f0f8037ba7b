import t from 'tap';
import { decodeInteger, decodeText, encodeInteger, encodeText } from '../../../../tree/protocol/pickle/scalars.ts';

const decodeHex = (decodeBytes, hex) => decodeBytes(Buffer.from(`ff${hex}ff`, 'hex'), 1, 1 + hex.length / 2);

t.test('text keeps a BOM, U+FFFD and lone surrogates', async (t) => {
  for (const [text, hex] of [
    ['\ufeffa', 'efbbbf61'],
    ['\ufffd', 'efbfbd'],
    ['😀\udc80é\ue000', 'f09f9880edb280c3a9ee8080'],
  ]) {
    t.equal(encodeText(text).toString('hex'), hex);
    t.equal(decodeHex(decodeText, hex), text);
  }
});

t.test('invalid UTF-8 is rejected', async (t) => {
  for (const hex of ['80', 'c080', 'eda0', 'eda080ff'])
    t.throws(() => decodeHex(decodeText, hex), /string at byte 1 is not UTF-8/);
});

t.test("an integer is the shortest little-endian two's complement", async (t) => {
  for (const [value, hex] of [
    [127n, '7f'],
    [128n, '8000'],
    [-128n, '80'],
    [-129n, '7fff'],
    [-(2n ** 55n), '00000000000080'],
    [2n ** 64n - 1n, 'ffffffffffffffff00'],
  ]) {
    t.equal(encodeInteger(value).toString('hex'), hex);
    t.equal(decodeHex(decodeInteger, hex), value);
  }
});
