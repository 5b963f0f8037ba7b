import t from 'tap';
import { InputError } from '../../../tree/base/errors.ts';
import { withErrorLocation } from '../../../tree/config/software-scope.ts';
import { parseUserMap } from '../../../tree/config/user-map.ts';
import { openNodes, parseNodes } from '../../support/expressions.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

const createChain = (length) =>
  Array.from({ length }, (_, index) => `V${index}: { expression: ${index ? `V${index - 1} + 1` : 1} }`);

t.test('a chain has at most 100 nodes, in either order of declaration', async (t) => {
  t.equal(await (await openNodes(t, createChain(100).toReversed())).root.V99.get(), 100);
  t.throws(() => parseNodes(...createChain(101)), /at most 100 nodes/);
  t.throws(() => parseNodes(...createChain(2000).toReversed()), /at most 100 nodes/);
});

t.test('a command expands to at most 1 million operations', async (t) => {
  const createCommands = (levelCount) =>
    Array.from({ length: levelCount }, (_, index) => `C${index + 1}: { steps: [${`C${index}: 1, `.repeat(10)}] }`);
  t.ok(parseNodes('C0: { offset: 0, kind: strobe }', ...createCommands(6)).nodes.C6);
  t.throws(() => parseNodes('C0: { offset: 0, kind: strobe }', ...createCommands(7)), /at most 1000000 writes/);
});

t.test('a cycle is reported once', async (t) => {
  t.throws(() => parseNodes('A: { expression: D.B }', `D: { nodes: { B: { from: ../A } } }`), {
    message: /^[^\n]*:3:20: B depends on itself.$/,
  });
});

const createBlockMap = (nodes) => ({
  name: 'Top',
  blocks: { Scaler: { nodes: { Scaled: { expression: "2 * node('../Gain')" } } } },
  nodes,
});
const createUse = (gain) => ({ nodes: { ...gain, Inner: { block: 'Scaler' } } });

t.test('a path that leaves a block is resolved for each use', async (t) => {
  const { map } = parseUserMap(
    createBlockMap({ A: createUse({ Gain: { initial: 1.5 } }), B: createUse({ Gain: { initial: 4, type: 'int' } }) }),
  );
  const { root } = await openMemoryBoard(t, map.nodes);
  t.strictSame([await root.A.Inner.Scaled.get(), await root.B.Inner.Scaled.get()], [3, 8]);
});

t.test('a path that leaves a block is checked for each use', async (t) => {
  t.throws(
    () => parseUserMap(createBlockMap({ A: createUse({ Gain: { initial: 1 } }), B: createUse({}) })),
    /:6:21: .*no "Gain"/,
  );
});

t.test('the innermost location of an error is kept', async (t) => {
  const inner = { name: 'inner' };
  const throwError = () => {
    throw new InputError('Invalid.');
  };
  t.throws(() => withErrorLocation({}, 'a', () => withErrorLocation(inner, 'b', throwError)), {
    owner: inner,
    key: 'b',
  });
});
