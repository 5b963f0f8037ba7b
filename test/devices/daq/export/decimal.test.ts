import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { writeDuration, writeInt64, writeNumber, writeUint64 } from '../../../../devices/daq/export/decimal.ts';
import { forAll } from '../../../support/seeded.ts';

function formatWith(write, ...values) {
  const bytes = Buffer.alloc(40);
  return bytes.toString('latin1', 1, write(new DataView(bytes.buffer), 1, ...values));
}

const splitWords = (value) => [Number(BigInt.asIntN(32, value >> 32n)), Number(BigInt.asIntN(32, value))];

t.test('a finite number has the text that String returns', async (t) => {
  const boundaries = Array.from({ length: 17 }, (_, exponent) => [10 ** exponent - 1, 10 ** exponent]).flat();
  t.strictSame(
    boundaries.map((value) => formatWith(writeNumber, value)),
    boundaries.map(String),
  );
  const numbers = fc.oneof(fc.maxSafeInteger(), fc.integer(), fc.double().filter(Number.isFinite));
  await t.resolves(forAll([numbers], (value) => assert.equal(formatWith(writeNumber, value), String(value))));
});

t.test('non-finite numbers have the spelling of numpy', async (t) => {
  t.strictSame(
    [NaN, Infinity, -Infinity].map((value) => formatWith(writeNumber, value)),
    ['nan', 'inf', '-inf'],
  );
});

for (const [write, min, max] of [
  [writeUint64, 0n, 2n ** 64n - 1n],
  [writeInt64, -(2n ** 63n), 2n ** 63n - 1n],
]) {
  t.test(`${write.name} is exact`, async (t) => {
    const assertExact = (value) => assert.equal(formatWith(write, ...splitWords(value)), String(value));
    for (const value of [
      min,
      min + 2n ** 32n,
      max,
      2n ** 53n - 1n,
      2n ** 53n + 1n,
      10n ** 16n - 1n,
      10n ** 18n - 1n,
      10n ** 18n,
    ])
      assertExact(value);
    await t.resolves(forAll([fc.bigInt({ min, max })], assertExact, 2000));
  });
}

t.test('a duration of up to 10 days is exact to the nanosecond', async (t) => {
  await t.resolves(
    forAll([fc.nat({ max: 864_000 }), fc.nat({ max: 999_999_999 })], (seconds, nanoseconds) => {
      const expected = `${seconds}.${String(nanoseconds).padStart(9, '0')}`;
      assert.equal(formatWith(writeDuration, (seconds * 1e9 + nanoseconds) / 1e9), expected);
    }),
  );
});
