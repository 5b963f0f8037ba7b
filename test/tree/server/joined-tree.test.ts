import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { joinServers } from '../../../tree/server/joined-tree.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';

async function openJoinedTree(t) {
  const board = device('Test board', { Gain: uint(0x0, 'Gain', { bits: 8 }) });
  const remote = await open({ board, sim: true, realTime: true });
  const server = await serveTree(remote, { url: 'tcp://127.0.0.1:0' });
  const root = await joinServers(
    await open({ board, sim: true, realTime: true }),
    { servers: { Remote: { url: server.url } } },
    {},
  );
  t.after(async () => {
    await root.close();
    await server.close();
    await remote.close();
  });
  const nodes = [root.node('Gain'), root.node('Remote.Gain')];
  return {
    root,
    nodes,
    writeValues: (values, dryRun = false) =>
      root.tree.write(
        nodes.map((node, index) => [node, values[index]]),
        dryRun,
      ),
    readValues: async () => (await root.tree.read(nodes)).map(({ value }) => value),
  };
}

t.test('a batch is written to the tree of each node', async (t) => {
  const { writeValues, readValues } = await openJoinedTree(t);
  await writeValues([1, 2]);
  t.strictSame(await readValues(), [1, 2]);
});

t.test('a value that one tree rejects prevents the writes to every tree', async (t) => {
  const { writeValues, readValues } = await openJoinedTree(t);
  await t.rejects(writeValues([1, 256]), { message: /256/ });
  t.strictSame(await readValues(), [0, 0]);
});

t.test('a dry run writes to no tree', async (t) => {
  const { writeValues, readValues } = await openJoinedTree(t);
  await writeValues([1, 2], true);
  t.strictSame(await readValues(), [0, 0]);
});

t.test('the root reports the boards of every tree', async (t) => {
  const { root } = await openJoinedTree(t);
  t.strictSame(
    (await root.boards()).map(({ path }) => path),
    ['', 'Remote'],
  );
});

t.test('consecutive assignments to one tree are one write, in batch order', async (t) => {
  const { root, nodes } = await openJoinedTree(t);
  const calls = [];
  for (const { tree, path } of nodes)
    t.capture(tree, 'write', async ({ length }, dryRun) => dryRun || calls.push(`${path} x${length}`));
  await root.tree.write(
    [0, 0, 1, 0].map((index) => [nodes[index], 1]),
    false,
  );
  t.strictSame(calls, ['Gain x2', 'Remote.Gain x1', 'Gain x1']);
});

t.test('a server that cannot be joined closes the local tree', async (t) => {
  const local = await open({ rig: { boards: {} } });
  const getCloseCalls = t.capture(local.tree, 'close', async () => {});
  await t.rejects(joinServers(local, { servers: { Remote: { url: 'invalid' } } }, {}), /server URL must be/);
  t.equal(getCloseCalls().length, 1);
});

t.test('a watch receives readings from every tree', async (t) => {
  const { root, nodes } = await openJoinedTree(t);
  const paths = new Set();
  const completion = Promise.withResolvers();
  const cancel = root.tree.watch(nodes, ([{ node }]) => paths.add(node.path).size === 2 && completion.resolve(), 10);
  await completion.promise;
  cancel();
  t.strictSame(paths, new Set(['Gain', 'Remote.Gain']));
});
