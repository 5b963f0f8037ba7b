import { randomUUID } from 'node:crypto';
import t from 'tap';
import { expandAssignments } from '../../../tree/access/dependent-write.ts';
import { NoReplyError } from '../../../tree/base/errors.ts';
import { tryHostLock } from '../../../tree/base/host-lock.ts';
import { openNodes } from '../../support/expressions.ts';
import { injectFailure } from '../../support/memory-board.ts';

const NODES = [
  'Word: { offset: 0, bits: 16 }',
  'Nibble: { offset: 0, bit: 8, bits: 4, overlap: true }',
  'Other: { offset: 8 }',
  'Offset: { initial: 0, type: int }',
  'Low: { expression: Word & 255, type: uint, write: { Word: High << 8 | value } }',
  'High: { expression: Word >> 8, type: uint, write: { Word: value << 8 | Low } }',
  'Shifted: { expression: Other - Offset, type: int, write: { Other: value + Offset } }',
  'Group: { offset: 16, bank: Other, count: 2, nodes: { X: { offset: 0 } } }',
  "Banked: { expression: Word, type: uint, write: { Word: 'value + Group[1].X' } }",
];

t.test('concurrent writes that read the same register both take effect', async (t) => {
  const { root, link } = await openNodes(t, NODES);
  link.before = () => new Promise(setImmediate);
  const [, , word] = await Promise.all([root.Low.set(0x34), root.High.set(0x12), root.Word.get()]);
  t.equal(word, 0x1234);
});

for (const [assignments, address, expected] of [
  [{ Low: 0x34, High: 0x12 }, 0, 0x1234],
  [{ Nibble: 5, Low: 1 }, 0, 0x501],
  [{ Offset: 10, Shifted: 1 }, 8, 11],
]) {
  t.test(`the read includes the earlier assignment of ${JSON.stringify(assignments)}`, async (t) => {
    const { root, link } = await openNodes(t, NODES);
    await root.setAll(assignments);
    t.equal(link.words.get(address), expected);
  });
}

t.test('an invalid computed value rejects the whole batch', async (t) => {
  const { root, link } = await openNodes(t, NODES);
  await t.rejects(
    root.setAll({ Other: 1, High: 256 }),
    /Word must be[^]*Nothing was written|Nothing was written[^]*Word must be/,
  );
  t.strictSame(link.getWrites(), []);
});

t.test('a failed read writes nothing', async (t) => {
  const { root, link } = await openNodes(t, NODES);
  injectFailure(link, new NoReplyError('No reply.'), (op) => op === 'read');
  await t.rejects(expandAssignments([[root.Low, 1]], root.tree), { kind: 'no-reply', path: 'Word' });
  await t.rejects(root.Low.set(1), { kind: 'no-reply' });
  t.strictSame(link.getWrites(), []);
});

t.test('a dry run does not access the board', async (t) => {
  const { root, link } = await openNodes(t, NODES);
  await root.setAll({ Low: 1 }, { dryRun: true });
  t.strictSame(link.log, []);
});

t.test('a read-only tree rejects the write', async (t) => {
  const { root } = await openNodes(t, NODES, { readOnly: true });
  await t.rejects(root.Low.set(1), { kind: 'refused' });
});

t.test('the host lock is held from the read to the write, also across a bank selection', async (t) => {
  const { root, link, board } = await openNodes(t, NODES, { url: `test:${randomUUID()}`, exclusive: true });
  const { keys } = await board.getKeys();
  const isLocked = async () => {
    const release = await tryHostLock(`registers ${keys[0]}`);
    release?.();
    return !release;
  };
  const lockStates = new Set();
  link.before = async () => void lockStates.add(await isLocked());
  await root.setAll({ Banked: 1, Low: 2 });
  t.strictSame([...lockStates], [true]);
  t.equal(await isLocked(), false);
});
