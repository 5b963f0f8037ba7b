import t from 'tap';
import { TriggerBufferModel } from '../../../../devices/blocks/trigger-buffer/trigger-buffer.model.ts';
import { triggerBuffer } from '../../../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { GroupBurst } from '../../../../devices/blocks/xpm/burst.model.ts';
import { TICKS_PER_BUCKET, TRIGGER_LINE_DEPTH } from '../../../../devices/timing/buckets.ts';
import { WORD_L1_ACCEPT, WORD_MERGED, encodeMessageInfo } from '../../../../devices/timing/partition-word.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';
import { ACCEPT_INFO, createAlignedPulse, createRegisters } from '../../../support/block-models.ts';

const HEADER_DEPTH = 36;
const OUTPUT_STAGE_DEPTH = 5;
const ENABLE_INFO = encodeMessageInfo(Transition.Enable, 0);
const CLEAR_READOUT_INFO = encodeMessageInfo(Transition.ClearReadout, 0);

function createBuffer(settings = {}) {
  const fixture = createRegisters(triggerBuffer);
  const buffer = new TriggerBufferModel(fixture.block, fixture.registers);
  const triggerBuckets: number[] = [];
  buffer.onTrigger = (bucket) => triggerBuckets.push(bucket);
  fixture.writeFields({ MasterEnable: 1, ...settings });
  function receiveWords(info: number, count = 1): void {
    for (let index = 0; index < count; index++) buffer.receiveAlignedPulse(createAlignedPulse({ 0: info }));
  }
  return { ...fixture, buffer, triggerBuckets, receiveWords };
}

t.test('a trigger fires TriggerDelay after its word', async (t) => {
  const { buffer, triggerBuckets } = createBuffer({ TriggerDelay: 2 * TICKS_PER_BUCKET });
  buffer.receivePromptWord(0, ACCEPT_INFO, 0, 10);
  buffer.finishBucket(11);
  t.strictSame(triggerBuckets, []);
  buffer.finishBucket(12);
  t.strictSame(triggerBuckets, [12]);
});

t.test('triggers beyond the depth of the delay line are counted and dropped', async (t) => {
  const { buffer, readField } = createBuffer();
  for (let bucket = 0; bucket < 40; bucket++) buffer.receivePromptWord(0, ACCEPT_INFO, 0, bucket);
  t.strictSame([readField('TriggerCount'), buffer.pendingTriggerCount], [40, TRIGGER_LINE_DEPTH]);
});

for (const settings of [{ MasterEnable: 0 }, { TriggerSource: 1 }, { Partition: 1 }]) {
  t.test(`the words of group 0 are ignored with ${JSON.stringify(settings)}`, async (t) => {
    const { buffer, readField, receiveWords } = createBuffer(settings);
    buffer.receivePromptWord(0, ACCEPT_INFO, 0, 0);
    receiveWords(ACCEPT_INFO);
    receiveWords(ENABLE_INFO);
    t.strictSame(['TriggerCount', 'L0Count', 'TransitionCount'].map(readField), [0, 0, 0]);
    t.equal(buffer.headers.length, 0);
  });
}

t.test('a transition produces a header, but no trigger or timing message', async (t) => {
  const { buffer, readField, receiveWords } = createBuffer();
  buffer.receivePromptWord(0, ENABLE_INFO, 0, 0);
  receiveWords(ENABLE_INFO);
  t.strictSame(['TriggerCount', 'L0Count', 'TransitionCount'].map(readField), [0, 0, 1]);
  t.strictSame([buffer.headers.length, buffer.messages.length], [1, 0]);
});

t.test('L1 accepts and rejects are counted separately', async (t) => {
  const { readField, receiveWords } = createBuffer();
  receiveWords(ACCEPT_INFO, 2);
  receiveWords(ACCEPT_INFO & ~WORD_L1_ACCEPT);
  t.strictSame(['L0Count', 'L1AcceptCount', 'L1RejectCount'].map(readField), [3, 2, 1]);
});

t.test('buckets are counted only while the buffer is enabled', async (t) => {
  const { buffer, readField, writeFields } = createBuffer();
  buffer.countBuckets(5);
  writeFields({ MasterEnable: 0 });
  buffer.countBuckets(7);
  t.equal(readField('XpmMessageCount'), 5);
});

t.test('the pause starts at PauseThreshold headers beyond the output stage', async (t) => {
  const { readField, receiveWords } = createBuffer({ PauseThreshold: 3 });
  receiveWords(ACCEPT_INFO, OUTPUT_STAGE_DEPTH + 2);
  t.strictSame(['FifoWrCnt', 'XpmPause'].map(readField), [2, 0]);
  receiveWords(ACCEPT_INFO);
  t.strictSame(['FifoWrCnt', 'XpmPause'].map(readField), [3, 1]);
});

t.test('an overflow requests a pause until ClearReadout, even after FifoReset', async (t) => {
  const { buffer, readField, writeFields, receiveWords } = createBuffer();
  receiveWords(ACCEPT_INFO, HEADER_DEPTH);
  t.equal(readField('XpmOverflow'), 0);
  receiveWords(ACCEPT_INFO);
  writeFields({ FifoReset: 1 });
  t.strictSame([readField('XpmOverflow'), buffer.isPauseRequested], [1, true]);
  receiveWords(CLEAR_READOUT_INFO);
  t.strictSame([readField('XpmOverflow'), buffer.isPauseRequested], [0, false]);
});

