import t from 'tap';
import { linkDefinition } from '../../../tree/access/node-linker.ts';
import { expression, steps } from '../../../tree/config/software-builders.ts';
import { device, uint, withResources } from '../../../tree/model/index.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

t.test('an unknown path is rejected when the tree opens, with the path of its node', async (t) => {
  for (const V of [
    expression('', 'Missing'),
    expression('', 'A', { write: { A: 'Missing' } }),
    steps('', [{ Missing: 1 }]),
  ])
    await t.rejects(openMemoryBoard(t, { D: device('', { A: uint(0, ''), V }) }), {
      path: 'D.V',
      message: /no "Missing"/,
    });
});

t.test('a linked command keeps its resources', async (t) => {
  const { root } = await openMemoryBoard(t, { A: uint(0, '') });
  const { C } = withResources(['lane 1'], { C: steps('', [{ A: 1 }]) });
  t.strictSame(linkDefinition(root.A, C).resources, ['lane 1']);
});
