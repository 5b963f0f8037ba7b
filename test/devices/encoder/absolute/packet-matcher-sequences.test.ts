import t from 'tap';
import { PacketMatcher } from '../../../../devices/encoder/absolute/packet-matcher.ts';
import { PacketQueue } from '../../../../devices/encoder/absolute/packet-queue.ts';
import { TriggerLog } from '../../../../devices/encoder/absolute/trigger-log.ts';
import { BUCKETS_PER_SECOND, BUCKET_NS } from '../../../../devices/timing/buckets.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';

const CYCLE_NS = 250_000;
const FAST_GROUP = 0b01;
const BOTH_GROUPS = 0b11;
/** At 100 Hz the timeout is 52 triggers, so the first 8 of this many triggers can expire. */
const TRIGGER_COUNT_PAST_TIMEOUT = 60;

const listRange = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Creates a matcher with an exact clock. Each packet's value is the index of its trigger. */
function createMatcher(rateName = '100Hz') {
  const rate = parseRate(rateName, 'slowest-first');
  const queue = new PacketQueue();
  const log = new TriggerLog(1, rate, true);
  const samples = [];
  const retractions = [];
  const observations = [];
  const clock = {
    activeBuckets: 0,
    getPulseId: (hostNs) => hostNs / BUCKET_NS,
    addObservation: (pulseId) => observations.push(pulseId),
  };
  const matcher = new PacketMatcher(queue, log, clock, CYCLE_NS, {
    addSample: (sample) => samples.push(sample),
    retractSamples: (lastValid) => retractions.push(samples.splice(samples.indexOf(lastValid) + 1)),
  });
  const getPulseId = (index) => (index + 1) * rate.spacing;
  let frameCount = 100;
  queue.open();

  /** Returns the trigger index of each sample, or "wrong" if its packet belongs to another trigger. */
  const listMatches = () =>
    samples.map(({ packet, trigger }) => (getPulseId(packet.value) === trigger.pulseId ? packet.value : 'wrong'));
  const addEvents = (indexes, groups = BOTH_GROUPS) =>
    log.addEvents({ count: indexes.length, groups: indexes.map(() => groups), pulseId: indexes.map(getPulseId) });
  /** `latency` is in trigger periods. `counterStep` is the frame counter's increment at the first packet. */
  const addPackets = (indexes, { latency = 0.1, counterStep = 1, jitterNs = 0 } = {}) => {
    frameCount += counterStep - 1;
    for (const index of indexes) {
      const timing = Math.round(CYCLE_NS - ((getPulseId(index) * BUCKET_NS) % CYCLE_NS)) + jitterNs;
      const arrivalNs = getPulseId(index + latency) * BUCKET_NS + timing;
      queue.addPacket({ frameCount: ++frameCount, value: index, timing }, arrivalNs);
    }
  };
  const matchPackets = () => {
    matcher.matchPackets();
    return listMatches();
  };
  const expireTriggers = () => {
    matcher.matchPackets();
    clock.activeBuckets += BUCKETS_PER_SECOND;
    return matchPackets();
  };
  const finalizeMatching = () => {
    matcher.finalizeMatching(log.latestPulseId + 1);
    return listMatches();
  };
  const records = { counts: queue.counts, log, samples, retractions, observations };
  return { ...records, addEvents, addPackets, matchPackets, expireTriggers, finalizeMatching };
}

const RESTART = { counterStep: 5000 };
const ONE_LOST = { counterStep: 2 };

for (const rateName of ['100Hz', '1kHz']) {
  t.test(`at ${rateName}, consecutive packets are emitted without delay`, async (t) => {
    const { addEvents, addPackets, matchPackets } = createMatcher(rateName);
    addEvents([0, 1, 2]);
    addPackets([0]);
    t.strictSame(matchPackets(), [0]);
    addPackets([1, 2]);
    t.strictSame(matchPackets(), [0, 1, 2]);
  });

  t.test(`at ${rateName}, the first two packets may be reordered`, async (t) => {
    const { addEvents, addPackets, matchPackets } = createMatcher(rateName);
    addEvents([0, 1]);
    addPackets([1]);
    addPackets([0], { counterStep: -1 });
    t.strictSame(matchPackets(), [0, 1]);
  });

  t.test(`at ${rateName}, a missing packet is counted as lost after two later packets`, async (t) => {
    const { counts, addEvents, addPackets, matchPackets } = createMatcher(rateName);
    addEvents([0, 1, 2, 3]);
    addPackets([0]);
    addPackets([2], ONE_LOST);
    t.strictSame([matchPackets(), counts.lost], [[0], 0]);
    addPackets([3]);
    t.strictSame([matchPackets(), counts.lost, counts.late], [[0, 2, 3], 1, 0]);
  });
}

