import t from 'tap';
import { groupWords, readConfirmedSample } from '../../../../tree/transport/uart/confirmed-read.ts';

const MAX_SAMPLES = 8;

const getGroupSizes = (start: number, bits: number, isVolatile: boolean) =>
  groupWords(3, [{ start, bits, isVolatile }]).map(({ count }) => count);

/** Returns the confirmed value of one byte, and the number of reads. */
async function confirmByte(samples: number[], isVolatile: boolean) {
  let readCount = 0;
  const value = await readConfirmedSample(
    async () => BigInt(samples[readCount++]),
    [{ start: 0, bits: 8, isVolatile }],
  );
  return [Number(value), readCount];
}

t.test('only a volatile number of at most 64 bits joins its words', async (t) => {
  t.strictSame(getGroupSizes(0, 64, true), [2, 1]);
  t.strictSame(getGroupSizes(32, 64, true), [1, 2]);
  t.strictSame(getGroupSizes(0, 65, true), [1, 1, 1]);
  t.strictSame(getGroupSizes(0, 64, false), [1, 1, 1]);
  t.strictSame(getGroupSizes(-32, 64, true), [1, 1, 1]);
});

t.test('unmapped bits form volatile ranges', async (t) => {
  const field = { start: 0, bits: 8, isVolatile: false };
  t.strictSame(groupWords(1, [field])[0].ranges, [field, { start: 8, bits: 24, isVolatile: true }]);
});

t.test('a volatile value is confirmed by bracketing from the fourth sample', async (t) => {
  t.strictSame(await confirmByte([1, 2, 3, 4], true), [3, 4]);
});

t.test('samples that span half the range bracket no value', async (t) => {
  t.strictSame(await confirmByte([0, 64, 128, 192, 64], true), [64, 5]);
});

t.test('a constant must repeat within 8 samples', async (t) => {
  t.strictSame(await confirmByte([1, 2, 3, 4, 5, 6, 7, 1], false), [1, MAX_SAMPLES]);
  await t.rejects(confirmByte([1, 2, 3, 4, 5, 6, 7, 8, 1], false), { kind: 'mismatch' });
});
