import t from 'tap';
import { BLOCK, MESSAGE, readGraph } from './read-graph.ts';

function readNode(attributes, dialect?) {
  const { schedule, problems } = readGraph({ a: attributes }, [], dialect);
  return {
    values: schedule.nodes.get('a')!.values,
    problems: problems.map(({ severity, attribute }) => `${severity} ${attribute}`),
  };
}

for (const [text, expected] of Object.entries({
  '12': 12n,
  ' 0X1f ': 31n,
  true: 1n,
  false: 0n,
  '07': 7n,
  '0xffffffffffffffff': 2n ** 64n - 1n,
})) {
  t.test(`par="${text}" is ${expected}`, async (t) => {
    const { values, problems } = readNode({ ...MESSAGE, par: text });
    t.equal(values.par, expected);
    t.strictSame(problems, []);
  });
}

for (const text of ['-1', '12ms', '1.5', '08', '0x10000000000000000', '0xdeadbeef', '']) {
  t.test(`par="${text}" is an error`, async (t) => {
    t.strictSame(readNode({ ...MESSAGE, par: text }).problems, ['error par']);
  });
}

t.test('a leading 0 selects octal, with a warning', async (t) => {
  t.hasStrict(readNode({ ...MESSAGE, par: '010' }), { values: { par: 8n }, problems: ['warning par'] });
});

t.test('the id is assembled from the fields of fid 1', async (t) => {
  const { values } = readNode({ ...MESSAGE, fid: '1', gid: '300', evtno: '352', beamin: '1', vacc: '5' });
  t.equal(values.id, 0x112c_1608_0000_0005n);
});

t.test('an explicit id overrides the fields', async (t) => {
  t.equal(readNode({ ...MESSAGE, id: '7', evtno: '352' }).values.id, 7n);
});

t.test('an id field is limited to its width', async (t) => {
  t.strictSame(readNode({ ...MESSAGE, evtno: '4095' }).problems, []);
  t.strictSame(readNode({ ...MESSAGE, evtno: '4096' }).problems, ['error evtno']);
});

t.test('an attribute that has no effect is a warning', async (t) => {
  t.strictSame(readNode({ ...MESSAGE, vacc: '1', EvtNo: '1' }).problems, ['warning vacc', 'warning EvtNo']);
});

t.test("a startthread's thread is an index in v8 and a mask in v9", async (t) => {
  const node = { type: 'startthread', cpu: '0', toffs: '0', thread: '255' };
  t.strictSame(readNode(node, 'v8').problems, ['error thread']);
  t.strictSame(readNode(node, 'v9').problems, []);
});

t.test('qty defaults to 1', async (t) => {
  t.equal(readNode({ type: 'flow', cpu: '0', toffs: '0' }).values.qty, 1n);
});

t.test('a missing or unknown type is an error', async (t) => {
  for (const type of [undefined, 'blok', 'constructor']) t.strictSame(readNode({ type }).problems, ['error type']);
});

t.test('dynpar0 and dynpar1 write addresses into the low and high words of par', async (t) => {
  const { nodes } = readGraph({ a: { ...MESSAGE, par: '1' }, b: BLOCK, c: BLOCK }, [
    'a dynpar0 b',
    'a dynpar1 c',
  ]).schedule;
  t.equal(nodes.get('a')!.values.par, (BigInt(nodes.get('c')!.address) << 32n) | BigInt(nodes.get('b')!.address));
});

t.test('a priority edge implies its queue', async (t) => {
  const { nodes } = readGraph({ a: BLOCK, q: { type: 'qinfo', cpu: '0' } }, ['a priohi q']).schedule;
  t.hasStrict(nodes.get('a')!.values, { qlo: 0n, qhi: 1n, qil: 0n });
});

t.test('an edge that the node type does not allow is reported and omitted', async (t) => {
  const { schedule, problems } = readGraph({ a: MESSAGE, b: BLOCK }, ['a target b']);
  t.hasStrict(problems, [{ node: 'a', to: 'b', severity: 'error' }]);
  t.strictSame(schedule.nodes.get('a')!.edges, {});
});

t.test('a value above its maximum is replaced by the default', async (t) => {
  t.hasStrict(readNode({ ...MESSAGE, fid: '2' }), { values: { fid: 0n }, problems: ['error fid'] });
});

t.test('a node without a valid type has one problem, and its edges are ignored', async (t) => {
  const { schedule, problems } = readGraph({ a: {}, b: { type: 'blok' } }, ['a defdst b', 'b defdst a']);
  t.equal(problems.length, 2);
  t.match(problems, [{ message: /^The node has no type/ }, { message: /^Unknown type "blok"/ }]);
  t.equal(schedule.nodes.get('b')!.type, '');
});

t.test('the message of an invalid edge distinguishes a missing type', async (t) => {
  const { problems } = readGraph({ a: MESSAGE, b: BLOCK }, ['a target b', 'a  b']);
  t.strictSame(
    problems.map(({ message }) => message),
    ['A tmsg cannot have an edge of type "target".', 'The edge to "b" has no type.'],
  );
});

t.test('the pattern "undefined" means no pattern', async (t) => {
  t.equal(readGraph({ a: { ...BLOCK, pattern: 'undefined' } }).schedule.nodes.get('a')!.pattern, undefined);
});
