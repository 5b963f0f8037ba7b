import t from 'tap';
import { createAffineValue } from '../../../tree/config/derived-values.ts';
import { References } from '../../../tree/config/software-scope.ts';
import { int } from '../../../tree/model/index.ts';
import { openNodes, parseNodes } from '../../support/expressions.ts';
import { createMemoryLink } from '../../support/memory.ts';

t.test('nested derived values read a shared input once', async (t) => {
  const { root, link } = await openNodes(
    t,
    [
      'Sum: { expression: Low + High }',
      'Low: { expression: Fifo & 15 }',
      'High: { expression: Fifo >> 4 }',
      'Fifo: { offset: 0, kind: fifo }',
    ],
    { link: createMemoryLink({ 0: 0x23 }) },
  );
  t.equal(await root.Sum.get(), 5);
  t.strictSame(link.getReads(), [[0, 1]]);
});

t.test('bulk reads skip a value with a side effect or bulk: false in its inputs', async (t) => {
  const { root } = await openNodes(t, [
    'Plain: { offset: 0 }',
    'Latch: { offset: 4, kind: clearOnRead }',
    'Slow: { offset: 8, bulk: false }',
    'Memory: { offset: 12, bulk: false, nodes: { Word: { offset: 0 } } }',
    ...['Plain', 'Latch', 'Slow', 'Memory.Word', 'V2'].map((path, index) => `V${index}: { expression: ${path} + 1 }`),
    'Skipped: { expression: Plain, bulk: false }',
  ]);
  t.strictSame(
    (await root.readAll()).map(({ node }) => node.path),
    ['Plain', 'V0'],
  );
  t.equal(await root.V4.get(), 2);
});

t.test('division by zero fails only that reading', async (t) => {
  const { root } = await openNodes(t, ['A: { offset: 0 }', 'Ratio: { expression: 1 / A }']);
  const [field, ratio] = await root.readAll();
  t.equal(field.value, 0);
  t.match(ratio.error, { kind: 'unavailable', message: 'Ratio: Division by zero.' });
});

t.test('write assigns its targets as one checked batch', async (t) => {
  const { root, link } = await openNodes(t, [
    'Low: { offset: 0, bits: 8 }',
    'High: { offset: 4, bits: 8 }',
    'Both: { expression: High << 8 | Low, type: uint, write: { Low: value & 255, High: value >> 8 } }',
  ]);
  await t.rejects(root.Both.set(0x1_0001), /High must be an integer from 0 to 255; received 256/);
  t.strictSame(link.getWrites(), []);
  await root.Both.set(0x1234);
  t.strictSame(link.getWrites(), [[0, 0x34, 0x12]]);
});

t.test('an affine value writes an array element of another device', async (t) => {
  const { root, link } = await openNodes(t, [
    'Table: { offset: 0, bits: 8, length: 4 }',
    "Dac: { nodes: { Volts: { from: '../Table[2]', scale: 0.5, max: 10 }, Millivolts: { from: Volts, scale: 1000 } } }",
  ]);
  await root.Dac.Millivolts.set(1600);
  t.strictSame(link.getWrites(), [[0, 3 << 16]]);
  await t.rejects(root.Dac.Volts.set(10.5), /Dac.Volts must be a number/);
});

t.test('an affine value of a read-only source is read-only', async (t) => {
  const scope = { resolveDefinition: () => int(0, '', { access: 'ro' }) };
  const definition = References.buildDefinition(scope, (references) =>
    createAffineValue({ from: 'A', add: 1 }, references),
  );
  t.equal(definition.write, undefined);
  t.equal(definition.compute(2), 3);
});

t.test('confirm and losesHome come from the targets, and not from the inputs', async (t) => {
  const { root } = await openNodes(t, [
    'A: { offset: 0, confirm: Reboots., losesHome: true }',
    'B: { offset: 4 }',
    'WritesA: { expression: B, confirm: Slow., write: { A: value } }',
    'Outer: { expression: B, write: { WritesA: value } }',
    'Scaled: { from: A, confirm: Rounds. }',
    'ReadsA: { expression: A, write: { B: value } }',
  ]);
  t.hasStrict(root.Outer.info, { confirm: 'Slow. Reboots.', losesHome: true });
  t.hasStrict(root.Scaled.info, { confirm: 'Rounds. Reboots.', losesHome: true });
  t.hasStrict(root.ReadsA.info, { confirm: undefined, losesHome: undefined });
});

for (const [node, message] of [
  ['{ expression: A + }', /:6:20: Expected expression after \+/],
  ['{ expression: Missing }', /:6:20: .*no "Missing"/],
  ['{ expression: 1 / 0 }', /:6:20: Division by zero/],
  ['{ expression: V }', /:6:20: V depends on itself/],
  ['{ expression: Fire }', /Fire is a command, and has no value/],
  [`{ expression: "node('../A')" }`, /above the root/],
  ['{ expression: A, write: {} }', /must not be empty/],
  ['{ expression: A, write: { A: Missing } }', /:6:35: .*no "Missing"/],
  ['{ expression: A, write: { A: 256 } }', /:6:35: A must be an integer from 0 to 255/],
  ['{ expression: A, write: { V: value } }', /V depends on itself/],
  ['{ expression: A, write: { Fire: value } }', /Fire is a command/],
  ['{ expression: A, write: { Table: value } }', /Table is an array/],
  ['{ from: A, write: { A: value } }', /cannot have "write"/],
]) {
  t.test(`${node} is rejected at load`, async (t) => {
    const fields = [
      'A: { offset: 0, bits: 8 }',
      'Fire: { offset: 4, kind: strobe }',
      'Table: { offset: 8, length: 2 }',
    ];
    t.throws(() => parseNodes(...fields, `V: ${node}`), { message });
  });
}
