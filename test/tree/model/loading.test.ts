import t from 'tap';
import { loadNodes } from '../../../tree/model/loading.ts';
import { attachToMock } from '../server/rogue/client/mock-rogue.ts';

for (const [path, depth, expectedPaths] of [
  ['Board.Scratch', 'descendants', 'Board Board.Scratch'],
  ['top.board.scratch', 'node', 'Board Board.Scratch'],
  ['Board.Table[1]', 'node', 'Board Board.Table'],
  ['Board.Unknown.Deeper', 'node', 'Board'],
  ['Spare', 'node', 'Spare'],
  ['Spare', 'children', 'Spare Spare.enable Spare.Scratch Spare.Reset Spare.Inner'],
  ['Spare.Inner', 'descendants', 'Spare Spare.Inner Spare.Inner.enable Spare.Inner.Gain'],
  ['Spare.Inner.**', 'node', 'Spare Spare.Inner Spare.Inner.enable Spare.Inner.Gain'],
  ['B*.Scratch', 'descendants', 'enable PollEn Board Spare Board.Scratch'],
]) {
  t.test(`${path} at depth ${depth} fetches only ${expectedPaths}`, async (t) => {
    const { root, rogue } = await attachToMock(t, { lazy: true });
    await loadNodes(root, [path], depth);
    t.equal(rogue.listPaths('isVariable').join(' ').replaceAll('Top.', ''), expectedPaths);
  });
}

t.test('lookups of a loaded path succeed, and suggest the names of unloaded nodes', async (t) => {
  const { root } = await attachToMock(t, { lazy: true });
  await loadNodes(root, ['*.Scratch']);
  t.strictSame(
    root.find('*.Scratch').map(({ path }) => path),
    ['Board.Scratch', 'Spare.Scratch'],
  );
  t.throws(() => root.node('Board.Statu'), /Did you mean "Status"/);
});
