import t from 'tap';
import { loadNodes } from '../../../../../tree/model/loading.ts';
import { RogueNode } from '../../../../../tree/server/rogue/client/nodes.ts';
import { attachToMock } from './mock-rogue.ts';

t.test('a partially loaded device throws instead of appearing complete', async (t) => {
  const { root } = await attachToMock(t, { lazy: true });
  await loadNodes(root, ['Board.Status']);
  t.type(root.node('Board.Status'), RogueNode);
  const board = root.node('Board');
  for (const access of [
    () => board.children,
    () => board.values(),
    () => board.child('Scratch'),
    () => board.child('Table[0]'),
    () => root.find('**'),
  ])
    t.throws(access, /have not been loaded/);
});

t.test("children are in Rogue's order, whatever the order of loading", async (t) => {
  const { root } = await attachToMock(t, { lazy: true });
  await root.loadChildren(['Spare']);
  await root.loadChildren();
  t.strictSame(
    root.children.map(({ name }) => name),
    ['enable', 'PollEn', 'Board', 'Spare'],
  );
});

t.test('concurrent loads fetch a child once', async (t) => {
  const { root, rogue } = await attachToMock(t, { lazy: true });
  await Promise.all([root.loadChildren(['Board']), root.loadChildren(['Board'])]);
  t.strictSame(rogue.listPaths('isVariable'), ['Top.Board']);
});

t.test('a failed load can be repeated', async (t) => {
  const { root, rogue, clock } = await attachToMock(t, { lazy: true });
  rogue.stopServer();
  await t.rejects(root.loadChildren(), { kind: 'link-lost' });
  rogue.isUp = true;
  await clock.advance(100);
  await root.loadChildren();
  t.equal(root.children.length, 4);
});