t.test('a packet is not verified until the events cover its arrival time', async (t) => {
  const { addEvents, addPackets, matchPackets } = createMatcher();
  addEvents([0, 1]);
  addPackets([0, 2]);
  t.strictSame(matchPackets(), [0]);
});

t.test('followsGap is true for the first sample, and after a lost packet or an inhibited trigger', async (t) => {
  const { samples, addEvents, addPackets, matchPackets } = createMatcher();
  addEvents(listRange(0, 4));
  addEvents([5], FAST_GROUP);
  addEvents([6, 7]);
  addPackets([0, 1]);
  addPackets([3, 4, 6, 7], ONE_LOST);
  t.strictSame(matchPackets(), [0, 1, 3, 4, 6, 7]);
  t.strictSame(
    samples.map(({ followsGap }) => followsGap),
    [true, false, true, false, true, false],
  );
});

t.test('a packet whose trigger has expired is counted as late, and has no sample', async (t) => {
  const { counts, samples, addEvents, addPackets, matchPackets, expireTriggers } = createMatcher();
  addEvents(listRange(0, TRIGGER_COUNT_PAST_TIMEOUT - 1));
  expireTriggers();
  addPackets(listRange(0, 8));
  t.strictSame([matchPackets(), counts.lost, counts.late, samples[0].followsGap], [[8], 8, 8, true]);
});

t.test('a sample that follows expired triggers has followsGap', async (t) => {
  const { samples, addEvents, addPackets, matchPackets, expireTriggers } = createMatcher();
  addEvents(listRange(0, TRIGGER_COUNT_PAST_TIMEOUT - 1));
  addPackets([0]);
  expireTriggers();
  addPackets([8, 9], { counterStep: 8 });
  t.strictSame([matchPackets(), samples[1].followsGap], [[0, 8, 9], true]);
});

for (const [title, firstLatency, secondLatency] of [
  ['match no trigger', 1.6, 1.6],
  ['indicate different offsets', 1.1, 2.1],
]) {
  t.test(`packets whose arrival times ${title} keep the offset, and are emitted at the timeout`, async (t) => {
    const { observations, addEvents, addPackets, matchPackets, expireTriggers } = createMatcher();
    addEvents(listRange(0, TRIGGER_COUNT_PAST_TIMEOUT - 1));
    addPackets(listRange(0, 4), { latency: firstLatency });
    addPackets(listRange(5, 9), { latency: secondLatency });
    t.strictSame(matchPackets(), []);
    t.strictSame([expireTriggers(), observations], [listRange(0, 7), []]);
  });
}

for (const [rateName, observationCount] of [
  ['100Hz', 2],
  ['1kHz', 0],
]) {
  t.test(`at ${rateName}, ${observationCount} of 2 verified packets calibrate the clock`, async (t) => {
    const { observations, addEvents, addPackets, finalizeMatching } = createMatcher(rateName);
    addEvents([0, 1]);
    addPackets([0, 1]);
    t.strictSame([finalizeMatching(), observations.length], [[0, 1], observationCount]);
  });
}

t.test('a packet that arrives before its trigger has no sample', async (t) => {
  const { addEvents, addPackets, matchPackets } = createMatcher();
  addEvents([0, 1, 2]);
  addPackets([0]);
  addPackets([1], { latency: -0.5 });
  addPackets([2]);
  t.strictSame(matchPackets(), [0, 2]);
});

