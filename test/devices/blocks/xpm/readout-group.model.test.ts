import t from 'tap';
import { GroupBurst } from '../../../../devices/blocks/xpm/burst.model.ts';
import { IDLE, ReadoutGroup } from '../../../../devices/blocks/xpm/readout-group.model.ts';
import { WORD_MERGED, WORD_RAW, getMessageHeader, isAccept } from '../../../../devices/timing/partition-word.ts';
import { MessageMode, Transition } from '../../../../devices/timing/transitions.ts';
import { FIRST_PROGRAMMABLE_SOURCE, MESSAGE_SOURCE } from '../../../../devices/timing/xpm-status.ts';
import { selectEveryNthPulse } from '../../../support/block-models.ts';

const LINK_2 = 1 << 2;

function describeWord(info: number): string {
  if (info === IDLE) return 'idle';
  if (getMessageHeader(info) >= 0) return 'message';
  if (!isAccept(info)) return 'reject';
  return info & WORD_MERGED ? 'merged' : 'accept';
}

/** Returns an enabled group that selects every `period`th pulse. With no delay, its first bucket decides on pulse 0. */
function createGroup(overrides = {}, period = 1) {
  const group = Object.assign(new ReadoutGroup(), { enabled: true }, overrides);
  group.setSelection(selectEveryNthPulse(period));
  let bucket = 0;
  const emulateInfos = (length: number, pausingLinks = 0) =>
    Array.from({ length }, () => {
      const busy = group.getBusySources(++bucket, pausingLinks);
      return group.decideBucket(bucket, busy, busy !== 0, false);
    });
  const emulateWords = (length: number, pausingLinks = 0) => emulateInfos(length, pausingLinks).map(describeWord);
  return { group, emulateInfos, emulateWords };
}

const getTotals = (group: ReadoutGroup) => {
  const { count, enabledBuckets, inhibitedBuckets, inputs, inhibitedInputs, accepts } = group;
  return { count, enabledBuckets, inhibitedBuckets, inputs, inhibitedInputs, accepts };
};

t.test('only selected pulses are accepted', async (t) => {
  t.strictSame(createGroup({}, 2).emulateWords(4), ['accept', 'idle', 'accept', 'idle']);
});

t.test('an enable takes effect after L0Delay + 1 buckets', async (t) => {
  const { group, emulateWords } = createGroup({ enabled: false, delay: 2 });
  group.queueEnable(true);
  t.equal(group.hasEmptyDelayLines, false);
  t.strictSame(emulateWords(4), ['idle', 'idle', 'idle', 'accept']);
  t.equal(group.hasEmptyDelayLines, true);
});

t.test('a pause rejects selected pulses, and is counted against its link', async (t) => {
  const { group, emulateWords } = createGroup({}, 2);
  t.strictSame(emulateWords(3, LINK_2), ['reject', 'idle', 'reject']);
  t.hasStrict(getTotals(group), { count: 0, inhibitedBuckets: 3, inputs: 2, inhibitedInputs: 2, accepts: 0 });
  t.strictSame([group.inhibitedBucketsBySource[2], group.inhibitedInputsBySource[2]], [3, 2]);
});

t.test('a message preempts the accept after L0Delay buckets', async (t) => {
  const { group, emulateWords } = createGroup({ delay: 2 });
  group.queueMessage(Transition.Enable);
  t.strictSame(emulateWords(4), ['accept', 'accept', 'message', 'accept']);
  t.strictSame([group.count, group.inhibitedInputsBySource[MESSAGE_SOURCE]], [4, 1]);
});

t.test('16 messages are queued behind the one that is due, and further ones are dropped', async (t) => {
  const { group, emulateWords } = createGroup({ enabled: false });
  for (let index = 0; index < 20; index++) group.queueMessage(Transition.Enable);
  t.equal(emulateWords(20).indexOf('idle'), 17);
});

const WORDS_AROUND_DEAD_TIME = {
  forced: ['message', 'idle'],
  drop: ['idle', 'idle'],
  lowPriority: ['idle', 'idle'],
  wait: ['idle', 'message'],
};
for (const [mode, expected] of Object.entries(WORDS_AROUND_DEAD_TIME)) {
  t.test(`a ${mode} message in one bucket of dead time produces ${expected.join(', ')}`, async (t) => {
    const { group, emulateWords } = createGroup({ enabled: false });
    group.queueMessage(MessageMode[mode] | Transition.SlowUpdate);
    t.strictSame([...emulateWords(1, LINK_2), ...emulateWords(1)], expected);
  });
}

