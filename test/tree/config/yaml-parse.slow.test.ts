// A long file is parsed in chunks. The result must equal the `yaml` package's result for the entire file.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { parse, stringify } from 'yaml';
import { Problems, formatLocation, readYaml } from '../../../tree/config/yaml-file.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { forAll } from '../../support/seeded.ts';

const toPlainValue = (item) =>
  item.kind === 'text'
    ? item.text
    : item.kind === 'list'
      ? item.items.map(toPlainValue)
      : Object.fromEntries(item.entries.map(([key, value]) => [key.text, toPlainValue(value)]));

function readChecked(file) {
  const problems = new Problems();
  const item = readYaml(file, problems);
  problems.assertNoProblems();
  return item;
}

const key = fc.stringMatching(/^k[a-z]{1,4}$/);
const leaf = fc.constantFrom('1', 'two words', 'a: b', '# no comment', 'two\nlines\n', '');
const createMapArbitrary = (value) => fc.dictionary(key, value, { maxKeys: 5 });
const tree = createMapArbitrary(
  fc.oneof(
    leaf,
    createMapArbitrary(fc.oneof(leaf, createMapArbitrary(leaf))),
    fc.array(createMapArbitrary(leaf), { maxLength: 4 }),
  ),
);

t.test('nested maps, lists, block text and comments, split at any position', async (t) => {
  const createFile = createTemporaryDirectory(t);
  const assertSameResult = (trees, comment) => {
    const text = trees.map((subtree, index) => comment + stringify({ [`top${index}`]: subtree })).join('');
    assert.equal(
      JSON.stringify(toPlainValue(readChecked(createFile('a.yml', text)))),
      JSON.stringify(parse(text, { schema: 'failsafe' })),
    );
  };
  const comment = fc.constantFrom('', '# a note\n\n');
  await t.resolves(
    forAll([fc.noShrink(fc.array(tree, { minLength: 100, maxLength: 110 })), comment], assertSameResult, 15),
  );
});

const LINES = Array.from({ length: 3000 }, (_, index) => `  k${index}: ${index}`);
const replaceLine = (index, line) => `Top:\n${LINES.with(index, line).join('\n')}\n`;

t.test('an error has the correct line in every chunk', async (t) => {
  const createFile = createTemporaryDirectory(t);
  t.throws(
    () => readChecked(createFile('a.yml', replaceLine(2900, '  k7: 1'))),
    /:2902:3: Duplicate key "k7". The first occurrence is at .*:9:3/,
  );
  for (const index of [5, 1500, 2999]) {
    t.throws(
      () => readChecked(createFile('a.yml', replaceLine(index, '  k: a: b'))),
      new RegExp(`:${index + 2}:6: Nested mappings`),
    );
  }
  t.match(
    formatLocation(readChecked(createFile('a.yml', replaceLine(0, LINES[0]))).entries[0][1].entries[1234][1]),
    /:1236:10$/,
  );
});

t.test('an alias finds its anchor across chunks', async (t) => {
  const text = `${replaceLine(1000, '  first: &same { a: 1 }')}Last: *same\n`;
  const { Top, Last } = toPlainValue(readChecked(createTemporaryDirectory(t)('a.yml', text)));
  t.strictSame([Object.keys(Top).length, Last], [3000, { a: '1' }]);
});
