import t from 'tap';
import {
  SlowUpdateTimer,
  selectCollisionPolicy,
  getSlowUpdateHeader,
} from '../../../../devices/daq/run-control/slow-updates.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const createBoard = (name, canMerge) => ({ name, layout: { name }, canMerge: async () => canMerge });
const selectPolicy = (requested, masterMerges, receiverMerges, canYield = true) =>
  selectCollisionPolicy(requested, { ...createBoard('Xpm', masterMerges), canYield }, [
    createBoard('Probe', receiverMerges),
  ]);

t.test('only yield sends a low-priority message', async (t) => {
  t.strictSame(['merge', 'preempt', 'yield'].map(getSlowUpdateHeader), [0x08a, 0x08a, 0x10a]);
});

t.test('if every board can merge, auto selects merge and any other policy is kept', async (t) => {
  for (const [requested, policy] of Object.entries({
    auto: 'merge',
    merge: 'merge',
    preempt: 'preempt',
    yield: 'yield',
  })) {
    t.strictSame(await selectPolicy(requested, true, true), { policy, note: '' });
  }
});

t.test('stock boards are named, and make auto select preempt', async (t) => {
  t.match((await selectPolicy('auto', true, false)).note, /^Probe has stock firmware.* the policy is preempt/);
  await t.rejects(selectPolicy('merge', false, false), /cannot merge: Xpm and Probe have stock firmware/);
});

t.test('a master with no low-priority messages supports preempt, and not yield', async (t) => {
  t.equal((await selectPolicy('preempt', false, false, false)).policy, 'preempt');
  await t.rejects(selectPolicy('yield', false, false, false), /no low-priority messages/);
});

t.test('a boolean is recorded as a number, and a failed read as undefined', async (t) => {
  const timer = new SlowUpdateTimer(new VirtualClock('manual'), async () => {});
  const readings = [{ value: true }, { value: 'On' }, { value: 3, error: new Error() }];
  timer.nodes = [
    { tree: { read: async () => readings.map((reading, index) => ({ ...reading, node: { path: `N${index}` } })) } },
  ];
  await timer.sendSlowUpdate();
  t.strictSame(timer.values, { N0: 1, N1: 'On', N2: undefined });
});

t.test('the timer sends at its rate until it is stopped', async (t) => {
  const clock = new VirtualClock('manual');
  const timesMs = [];
  const timer = new SlowUpdateTimer(clock, async () => void timesMs.push(clock.nowMs()));
  timer.start(10, (error) => t.error(error));
  await clock.advance(250);
  await timer.stop();
  await clock.advance(250);
  t.strictSame(timesMs, [100, 200]);
});

t.test('a rate of 0 sets no timer', async (t) => {
  const clock = new VirtualClock('manual');
  const listCalls = t.capture(clock, 'after');
  new SlowUpdateTimer(clock, async () => {}).start(0, (error) => t.error(error));
  t.strictSame(listCalls(), []);
});