t.test('a low-priority message is sent only in a bucket with no selected pulse', async (t) => {
  const { group, emulateWords } = createGroup({}, 2);
  for (let index = 0; index < 2; index++) group.queueMessage(MessageMode.lowPriority | Transition.SlowUpdate);
  t.strictSame(emulateWords(2), ['accept', 'message']);
});

t.test('a merging group merges a SlowUpdate with an accept, and sends it alone otherwise', async (t) => {
  const { group, emulateWords } = createGroup({ merges: true }, 2);
  for (let index = 0; index < 2; index++) group.queueMessage(MessageMode.drop | Transition.SlowUpdate);
  t.strictSame(emulateWords(2), ['merged', 'message']);
  t.equal(group.count, 2);
});

t.test('a self-inhibited drop message increments the count and is not sent', async (t) => {
  const { group, emulateWords } = createGroup({ enabled: false, messagesInhibitThemselves: true });
  group.queueMessage(MessageMode.drop | Transition.SlowUpdate);
  group.queueMessage(Transition.SlowUpdate);
  t.strictSame(emulateWords(2), ['idle', 'message']);
  t.equal(group.count, 2);
});

t.test('a reset clears the counters, and suppresses words for L0Delay + 1 buckets', async (t) => {
  const { group, emulateWords } = createGroup({ delay: 1 });
  emulateWords(3);
  group.resetCounters();
  t.strictSame(emulateWords(3), ['idle', 'idle', 'accept']);
  t.hasStrict(getTotals(group), { count: 1, enabledBuckets: 1, accepts: 1 });
});

t.test('a programmable inhibit allows maxAccepts + 1 accepts in interval + 1 buckets', async (t) => {
  const { group, emulateWords } = createGroup({ inhibits: [{ index: 1, interval: 3, maxAccepts: 1 }] });
  t.strictSame(emulateWords(6), ['accept', 'accept', 'reject', 'reject', 'accept', 'accept']);
  t.equal(group.inhibitedInputsBySource[FIRST_PROGRAMMABLE_SOURCE + 1], 2);
});

t.test('the raw flag is set on the first accept after ClearReadout, and then every rawPeriod buckets', async (t) => {
  const { group, emulateInfos } = createGroup({ rawPeriod: 3 });
  group.queueMessage(Transition.Enable);
  t.equal(emulateInfos(2)[1] & WORD_RAW, 0);
  group.queueMessage(Transition.ClearReadout);
  const rawFlags = emulateInfos(5).map((info) => info & WORD_RAW);
  t.strictSame(rawFlags.slice(1), [WORD_RAW, 0, 0, WORD_RAW]);
});

for (const busy of [0, LINK_2]) {
  t.test(`skipBuckets matches decideBucket with busy mask ${busy}`, async (t) => {
    const reference = createGroup({}, 3);
    reference.emulateWords(10, busy);
    const { group } = createGroup({}, 3);
    t.equal(group.skipBuckets(1, 10, busy), 4);
    t.strictSame(getTotals(group), getTotals(reference.group));
    t.strictSame(group.inhibitedInputsBySource, reference.group.inhibitedInputsBySource);
  });
}

t.test('skipBuckets counts no inputs for a disabled or common group', async (t) => {
  t.equal(createGroup({ enabled: false }).group.skipBuckets(1, 10, 0), 0);
  t.equal(createGroup({ isCommon: true }).group.skipBuckets(1, 10, 0), 0);
});

t.test('runBurst matches decideBucket, and excludes endBucket', async (t) => {
  const reference = createGroup({}, 3);
  const infos = reference.emulateInfos(9).filter((info) => info !== IDLE);
  const { group } = createGroup({}, 3);
  const burst = new GroupBurst();
  group.runBurst(1, 10, burst);
  t.strictSame([...burst.infos.subarray(0, burst.decided)], infos);
  t.strictSame(getTotals(group), getTotals(reference.group));
});

const INHIBITS = [{ index: 0, interval: 1, maxAccepts: 0 }];
for (const [overrides, expected] of [
  [{}, Infinity],
  [{ stepEnd: 10, accepts: 4 }, 5],
  [{ stepEnd: 10, accepts: 10 }, Infinity],
  [{ stepEnd: 10, enabled: false }, Infinity],
  [{ isCommon: true }, 0],
  [{ inhibits: INHIBITS }, 0],
  [{ inhibits: INHIBITS, enabled: false }, Infinity],
]) {
  t.test(`maxBurstBuckets is ${expected} for ${JSON.stringify(overrides)}`, async (t) => {
    t.equal(createGroup(overrides).group.maxBurstBuckets, expected);
  });
}
