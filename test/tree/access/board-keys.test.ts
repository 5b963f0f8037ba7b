import { randomUUID } from 'node:crypto';
import t, { type Test } from 'tap';
import { BoardKeyCache } from '../../../tree/access/board-keys.ts';
import { BusError, NoReplyError } from '../../../tree/base/errors.ts';
import { RO, uint } from '../../../tree/model/fields.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const SERIAL_KEYS = ['serial number 7'];
const identity = { inputs: [], judge: () => ({}), serialNumber: { path: 'Serial', isUnique: (value) => value !== 0n } };

async function createFixture(t: Test, options = {}) {
  const link = createMemoryLink({ 0: 7 });
  const { board } = await openMemoryBoard(
    t,
    { Serial: uint(0, '', RO) },
    { link, identity, url: `test:${randomUUID()}`, ...options },
  );
  const cache = new BoardKeyCache(board);
  return { link, cache, getSerialKeys: async () => (await cache.getKeys()).keys.slice(1) };
}

t.test('the serial number is cached until invalidate, and is omitted unless it is unique', async (t) => {
  const { link, cache, getSerialKeys } = await createFixture(t);
  await cache.getKeys();
  link.words.set(0, 0);
  t.strictSame(await getSerialKeys(), SERIAL_KEYS);
  cache.invalidate();
  t.strictSame(await getSerialKeys(), []);
});

for (const [error, expected] of [
  [new NoReplyError(''), SERIAL_KEYS],
  [new BusError(''), []],
] as const) {
  t.test(`after a ${error.name}, the next call finds ${expected.length} serial numbers`, async (t) => {
    const { link, getSerialKeys } = await createFixture(t);
    injectFailure(link, error);
    t.strictSame(await getSerialKeys(), []);
    link.before = () => {};
    t.strictSame(await getSerialKeys(), expected);
  });
}

t.test('requireKeys rejects on a timeout, except with force', async (t) => {
  const fixtures = [await createFixture(t), await createFixture(t, { force: true })];
  for (const { link } of fixtures) injectFailure(link, new NoReplyError(''));
  await t.rejects(fixtures[0].cache.requireKeys(), { kind: 'no-reply' });
  await t.resolves(fixtures[1].cache.requireKeys());
});

t.test('the serial number of a simulator or a private board is not read', async (t) => {
  for (const options of [{ simulated: true }, { url: 'custom:' }]) {
    const { link, cache, getSerialKeys } = await createFixture(t, options);
    cache.invalidate();
    t.strictSame([await getSerialKeys(), link.log], [[], []]);
  }
});
