import t from 'tap';
import { BusError } from '../../../tree/base/errors.ts';
import { at, device, stub, times } from '../../../tree/model/devices.ts';
import { RO, uint } from '../../../tree/model/fields.ts';
import { local } from '../../../tree/model/software.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';

const PERIOD_MS = 10;
const NODES = {
  Gain: uint(0, ''),
  Taps: uint(4, '', { bits: 8, length: 2 }),
  Fifo: uint(8, '', { ...RO, effect: 'fifo' }),
  Output: uint(0xc, '', { access: 'wo', confirm: 'The beam stops.' }),
  Lane: times(2, (lane) => at(0x100 + 4 * lane, device('', { Count: uint(0, '', RO) }))),
  Empty: device('', {}),
};
const listPaths = (nodes) => nodes.map(({ path }) => path);

t.test('an element of a packed array exists below its length, and is cached', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.equal(root.child('Taps[1]'), root.node('Taps[1]'));
  for (const name of ['Taps[2]', 'Taps[01]', 'Gain[0]', 'Missing[0]']) t.equal(root.child(name), undefined, name);
});

t.test('a child does not replace a member of Node, and its name must be unique', async (t) => {
  const { root } = await openMemoryBoard(t, {
    name: local('', 1),
    children: times(1, () => local('', 2)),
    Lane: NODES.Lane,
  });
  t.strictSame([root.name, ...listPaths(root.children)], ['Root', 'name', 'children[0]', 'Lane[0]', 'Lane[1]']);
  t.strictSame(listPaths(root.Lane), ['Lane[0]', 'Lane[1]']);
  await t.rejects(
    openMemoryBoard(t, { Lane: NODES.Lane, 'Lane[1]': NODES.Gain }),
    /^"Lane\[1\]" conflicts with the elements of the array Lane/,
  );
});

t.test('values omits write-only nodes and nodes with a read side effect', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.strictSame(listPaths(root.values()), ['Gain', 'Taps', 'Lane[0].Count', 'Lane[1].Count']);
  t.strictSame(
    [root.Fifo, root.Empty].map((node) => listPaths(node.values())),
    [['Fifo'], []],
  );
});

t.test('select expands nodes, paths and patterns without duplicates', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.strictSame(listPaths(root.select([root.Lane[1], 'Gain', '**.Count'])), ['Lane[1].Count', 'Gain', 'Lane[0].Count']);
  t.strictSame(listPaths(root.find('Taps[*]')), ['Taps[0]', 'Taps[1]']);
  t.throws(() => root.find('Missing'), { kind: 'input' });
});

t.test('subscribe reports the first reading, and each change of value or error', async (t) => {
  const { root, link, clock } = await openMemoryBoard(t, NODES);
  const results: unknown[] = [];
  root.Gain.subscribe(({ value, error }) => results.push(error?.reason ?? value), { periodMs: PERIOD_MS });
  await clock.sleep(2.5 * PERIOD_MS);
  link.words.set(0, 1);
  await clock.sleep(2 * PERIOD_MS);
  injectFailure(link, new BusError('DECERR'));
  await clock.sleep(2 * PERIOD_MS);
  t.strictSame(results, [0, 1, 'DECERR']);
});

t.test('waitFor accepts a predicate, or a value in any input form', async (t) => {
  const { root, link, clock } = await openMemoryBoard(t, NODES);
  t.equal(await root.Gain.waitFor('0x0', { timeoutMs: 0 }), 0);
  await t.rejects(
    root.Gain.waitFor((value) => value > 0, { timeoutMs: 0 }),
    /did not satisfy the predicate in 0 ms/,
  );
  clock.after(PERIOD_MS, () => link.words.set(0, 3));
  t.equal(await root.Gain.waitFor((value) => value > 0, { timeoutMs: PERIOD_MS }), 3);
});

t.test('waitFor rejects an invalid timeout, and a node that cannot be polled', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  for (const timeoutMs of [-1, undefined]) await t.rejects(root.Gain.waitFor(0, { timeoutMs }), /must be at least 0/);
  await t.rejects(root.Fifo.waitFor(0, { timeoutMs: 0 }), /cannot be polled/);
  await t.rejects(root.waitFor(0, { timeoutMs: 0 }), /^Root is a device/);
});

t.test('a confirmation applies to hardware only', async (t) => {
  const getConfirmation = async (options) => (await openMemoryBoard(t, NODES, options)).root.Output.confirmation();
  t.strictSame(await Promise.all([{}, { emulated: true }, { simulated: true }].map(getConfirmation)), [
    'The beam stops.',
    undefined,
    undefined,
  ]);
});

t.test('check converts the input of a writable node', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.equal(root.Output.check('0x10'), 16);
  t.throws(() => root.Fifo.check(1), /read-only/);
});

t.test('a path may start with the root name, and an error states why a child is missing', async (t) => {
  const { root } = await openMemoryBoard(t, { ...NODES, Stub: stub(0x200, ''), Single: times(1, () => local('', 0)) });
  t.equal(root.node('root.Gain'), root.Gain);
  t.throws(() => root.node('Lane[0].Root'), /Lane\[0\] has no "Root"/);
  t.throws(() => root.node('Stub.Gain'), /registers are not mapped/);
  t.throws(() => root.node('Empty.Gain'), /no children/);
  t.throws(() => root.node('Taps[2]'), /Taps\[0\] to Taps\[1\]\.$/);
  t.throws(() => root.node('Single[1]'), /has Single\[0\]\.$/);
});

t.test('** as a prefix or a suffix of a name matches at any depth', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.strictSame(listPaths(root.find('**unt')), ['Lane[0].Count', 'Lane[1].Count']);
  t.strictSame(listPaths(root.find('Lane[1**')), ['Lane[1]', 'Lane[1].Count']);
});
