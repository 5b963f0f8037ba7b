import t from 'tap';
import { WriteList } from '../../../../../tree/server/rogue/server/write-list.ts';
import { createServedTree, openBoard } from './served-board.ts';

async function createWriteList(t, paths) {
  const { root } = await openBoard(t);
  const { standardNodes } = await createServedTree(root);
  return { root, standardNodes, writeList: new WriteList(root, standardNodes, paths) };
}

t.test('a listed array includes its elements, but a listed element does not include its array', async (t) => {
  const { root, writeList } = await createWriteList(t, ['Table', 'root.Modes[1]']);
  t.strictSame(
    ['Table[2]', 'Modes[1]', 'Modes[0]', 'Modes'].map((path) => writeList.hasNode(root.node(path))),
    [true, true, false, false],
  );
});

t.test('a wildcard includes no standard node', async (t) => {
  const { standardNodes, writeList } = await createWriteList(t, ['**', 'ClearLog']);
  t.strictSame([writeList.hasNode(standardNodes.PollEn), writeList.hasNode(standardNodes.ClearLog)], [false, true]);
});

t.test('the confirmer accepts only a listed node for a client that may write', async (t) => {
  const { root, writeList } = await createWriteList(t, ['Erase']);
  const confirmPath = (mayWrite, path) => writeList.createConfirmer({ name: 'a', mayWrite }, root)({ path, loss: '' });
  await t.resolves(confirmPath(true, 'Erase'));
  await t.rejects(confirmPath(true, 'Word'), /Word requires confirmation/);
  await t.rejects(confirmPath(false, 'Erase'), /Erase requires confirmation/);
});
