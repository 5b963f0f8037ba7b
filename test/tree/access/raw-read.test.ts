import t from 'tap';
import { readRawWords } from '../../../tree/access/raw-read.ts';
import { NoReplyError } from '../../../tree/base/errors.ts';
import { uint } from '../../../tree/model/index.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const NODES = { Gain: uint(0, ''), Fifo: uint(8, '', { access: 'ro', effect: 'fifo' }) };

async function openBoard(t, options = {}) {
  const link = createMemoryLink({ 0: 1, 4: 2, 8: 3 }, { maxWords: 1 });
  const { root } = await openMemoryBoard(t, NODES, { link, ...options });
  const readWords = (address, count = 1, allowsSideEffects = true) =>
    readRawWords(root, { address, count }, allowsSideEffects);
  return { link, readWords };
}

t.test('mapped and unmapped words are read and traced, also in read-only mode', async (t) => {
  const entries = [];
  const { readWords } = await openBoard(t, { readOnly: true, trace: (entry) => entries.push(entry) });
  t.strictSame(await readWords(0, 2), [1, 2]);
  t.strictSame(entries[1], { op: 'read', addr: '0x00000004', data: ['0x00000002'], at: 'peek' });
});

t.test('a word with a read side effect is read only separately', async (t) => {
  const { link, readWords } = await openBoard(t);
  await t.rejects(readWords(4, 2), { kind: 'input', message: /covers Fifo at 0x00000008/ });
  t.strictSame(link.log, []);
  t.strictSame(await readWords(8), [3]);
});

t.test('without allowsSideEffects, only mapped words with no side effect are read', async (t) => {
  const { readWords } = await openBoard(t);
  t.strictSame(await readWords(0, 1, false), [1]);
  for (const address of [4, 8]) await t.rejects(readWords(address, 1, false), { kind: 'refused' });
});

for (const [address, readCount] of [
  [0, 2],
  [4, 1],
  [8, 1],
]) {
  t.test(`after a timeout, address ${address} has been read ${readCount} times`, async (t) => {
    const { link, readWords } = await openBoard(t);
    injectFailure(link, new NoReplyError('No reply.'));
    await t.rejects(readWords(address), { kind: 'no-reply', address, link: 'custom:' });
    t.equal(link.getReads().length, readCount);
  });
}
