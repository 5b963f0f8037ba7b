import t from 'tap';
import { TimingSource } from '../../../../devices/blocks/xpm/timing-source.model.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';
import { selectEveryNthPulse } from '../../../support/block-models.ts';

const START_BUCKET = 1_000_001;
const PERIOD = 1000;

/** Returns a source whose group 0 accepts every PERIOD pulses, and a port on link 0 that logs each delivery. */
function createSource(portOverrides = {}, groupOverrides = {}) {
  const log = { prompt: 0, aligned: 0, counted: 0, burst: 0, buckets: 0 };
  const port = {
    getPauseMask: () => 0,
    getObservedGroups: () => 1,
    hasPendingWork: () => false,
    getBurstCapacity: () => 0,
    finishBucket() {},
    receivePromptWord: () => log.prompt++,
    receiveAlignedPulse: () => log.aligned++,
    countAccepts: (_: number, accepts: number) => (log.counted += accepts),
    countBuckets: (buckets: number) => (log.buckets += buckets),
    processBurst: ({ groups }) => (log.burst += groups[0].aligned),
    ...portOverrides,
  };
  const source = new TimingSource({ pulseIdBase: 0, secondsBase: 0 }, 2, START_BUCKET);
  const group = Object.assign(source.core.groups[0], { enabled: true }, groupOverrides);
  group.setSelection(selectEveryNthPulse(PERIOD));
  Object.assign(source.links[0], { port, pauseEnableMask: 1 });
  const runBuckets = (buckets: number) => source.runToBucket(source.bucket + buckets);
  return { source, group, log, runBuckets };
}

t.test('an observed group delivers each accept individually', async (t) => {
  const { log, runBuckets } = createSource();
  runBuckets(10 * PERIOD);
  t.strictSame(log, { prompt: 10, aligned: 10, counted: 0, burst: 0, buckets: 10 * PERIOD });
});

t.test('the accepts of an unobserved group are only counted', async (t) => {
  const { log, runBuckets } = createSource({ getObservedGroups: () => 0 });
  runBuckets(10 * PERIOD);
  t.hasStrict(log, { prompt: 0, counted: 10 });
});

t.test('a port with burst capacity receives its accepts in bursts', async (t) => {
  const { log, runBuckets } = createSource({ getBurstCapacity: () => Infinity });
  runBuckets(10 * PERIOD);
  t.hasStrict(log, { prompt: 0, burst: 10 });
});

t.test('with useFastPaths false, no bucket is skipped or batched', async (t) => {
  const { source, log, runBuckets } = createSource({ getObservedGroups: () => 0, getBurstCapacity: () => Infinity });
  source.useFastPaths = false;
  runBuckets(3 * PERIOD);
  t.hasStrict(log, { prompt: 3, counted: 0, burst: 0 });
});

t.test('a bucket in the past is ignored', async (t) => {
  const { source, log, runBuckets } = createSource();
  runBuckets(-5);
  t.strictSame([source.bucket, log.buckets], [START_BUCKET, 0]);
});

for (const [description, link, expectedRejects] of [
  ['a stuck link pauses its groups', { stuck: true }, 3],
  ['a link with no port pauses its groups', { port: undefined }, 3],
  ['a link does not pause a group outside pauseEnableMask', { stuck: true, pauseEnableMask: 2 }, 0],
]) {
  t.test(description, async (t) => {
    const { source, runBuckets } = createSource();
    Object.assign(source.links[0], link);
    runBuckets(3 * PERIOD);
    t.equal(source.rejects[0], expectedRejects);
  });
}

t.test('accepts resume when the pause ends', async (t) => {
  let pauseMask = 1;
  const { group, runBuckets } = createSource({ getPauseMask: () => pauseMask });
  runBuckets(2 * PERIOD);
  pauseMask = 0;
  runBuckets(3 * PERIOD);
  t.strictSame([group.inhibitedInputs, group.accepts], [2, 3]);
});

t.test('onStepEnd is called once, at the accept that reaches stepEnd', async (t) => {
  const { source, group, runBuckets } = createSource({ getObservedGroups: () => 0 }, { stepEnd: 2 });
  const acceptCounts: number[] = [];
  source.onStepEnd = () => acceptCounts.push(group.accepts);
  runBuckets(5 * PERIOD);
  t.strictSame(acceptCounts, [2]);
});

