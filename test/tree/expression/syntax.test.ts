import t from 'tap';
import { parseSyntax } from '../../../tree/expression/syntax.ts';
import { assertResults } from '../../support/expressions.ts';

t.test('a literal is a float only if it has a point or an exponent', async (t) =>
  assertResults(t, [
    ['0xFFffFFffFFffFFff', 2n ** 64n - 1n],
    ['0b101', 5n],
    ['0x1e+1', 31n],
    ['1e3', 1000],
    ['1.', 1],
    ['.5e-1', 0.05],
    ...['010', '0x', '0b2', '1e', '1.2.3', '3WIRE'].map((text) => [text, /Invalid number at character 1/]),
  ]),
);

t.test("precedence is Python's", async (t) =>
  assertResults(t, [
    ['-2 ** 2', -4n],
    ['2 ** 3 ** 2', 512n],
    ['2 ** -1 * 4', 2],
    ['6 & 3 == 2', true],
    ['1 << 1 + 1', 4n],
    ['1 | 2 ^ 3 & 1', 3n],
    ['1 || 0 && 0', 1n],
    ['0 ? 1 : 0 ? 2 : 3', 3n],
  ]),
);

t.test('JavaScript syntax that is not in the language is rejected', async (t) => {
  for (const text of [
    '',
    '()',
    '1 2',
    '1;',
    '(1, 2)',
    'max(1 2)',
    'max(1,)',
    'a = 1',
    '1 === 1',
    'a ?? 1',
    '1 >>> 1',
    '2 **',
    "'a",
  ])
    t.throws(() => parseSyntax(text), { name: 'InputError', message: /at character \d+ of the expression/ }, text);
});

t.test('length and depth are limited', async (t) =>
  assertResults(t, [
    ['1'.padEnd(16_384), 1n],
    ['1'.padEnd(16_385), /at most 16384 characters; received 16385/],
    [`${'('.repeat(255)}1${')'.repeat(255)}`, 1n],
    [`1${'+1'.repeat(255)}`, 256n],
    ...[
      `1${'+1'.repeat(256)}`,
      '('.repeat(16_000),
      '-'.repeat(16_000),
      '1?1:'.repeat(4000),
      '1**'.repeat(5000),
      `a${'.a'.repeat(8000)}`,
    ].map((text) => [text, /at most 256 levels/]),
  ]),
);
