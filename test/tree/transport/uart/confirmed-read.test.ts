import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { buildTree, mountBoard } from '../../../../tree/access/index.ts';
import { wallClock } from '../../../../tree/base/clock.ts';
import { RO, bool, counter, device, int, uint } from '../../../../tree/model/index.ts';
import { LinkStatus } from '../../../../tree/transport/link.ts';
import { UartBus } from '../../../../tree/transport/uart/uart-bus.ts';
import type { UartLine } from '../../../../tree/transport/uart/uart-line.ts';
import { forAll } from '../../../support/seeded.ts';

const map = device('', {
  Low: uint(0x00, '', { bits: 8 }),
  High: uint(0x00, '', { bit: 16, bits: 8 }),
  Count: counter(0x10, '', { bit: 2, bits: 24 }),
  Flag: bool(0x10, '', { ...RO, bit: 1 }),
  Setting: uint(0x10, '', { bit: 26, bits: 3 }),
  Neighbor: uint(0x10, '', { bit: 29, bits: 3 }),
  Position: int(0x20, '', RO),
  Total: counter(0x30, '', { bits: 64 }),
  Fifo: uint(0x40, '', { ...RO, effect: 'fifo' }),
  Packed: uint(0x50, '', { bit: 4, bits: 12, stride: 20, length: 5 }),
});

/** `getWord` returns the firmware's word for each read. `errorMasks` are XORed into the replies, by their index. */
async function openBoard(getWord: (address: number, readIndex: number) => number, errorMasks = {}) {
  const written = new Map<number, number>();
  const traffic = { readCount: 0, written, trace: [] };
  const exchangeCommand = async (address: number, word?: number) => {
    if (word !== undefined) {
      written.set(address, word);
      return { code: 0, word: 0 };
    }
    const readIndex = traffic.readCount++;
    return { code: 0, word: ((written.get(address) ?? getWord(address, readIndex)) ^ errorMasks[readIndex]) >>> 0 };
  };
  const status = new LinkStatus();
  const link = { bus: new UartBus({ exchangeCommand } as UartLine, status), status, close: async () => {} };
  const options = { url: 'custom:', trace: (entry) => void traffic.trace.push(entry) };
  const board = await mountBoard({ type: 'test', rootName: 'Root', reach: 'card', map }, link, wallClock, options);
  return { root: await buildTree('Root', board, wallClock), traffic };
}

const digitError = fc.tuple(fc.nat(7), fc.integer({ min: 1, max: 15 })).map(([digit, bits]) => bits << (4 * digit));
const oneError = fc.tuple(fc.nat(7), digitError).map(([index, mask]) => ({ [index]: mask }));
const anyWord = fc.nat(2 ** 32 - 1);

t.test('a constant word costs two reads, and one trace entry', async (t) => {
  const { root, traffic } = await openBoard(() => 0x12);
  t.equal(await root.node('Low').get(), 0x12);
  t.equal(traffic.readCount, 2);
  t.equal(traffic.trace.length, 1);
});

t.test('a read with a side effect is sent once', async (t) => {
  const { root, traffic } = await openBoard((_, readIndex) => 5 + readIndex);
  t.equal(await root.node('Fifo').get(), 5);
  t.equal(traffic.readCount, 1);
});

t.test('a corrupted digit changes no neighbor and no unmapped bit, and fails no read-back', (t) =>
  t.resolves(
    forAll([anyWord, oneError, fc.boolean()], async (word, errors, isBatch) => {
      const { root, traffic } = await openBoard(() => word, errors);
      await (isBatch ? root.setAll({ Low: 7 }) : root.node('Low').set(7));
      assert.equal(traffic.written.get(0), ((word & ~0xff) | 7) >>> 0);
    }),
  ),
);

t.test('two different corruptions of a constant read-only word are both discarded', (t) =>
  t.resolves(
    forAll([anyWord, fc.nat(1), digitError, digitError], async (word, index, firstMask, secondMask) => {
      if (firstMask === secondMask) return;
      const { root } = await openBoard(() => word, { [index]: firstMask, 2: secondMask });
      assert.equal(await root.node('Position').get(), word | 0);
    }),
  ),
);

t.test('a setting that shares its word with a running counter is written back exactly', (t) =>
  t.resolves(
    forAll([fc.nat(7), fc.nat(100_000), oneError], async (neighbor, step, errors) => {
      const getWord = (_, readIndex) => (neighbor << 29) | ((step * readIndex) << 2) | ((readIndex & 1) << 1);
      const { root, traffic } = await openBoard(getWord, errors);
      await root.node('Setting').set(5);
      assert.equal(traffic.written.get(0x10)! >>> 26, (neighbor << 3) | 5);
    }),
  ),
);

t.test('a moving value reads as one that it passed during the call, also across zero and across a wrap', (t) =>
  t.resolves(
    forAll(
      [fc.constantFrom(-2500, 77, 2 ** 31 - 2500), fc.integer({ min: -2000, max: 2000 }), oneError],
      async (start, step, errors) => {
        const { root, traffic } = await openBoard((_, readIndex) => start + step * readIndex, errors);
        const distance = ((await root.node<number>('Position').get()) - start) | 0;
        const travel = step * (traffic.readCount - 1);
        assert(distance >= Math.min(0, travel) && distance <= Math.max(0, travel), `${distance} of ${travel}`);
      },
    ),
  ),
);

t.test('a carry between the words of a wide counter does not tear it', async (t) => {
  for (let carryIndex = 1; carryIndex < 8; carryIndex++) {
    const getTotal = (readIndex) => 2n ** 32n + 100n * BigInt(readIndex - carryIndex);
    const { root } = await openBoard((address, readIndex) =>
      Number(BigInt.asUintN(32, getTotal(readIndex) >> BigInt(8 * (address - 0x30)))),
    );
    const total = await root.node<bigint>('Total').get();
    t.ok(total >= getTotal(0) && total <= getTotal(16), `carry before read ${carryIndex}`);
  }
});

t.test('a packed array is confirmed in every word', (t) =>
  t.resolves(
    forAll([oneError], async (errors) => {
      const { root } = await openBoard(() => 0x7777_7777, errors);
      assert.deepEqual(await root.node('Packed').get(), Array(5).fill(0x777));
    }),
  ),
);

t.test('a setting that never reads the same twice is an error, and nothing is written', async (t) => {
  const { root, traffic } = await openBoard((_, readIndex) => readIndex << 16);
  await t.rejects(root.node('Low').set(1), { kind: 'mismatch', message: '8 reads over the UART did not confirm' });
  t.equal(traffic.written.size, 0);
});
