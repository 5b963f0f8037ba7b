import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { findStartNode, selectNodes } from '../../../tree/config/config-keys.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { openSourceBoard } from '../../support/source-board.ts';

const root = await openSourceBoard(
  t,
  device('Board', {
    Gain: uint(0, 'Packed array', { bits: 8, length: 3 }),
    Tap: [uint(0x10, 'Tap'), uint(0x14, 'Tap')],
    Block: device('Block', { Lane: [uint(0x20, 'Lane')] }, { longerInRogue: ['Lane'] }),
    Flash: device('Stub', {}, { stub: true }),
  }),
);

for (const [key, names, isRange, arrayName] of [
  ['Gain', ['Gain'], undefined, undefined],
  ['gain', ['Gain'], undefined, undefined],
  ['Gain[1]', ['Gain[1]'], undefined, 'Gain'],
  ['Gain[-1]', ['Gain[2]'], false, 'Gain'],
  ['Gain[ 1: ]', ['Gain[1]', 'Gain[2]'], true, 'Gain'],
  ['Tap[0]', ['Tap[0]'], undefined, undefined],
  ['tap[*]', ['Tap[0]', 'Tap[1]'], true, undefined],
]) {
  t.test(`the key ${key} selects ${names.join(' and ')}`, async (t) => {
    const selection = selectNodes(root, key);
    t.strictSame(
      [selection.nodes.map(({ name }) => name), selection.isRange, selection.array?.name],
      [names, isRange, arrayName],
    );
  });
}

for (const [path, key, skipReason] of [
  ['', 'PollEn', "Rogue's own"],
  ['Block', 'ReadDevice', "Rogue's own"],
  ['Block', 'Lane[1]', 'not in the firmware'],
  ['Flash', 'Status', 'not mapped'],
]) {
  t.test(`the key ${key} is skipped`, async (t) => {
    t.strictSame(selectNodes(root.node(path), key), { nodes: [], skipReason });
  });
}

t.test("a key of Rogue's root is an error in another device", async (t) => {
  t.throws(() => selectNodes(root.node('Block'), 'PollEn'), /has no "PollEn"/);
});

t.test('a packed array has one dimension', async (t) => {
  t.throws(() => selectNodes(root, 'Gain[0][0]'), /has no "Gain\[0\]\[0\]"/);
});

t.test('the first segment of a key may name the root, but a child has priority', async (t) => {
  t.equal(findStartNode(root, root.name.toUpperCase()), root);
  t.equal(findStartNode(root, 'root'), root);
  t.equal(findStartNode(root, 'Block'), undefined);
  t.equal(findStartNode(root, 'Unknown'), undefined);
  t.equal(findStartNode(root.node('Block'), 'block'), root.node('Block'));
});

t.test('in a rig, a root name must identify one board', async (t) => {
  const board = { board: 'encoder-kcu105', link: 'sim:' };
  await using single = await open({ rig: { boards: { A: board } } });
  await using pair = await open({ rig: { boards: { A: board, B: board } } });
  const { rootName } = single.node('A').info;
  t.equal(findStartNode(single, rootName), single.node('A'));
  t.throws(() => findStartNode(pair, rootName), /matches A and B\. Select a board with --at/);
});
