import * as fc from 'fast-check';
import t from 'tap';
import {
  bucketsToNs,
  getElapsedNs,
  nsToBuckets,
  canOverflowTriggerLine,
  computeTriggerDelayTicks,
} from '../../../devices/timing/buckets.ts';
import { parseRate, decodeRateWord } from '../../../devices/timing/rates.ts';
import { getTransitionName } from '../../../devices/timing/transitions.ts';
import { decodeXpmStatus, encodeXpmStatus } from '../../../devices/timing/xpm-status.ts';

const checkProperty = (t, property) => t.resolves(fc.assert(property, { seed: 4, numRuns: 100 }));
const generateUint = (bits) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n).map(Number);

t.test('buckets and nanoseconds convert exactly, for a month', async (t) => {
  await checkProperty(
    t,
    fc.property(generateUint(41), (count) => {
      const ns = bucketsToNs(count);
      return (
        BigInt(ns) === (BigInt(count) * 14_000n) / 13n && nsToBuckets(ns) === count && nsToBuckets(ns - 1) === count - 1
      );
    }),
  );
});

t.test('a difference carries between the halves of a timestamp', async (t) => {
  t.equal(getElapsedNs(1_100_000_000, 999_999_500, 1_100_000_001, 577), 1077);
});

t.test("the encoder's default delay yields the ticks that upstream computes", async (t) => {
  t.strictSame(
    [91, 98, 99].map((delay) => computeTriggerDelayTicks(105_765, delay)),
    [1442, 42, -158],
  );
  t.strictSame(
    [canOverflowTriggerLine(6399, 1), canOverflowTriggerLine(6400, 1), canOverflowTriggerLine(6400, 13)],
    [false, true, false],
  );
});

t.test('rates by name map to the select words of both numberings', async (t) => {
  const encodeWords = (name) => [parseRate(name, 'slowest-first').word, parseRate(name, 'fastest-first').word];
  t.strictSame(['929kHz', '1 MHz', '1khz', '10Hz', 'AC120Hz', 'code272'].map(encodeWords), [
    [6, 0],
    [6, 0],
    [3, 3],
    [1, 5],
    [0x404d, 0x4048],
    [0x9100, 0x9100],
  ]);
  t.hasStrict(parseRate('AC120Hz', 'slowest-first'), { name: 'AC60Hz@1+4', hz: 120, spacing: 7738 });
  for (const name of ['120Hz', 'AC7Hz', 'AC60Hz@7', 'code288', ''])
    t.throws(() => parseRate(name, 'slowest-first'), /is not a trigger rate. Use 1Hz/);
  await checkProperty(
    t,
    fc.property(generateUint(16), (word) => {
      const name = decodeRateWord(word, 'fastest-first')?.name;
      return name === undefined || parseRate(name, 'fastest-first').name === name;
    }),
  );
});

t.test('transitions are named by id', async (t) => {
  t.strictSame([10, 11, 12].map(getTransitionName), ['SlowUpdate', undefined, 'L1Accept']);
});

t.test('a monitor packet round-trips through the codec', async (t) => {
  const generateArray = (length, item) => fc.array(item, { minLength: length, maxLength: length });
  const flag = fc.boolean();
  const bySource = fc.uint32Array({ minLength: 32, maxLength: 32 });
  const link = fc.record({
    txResetDone: flag,
    txReady: flag,
    rxResetDone: flag,
    rxReady: flag,
    rxError: flag,
    errors: generateUint(16),
    wordsReceived: generateUint(32),
    isXpm: flag,
    remoteId: generateUint(32),
  });
  const group = fc.record({
    enabledBuckets: generateUint(40),
    inhibitedBuckets: generateUint(40),
    inputs: generateUint(40),
    inhibitedInputs: generateUint(40),
    accepts: generateUint(40),
    inhibitedInputsBySource: bySource,
    inhibitedBucketsBySource: bySource,
    delayOverflows: generateUint(8),
  });
  const packet = fc.record({
    kind: fc.constant('monitor'),
    number: generateUint(16),
    links: generateArray(14, link),
    groups: generateArray(8, group),
    clocksHz: generateArray(4, generateUint(28)),
    address: generateUint(32),
    nanoseconds: generateUint(29),
    seconds: generateUint(32),
  });
  await checkProperty(
    t,
    fc.property(packet, (sent) => JSON.stringify(decodeXpmStatus(encodeXpmStatus(sent))) === JSON.stringify(sent)),
  );
});

t.test('a step notice is read, another layout is rejected, and other packets are ignored', async (t) => {
  t.strictSame(decodeXpmStatus(Buffer.from('010003e803000001', 'hex')), {
    kind: 'step',
    group: 3,
    stepEnd: 2 ** 32 + 1000,
  });
  t.throws(() => decodeXpmStatus(Buffer.from('02000100', 'hex')), /4 bytes; expected 2784/);
  t.strictSame([decodeXpmStatus(Buffer.of(0, 0, 1, 0)), decodeXpmStatus(Buffer.of(1))], [undefined, undefined]);
});

t.test('a truncated step notice is ignored, and a monitor type alone is a layout error', async (t) => {
  t.equal(decodeXpmStatus(Buffer.from('010003e8030000', 'hex')), undefined);
  t.throws(() => decodeXpmStatus(Buffer.of(2, 0)), /2 bytes; expected 2784/);
});

t.test('a step notice is encoded with a 40-bit event count', async (t) => {
  const frame = encodeXpmStatus({ kind: 'step', group: 3, stepEnd: 2 ** 32 + 1000 });
  t.equal(Buffer.from(frame).toString('hex'), '010003e803000001');
});
