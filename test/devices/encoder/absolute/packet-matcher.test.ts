import * as fc from 'fast-check';
import t from 'tap';
import { PacketMatcher } from '../../../../devices/encoder/absolute/packet-matcher.ts';
import { PacketQueue } from '../../../../devices/encoder/absolute/packet-queue.ts';
import { PulseClock } from '../../../../devices/encoder/absolute/pulse-clock.ts';
import { TriggerLog } from '../../../../devices/encoder/absolute/trigger-log.ts';
import { BUCKET_NS } from '../../../../devices/timing/buckets.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';
import { forAll } from '../../../support/seeded.ts';

const TIMING_NS = 400_000;
const CYCLE_NS = 250_000;

/**
 * Each packet's value is the index of its trigger. `getLatencyMs` returns undefined for a trigger that the PLC misses.
 * `drift` is the rate error of the host's clock. Returns the trigger indexes that keep a sample, and those that are wrong.
 * The frame counter restarts at trigger `restartIndex`, and the network loses the packet of trigger `lostIndex`.
 * `getTimingNs` takes a trigger's time and index. Its default gives no evidence of the PLC's cycle.
 */
function matchTriggers(
  triggerCount,
  getLatencyMs,
  {
    rateName = '100Hz',
    drift = 0,
    getTimingNs = () => TIMING_NS,
    getEventLatencyMs = () => 0.1,
    restartIndex = -1,
    lostIndex = -1,
  } = {},
) {
  const rate = parseRate(rateName, 'slowest-first');
  const queue = new PacketQueue();
  const log = new TriggerLog(1, rate, true);
  const clock = new PulseClock();
  let samples = [];
  const matcher = new PacketMatcher(queue, log, clock, CYCLE_NS, {
    addSample: (sample) => samples.push(sample),
    retractSamples: (lastValid) => (samples = samples.slice(0, samples.indexOf(lastValid) + 1)),
  });
  const arrivals = [];
  for (let index = 0, frameCount = 0, previousNs = 0; index < triggerCount; index++) {
    const pulseId = (index + 1) * rate.spacing;
    const latencyMs = getLatencyMs(index);
    arrivals.push({ timeNs: pulseId * BUCKET_NS + 1e6 * getEventLatencyMs(index), pulseId });
    if (latencyMs === undefined) continue;
    const timing = getTimingNs(pulseId * BUCKET_NS, index);
    previousNs = Math.max(previousNs, pulseId * BUCKET_NS + timing + 1e6 * latencyMs);
    frameCount = index === restartIndex ? 1 : frameCount + 1;
    if (index !== lostIndex) arrivals.push({ timeNs: previousNs, packet: { frameCount, value: index, timing } });
  }
  queue.open();
  for (const { timeNs, pulseId, packet } of arrivals.toSorted((a, b) => a.timeNs - b.timeNs)) {
    if (packet) queue.addPacket(packet, timeNs * (1 + drift));
    else {
      log.addEvents({ count: 1, groups: [3], pulseId: [pulseId] });
      clock.addObservation(pulseId, timeNs * (1 + drift));
      matcher.matchPackets();
    }
  }
  matcher.finalizeMatching((triggerCount + 0.5) * rate.spacing);
  const getIndex = ({ trigger }) => trigger.pulseId / rate.spacing - 1;
  const wrongSamples = samples.filter((sample) => sample.packet.value !== getIndex(sample));
  return { matched: samples.map(getIndex), wrong: wrongSamples.map(getIndex) };
}

const createMiss =
  (missedIndex, latencyMs = 1) =>
  (index) =>
    index === missedIndex ? undefined : latencyMs;

t.test('a missed trigger loses its own sample and the next four', async (t) => {
  t.strictSame(matchTriggers(12, createMiss(3)), { matched: [0, 1, 2, 8, 9, 10, 11], wrong: [] });
});

t.test('a miss too near the end to resynchronize loses the samples after it', async (t) => {
  t.strictSame(matchTriggers(10, createMiss(7)), { matched: [0, 1, 2, 3, 4, 5, 6], wrong: [] });
});

t.test('a stall of the host loses no sample', async (t) => {
  const { matched, wrong } = matchTriggers(200, (index) => (index === 20 ? 900 : 1));
  t.strictSame([matched.slice(0, 20).length, matched.at(-1), wrong], [20, 199, []]);
  t.equal(matchTriggers(200, (index) => (index === 20 ? 300 : 1)).matched.length, 200);
});

t.test('after a stall past the timeout, events that are read before their packets lose no sample', async (t) => {
  const createStall = (endMs) => (index) => (index < 20 ? 0.1 : Math.max(0.1, endMs - 9.799 * index));
  t.equal(matchTriggers(300, createStall(2005), { getEventLatencyMs: createStall(2000) }).matched.length, 300);
});

t.test('a latency of a full period loses no sample if a later packet or the count verifies the offset', async (t) => {
  t.equal(matchTriggers(200, (index) => (index >= 20 && index < 60 ? 11 : 1)).matched.length, 200);
  t.equal(matchTriggers(50, (index) => (index < 3 ? 1 : 11)).matched.length, 50);
});

