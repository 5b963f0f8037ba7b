import t from 'tap';
import {
  bucketsToNs,
  computeTriggerDelayTicks,
  getElapsedNs,
  nsToBuckets,
  canOverflowTriggerLine,
} from '../../../devices/timing/buckets.ts';

t.test('13 buckets take exactly 14 microseconds', async (t) => {
  t.strictSame([0, 1, 13, 13e6].map(bucketsToNs), [0, 1076, 14_000, 14e9]);
});

t.test('nsToBuckets increments exactly at each bucket boundary', async (t) => {
  const counts = Array.from({ length: 40 }, (_, index) => index + 1);
  t.strictSame(
    counts.map((count) => nsToBuckets(bucketsToNs(count))),
    counts,
  );
  t.strictSame(
    counts.map((count) => nsToBuckets(bucketsToNs(count) - 1) + 1),
    counts,
  );
});

t.test('getElapsedNs borrows across a second boundary', async (t) => {
  t.equal(getElapsedNs(1_100_000_000, 999_999_999, 1_100_000_001, 1), 2);
});

t.test('the trigger delay excludes the partition delay, and can be negative', async (t) => {
  t.equal(computeTriggerDelayTicks(140_000, 100), 6000);
  t.equal(computeTriggerDelayTicks(14_000, 14), -200);
});

t.test('the trigger line overflows from 32 queued triggers', async (t) => {
  t.equal(canOverflowTriggerLine(32 * 200 * 13 - 1, 13), false);
  t.equal(canOverflowTriggerLine(32 * 200 * 13, 13), true);
});