t.test('ClearReadout keeps the oldest header, and applies to a disabled buffer', async (t) => {
  const { buffer, writeFields, receiveWords } = createBuffer();
  receiveWords(ACCEPT_INFO, 3);
  writeFields({ MasterEnable: 0 });
  receiveWords(CLEAR_READOUT_INFO);
  t.strictSame([buffer.headers.length, buffer.messages.length], [1, 0]);
});

t.test("stock firmware omits the merge bit, and lists another group's message in an event", async (t) => {
  const { buffer } = createBuffer();
  buffer.isStockFirmware = true;
  buffer.receiveAlignedPulse(createAlignedPulse({ 0: ACCEPT_INFO | WORD_MERGED, 1: ENABLE_INFO }));
  const { words } = buffer.headers;
  t.strictSame([words[1] >>> 24, words[4] & 0xffff], [Transition.L1Accept, 0b11]);
});

t.test('the repeatsTimestamp fault affects only counts that are multiples of 16', async (t) => {
  const { buffer } = createBuffer();
  buffer.faults.repeatsTimestamp = true;
  const timestamps = [15, 16, 17].map((count) => {
    buffer.receiveAlignedPulse(createAlignedPulse({ 0: ACCEPT_INFO }, { nanoseconds: count, counts: [count] }));
    return buffer.headers.words[buffer.headers.shift() + 2];
  });
  t.strictSame(timestamps, [15, 15, 17]);
});

t.test('isPassThrough requires a delay shorter than the delay line', async (t) => {
  const isPassThrough = (buckets: number) =>
    createBuffer({ TriggerDelay: buckets * TICKS_PER_BUCKET }).buffer.isPassThrough;
  t.strictSame([TRIGGER_LINE_DEPTH - 1, TRIGGER_LINE_DEPTH].map(isPassThrough), [true, false]);
});

t.test('isPassThrough is false until the triggers queued before a settings change have fired', async (t) => {
  const { buffer, writeFields } = createBuffer();
  buffer.finishBucket(0);
  buffer.receivePromptWord(0, ACCEPT_INFO, 0, 1);
  writeFields({ TriggerDelay: 0 });
  t.equal(buffer.isPassThrough, false);
  buffer.finishBucket(1);
  t.equal(buffer.isPassThrough, true);
  buffer.receivePromptWord(0, ACCEPT_INFO, 0, 2);
  buffer.finishBucket(2);
  t.equal(buffer.isPassThrough, true);
});

t.test('a burst fires the triggers due before endBucket, and queues the others', async (t) => {
  const { buffer, readField, triggerBuckets } = createBuffer({ TriggerDelay: 2 * TICKS_PER_BUCKET });
  const burst = Object.assign(new GroupBurst(), { decided: 3, aligned: 1 });
  burst.buckets.set([10, 17, 18]);
  burst.infos.fill(ACCEPT_INFO);
  burst.headers[5] = 7;
  t.equal(buffer.processBurst({ firstBucket: 10, endBucket: 20, groups: [burst] }), burst);
  t.strictSame(triggerBuckets, [12, 19]);
  t.strictSame([buffer.pendingTriggerCount, readField('TriggerCount'), readField('L0Count')], [1, 3, 1]);
  t.equal(readField('LastPartitionWord0') >>> 16, 7);
});

t.test('a disabled buffer ignores a burst', async (t) => {
  const { buffer, triggerBuckets } = createBuffer({ MasterEnable: 0 });
  const burst = Object.assign(new GroupBurst(), { decided: 1, aligned: 1 });
  t.equal(buffer.processBurst({ firstBucket: 0, endBucket: 20, groups: [burst] }), undefined);
  t.strictSame(triggerBuckets, []);
});

t.test('isStockFirmware can be set and cleared', async (t) => {
  const { buffer } = createBuffer();
  for (const isStock of [true, false]) {
    buffer.isStockFirmware = isStock;
    t.equal(buffer.isStockFirmware, isStock);
  }
});

t.test('LastPartitionWord0 changes only with a word of group 0', async (t) => {
  const { buffer, readField } = createBuffer();
  buffer.receiveAlignedPulse(createAlignedPulse({ 0: ACCEPT_INFO }, { counts: [7] }));
  buffer.receiveAlignedPulse(createAlignedPulse({ 1: ACCEPT_INFO }));
  buffer.processBurst({ firstBucket: 0, endBucket: 20, groups: [new GroupBurst()] });
  t.equal(readField('LastPartitionWord0'), (7 << 16) | ACCEPT_INFO);
});

t.test('an accept queues a timing message', async (t) => {
  const { buffer, receiveWords } = createBuffer();
  receiveWords(ACCEPT_INFO, 2);
  t.equal(buffer.messages.length, 2);
});

t.test('the missesClearReadout fault keeps the headers', async (t) => {
  const { buffer, receiveWords } = createBuffer();
  buffer.faults.missesClearReadout = true;
  receiveWords(ACCEPT_INFO, 3);
  receiveWords(CLEAR_READOUT_INFO);
  t.equal(buffer.headers.length, 3);
});

t.test('timestamps do not repeat without the fault', async (t) => {
  const { buffer } = createBuffer();
  buffer.receiveAlignedPulse(createAlignedPulse({ 0: ACCEPT_INFO }, { nanoseconds: 9, counts: [16] }));
  t.equal(buffer.headers.words[buffer.headers.shift() + 2], 9);
});