for (const [title, options, expected] of [
  ['no counter discontinuity', {}, [0]],
  ['a lost packet', ONE_LOST, [0, 6, 7, 9, 10]],
  ['a counter restart', RESTART, [0, 6, 7]],
]) {
  t.test(`a higher offset that is followed by ${title} results in the samples ${expected}`, async (t) => {
    const { addEvents, addPackets, matchPackets } = createMatcher();
    addEvents(listRange(0, 10));
    addPackets([0, ...listRange(2, 7)]);
    addPackets(options === ONE_LOST ? [9, 10] : [8, 9], options);
    t.strictSame(matchPackets(), expected);
  });
}

t.test('each counter restart is resynchronized by 6 packets, and verified samples are never retracted', async (t) => {
  const { retractions, addEvents, addPackets, matchPackets, finalizeMatching } = createMatcher();
  addEvents(listRange(0, 13));
  addPackets([0]);
  addPackets(listRange(1, 6), RESTART);
  t.strictSame(matchPackets(), [0, 5, 6]);
  addPackets(listRange(7, 12), RESTART);
  t.strictSame([finalizeMatching(), retractions], [[0, 5, 6, 11, 12], []]);
});

for (const [markerCount, expected] of [
  [undefined, []],
  [3, [0, 1, 2]],
]) {
  t.test(`with an inferred last trigger and the marker count ${markerCount}, [${expected}] are verified`, async (t) => {
    const { log, addEvents, addPackets, finalizeMatching } = createMatcher('1kHz');
    addEvents([0, 1]);
    addEvents([2.5], FAST_GROUP);
    addPackets([0, 1, 2]);
    if (markerCount) log.inferFinalMarkers(markerCount);
    t.strictSame(finalizeMatching(), expected);
  });
}

t.test('without a cycle phase, a counter restart retracts the unverified samples immediately', async (t) => {
  const { addEvents, addPackets, matchPackets } = createMatcher('1kHz');
  addEvents([0, 1, 2]);
  addPackets([0]);
  addPackets([1], { jitterNs: 50_000 });
  t.strictSame(matchPackets(), [0, 1]);
  addPackets([2], RESTART);
  t.strictSame(matchPackets(), []);
});

t.test('a cycle phase that only one packet supports does not determine an offset', async (t) => {
  const { addEvents, addPackets, finalizeMatching } = createMatcher('1kHz');
  addEvents(listRange(0, 12));
  addPackets([0, ...listRange(2, 12)]);
  t.strictSame(finalizeMatching(), []);
});

t.test('the cycle phase determines a new offset from 8 packets', async (t) => {
  const { addEvents, addPackets, matchPackets } = createMatcher('1kHz');
  addEvents(listRange(0, 12));
  addPackets([0, 1, ...listRange(3, 9)]);
  t.strictSame(matchPackets(), [0, 1]);
  addPackets([10]);
  t.strictSame(matchPackets(), [0, 1, ...listRange(3, 10)]);
});

t.test('packets that precede their events keep the cycle phase, and wait for the events', async (t) => {
  const { addEvents, addPackets, matchPackets } = createMatcher('1kHz');
  addPackets([0, 1, ...listRange(3, 10)]);
  t.strictSame(matchPackets(), []);
  addEvents(listRange(0, 9));
  t.strictSame(matchPackets(), [0, 1]);
  addEvents([10]);
  t.strictSame(matchPackets(), [0, 1, ...listRange(3, 10)]);
});

t.test('above 200 Hz, reordered packets are emitted in the order of their triggers', async (t) => {
  const { addEvents, addPackets, matchPackets } = createMatcher('1kHz');
  addEvents(listRange(0, 12));
  addPackets([0]);
  addPackets([2], ONE_LOST);
  matchPackets();
  addPackets([1], { counterStep: -1 });
  t.strictSame(matchPackets(), [0, 1, 2]);
});

t.test('a phase step that matches no offset loses no sample if the trigger count verifies the offset', async (t) => {
  const { addEvents, addPackets, finalizeMatching } = createMatcher('1kHz');
  addEvents([0, 1, 2, 3]);
  addPackets([0, 1]);
  addPackets([2], { jitterNs: 50_000 });
  addPackets([3]);
  t.strictSame(finalizeMatching(), [0, 1, 2, 3]);
});
