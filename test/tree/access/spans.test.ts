import t, { type Test } from 'tap';
import { SpanPlan } from '../../../tree/access/spans.ts';
import { BusError, NoReplyError } from '../../../tree/base/errors.ts';
import { RO, uint } from '../../../tree/model/fields.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const MAX_WORDS = 3;
const FIFO_ADDRESS = 0x100;

async function createFixture(t: Test) {
  const link = createMemoryLink({ 0: 10, 4: 11, 8: 12, 16: 14 }, { maxWords: MAX_WORDS });
  const { root, clock } = await openMemoryBoard(
    t,
    { Fifo: uint(FIFO_ADDRESS, '', { ...RO, effect: 'fifo' }) },
    { link, retries: 0 },
  );
  /** Returns the word, or the error kind, of each address. */
  const readAddresses = async (...addresses: number[]) => {
    const plan = new SpanPlan(
      root.space,
      addresses.map((address) => ({ address, count: 1, origin: root.Fifo })),
    );
    const { words, errors } = await plan.fetchWords(clock);
    return addresses.map((_, index) => errors[index]?.kind ?? words[plan.starts[index]]);
  };
  return { link, readAddresses };
}

t.test('adjacent and duplicate requests share a read of at most maxWords', async (t) => {
  const { link, readAddresses } = await createFixture(t);
  t.strictSame(await readAddresses(16, 8, 0, 4, 4, 12, 24), [14, 12, 10, 11, 11, 0, 0]);
  t.strictSame(link.getReads(), [
    [0, MAX_WORDS],
    [12, 2],
    [24, 1],
  ]);
});

t.test('a word with a read side effect is read once, apart from its neighbors', async (t) => {
  const { link, readAddresses } = await createFixture(t);
  await readAddresses(FIFO_ADDRESS - 4, FIFO_ADDRESS, FIFO_ADDRESS, FIFO_ADDRESS + 4);
  t.strictSame(link.getReads(), [
    [FIFO_ADDRESS - 4, 1],
    [FIFO_ADDRESS, 1],
    [FIFO_ADDRESS + 4, 1],
  ]);
});

t.test('after a bus error, the requests of a span are read separately', async (t) => {
  const { link, readAddresses } = await createFixture(t);
  injectFailure(link, new BusError(''), (_, address) => address === 0);
  t.strictSame(await readAddresses(0, 4), ['bus', 11]);
  t.strictSame(link.getReads(), [
    [0, 2],
    [0, 1],
    [4, 1],
  ]);
});

t.test('a bus error does not repeat a read with a side effect', async (t) => {
  const { link, readAddresses } = await createFixture(t);
  injectFailure(link, new BusError(''));
  t.strictSame(await readAddresses(FIFO_ADDRESS, FIFO_ADDRESS), ['bus', 'bus']);
  t.equal(link.log.length, 1);
});

t.test('after 3 consecutive timeouts, the remaining spans fail without a read', async (t) => {
  const { link, readAddresses } = await createFixture(t);
  injectFailure(link, new NoReplyError(''), (_, address) => address !== 16);
  const results = await readAddresses(0, 4, 16, 24, 32, 40, 48);
  t.strictSame(results, ['no-reply', 'no-reply', 14, ...Array(4).fill('no-reply')]);
  t.strictSame(
    link.getReads().map(([address]) => address),
    [0, 16, 24, 32, 40],
  );
});

t.test('bus errors do not count as timeouts', async (t) => {
  const { link, readAddresses } = await createFixture(t);
  injectFailure(link, new BusError(''), (_, address) => address < 48);
  t.strictSame(await readAddresses(24, 32, 40, 48), ['bus', 'bus', 'bus', 0]);
});
