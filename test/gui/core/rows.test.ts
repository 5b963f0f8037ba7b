import t from 'tap';
import { createNodeRow, createParagraph, createTableRow } from '../../../gui/core/rows.ts';

const live = {
  formatSpan: ({ text = '7', style = 'plain' }) => [text, style],
  formatAnnotation: ({ note = '' }) => [note, 'accent'],
  formatDelta: ({ delta }) => delta,
  getReading: ({ error }) => ({ error }),
};
const createNode = (properties = {}, info = {}) => ({
  ...properties,
  info: { kind: 'field', description: 'Help', ...info },
});
const formatRow = (row) =>
  row
    .render()
    .map(([text]) => text)
    .join('');
const formatNode = (node, width = 80, isPinned = false) =>
  formatRow(createNodeRow(live, node, 'Name', width, isPinned))
    .replace(/ +/g, ' ')
    .trim();

t.test('a device or command row has its description, and no value', async (t) => {
  t.equal(formatNode(createNode({}, { kind: 'device' })), 'Name Help');
  t.equal(formatNode(createNode({}, { kind: 'command' })), 'Name [run] Help');
});

t.test("a value's description is displayed from 97 columns", async (t) => {
  t.strictSame(
    [96, 97].map((width) => formatNode(createNode({ note: '1 Hz' }), width)),
    ['Name 7 1 Hz', 'Name 7 1 Hz Help'],
  );
});

t.test('a pinned row is marked, and a delta replaces the value', async (t) => {
  t.equal(formatNode(createNode({ delta: '+3' }), 80, true), 'Name * +3');
});

t.test('a string of more than 22 characters follows its note, and is not truncated', async (t) => {
  const formatText = (length, type) => formatNode(createNode({ text: 'x'.repeat(length), note: 'old' }, { type }));
  t.equal(formatText(22, 'string'), `Name ${'x'.repeat(22)} old`);
  t.equal(formatText(23, 'string'), `Name old ${'x'.repeat(23)}`);
  t.equal(formatText(23, 'uint'), `Name ${'x'.repeat(21)}~ old`);
});

t.test('a table marks missing and stale cells, and omits units that do not fit', async (t) => {
  const cells = [
    undefined,
    createNode({ error: {} }),
    createNode({ text: '12 Hz', style: 'changed' }, { units: 'Hz' }),
    createNode({ text: '123 Hz' }, { units: 'Hz' }),
    createNode({ text: 'a b c d' }),
  ];
  const row = createTableRow(live, 'L', cells, [2, 6, 6, 6, 6, 6]);
  t.equal(formatRow(row), 'L      - STALE 12 Hz   123 a b ~');
  t.strictSame(
    row
      .render()
      .slice(3, 5)
      .map(([, style]) => style),
    ['accent', 'plain'],
  );
  t.strictSame([row.node, row.displayedNodes.length], [cells[1], 4]);
});

t.test("a paragraph's indent counts toward its width", async (t) => {
  t.strictSame(createParagraph('ab cd', 5, 'dim', ' ').map(formatRow), [' ab', ' cd']);
});
