import t from 'tap';
import { BusError, LinkLostError, NoReplyError } from '../../../tree/base/errors.ts';
import { bool, posted, pulse, strobe, uint } from '../../../tree/model/fields.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const WRITE_ONLY = {
  Low: uint(0, '', { bits: 8, access: 'wo', reset: 1 }),
  High: uint(0, '', { bit: 8, bits: 8, access: 'wo', reset: 2 }),
};

t.test('a full word is not read before its write', async (t) => {
  const { root, link } = await openMemoryBoard(t, { Gain: uint(0, '') });
  await root.Gain.set(5);
  t.strictSame(link.log, [
    ['write', 0, 5],
    ['read', 0, 1],
  ]);
});

t.test('a write0ToClear latch is written as 1 with another field of its word', async (t) => {
  const { root, link } = await openMemoryBoard(t, {
    Latch: bool(0, '', { effect: 'write0ToClear' }),
    Enable: bool(0, '', { bit: 1 }),
  });
  await root.Enable.set(true);
  t.strictSame(link.getWrites(), [[0, 0b11]]);
});

t.test('only the anyWrite field of a word may be written', async (t) => {
  const { root, link } = await openMemoryBoard(t, {
    Start: strobe(0, '', { effect: 'anyWrite' }),
    Enable: bool(0, '', { bit: 1 }),
  });
  await t.rejects(root.Enable.set(true), { kind: 'refused', path: 'Enable' });
  await root.Start.exec();
  t.strictSame(link.getWrites(), [[0, 1]]);
});

t.test('a word with a read side effect is written without a read', async (t) => {
  const { root, link } = await openMemoryBoard(t, { Count: uint(0, '', { bits: 8, effect: 'clearOnRead' }) });
  await root.Count.set(1);
  t.strictSame(link.log, [['write', 0, 1]]);
});

t.test('a write-only word keeps its written bits until the board restarts', async (t) => {
  const { root, link, board } = await openMemoryBoard(t, WRITE_ONLY);
  await root.Low.set(3);
  await root.High.set(4);
  board.restartCount++;
  await root.High.set(5);
  t.strictSame(link.getWrites(), [
    [0, 0x0203],
    [0, 0x0403],
    [0, 0x0501],
  ]);
});

for (const [error, isKnown] of [
  [new BusError(''), true],
  [new NoReplyError(''), false],
  [new LinkLostError(''), false],
] as const) {
  t.test(`after a ${error.name}, the bits of a write-only field are ${isKnown ? 'known' : 'unknown'}`, async (t) => {
    const { root, link } = await openMemoryBoard(t, WRITE_ONLY);
    injectFailure(link, error);
    await t.rejects(root.Low.set(3), { kind: error.kind });
    link.before = () => {};
    const [{ reason }] = await Promise.allSettled([root.High.set(4)]);
    t.strictSame([reason?.kind, link.words.get(0)], isKnown ? [undefined, 0x0401] : ['refused', undefined]);
  });
}

t.test('after a bus error in a write of several words, their write-only bits are unknown', async (t) => {
  const { root, link } = await openMemoryBoard(t, { ...WRITE_ONLY, Next: uint(4, '') });
  injectFailure(link, new BusError(''));
  await t.rejects(root.setAll({ Low: 3, Next: 1 }));
  await t.rejects(root.High.set(4), { kind: 'refused' });
});

t.test('a mismatch is reported for the fields whose bits differ', async (t) => {
  const link = createMemoryLink();
  link.bus.read = (_, count) => new Uint32Array(count).fill(1);
  const nodes = {
    Low: uint(0, '', { bits: 8 }),
    High: uint(0, '', { bit: 8, bits: 8 }),
    Wide: uint(4, '', { bits: 64 }),
  };
  const { root } = await openMemoryBoard(t, nodes, { link });
  const [{ reason }] = await Promise.allSettled([root.setAll({ Low: 1, High: 1, Wide: 1 })]);
  t.strictSame(
    reason.errors.map(({ kind, path, address }) => [kind, path, address]),
    [
      ['mismatch', 'High', 0],
      ['mismatch', 'Wide', 8],
    ],
  );
});

t.test('a posted command is posted, and a pulse writes its 0 after a failed 1', async (t) => {
  const { root, link } = await openMemoryBoard(t, { Reboot: posted(0, ''), Reset: pulse(4, '') });
  await root.Reboot.exec();
  injectFailure(link, new NoReplyError(''), () => link.log.length === 2);
  await t.rejects(root.Reset.exec(), { kind: 'no-reply', path: 'Reset' });
  t.strictSame(link.log, [
    ['post', 0, 1],
    ['write', 4, 1],
    ['write', 4, 0],
  ]);
});

t.test('a single write fails only if a written bit reads back differently', async (t) => {
  const link = createMemoryLink();
  link.bus.write = () => {};
  const { root } = await openMemoryBoard(t, { Gain: uint(0, '', { bits: 8 }) }, { link });
  await t.resolves(root.Gain.set(0));
  await t.rejects(root.Gain.set(1), { kind: 'mismatch', path: 'Gain' });
});
