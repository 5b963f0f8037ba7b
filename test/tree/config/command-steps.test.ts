import t from 'tap';
import { StepCompiler } from '../../../tree/config/command-steps.ts';
import { openNodes, parseNodes } from '../../support/expressions.ts';
import { createMemoryLink } from '../../support/memory.ts';

const NODES = [
  'A: { offset: 0, bits: 8 }',
  'B: { offset: 0x10, bits: 8 }',
  'Fifo: { offset: 0x20, kind: fifo }',
  'Fire: { offset: 0x30, kind: strobe }',
  'Load: { argument: { type: uint, max: 300 }, steps: [B: { expression: argument }] }',
];
const openCommand = (t, steps, words = {}) =>
  openNodes(t, [...NODES, `C: { steps: [${steps}] }`], { link: createMemoryLink(words) });

t.test('read binds one reading for later expressions', async (t) => {
  const { root, link } = await openCommand(
    t,
    'read: { path: Fifo, as: word }, A: { expression: word & 255 }, B: { expression: word >> 8 }',
    { 0x20: 0x102 },
  );
  await root.C.exec();
  t.strictSame(link.getWrites(), [
    [0, 2],
    [0x10, 1],
  ]);
  t.equal(link.getReads().filter(([address]) => address === 0x20).length, 1);
});

for (const [initial, expected] of [
  [1, 8],
  [0, 1],
]) {
  t.test(`when selects a branch for the condition ${initial}, and keeps the names that both bind`, async (t) => {
    const branches = 'steps: [read: { path: Fifo, as: x }], else: [read: { path: A, as: x }]';
    const { root } = await openCommand(t, `when: { condition: A, ${branches} }, B: { expression: x + 1 }`, {
      0: initial,
      0x20: 7,
    });
    await root.C.exec();
    t.equal(await root.B.get(), expected);
  });
}

t.test('a step runs a command, with a literal or a computed argument', async (t) => {
  const { root, link } = await openCommand(t, 'Load: 3, exec: { path: Load, argument: B + 1 }, exec: { path: Fire }');
  await root.C.exec();
  t.strictSame(link.getWrites(), [
    [0x10, 3],
    [0x10, 4],
    [0x30, 1],
  ]);
});

t.test('wait polls until its condition is true', async (t) => {
  const { root, link, clock } = await openCommand(
    t,
    'sleep: { expression: A + 5 }, wait: { until: A == 1, timeout: 100 }',
  );
  const startMs = clock.nowMs();
  clock.after(30, () => link.words.set(0, 1));
  await root.C.exec();
  t.equal(Math.round(clock.nowMs() - startMs), 35);
});

t.test('a timeout names the inputs, and ends the command', async (t) => {
  const { root, link } = await openCommand(t, 'wait: { until: A == 1, timeout: 100 }, B: 1');
  await t.rejects(root.C.exec(), {
    kind: 'expectation',
    message: 'C: The condition "A == 1" was not met in 100 ms. A was 0x0.',
  });
  t.strictSame(link.getWrites(), []);
});

t.test('wait rejects an input with a read side effect before the first write', async (t) => {
  const { root, link } = await openCommand(t, 'A: 1, wait: { until: Fifo, timeout: 1 }');
  await t.rejects(root.C.exec(), /Fifo has a read side effect/);
  t.strictSame(link.log, []);
});

t.test('fields may have the names of step keywords', async (t) => {
  const { root, link } = await openNodes(t, [
    'read: { offset: 0 }',
    'Wait: { offset: 4 }',
    'C: { steps: [read: 1, Wait: 2, read: { expression: 3 }] }',
  ]);
  await root.C.exec();
  t.strictSame(link.getWrites(), [
    [0, 1],
    [4, 2],
    [0, 3],
  ]);
});

t.test('a negative timeout is rejected without the schema', async (t) => {
  t.throws(() => new StepCompiler(undefined, new Map()).compileSteps([{ wait: { until: 'true', timeout: -1 } }]), {
    key: 'timeout',
  });
});

for (const [steps, message] of [
  ['A: 1, A: 256', /:8:25: A must be an integer from 0 to 255/],
  ['A: { expression: 2 ** 8 }', /from 0 to 255/],
  ['A: { expression: argument }', /:8:33: .*no "argument"/],
  ['A: { path: B }', /A key of A must be "expression"; received "path"/],
  ['when: { condition: A, steps: [Missing: 1] }', /:8:55: .*no "Missing"/],
  ['when: { condition: A, steps: [read: { path: A, as: x }] }, B: { expression: x }', /no "x"/],
  ['wait: { until: A }', /wait requires "timeout"/],
  ['read: { path: A, as: argument }', /not reserved/],
  ['read: { path: A, as: a.b }', /must be an identifier/],
  ['sleep: -1', /sleep must be a number of at least 0/],
  ['Fire: { expression: A }', /Fire is a command/],
  ['exec: { path: A }', /A is a value, not a command/],
  ['exec: { path: Fire, argument: 1 }', /takes no argument/],
  ['exec: { path: Load }', /requires an argument/],
  ['Load: 301', /received 301/],
  ['exec: { path: C }', /C depends on itself/],
]) {
  t.test(`the steps ${steps} are rejected at load`, async (t) => {
    t.throws(() => parseNodes(...NODES, `C: { steps: [${steps}] }`), { message });
  });
}
