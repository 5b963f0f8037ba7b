import t from 'tap';
import { uint } from '../../../../../tree/model/index.ts';
import { MAX_POLLED_NODES, PollSelection } from '../../../../../tree/server/rogue/server/poll-selection.ts';
import { openMemoryBoard } from '../../../../support/memory-board.ts';
import { createServedTree } from './served-board.ts';

const NODES = { A: uint(0, ''), B: uint(4, ''), Slow: uint(8, '', { bulk: false }) };
const listNames = (nodes) => Array.from(nodes, ({ name }) => name);

async function createSelection(t, { isComplete = true, isWritable = true, accessedPaths = [], nodes = NODES } = {}) {
  const { root, clock } = await openMemoryBoard(t, nodes);
  const selection = new PollSelection((await createServedTree(root)).tree, clock.host);
  const writes = [];
  selection.restoreSelection({
    readSelection: () => ({ accessedPaths, listedPaths: [], isComplete }),
    writeSelection: (saved) => writes.push(saved) > 0 && isWritable,
  });
  return { root, clock, selection, writes };
}

t.test('a complete saved selection is restored without the fallback', async (t) => {
  const { selection } = await createSelection(t, { accessedPaths: ['Root.Slow', 'Root.Missing'] });
  selection.markSubscribed();
  t.strictSame(listNames(selection.listNodes()), ['Slow']);
  t.strictSame(selection.removedPaths, ['Root.Missing']);
});

t.test('a change is saved as incomplete immediately, and as complete after 1 s or on close', async (t) => {
  const { root, clock, selection, writes } = await createSelection(t);
  selection.markAccessed(root.Slow);
  selection.markListed(root);
  t.equal(writes.at(-1).isComplete, false);
  await clock.advance(1000);
  t.strictSame(writes.at(-1), { accessedPaths: ['Root.Slow'], listedPaths: ['Root.A', 'Root.B'], isComplete: true });
  selection.markAccessed(root.A);
  selection.close();
  t.has(writes.at(-1), { accessedPaths: ['Root.Slow', 'Root.A'], isComplete: true });
});

for (const options of [{ isComplete: false }, { isWritable: false }])
  t.test(`with ${JSON.stringify(options)}, a subscriber within 10 s selects the whole tree`, async (t) => {
    const { root, clock, selection, writes } = await createSelection(t, options);
    await clock.advance(9999);
    selection.markSubscribed();
    t.strictSame(listNames(selection.listNodes()), ['A', 'B']);
    t.strictSame(listNames(selection.listDisplayedNodes()), ['A', 'B', 'Slow']);
    selection.markAccessed(root.A);
    await clock.advance(2000);
    t.equal(writes.at(-1).isComplete, false);
  });

t.test('an incomplete selection becomes complete after 10 s without a subscriber', async (t) => {
  const { clock, selection, writes } = await createSelection(t, { isComplete: false });
  await clock.advance(10_000);
  selection.markSubscribed();
  t.strictSame(selection.listNodes(), []);
  t.equal(writes.at(-1).isComplete, true);
});

t.test('past the poll limit, the least recently accessed node is dropped', async (t) => {
  const entries = Array.from({ length: MAX_POLLED_NODES + 1 }, (_, index) => [`R${index}`, uint(4 * index, '')]);
  const { root, selection } = await createSelection(t, { nodes: Object.fromEntries(entries) });
  for (const node of root.children.slice(0, -1)) selection.markAccessed(node);
  t.ok(selection.listNodes().includes(root.R1));
  selection.markAccessed(root.R0);
  selection.markAccessed(root.children.at(-1));
  selection.markListed(root);
  t.strictSame(listNames(new Set(root.children).difference(new Set(selection.listNodes()))), ['R1']);
});
