import t from 'tap';
import type { NodeInfo } from '../../../tree/model/info.ts';
import { computeRate, formatCounterRate, formatRate, getCountDelta, isSaturated } from '../../../tree/model/rate.ts';

const WRAPPING: NodeInfo = { kind: 'field', description: '', counter: 'wraps', bits: 8 };
const SATURATING: NodeInfo = { ...WRAPPING, counter: 'saturates' };
const MAX_UINT64 = 2n ** 64n - 1n;

t.test('a decrease is a wrap only below half the range', async (t) => {
  t.equal(getCountDelta(WRAPPING, 200, 200), 0);
  t.equal(getCountDelta(WRAPPING, 200, 71), 127);
  t.equal(getCountDelta(WRAPPING, 200, 72), undefined);
  t.equal(getCountDelta(SATURATING, 200, 71), undefined);
});

t.test('a 64-bit delta is exact', async (t) => {
  const info = { ...WRAPPING, bits: 64 };
  t.equal(getCountDelta(info, MAX_UINT64 - 1n, MAX_UINT64), 1);
  t.equal(getCountDelta(info, MAX_UINT64, 2n), 3);
  t.equal(getCountDelta(info, 1000n, 2n), undefined);
});

t.test('only a saturating counter at its maximum is saturated', async (t) => {
  t.equal(isSaturated(SATURATING, 255), true);
  t.equal(isSaturated(SATURATING, 254), false);
  t.equal(isSaturated(WRAPPING, 255), false);
  t.equal(isSaturated({ ...SATURATING, bits: 64 }, MAX_UINT64 - 1n), false);
});

t.test('a rate requires a counter, two valid samples and elapsed time', async (t) => {
  const previous = { value: 10, timeMs: 100 };
  t.equal(computeRate(WRAPPING, previous, { value: 20, timeMs: 600 }), 20);
  t.equal(computeRate(WRAPPING, previous, { value: 20, timeMs: 100 }), undefined);
  t.equal(computeRate(WRAPPING, previous, { value: undefined, timeMs: 600 }), undefined);
  t.equal(computeRate(SATURATING, previous, { value: 255, timeMs: 600 }), undefined);
  t.equal(computeRate({ ...WRAPPING, counter: undefined }, previous, { value: 20, timeMs: 600 }), undefined);
});

t.test('a rate has an SI prefix and 4 significant digits', async (t) => {
  t.strictSame([0, 0.5, 1000, 928_571, 2e12].map(formatRate), ['0 Hz', '0.5 Hz', '1 kHz', '928.6 kHz', '2000 GHz']);
});

t.test('the nonzero rate of a wrapping counter of up to 16 bits is a lower bound', async (t) => {
  t.equal(formatCounterRate({ ...WRAPPING, bits: 16 }, 5), '>=5 Hz');
  t.equal(formatCounterRate({ ...WRAPPING, bits: 17 }, 5), '5 Hz');
  t.equal(formatCounterRate(WRAPPING, 0), '0 Hz');
  t.equal(formatCounterRate(SATURATING, 5), '5 Hz');
});
