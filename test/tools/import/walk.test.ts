import t from 'tap';
import { pairNodes } from '../../../tools/import/walk.ts';
import { describeDevice, describeVariable } from '../../support/class-descriptions.ts';

t.test('pairNodes yields every path in tree order, with no node for an omitted one', async (t) => {
  const top = describeDevice('Top', [
    describeDevice('Core', [describeVariable('A')]),
    describeVariable('toString'),
    describeVariable('B'),
  ]);
  const pairs = Array.from(pairNodes(top, { nodes: { B: { offset: 4 } } }), ({ path, node }) => [path, node]);
  t.strictSame(pairs, [
    ['Core', undefined],
    ['Core.A', undefined],
    ['toString', undefined],
    ['B', { offset: 4 }],
  ]);
});
