import t from 'tap';
import { Cursor } from '../../../gui/core/cursor.ts';

/** `n` is a node row, `a` a row with an action, and `-` a text row. */
const createRows = (pattern) =>
  Array.from(pattern, (kind) => ({ n: { node: {} }, a: { activate() {} }, '-': {} })[kind]);
const HEIGHT = 3;

for (const [title, pattern, index, delta, expected] of [
  ['skips text rows downward', 'n--a-', 0, 1, { index: 3, topIndex: 1 }],
  ['skips text rows upward', 'n-n-n', 4, -1, { index: 2, topIndex: 0 }],
  ['selects the last selectable row after a long move', 'n-n--', 0, 9, { index: 2, topIndex: 0 }],
  ['does not wrap at the top', '-n--n', 1, -1, { index: 1, topIndex: 0 }],
  ['scrolls if no row is selectable', '-----', 0, 1, { index: 0, topIndex: 1 }],
  ['does not scroll past the last row', 'n----', 0, 9, { index: 0, topIndex: 2 }],
  ['selects the first row', 'n-n', 2, -1, { index: 0, topIndex: 0 }],
]) {
  t.test(`moveSelection ${title}`, async (t) => {
    const cursor = Object.assign(new Cursor(), { index });
    cursor.moveSelection(createRows(pattern), delta, HEIGHT);
    t.hasStrict(cursor, expected);
  });
}

t.test('clampSelection selects the nearest row after the rows shrink', async (t) => {
  const cursor = Object.assign(new Cursor(), { index: 9, topIndex: 8 });
  const rows = createRows('-n--');
  t.equal(cursor.clampSelection(rows, HEIGHT), rows[1]);
  t.hasStrict(cursor, { index: 1, topIndex: 1 });
});

t.test('a search examines 200 rows', async (t) => {
  t.ok(new Cursor().clampSelection(createRows(`${'-'.repeat(199)}n`), HEIGHT));
  t.equal(new Cursor().clampSelection(createRows(`${'-'.repeat(200)}n`), HEIGHT), undefined);
});
