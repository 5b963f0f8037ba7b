import t from 'tap';
import { PulseClock } from '../../../../devices/encoder/absolute/pulse-clock.ts';
import { BUCKET_NS } from '../../../../devices/timing/buckets.ts';

/** Each observation is a pulse id and its arrival time in buckets. */
function createClock(...observations) {
  const clock = new PulseClock();
  for (const [pulseId, hostBuckets] of observations) clock.addObservation(pulseId, hostBuckets * BUCKET_NS);
  return clock;
}

t.test('an observation with a lower latency replaces the offset', async (t) => {
  t.equal(Math.round(createClock([0, 100], [1000, 1030]).getPulseId(2000 * BUCKET_NS)), 1970);
});

t.test('an observation with a higher latency changes the offset by at most 200 ppm', async (t) => {
  t.equal(Math.round(createClock([0, 0], [90_000, 100_000]).getPulseId(100_000 * BUCKET_NS)), 99_980);
});

t.test('the active time excludes stalls and observations out of order', async (t) => {
  const { activeBuckets } = createClock([0, 1000], [0, 500], [0, 1_000_000]);
  t.equal(Math.round(activeBuckets), Math.round(1000 + 25e6 / BUCKET_NS));
});
