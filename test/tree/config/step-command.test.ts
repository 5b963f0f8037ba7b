import t from 'tap';
import { createStepCommand } from '../../../tree/config/step-command.ts';
import { openNodes, parseNodes } from '../../support/expressions.ts';

const FIELDS = ['A: { offset: 0, bits: 8, confirm: Reboots., losesHome: true }', 'B: { offset: 4, bits: 8 }'];

t.test('an enum argument is its code, and has a default', async (t) => {
  const { root, link } = await openNodes(t, [
    ...FIELDS,
    'C: { argument: { enum: { 1: Slow, 4: Fast }, default: Slow }, steps: [B: { expression: argument }] }',
  ]);
  await root.C.exec();
  await root.C.exec('Fast');
  t.strictSame(link.getWrites(), [
    [4, 1],
    [4, 4],
  ]);
});

t.test('an argument without a default is required, and is described by its range', async (t) => {
  const { argument } = createStepCommand({ argument: { type: 'uint', max: 3 }, steps: [] }, 'C', { targets: [] });
  t.hasStrict(argument, { optional: false, description: 'an integer from 0 to 3' });
});

t.test('an invalid argument declaration is rejected at load', async (t) => {
  t.throws(
    () => parseNodes('C: { argument: { max: 1, default: 2 }, steps: [sleep: 1] }'),
    /:3:37: The default argument of C/,
  );
  t.throws(
    () => parseNodes('C: { argument: { bits: 8 }, steps: [sleep: 1] }'),
    /:3:26: .*"bits" requires an integer type/,
  );
});

t.test('confirm and losesHome propagate through branches, commands and derived values', async (t) => {
  const { nodes } = parseNodes(
    ...FIELDS,
    'Outer: { confirm: Slow., steps: [when: { condition: B, steps: [], else: [Inner: 1] }] }',
    'Inner: { steps: [V: 1] }',
    'V: { expression: B, write: { A: value } }',
  );
  t.hasStrict(nodes.Outer, { confirm: 'Slow. Reboots.', losesHome: true });
});
