import * as fc from 'fast-check';
import t from 'tap';
import { parseInteger, parseNumber } from '../../../tree/model/number-text.ts';

t.test('an integer with thousands separators keeps every digit', async (t) => {
  const isReadBack = (integer) => parseInteger(integer.toLocaleString('en-US'), 'Count') === integer;
  t.doesNotThrow(() => fc.assert(fc.property(fc.bigInt(), isReadBack), { seed: 1, numRuns: 500 }));
});

t.test('an exponent is accepted where the integer is exact', async (t) => {
  t.strictSame(
    ['1e3', '-2.50E2', '0e9', '1e22'].map((text) => parseInteger(text, 'Count')),
    [1000n, -250n, 0n, 10n ** 22n],
  );
  t.throws(() => parseInteger('1e23', 'Count'), /rounds to 99999999999999991611392/);
  t.throws(() => parseInteger('1e-400', 'Count'), /rounds to 0/);
});

t.test('other text is not an integer', async (t) => {
  for (const text of ['1,23', '1234,567', ',123', '1.5', '1e-1', '1e999', '_1', ''])
    t.equal(parseInteger(text, 'Count'), undefined, text);
});

t.test('a leading 0 is an error only if the octal value differs', async (t) => {
  t.strictSame(
    ['007', '-019', '0o10', '-0b1_1'].map((text) => parseNumber(text, 'Count')),
    [7n, -19n, 8n, -3n],
  );
  t.throws(() => parseNumber('-010', 'Count'), /-10 .* -8 .*octal/);
});

t.test('a base-60 number is an error', async (t) => {
  t.throws(() => parseNumber('1:30', 'Count'), / 90 .*base 60/);
  t.throws(() => parseNumber('-1:30', 'Count'), / -90 .*base 60/);
});

t.test('an integer must not have a decimal point, or a leading 0 before a separator', async (t) => {
  t.throws(() => parseInteger('1.000', 'Count'), /Write 1\.$/);
  t.throws(() => parseInteger('0,123', 'Count'), /without a leading 0/);
  t.equal(parseInteger('9007199254740993.0', 'Count'), undefined);
});

t.test('an integer has at most 100,000 characters, and a real number 4096', async (t) => {
  const padInteger = (length: number) => '1'.padStart(length);
  const padReal = (length: number) => '1.'.padEnd(length, '0');
  const texts = [padInteger(100_000), padInteger(100_001), padReal(4096), padReal(4097)];
  t.strictSame(
    texts.map((text) => parseNumber(text, 'Count')),
    [1n, undefined, 1, undefined],
  );
  t.equal(parseInteger(`1${',000'.repeat(25_000)}`, 'Count'), undefined);
});
