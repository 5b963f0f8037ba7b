import t from 'tap';
import { device, local } from '../../../../../tree/model/index.ts';
import { ServedTree } from '../../../../../tree/server/rogue/server/served-node.ts';
import { openMemoryBoard } from '../../../../support/memory-board.ts';
import { createServedTree } from './served-board.ts';

const { root } = await openMemoryBoard(t, { Time: local('', 1), Core: device('', { Gain: local('', 2) }) });
const tree = new ServedTree(root, (await createServedTree(root)).standardNodes);

t.test('a child of the root takes precedence over a standard node', async (t) => {
  t.equal(tree.resolvePath('root.Time').node, root.Time);
  t.equal(tree.isStandardNode(tree.resolvePath('Root.PollEn').node), true);
});

t.test('each device has ReadDevice', async (t) => {
  const children = tree.listChildren(tree.getServedNode(root.Core));
  t.strictSame(
    children.map(({ path }) => path),
    ['Root.Core.Gain', 'Root.Core.ReadDevice'],
  );
  t.strictSame(
    children.map((child) => tree.isReadDevice(child)),
    [false, true],
  );
});

t.test('a path has at most 1024 characters', async (t) => {
  t.throws(() => tree.resolvePath('Root.'.padEnd(1024, 'x')), /has no/);
  t.throws(() => tree.resolvePath('Root.'.padEnd(1025, 'x')), /at most 1024 characters; received 1025/);
});
