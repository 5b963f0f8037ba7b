import t from 'tap';
import { applyBaseOffset, recordOmissions } from '../../../tools/import/complete-map.ts';
import { describeDevice, describeVariable } from '../../support/class-descriptions.ts';

t.test("nodes are sorted in Rogue's order", async (t) => {
  const map = { nodes: { Added: {}, B: {}, A: {} } };
  t.strictSame(recordOmissions(describeDevice('Top', [describeVariable('A'), describeVariable('B')]), map, []), []);
  t.strictSame(Object.keys(map.nodes), ['A', 'B', 'Added']);
});

t.test('each missing child is listed once, on its device', async (t) => {
  const top = describeDevice('Top', [describeDevice('Core', [describeVariable('A'), describeVariable('B')])]);
  const map = { nodes: { Core: { nodes: {} } } };
  const known = [
    { path: 'Core.A', reason: 'too wide' },
    { path: 'Core.hardReset', reason: 'a hook' },
  ];
  t.strictSame(
    recordOmissions(top, map, known).map(({ path }) => path),
    ['Core.A', 'Core.B', 'Core.hardReset'],
  );
  t.strictSame(map.nodes.Core.omitted, { A: 'too wide', B: 'it is implemented in Python' });
});

t.test("the base offset moves only addresses on the map's own bus", async (t) => {
  const createNodes = (offset) => ({
    Field: { offset },
    Split: { ranges: [{ offset }, { offset: offset + 4 }] },
    Proxied: { offset: 0, proxy: { offset } },
    Linked: { offset: 0, link: { vc: 1 } },
    Local: { initial: 1 },
  });
  const map = { nodes: createNodes(8) };
  applyBaseOffset(map, 0x100);
  t.strictSame(map.nodes, createNodes(0x108));
});
