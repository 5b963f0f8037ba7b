import t from 'tap';
import { checkGraph } from '../../../devices/data-master/graph-rules.ts';
import { BLOCK, MESSAGE, readGraph } from './read-graph.ts';

const FLOW = { type: 'flow', cpu: '0', toffs: '0' };

function listProblems(...graph: Parameters<typeof readGraph>): string[] {
  const { schedule, problems } = readGraph(...graph);
  checkGraph(schedule, problems);
  return problems.map(({ node, message }) => `${node}: ${message}`);
}

const INVALID_GRAPHS: [title: string, nodes: Parameters<typeof readGraph>[0], edges: string[], expected: RegExp][] = [
  ['an event with no defdst', { a: MESSAGE }, [], /^a: .*defdst/],
  ['two defdst edges', { a: BLOCK, b: BLOCK }, ['a defdst a', 'a defdst b'], /^a: .*2 defdst edges/],
  ['a duplicate altdst', { a: BLOCK, b: BLOCK }, ['a altdst b', 'a altdst b'], /^a: .*altdst edge twice/],
  ['a defdst on another CPU', { a: MESSAGE, b: { ...BLOCK, cpu: '1' } }, ['a defdst b'], /^a: .*must be on CPU 0/],
  [
    "a flowdst that is not on the target's CPU",
    { a: FLOW, b: BLOCK, c: { ...BLOCK, cpu: '1', qlo: '1' } },
    ['a defdst b', 'a target c', 'a flowdst b'],
    /^a: .*must be on CPU 1/,
  ],
  ['a target that is an event', { a: FLOW, b: BLOCK }, ['a defdst b', 'a target a'], /^a: The target .* block/],
  [
    'a target without the queue',
    { a: { ...FLOW, prio: '1' }, b: { ...BLOCK, qlo: '1' } },
    ['a defdst b', 'a target b'],
    /^a: .*no qhi/,
  ],
  [
    'a decreasing toffs',
    { a: { ...MESSAGE, toffs: '1' }, b: MESSAGE, c: BLOCK },
    ['a defdst b', 'b defdst c'],
    /^b: toffs 0 is before/,
  ],
  [
    'a toffs equal to tperiod',
    { a: { ...MESSAGE, toffs: '100' }, b: BLOCK },
    ['a defdst b'],
    /^a: .*less than the tperiod 100/,
  ],
  [
    'a defdst to a metadata node',
    { a: MESSAGE, b: { type: 'qbuf', cpu: '0' } },
    ['a defdst b'],
    /^a: .*neither an event nor a block/,
  ],
  ['a loop with no block', { a: MESSAGE, b: MESSAGE }, ['a defdst b', 'b defdst a'], /^a: .*loop/],
];

for (const [title, nodes, edges, expected] of INVALID_GRAPHS) {
  t.test(`${title} is one error`, async (t) => {
    const problems = listProblems(nodes, edges);
    t.equal(problems.length, 1);
    t.match(problems[0], expected);
  });
}

t.test('equal offsets just below tperiod are valid', async (t) => {
  const message = { ...MESSAGE, toffs: '99' };
  t.strictSame(listProblems({ a: message, b: message, c: BLOCK }, ['a defdst b', 'b defdst c', 'c defdst a']), []);
});

t.test('dynpar0 may cross CPUs in v8 only', async (t) => {
  const nodes = { a: MESSAGE, b: BLOCK, c: { ...BLOCK, cpu: '1' } };
  t.equal(listProblems(nodes, ['a defdst b', 'a dynpar0 c'], 'v8').length, 0);
  t.equal(listProblems(nodes, ['a defdst b', 'a dynpar0 c'], 'v9').length, 1);
});

for (const [dialect, maxCount] of [
  ['v8', 9],
  ['v9', 110],
] as const) {
  t.test(`${dialect} allows ${maxCount} altdst edges`, async (t) => {
    const names = Array.from({ length: maxCount + 1 }, (_, index) => `n${index}`);
    const nodes = Object.fromEntries(names.map((name) => [name, BLOCK]));
    const edges = names.map((name) => `n0 altdst ${name}`);
    t.equal(listProblems(nodes, edges.slice(1), dialect).length, 0);
    t.equal(listProblems(nodes, edges, dialect).length, 1);
  });
}

t.test('only the event 1001 steps before its block is reported', async (t) => {
  const names = Array.from({ length: 1002 }, (_, index) => `n${index + 1}`);
  const nodes = { n0: BLOCK, ...Object.fromEntries(names.map((name) => [name, MESSAGE])) };
  const edges = names.map((name, index) => `${name} defdst n${index}`);
  t.strictSame(listProblems(nodes, edges), ['n1001: No block follows the node within 1000 steps.']);
});

t.test('the edges of a metadata node are not checked', async (t) => {
  t.strictSame(listProblems({ a: { type: 'listdst', cpu: '0' }, b: { ...BLOCK, cpu: '1' } }, ['a defdst b']), []);
});
