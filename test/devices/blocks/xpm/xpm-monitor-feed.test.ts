import t from 'tap';
import { Interval, getMonitorFeed, getStatusLane } from '../../../../devices/blocks/xpm/xpm-monitor-feed.ts';
import { BUCKETS_PER_SECOND } from '../../../../devices/timing/buckets.ts';
import { FIRST_PROGRAMMABLE_SOURCE, INHIBIT_SOURCES, MESSAGE_SOURCE } from '../../../../devices/timing/xpm-status.ts';
import { openEmulatedBoards } from '../../../support/emulated-rig.ts';

/** A packet with one group and two links. `sources` has the inhibited buckets by source index. */
function createPacket(seconds: number, totals = {}, sources = {}) {
  const inhibitedBucketsBySource = Object.assign(new Uint32Array(INHIBIT_SOURCES), sources);
  const group = { enabledBuckets: 0, inhibitedBuckets: 0, inputs: 0, accepts: 0, inhibitedBucketsBySource, ...totals };
  return { seconds, nanoseconds: 0, groups: [group], links: [{ remoteId: 0 }, { remoteId: 0xf100_0001 }] };
}

const getDeadTimeCause = (sources) => new Interval(createPacket(0), createPacket(1, {}, sources)).getDeadTimeCause(0);

t.test('a rate is the counter difference per second', async (t) => {
  t.equal(
    new Interval(createPacket(10, { accepts: 100 }), createPacket(12, { accepts: 400 })).getGroupRate(0, 'accepts'),
    150,
  );
});

t.test('rates and fractions are 0 if the timestamp does not advance', async (t) => {
  const interval = new Interval(createPacket(1), createPacket(1, { accepts: 5 }, { 0: 5 }));
  t.equal(interval.getGroupRate(0, 'accepts'), 0);
  t.equal(interval.getLinkDeadTime(0), 0);
});

t.test('after a group reset, counters are measured from 0', async (t) => {
  const previous = createPacket(0, { enabledBuckets: 900, inputs: 10 });
  t.equal(new Interval(previous, createPacket(1, { enabledBuckets: 50, inputs: 40 })).getGroupRate(0, 'inputs'), 40);
});

t.test('dead time is the inhibited fraction of the enabled buckets', async (t) => {
  const previous = createPacket(0, { enabledBuckets: 100, inhibitedBuckets: 90 });
  t.equal(new Interval(previous, createPacket(1, { enabledBuckets: 500, inhibitedBuckets: 190 })).getDeadTime(0), 0.25);
});

t.test('a disabled group has no dead time, but has an inhibited fraction', async (t) => {
  const interval = new Interval(createPacket(0), createPacket(1, {}, { 1: 1000 }));
  t.equal(interval.getDeadTime(0), 0);
  t.equal(interval.getInhibitedFraction(0), 1000 / BUCKETS_PER_SECOND);
});

t.test('a source counter that wraps at 2^32 continues', async (t) => {
  const interval = new Interval(createPacket(0, {}, { 0: 2 ** 32 - 10 }), createPacket(1, {}, { 0: 20 }));
  t.equal(interval.getLinkDeadTime(0), 30 / BUCKETS_PER_SECOND);
});

t.test('a small decrease of a source counter is a reset', async (t) => {
  const interval = new Interval(createPacket(0, {}, { 0: 500 }), createPacket(1, {}, { 0: 20 }));
  t.equal(interval.getLinkDeadTime(0), 20 / BUCKETS_PER_SECOND);
});

t.test('link dead time is limited to 1', async (t) => {
  t.equal(new Interval(createPacket(0), createPacket(1, {}, { 0: 2e6 })).getLinkDeadTime(0), 1);
});

t.test('the cause is the source with the most inhibited buckets', async (t) => {
  t.equal(getDeadTimeCause({}), '');
  t.equal(getDeadTimeCause({ 0: 9, 1: 5 }), 'link 0');
  t.equal(getDeadTimeCause({ 0: 5, 1: 9 }), 'link 1 (encoder)');
  t.equal(getDeadTimeCause({ [MESSAGE_SOURCE]: 1 }), 'messages');
  t.equal(getDeadTimeCause({ [FIRST_PROGRAMMABLE_SOURCE]: 1 }), 'inhibit 0');
});

t.test('the stream stays open until the last listener unsubscribes', async (t) => {
  const calls: string[] = [];
  const stream = { receive() {}, close: async () => calls.push('close') };
  async function openStream() {
    calls.push('open');
    return stream;
  }
  const feed = getMonitorFeed({ device: {}, board: { type: 'xpm', openStream } });
  const unsubscribeFirst = await feed.subscribe(() => {});
  const unsubscribeSecond = await feed.subscribe(() => {});
  await unsubscribeFirst();
  t.strictSame(calls, ['open']);
  await unsubscribeSecond();
  t.strictSame(calls, ['open', 'close']);
});

t.test('a stream that failed to open is opened again by the next subscriber', async (t) => {
  const results = [() => Promise.reject(new Error('busy')), async () => ({ receive() {} })];
  const feed = getMonitorFeed({ device: {}, board: { type: 'xpm', openStream: () => results.shift()() } });
  await t.rejects(
    feed.subscribe(() => {}),
    /busy/,
  );
  await t.resolves(feed.subscribe(() => {}));
});

t.test('only the ATCA XPM sends its status on lane 1', async (t) => {
  t.strictSame([{ type: 'xpm' }, { type: 'xpm-atca' }].map(getStatusLane), [0, 1]);
});

t.test('a subscriber receives monitor packets, and no other status', async (t) => {
  const { roots, clock } = await openEmulatedBoards(t, ['xpm']);
  const { Monitor: device, XpmApp: app } = roots[0].XPM;
  await app.setAll({ monStreamPeriod: 10_416_667, stepEnd0: 1, stepGroup0: 1, 'Group[0].Rate': '1kHz' });
  const kinds: string[] = [];
  const feed = getMonitorFeed({ device, board: device.board, clock });
  const unsubscribe = await feed.subscribe(({ kind }) => kinds.push(kind));
  await app.groupL0Enable.set(1);
  await clock.sleep(250);
  await unsubscribe();
  t.strictSame(kinds, ['monitor', 'monitor']);
});
