import t from 'tap';
import { TREE_CHANGED_HINT } from '../../../../../tree/server/rogue/client/catalog.ts';
import { attachToMock, createRegister } from './mock-rogue.ts';

async function restartMock(t, changeChildren) {
  const setup = await attachToMock(t);
  const { rogue, clock } = setup;
  rogue.stopServer();
  changeChildren(rogue.findNode('Top.Board').children);
  rogue.isUp = true;
  await clock.advance(100);
  return setup;
}

t.test('a restart with the same tree has no finding', async (t) => {
  const { root } = await restartMock(t, ({ Scratch }) => Object.assign(Scratch, { value: 5n, pollInterval: 2n }));
  t.equal(await root.Board.Scratch.get(), 5);
  t.equal(await root.node('Board.Table[1]').get(), 2);
  t.equal((await root.boards())[0].findings[0].severity, 'ok');
});

t.test('a variable that a restart removed is not written, and the change is a finding', async (t) => {
  const { root, rogue } = await restartMock(t, (children) => delete children.Scratch);
  await t.rejects(root.Board.Scratch.set(1), { kind: 'unavailable', message: /changed or was removed/ });
  t.strictSame(rogue.listPaths('set'), []);
  t.equal((await root.boards())[0].findings[0].message, `Rogue restarted with a different tree. ${TREE_CHANGED_HINT}`);
  t.equal(await root.Board.Status.get(), 0);
});

t.test('a variable whose type changed is not read', async (t) => {
  const { root } = await restartMock(t, (children) => (children.Scratch = createRegister({ typeStr: 'Int8' })));
  await t.rejects(root.Board.Scratch.get(), { kind: 'unavailable' });
});

t.test('a comparison that the link interrupted is repeated', async (t) => {
  const { root, rogue, clock } = await restartMock(t, () => {});
  rogue.stopServer();
  await t.rejects(root.Board.Scratch.get(), { kind: 'link-lost' });
  rogue.isUp = true;
  await clock.advance(100);
  t.equal(await root.Board.Scratch.get(), 0);
});