t.test('onMessage is called for messages, and not for accepts', async (t) => {
  const { source, runBuckets } = createSource();
  const messages: number[][] = [];
  source.onMessage = (group, header) => messages.push([group, header]);
  source.core.groups[3].queueMessage(Transition.Enable);
  runBuckets(PERIOD);
  t.strictSame(messages, [[3, Transition.Enable]]);
});

t.test('the alignment is 100 buckets, unless an L0Delay exceeds 99', async (t) => {
  const { source, runBuckets } = createSource({}, { delay: 90 });
  runBuckets(1);
  t.equal(source.getAlignmentBuckets(0), 9);
  source.core.groups[1].delay = 110;
  runBuckets(1);
  t.equal(source.getAlignmentBuckets(0), 20);
});

t.test('no bucket is idle until an observed word is aligned', async (t) => {
  const { source, runBuckets } = createSource();
  runBuckets(100);
  t.equal(source.getIdleBuckets(), 0);
  runBuckets(1);
  t.equal(source.getIdleBuckets(), PERIOD - 104);
});

t.test('no bucket is idle during the interval of a programmable inhibit', async (t) => {
  const inhibits = [{ index: 0, interval: 300, maxAccepts: 0 }];
  const { source, runBuckets } = createSource({ getObservedGroups: () => 0 }, { inhibits });
  runBuckets(300);
  t.equal(source.getIdleBuckets(), 0);
  runBuckets(1);
  t.equal(source.getIdleBuckets(), PERIOD - 304);
});

t.test('no bucket is idle for one alignment period after an L0Delay increases', async (t) => {
  const { source, group, runBuckets } = createSource({}, { enabled: false });
  runBuckets(1);
  t.equal(source.getIdleBuckets(), Infinity);
  group.delay = 1;
  runBuckets(100);
  t.equal(source.getIdleBuckets(), 0);
  runBuckets(1);
  t.equal(source.getIdleBuckets(), Infinity);
});

t.test('no bucket is idle while a port has pending work', async (t) => {
  t.equal(createSource({ hasPendingWork: () => true }, { enabled: false }).source.getIdleBuckets(), 0);
});

t.test('a paused group is idle indefinitely', async (t) => {
  t.equal(createSource({ getPauseMask: () => 1 }).source.getIdleBuckets(), Infinity);
});

t.test('a common group receives the accepts of an unobserved group', async (t) => {
  const { source, runBuckets } = createSource({ getObservedGroups: () => 0 });
  const common = Object.assign(source.core.groups[1], { enabled: true, isCommon: true, coupled: 1, delay: 1 });
  runBuckets(5 * PERIOD);
  t.equal(common.accepts, 5);
});

t.test('a paused group counts rejects, and delivers nothing, at a port with burst capacity', async (t) => {
  const { source, log, runBuckets } = createSource({ getPauseMask: () => 1, getBurstCapacity: () => Infinity });
  runBuckets(3 * PERIOD);
  t.strictSame([source.rejects[0], log.burst, log.prompt], [3, 0, 0]);
});

t.test('a reject in an individually emulated bucket is counted, and is not delivered', async (t) => {
  const { source, log, runBuckets } = createSource({ getPauseMask: () => 1 });
  source.useFastPaths = false;
  runBuckets(3 * PERIOD);
  t.strictSame([source.rejects[0], log.prompt], [3, 0]);
});

t.test('a message is delivered individually to a port with burst capacity', async (t) => {
  const { group, log, runBuckets } = createSource({ getBurstCapacity: () => Infinity });
  runBuckets(PERIOD / 2);
  group.queueMessage(Transition.Enable);
  runBuckets(3 * PERIOD);
  t.hasStrict(log, { prompt: 1, aligned: 1, burst: 4 });
});

t.test('no bucket is idle until the last accept of a burst is aligned', async (t) => {
  const { source, runBuckets } = createSource({ getBurstCapacity: () => Infinity });
  runBuckets(PERIOD + 100);
  t.equal(source.getIdleBuckets(), 0);
  runBuckets(1);
  t.equal(source.getIdleBuckets(), PERIOD - 104);
});
