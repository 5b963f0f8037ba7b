import { resolve } from 'node:path';
import t from 'tap';
import { Problems, isNullItem, readYaml } from '../../../tree/config/yaml-file.ts';
import { YAML_LIMITS } from '../../../tree/config/yaml-limits.ts';

/** Reads `text` as main.yml. `included` has the other files, by name. */
function readText(text, { included = {}, allowRepeatedKeys = false } = {}) {
  const files = new Map(Object.entries({ ...included, 'main.yml': text }).map(([name, body]) => [resolve(name), body]));
  const problems = new Problems();
  const item = readYaml('main.yml', problems, { allowRepeatedKeys, readText: (file) => files.get(resolve(file)) });
  problems.assertNoProblems();
  return item;
}

const formatEntries = (entries) => entries?.map(([key, value]) => `${key.text}=${value.text}`).join(' ');
const createNestedLists = (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;

t.test('quotes and the str tag make a scalar a string', async (t) => {
  const { items } = readText(`[1, '1', !!str 1, !!int '1']`);
  t.strictSame(
    items.map(({ plain }) => plain),
    [true, false, false, true],
  );
});

t.test('null is an empty or unquoted scalar', async (t) => {
  const { entries } = readText(`{ a, b: ~, c: NULL, d: 'null', e: 0, f: [] }`);
  t.strictSame(
    entries.map(([, value]) => isNullItem(value)),
    [true, true, true, false, false, false],
  );
});

t.test("a map's own key has priority over merged maps, and the first merged map over the second", async (t) => {
  const map = readText('{ <<: [{ a: 1, b: 1 }, { a: 2, b: 2, c: 2 }], b: 3 }');
  t.equal(formatEntries(map.entries), 'a=1 b=3 c=2');
  t.equal(map.entriesWithRepeats, undefined);
});

t.test('a quoted << is an ordinary key', async (t) => {
  t.equal(formatEntries(readText(`'<<': 1`).entries), '<<=1');
});

t.test('an allowed duplicate key has its first position and its last value', async (t) => {
  const map = readText('{ a: 1, b: 2, a: 3 }', { allowRepeatedKeys: true });
  t.equal(formatEntries(map.entries), 'a=3 b=2');
  t.equal(formatEntries(map.entriesWithRepeats), 'a=1 b=2 a=3');
});

t.test('a file may be included twice', async (t) => {
  const map = readText('a: !include x.yml\nb: !include x.yml', { included: { 'x.yml': '7' } });
  t.equal(formatEntries(map.entries), 'a=7 b=7');
});

t.test('the maximum nesting depth is accepted', async (t) => {
  t.equal(readText(createNestedLists(YAML_LIMITS.depth)).kind, 'list');
});

for (const [text, message] of [
  ['a: 1\n---\nb: 2', /^main.yml:2:1: A file must contain one YAML document: remove this ---\.$/],
  ['a: *missing', /^main.yml:1:4: Unknown anchor "missing"/],
  ['a: !include main.yml', /includes itself/],
  ['a: !include [b]', /The tag "!include" is not allowed/],
  ['? [a]\n: 1', /:1:3: A key must be a scalar; received a list/],
  ['<<: 1', /:1:5: The value of << must be a map/],
  ['a: 1\na: 1', /:2:1: Duplicate key "a"\. The first occurrence is at main.yml:1:1/],
  ['\u00a0a: [', /no-break space at main.yml:1:1/],
  [createNestedLists(YAML_LIMITS.depth + 1), /nesting depth exceeds 64/],
  [`#${','.repeat(YAML_LIMITS.entries + 1)}`, /too large/],
]) {
  t.test(`the reader reports: ${message.source}`, async (t) => {
    t.throws(() => readText(text), { message });
  });
}

t.test('the maximum entry count is accepted', async (t) => {
  t.equal(readText(`1 #${','.repeat(YAML_LIMITS.entries)}`).text, '1');
});

t.test('reading stops at the maximum problem count', async (t) => {
  const error = t.throws(() => readText('a: 1\n'.repeat(2 * YAML_LIMITS.problems)), /Stopped after 100 problems/);
  t.equal(error.errors.length, YAML_LIMITS.problems);
});

t.test('captureProblem rethrows an error that is not an InputError', async (t) => {
  t.throws(() => new Problems().captureProblem(readText('1'), () => BigInt(0.5)), RangeError);
});
