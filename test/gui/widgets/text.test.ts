import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { getStateStyle, padToWidth, wrapText } from '../../../gui/widgets/text.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { forAll } from '../../support/seeded.ts';

for (const [args, expected] of [
  [['ab', 4], 'ab  '],
  [['ab', 4, 'right'], '  ab'],
  [['abcd', 4], 'abcd'],
  [['abcde', 4], 'abc~'],
  [['abcde', 4, 'path'], '~cde'],
  [['ab', 1], '~'],
  [['ab', 0], ''],
] as const) {
  t.test(`padToWidth(${args}) is "${expected}"`, async (t) => t.equal(padToWidth(...args), expected));
}

t.test('control characters are escaped', async (t) => {
  t.notOk(`${padToWidth('a\x1b[2J', 20)}${wrapText('a\x1b[2J', 20)}`.includes('\x1b'));
});

t.test('wrapText breaks at whitespace, splits long words and keeps blank lines', async (t) => {
  t.strictSame(wrapText('ab cd efghijk\n\nz', 5), ['ab cd', 'efghi', 'jk', '', 'z']);
});

t.test('wrapText loses no character and never exceeds the width', async (t) => {
  await t.resolves(
    forAll([fc.string(), fc.integer({ min: 1, max: 12 })], (text, width) => {
      const lines = wrapText(text, width);
      assert.ok(lines.every((line) => line.length <= width));
      assert.equal(
        lines.join('').replace(/\s/g, ''),
        escapeControlCharacters(text.replaceAll('\n', '')).replace(/\s/g, ''),
      );
    }),
  );
});

t.test('each state has a style', async (t) => {
  t.strictSame(['ok', 'warning', 'error', 'unknown'].map(getStateStyle), ['good', 'warning', 'error', 'dim']);
});
