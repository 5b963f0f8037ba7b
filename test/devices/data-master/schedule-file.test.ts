import { join } from 'node:path';
import t from 'tap';
import { checkSchedule, loadSchedule } from '../../../devices/data-master/schedule-file.ts';

const DEFAULTS = 'node [cpu=0 toffs=0 par=0 tperiod=100 type=block]; edge [type=defdst]';
const writeDotFile = (t, text) => join(t.testdir({ 's.dot': text }), 's.dot');
/** `body` starts at line 2. */
const writeGraph = (t, body) => writeDotFile(t, `digraph g { ${DEFAULTS}\n${body}\n}`);

for (const [title, text, message] of [
  ['a command list', 'digraph "x!CMD!" { a }', /is a list of host commands/],
  ['an empty graph', 'digraph { }', /has no nodes/],
  ['an undirected graph', 'graph { a }', /must be a digraph/],
  ['a file without a graph', '// comment', /contains no DOT graph/],
  ['a syntax error', 'digraph {\na -> }', /syntax error in line 2[^.]*\.$/],
  ['an unquoted hexadecimal number', 'digraph { a [par=0x1] }', /Put hexadecimal numbers in quotes/],
]) {
  t.test(`${title} is rejected`, (t) => t.rejects(checkSchedule(writeDotFile(t, text)), { message }));
}

for (const [title, body, message] of [
  ['startthread', 'a [type=startthread thread=1]; a -> b', /an index in v8, and a bit mask in v9/],
  ['eventIdAttributes', 'a [type=tmsg eventIdAttributes=1]; a -> b', /Only v9 has eventIdAttributes/],
  [
    'an error in v8 only',
    'a [type=origin thread=8]; a -> b',
    /Only v8 rejects the node: thread must be at most 7; received 8/,
  ],
  ['an error in v9 only', 'a [type=tmsg]; c [cpu=1]; a -> b; a -> c [type=dynpar0]', /Only v9 rejects the node/],
]) {
  t.test(`${title} requires a dialect`, async (t) => {
    const file = writeGraph(t, body);
    await t.rejects(checkSchedule(file), { message });
    t.equal((await checkSchedule(file, { dialect: 'v9' })).schedule.dialect, 'v9');
  });
}

t.test('a problem has the line of its edge, attribute, node or first mention, in line order', async (t) => {
  const lines = [
    'subgraph s { d [type=tmsg] }',
    'a [cpu=0',
    'tperiod="010"]; b; c [cpu=1]',
    'a -> b',
    '-> {c}',
    'node [type=tmsg] a -> e [type=altdst]',
  ];
  const { problems } = await checkSchedule(writeGraph(t, lines.join('\n')));
  t.strictSame(
    problems.map(({ text }) => /s\.dot:(.*?: \w):/.exec(text)[1]),
    ['2: d', '4: warning: a', '6: b', '7: e'],
  );
});

t.test('subgraphs are not nodes', async (t) => {
  const { schedule } = await checkSchedule(writeGraph(t, 'subgraph s { a -> b }'));
  t.strictSame([[...schedule.nodes.keys()], schedule.edgeCount], [['a', 'b'], 1]);
});

t.test('loadSchedule accepts a warning', async (t) => {
  t.hasStrict((await loadSchedule(writeGraph(t, 'a [tperiod="010"]'))).problems, [{ severity: 'warning' }]);
});

t.test('loadSchedule reports an error by line in a file with a BOM and CRLF', async (t) => {
  const file = writeDotFile(t, `\ufeffdigraph g { ${DEFAULTS}\r\nb\r\na [type=tmsg]\r\n}`);
  await t.rejects(loadSchedule(file), { message: /s\.dot:3: a: An event requires a defdst/ });
});
