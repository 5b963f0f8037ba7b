import t from 'tap';
import { createBackPressureSuite } from '../../../../devices/boards/kcu1500-tdet/kcu1500-tdet.suite.ts';
import { Scale } from '../../../../devices/regression/scale.ts';
import { openTree } from '../../../support/trees.ts';

t.test('the back-pressure tests apply only to a board that is an event source', async (t) => {
  const root = await openTree(t, { sim: true });
  const countTests = (board) => createBackPressureSuite(board, { root, scale: new Scale(1) }).length;
  t.strictSame([root.Tdet, root.Card].map(countTests), [4, 0]);
});
