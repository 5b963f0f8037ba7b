import { setImmediate as waitForImmediate } from 'node:timers/promises';
import t from 'tap';
import { DetailPane } from '../../../gui/core/detail-pane.ts';

const FIELD = { kind: 'field', type: 'uint', access: 'ro', address: 4, bit: 0, bits: 8, description: 'Help' };

function createPane(info = FIELD, { reading, isPaused = false, ascii = false } = {}) {
  const counts = { reads: 0, redraws: 0 };
  const node = { path: 'A.B', info, words: async () => [++counts.reads] };
  const live = { isPaused, getReading: () => reading, formatAge: () => 'now' };
  const pane = new DetailPane({ live, display: { theme: { ascii } }, requestRedraw: () => counts.redraws++ });
  const renderSpans = () => pane.render(node, 20);
  return {
    pane,
    node,
    counts,
    renderSpans,
    renderLines: () => renderSpans().map((line) => line.map(([text]) => text).join('')),
  };
}

t.test('raw words are read once, and again after 250 ms', async (t) => {
  let nowMs = 0;
  t.capture(performance, 'now', () => nowMs);
  const { counts, renderLines } = createPane();
  renderLines();
  t.equal(renderLines()[1], 'uint8 ro  0x00000004  bits 7:0  word ...');
  await waitForImmediate();
  nowMs = 249;
  t.match(renderLines()[1], /word 0x00000001$/);
  t.strictSame(counts, { reads: 1, redraws: 1 });
  nowMs = 250;
  renderLines();
  await waitForImmediate();
  t.strictSame(counts, { reads: 2, redraws: 1 });
});

for (const [title, info, options, expected] of [
  ['an array of 256 elements', { length: 256 }, {}, 1],
  ['an array of 257 elements', { length: 257 }, {}, 0],
  ['a read with a side effect', { readChanges: true }, {}, 0],
  ['a paused session', {}, { isPaused: true }, 0],
]) {
  t.test(`${title} causes ${expected} reads`, async (t) => {
    const { counts, renderLines } = createPane({ ...FIELD, ...info }, options);
    renderLines();
    t.equal(counts.reads, expected);
  });
}

t.test('a failed read of the words is displayed', async (t) => {
  const { node, renderLines } = createPane();
  node.words = () => Promise.reject(new Error('No reply'));
  renderLines();
  await waitForImmediate();
  t.match(renderLines()[1], /word unreadable$/);
});

t.test('a software value has no address, and lists its accepted input', async (t) => {
  const { renderLines, renderSpans } = createPane(
    { kind: 'variable', type: 'string', access: 'rw', description: 'Help' },
    { reading: {}, ascii: true },
  );
  t.strictSame(renderLines(), [`-- A.B ${'-'.repeat(20)}`, 'string rw  read now  accepts text', 'Help', '']);
  t.equal(renderSpans()[2][0][1], 'plain');
});

t.test('a read error replaces the description', async (t) => {
  t.strictSame(createPane(FIELD, { reading: { error: { reason: 'No reply' } } }).renderSpans()[2], [
    ['No reply', 'error'],
  ]);
});

t.test('a split field shows its ranges, its byte order, and only its own words', async (t) => {
  const ranges = [
    { offset: 8, bit: 0, bits: 4 },
    { offset: 0, bit: 0, bits: 4 },
  ];
  const { node, renderLines } = createPane({ ...FIELD, ranges, byteOrder: 'big' });
  node.words = async () => [1, 0, 2];
  renderLines();
  await waitForImmediate();
  t.equal(renderLines()[1], 'uint8 ro  0x00000004  bits 3:0 at +0x8, 3:0  word 0x00000001 0x00000002  big-endian');
});

t.test('the words of a non-bulk field are not polled', async (t) => {
  const { counts, renderLines } = createPane({ ...FIELD, bulk: false });
  t.match(renderLines()[1], /no bulk reads$/);
  t.equal(counts.reads, 0);
});

t.test("another node's cached words are not displayed", async (t) => {
  const { node, renderLines, pane } = createPane();
  renderLines();
  await waitForImmediate();
  t.match(pane.render({ ...node }, 20)[1][0][0], /word \.\.\.$/);
});

t.test('the separator is a hyphen only in the ASCII theme', async (t) => {
  t.strictSame(
    [true, false].map((ascii) => createPane(FIELD, { ascii }).renderLines()[0][0]),
    ['-', '─'],
  );
});
