import t from 'tap';
import { device, uint, RO } from '../../../../../tree/model/index.ts';
import { getProperties } from '../../../../../tree/server/rogue/server/properties.ts';
import { openMemoryBoard } from '../../../../support/memory-board.ts';
import { createServedTree } from './served-board.ts';

t.test('bulkEn is false for a write-only value, a read side effect, and a device that bulk reads skip', async (t) => {
  const { root } = await openMemoryBoard(t, {
    Word: uint(0, ''),
    Key: uint(4, '', { access: 'wo' }),
    Fifo: uint(8, '', { ...RO, effect: 'fifo' }),
    Slow: device('', { Level: uint(12, '') }, { bulk: false }),
  });
  const { tree } = await createServedTree(root);
  t.strictSame(
    ['Word', 'Key', 'Fifo', 'Slow.Level'].map((path) => getProperties(tree.resolvePath(`root.${path}`), false).bulkEn),
    [true, false, false, false],
  );
});
