import t from 'tap';
import { BusError } from '../../../tree/base/errors.ts';
import { device } from '../../../tree/model/devices.ts';
import { RO, bool, strobe, uint } from '../../../tree/model/fields.ts';
import { derived, local } from '../../../tree/model/software.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const NODES = {
  Gain: uint(0, '', { bits: 8 }),
  Status: uint(4, '', RO),
  Sparse: uint(0x10, '', { bits: 8, length: 2, stride: 64 }),
  Straddling: uint(0x20, '', { bits: 32, length: 2, stride: 48 }),
  Fifo: uint(0x30, '', { ...RO, bits: 8, effect: 'fifo' }),
  FifoFlag: bool(0x30, '', { ...RO, bit: 8 }),
  Start: strobe(0x34, ''),
  SafeStart: strobe(0x38, '', { safe: true }),
  Latch: bool(0x3c, '', { effect: 'write1ToClear' }),
  Banked: uint(0x40, '', { selector: 'Gain' }),
  Scaled: uint(0x44, '', { units: 'V' }),
  Excluded: device(
    '',
    { Inner: device('', { Gain: uint(0x48, ''), Scaled: uint(0x4c, '', { units: 'V' }), Note: local('', 0) }) },
    { config: false },
  ),
  Note: local('', 0),
  FromFifo: derived('', ['Gain', 'Fifo'], Number),
};
const listPaths = (root, key: string) =>
  root
    .find('**', { everywhere: true })
    .filter(({ info }) => info[key])
    .map(({ path }) => path);

t.test('configuration files include read-write values, except triggers, banks and excluded devices', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.strictSame(listPaths(root, 'config'), ['Gain', 'Sparse', 'Straddling', 'Scaled', 'Note']);
});

t.test('a read side effect extends to the other fields of the word, and to derived values', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.strictSame(listPaths(root, 'readChanges'), ['Fifo', 'FifoFlag', 'FromFifo']);
  t.strictSame(listPaths(root, 'indirect'), ['Banked']);
});

t.test('the unmapped words inside a packed array are not read', async (t) => {
  const { root, link } = await openMemoryBoard(t, NODES, { link: createMemoryLink({ 0x10: 1, 0x14: 9, 0x18: 2 }) });
  t.strictSame(await root.Sparse.get(), [1, 2]);
  t.strictSame(link.log.splice(0), [
    ['read', 0x10, 1],
    ['read', 0x18, 1],
  ]);
  t.strictSame(await root.Sparse.words(), [1, 0, 2]);
  t.equal(root.Straddling.getReadRequests().length, 1);
});

t.test('words reads a strobe only if it is safe, and is empty for a software value', async (t) => {
  const { root } = await openMemoryBoard(t, NODES);
  t.strictSame([await root.SafeStart.words(), await root.Note.words()], [[0], []]);
  await t.rejects(root.Start.words(), { kind: 'input' });
});

t.test('a failed access keeps the last value, and marks it as stale', async (t) => {
  const { root, link } = await openMemoryBoard(t, NODES);
  await root.Gain.set(5);
  injectFailure(link, new BusError('DECERR'));
  await t.rejects(root.Gain.get(), { message: 'Gain (0x00000000 on custom:): DECERR' });
  t.strictSame([root.Gain.last.display, root.Gain.last.error.kind, root.Status.last.display], ['0x5', 'bus', '']);
});

t.test('an invalid or rejected write does not mark the value as stale', async (t) => {
  const { root } = await openMemoryBoard(t, NODES, { readOnly: true });
  await t.rejects(root.Gain.set(256), /^Gain must be/);
  await t.rejects(root.Gain.set(1), { kind: 'refused', path: 'Gain' });
  t.equal(root.Gain.last.error, undefined);
});

t.test('reads overlap unless they have a side effect', async (t) => {
  for (const [path, expectedCount] of [
    ['Status', 3],
    ['Fifo', 1],
  ] as const) {
    const { root, link } = await openMemoryBoard(t, NODES);
    link.before = () => Promise.resolve();
    const reads = [root.node(path).words(), root.node(path).get(), root.node(path).words()];
    t.equal(link.log.length, expectedCount, path);
    await Promise.all(reads);
  }
});
