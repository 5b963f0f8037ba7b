import t from 'tap';
import { checkAssignment } from '../../../tree/access/precheck.ts';
import { openNodes } from '../../support/expressions.ts';

const NODES = [
  'First: { offset: 0, bits: 8 }',
  'A: { offset: 4, bits: 8 }',
  'Half: { from: A, scale: 0.5 }',
  'Sum: { expression: A - First, write: { A: value + First } }',
  'Load: { argument: { type: int }, steps: [A: { expression: argument }] }',
  'Group: { offset: 8, bank: First, count: 2, nodes: { X: { offset: 0 } } }',
];
const openCommand = (t, step) => openNodes(t, [...NODES, `C: { argument: { type: int }, steps: [First: 1, ${step}] }`]);

for (const [step, message] of [
  ['A: { expression: argument }', /A must be .* received 256/],
  ['A: { expression: 1 / (argument - 256) }', /C: Division by zero/],
  ['Half: 128', /A must be .* received 256/],
  ['Load: { expression: argument }', /A must be .* received 256/],
  ['sleep: { expression: -argument }', /sleep must be/],
  ['when: { condition: argument > 0, steps: [A: { expression: argument }] }', /received 256/],
  ["'Group[1].X': { expression: A }", /banked/],
  ["A: { expression: 'Group[1].X' }", /banked/],
]) {
  t.test(`the step ${step} fails before the first write`, async (t) => {
    const { root, link } = await openCommand(t, step);
    await t.rejects(root.C.exec(256), message);
    t.strictSame(link.log, []);
  });
}

for (const condition of ['argument < 256', 'A']) {
  t.test(`a branch that ${condition} excludes is not checked`, async (t) => {
    const { root, link } = await openCommand(
      t,
      `when: { condition: ${condition}, steps: [A: { expression: argument }] }`,
    );
    await root.C.exec(256);
    t.strictSame(link.getWrites(), [[0, 1]]);
  });
}

t.test('an assignment that depends on a read is not expanded', async (t) => {
  const { root } = await openNodes(t, NODES);
  t.doesNotThrow(() => checkAssignment(root.Sum, -1));
  t.throws(() => checkAssignment(root.Sum, 'text'), /Sum must be a number/);
});
