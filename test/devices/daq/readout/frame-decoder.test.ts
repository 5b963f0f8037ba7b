import t from 'tap';
import { Events, RepeatedTransition } from '../../../../devices/daq/readout/events.ts';
import { FrameDecoder } from '../../../../devices/daq/readout/frame-decoder.ts';
import { NS_PER_SECOND } from '../../../../devices/timing/buckets.ts';
import { CONTROL_ERROR } from '../../../../devices/timing/event-header.ts';
import { COUNT_MASK } from '../../../../devices/timing/partition-word.ts';
import { CONTROL_MERGED } from '../../../../devices/timing/slow-update-and-l1.ts';
import { HEADER_DECODER, createHeaderFrames, listPulseIds } from './batches.ts';

const RUN_GROUPS = 0b11;
const UNKNOWN_TRANSITION_ID = 11;

/** `summary` has the pulse ids of each emitted batch, and the name of each emitted transition. */
function decodeHeaders(...headers) {
  const items = [];
  const decoder = new FrameDecoder({ payload: HEADER_DECODER, group: 0, groups: RUN_GROUPS }, (item) =>
    items.push(item),
  );
  decoder.decode(createHeaderFrames(...headers));
  const summary = items.map((item) => (item instanceof Events ? listPulseIds(item) : item.name));
  return { decoder, items, summary, counts: decoder.counts };
}

t.test('a transition is emitted between the events before and after it', async (t) => {
  const slowUpdate = { pulseId: 7, name: 'SlowUpdate', groups: RUN_GROUPS };
  const { summary, counts } = decodeHeaders({ pulseId: 5 }, { pulseId: 6 }, slowUpdate, { pulseId: 8 });
  t.strictSame(summary, [[5, 6], 'SlowUpdate', [8]]);
  t.hasStrict(counts, { events: 3, slowUpdates: 1, merged: 0, jumps: 0, errorFlags: 0, unexpectedTransitions: 0 });
});

for (const [previousCount, count, expected] of [
  [0, 4, { jumps: 1, missing: 3 }],
  [9, 2, { jumps: 1, missing: 0 }],
  [COUNT_MASK, 0, { jumps: 0, missing: 0 }],
]) {
  t.test(`the count ${count} after ${previousCount} indicates ${expected.missing} missing frames`, async (t) => {
    t.hasStrict(decodeHeaders({ pulseId: 1, count: previousCount }, { pulseId: 2, count }).counts, expected);
  });
}

for (const [fault, header] of Object.entries({
  'the same pulse id': { pulseId: 5, nanoseconds: 6 },
  'the same timestamp': { pulseId: 6, nanoseconds: 5 },
  'an earlier second': { pulseId: 6, seconds: 0 },
  '10^9 nanoseconds': { pulseId: 6, nanoseconds: NS_PER_SECOND },
})) {
  t.test(`a header with ${fault} is discarded`, async (t) => {
    const { summary, counts } = decodeHeaders({ pulseId: 5 }, header);
    t.strictSame([summary, counts.outOfOrder], [[[5]], 1]);
  });
}

t.test('the nanoseconds may decrease in the next second', async (t) => {
  t.strictSame(decodeHeaders({ pulseId: 5 }, { pulseId: 6, seconds: 2, nanoseconds: 0 }).summary, [[5, 6]]);
});

t.test("a header without the receiver's group bit is discarded", async (t) => {
  const { summary, counts } = decodeHeaders({ pulseId: 5, groups: 0b10 });
  t.strictSame([summary, counts.wrongGroup], [[], 1]);
});

t.test('an error flag is counted, and its event is kept', async (t) => {
  const { summary, counts } = decodeHeaders({ pulseId: 5, control: CONTROL_ERROR });
  t.strictSame([summary, counts.errorFlags], [[[5]], 1]);
});

t.test('an unknown transition id is a bad frame', async (t) => {
  const { summary, counts } = decodeHeaders({ pulseId: 5, id: UNKNOWN_TRANSITION_ID });
  t.strictSame([summary, counts.badFrames], [[], 1]);
});

t.test('a merged SlowUpdate follows its L1Accept by 1 ns', async (t) => {
  const merged = { pulseId: 5, control: CONTROL_MERGED, groups: (RUN_GROUPS << 8) | 1 };
  const { summary, items, counts } = decodeHeaders(merged, { pulseId: 6 });
  t.strictSame(summary, [[5], 'SlowUpdate', [6]]);
  t.hasStrict(items[1], { pulseId: 5, seconds: 1, nanoseconds: 6, merged: true });
  t.equal(counts.merged, 1);
});

t.test("a SlowUpdate's offset carries into the seconds", async (t) => {
  const { items } = decodeHeaders({
    pulseId: 5,
    name: 'SlowUpdate',
    groups: RUN_GROUPS,
    nanoseconds: NS_PER_SECOND - 1,
  });
  t.hasStrict(items[0], { seconds: 2, nanoseconds: 0 });
});

t.test('a SlowUpdate of only some groups is discarded', async (t) => {
  const { summary, counts } = decodeHeaders({ pulseId: 5, name: 'SlowUpdate', groups: 1 });
  t.strictSame([summary, counts.partialSlowUpdates], [[], 1]);
});

t.test('a transition in the next bucket with the same name is a repeat', async (t) => {
  const { items, counts } = decodeHeaders({ pulseId: 5, name: 'Enable' }, { pulseId: 6, name: 'Enable' });
  t.strictSame(items[1], new RepeatedTransition('Enable', 6));
  t.hasStrict(counts, { repeatedTransitions: 1, unexpectedTransitions: 0 });
});

t.test('out-of-order items are emitted, and the first fault is kept', async (t) => {
  const { summary, counts } = decodeHeaders(
    { pulseId: 1, name: 'Disable' },
    { pulseId: 2 },
    { pulseId: 3, name: 'EndRun' },
  );
  t.strictSame(summary, ['Disable', [2], 'EndRun']);
  t.equal(counts.unexpectedTransitions, 2);
  t.equal(counts.firstOrderFault, 'At pulse 2, Disable is followed by Enable or EndStep, not L1Accept');
});

t.test('restart accepts an earlier pulse id and any count', async (t) => {
  const { decoder, counts } = decodeHeaders({ pulseId: 50 });
  decoder.restart();
  decoder.decode(createHeaderFrames({ pulseId: 5 }));
  t.hasStrict(counts, { events: 2, jumps: 0, outOfOrder: 0 });
});

t.test('the pool keeps four batches', async (t) => {
  const { decoder } = decodeHeaders();
  const batches = Array.from({ length: 5 }, () => new Events());
  for (const batch of batches) decoder.recycleBatch(batch);
  decoder.decode(createHeaderFrames({ pulseId: 5 }));
  t.equal(decoder.events, batches[3]);
});