t.test('a latency that stays above a period past the timeout is disproved at Disable', async (t) => {
  t.strictSame(
    matchTriggers(100, (index) => (index < 3 ? 1 : 11)),
    { matched: [0, 1, 2], wrong: [] },
  );
});

for (const drift of [-100e-6, 100e-6]) {
  t.test(`a host clock that drifts by ${1e6 * drift} ppm resolves a miss after 200 s`, async (t) => {
    const { matched, wrong } = matchTriggers(20_100, createMiss(20_000), { drift });
    t.strictSame([matched.length, wrong], [20_095, []]);
  });
}

t.test('above 200 Hz and without a cycle phase, the count at Disable verifies every sample or none', async (t) => {
  t.equal(matchTriggers(100, () => 0.1, { rateName: '1kHz' }).matched.length, 100);
  t.strictSame(matchTriggers(100, createMiss(50, 0.1), { rateName: '1kHz' }).matched, []);
});

const getCycleTimingNs = (triggerNs) => Math.round(CYCLE_NS - (triggerNs % CYCLE_NS));
const WITH_PHASE = { rateName: '1kHz', getTimingNs: getCycleTimingNs };
const createOutage = (first, count) => (index) => (index >= first && index < first + count ? undefined : 0.1);

for (const missedIndex of [2, 50, 98]) {
  t.test(`above 200 Hz, the cycle phase confines a miss of trigger ${missedIndex} to its own sample`, async (t) => {
    const expected = Array.from({ length: 100 }, (_, index) => index).toSpliced(missedIndex, 1);
    t.strictSame(matchTriggers(100, createMiss(missedIndex, 0.1), WITH_PHASE), { matched: expected, wrong: [] });
  });
}

t.test('an outage that the cycle phase underestimates is disproved at Disable', async (t) => {
  // The phase repeats every 25 triggers.
  t.strictSame(matchTriggers(200, createOutage(50, 26), WITH_PHASE).matched, []);
});

t.test('jitter in timing loses no sample', async (t) => {
  const jitters = fc.array(fc.constantFrom(0, 0, 0, 500, 1500, 20_000, 40_000), { minLength: 30, maxLength: 60 });
  await t.resolves(
    forAll([jitters], (jittersNs) => {
      const getTimingNs = (triggerNs, index) => getCycleTimingNs(triggerNs) + jittersNs[index];
      const { matched, wrong } = matchTriggers(jittersNs.length, () => 0.1, { rateName: '1kHz', getTimingNs });
      if (matched.length < jittersNs.length || wrong.length > 0) throw new Error(`Matched: ${matched.join()}`);
    }),
  );
});

t.test('no sample is wrong with random misses and stalls', async (t) => {
  const latencies = fc.array(fc.constantFrom(...Array(20).fill(1), 0.1, 3, 8, 11, 25, 70, undefined), {
    minLength: 40,
    maxLength: 120,
  });
  await t.resolves(
    forAll(
      [latencies],
      (latenciesMs) => {
        const { wrong } = matchTriggers(latenciesMs.length, (index) => latenciesMs[index]);
        if (wrong.length > 0) throw new Error(`Wrong samples: ${wrong.join()}`);
      },
      500,
    ),
  );
});

const listIndexes = (count) => Array.from({ length: count }, (_, index) => index);

for (const [title, options, firstMissing, missingCount] of [
  ['a lost packet at 100 Hz', { lostIndex: 20 }, 20, 1],
  ['a lost packet at 1 kHz', { ...WITH_PHASE, lostIndex: 20 }, 20, 1],
  ['a restart of the counter at 100 Hz', { restartIndex: 20 }, 20, 4],
  ['a restart of the counter at 1 kHz, with a cycle phase', { ...WITH_PHASE, restartIndex: 20 }, 20, 0],
  ['a restart of the counter at 1 kHz, without a cycle phase', { rateName: '1kHz', restartIndex: 20 }, 0, 40],
  [
    'a timing of a full period',
    { ...WITH_PHASE, getTimingNs: (_, index) => (index === 39 ? 990_000 : TIMING_NS) },
    39,
    1,
  ],
]) {
  t.test(`${title} loses ${missingCount} samples`, async (t) => {
    t.strictSame(
      matchTriggers(40, () => 0.1, options),
      { matched: listIndexes(40).toSpliced(firstMissing, missingCount), wrong: [] },
    );
  });
}

t.test(
  'a restart of the counter with a missed trigger loses only the missed sample, given a cycle phase',
  async (t) => {
    t.strictSame(matchTriggers(40, createMiss(19, 0.1), { ...WITH_PHASE, restartIndex: 20 }), {
      matched: listIndexes(40).toSpliced(19, 1),
      wrong: [],
    });
  },
);

t.test('a lower offset replaces a wrong resynchronization, and retracts its samples', async (t) => {
  const { matched, wrong } = matchTriggers(200, (index) => (index >= 3 && index < 100 ? 11 : 1));
  t.strictSame([matched, wrong], [listIndexes(200).toSpliced(3, 101), []]);
});
