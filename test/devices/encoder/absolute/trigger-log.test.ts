import t from 'tap';
import { TriggerLog } from '../../../../devices/encoder/absolute/trigger-log.ts';
import { RateMode } from '../../../../devices/timing/rates.ts';
import { BUCKETS_PER_SECOND } from '../../../../devices/timing/buckets.ts';

const SLOW_GROUP = 1;
const FIXED = { word: RateMode.fixed << 14, hz: BUCKETS_PER_SECOND / 100, spacing: 100 };
const AC = { word: RateMode.ac << 14, hz: BUCKETS_PER_SECOND / 100.5, spacing: 100 };
const EVENT_CODE = { word: RateMode.sequence << 14, hz: undefined, spacing: 1 };

/** A negative entry of `pulseIds` is an event of the fast group only. */
function addEvents(log, ...pulseIds) {
  const groups = pulseIds.map((pulseId) => (pulseId < 0 ? 1 : 1 | (1 << SLOW_GROUP)));
  log.addEvents({ count: pulseIds.length, groups, pulseId: pulseIds.map(Math.abs) });
  return log;
}

const createLog = (rate, pulseIds, canBeHidden = true) =>
  addEvents(new TriggerLog(SLOW_GROUP, rate, canBeHidden), ...pulseIds);

/** An inferred trigger is in parentheses, and a gap is a bar. */
function formatTriggers(log) {
  const triggers = Array.from({ length: log.count }, (_, index) => log.getTrigger(index)).filter(Boolean);
  return triggers
    .map(({ pulseId, isObserved, followsGap }) => `${followsGap ? '| ' : ''}${isObserved ? pulseId : `(${pulseId})`}`)
    .join(' ');
}

for (const [title, rate, pulseIds, canBeHidden, expected] of [
  ['fixed-rate markers in dead time are inferred', FIXED, [-50, 100, -350, 400], true, '100 (200) (300) 400'],
  ['a marker on an event without the slow group is a gap', FIXED, [100, -200, 300, 400], true, '100 | 300 400'],
  ['a missing marker is a gap if the receiver is in the slow group', FIXED, [100, 300], false, '100 | 300'],
  ['AC markers are spread evenly between observed ones', AC, [100, -150, 403], true, '100 (201) (302) 403'],
  ['a missing AC marker is a gap if the receiver is in the slow group', AC, [100, 200, 401], false, '100 200 | 401'],
  ['an event code has no period after 2 spacings', EVENT_CODE, [10, 20, 30, 50], true, '10 20 30 50'],
  ['an event code has a period after 3 equal spacings', EVENT_CODE, [10, 20, 30, 40, 60], true, '10 20 30 40 (50) 60'],
]) {
  t.test(title, async (t) => t.equal(formatTriggers(createLog(rate, pulseIds, canBeHidden)), expected));
}

for (const [spacings, expectedPeriod] of [
  [[10, 20, 10, 10], undefined],
  [[10, 20, 10, 10, 10], 10],
  [[10, 10, 10, 15], undefined],
  [[15, ...Array(8).fill(10)], undefined],
  [[15, ...Array(9).fill(10)], 10],
]) {
  t.test(`event-code spacings of ${spacings} have the period ${expectedPeriod}`, async (t) => {
    const log = createLog(EVENT_CODE, [1]);
    for (const spacing of spacings) addEvents(log, log.latestPulseId + spacing);
    t.strictSame([log.period, log.minSpacing], [expectedPeriod, 10]);
  });
}

t.test('an AC rate with uneven timeslots has no period', async (t) => {
  t.equal(new TriggerLog(SLOW_GROUP, { ...AC, spacing: 50 }, true).period, undefined);
});

for (const [name, rate, pulseId, expected] of [
  ['a fixed-rate marker', FIXED, 300, '100 (200) 400'],
  ['another pulse of a fixed rate', FIXED, 299, '100 (200) (300) 400'],
  ['a pulse within 1 bucket of an AC marker', AC, 301, '100 (200) 400'],
  ['another pulse of an AC rate', AC, 302, '100 (200) (300) 400'],
]) {
  t.test(`a SlowUpdate on ${name} results in ${expected}`, async (t) => {
    const log = createLog(rate, [100]);
    log.addPreemptingSlowUpdate(pulseId);
    t.equal(formatTriggers(addEvents(log, 400)), expected);
  });
}

t.test("the XPM's marker count completes the log from the first observed trigger", async (t) => {
  const log = createLog(FIXED, [100, 200]);
  log.inferFinalMarkers(4);
  log.inferMarkers(1000);
  t.strictSame([formatTriggers(log), log.isComplete], ['100 200 (300) (400)', true]);
  log.clear();
  log.inferFinalMarkers(4);
  t.strictSame([log.count, log.isComplete], [0, false]);
});

t.test('completePulseId is the last pulse before the earliest next trigger', async (t) => {
  const logs = [
    createLog(FIXED, [100]),
    createLog(FIXED, []),
    createLog(FIXED, [100], false),
    createLog(AC, [100]),
    createLog(EVENT_CODE, [50, 100]),
  ];
  t.strictSame(
    logs.map(({ completePulseId }) => completePulseId),
    [199, 98, 198, 198, 100],
  );
});

t.test('discardTriggersBefore keeps the indexes and the latest trigger', async (t) => {
  const log = createLog(FIXED, [100, 200, 300]);
  log.discardTriggersBefore(1);
  t.strictSame([formatTriggers(log), log.findIndex(199), log.findIndex(200)], ['200 300', 0, 1]);
  log.discardTriggersBefore(9);
  t.strictSame([formatTriggers(log), log.count], ['300', 3]);
});

t.test('eventsPerTrigger counts across batches', async (t) => {
  const log = createLog(FIXED, [-50, 100, -120]);
  t.equal(log.eventsPerTrigger, 0);
  t.hasStrict(addEvents(log, -150, 200, -210), { eventsPerTrigger: 3, observedPulseId: 200, latestPulseId: 210 });
});
