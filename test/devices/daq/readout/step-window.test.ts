import t from 'tap';
import { StepWindow } from '../../../../devices/daq/readout/step-window.ts';
import { createEvents } from './batches.ts';

/** Two sources, and a step of `quota` events that are at least 10 pulses apart. */
function createSources(quota) {
  const window = new StepWindow(10, () => {});
  const passed = [[], []];
  const filters = passed.map((pulseIds, source) =>
    window.createFilter(source, {
      events: ({ pulseId, count }) => void pulseIds.push(...pulseId.subarray(0, count)),
      transition() {},
    }),
  );
  void filters[0].transition({ name: 'BeginStep', pulseId: 1, quota });
  const sendEvents = (source, ...pulseIds) => filters[source].events(createEvents(pulseIds));
  return { window, passed, sendEvents };
}

t.test('the window opens after the last event that any source has discarded', async (t) => {
  const { window, passed, sendEvents } = createSources();
  await sendEvents(1, 10, 20, 30);
  window.open(15);
  await sendEvents(0, 10, 20, 30, 40);
  await sendEvents(1, 40);
  t.strictSame(passed, [[40], [40]]);
});

t.test('the window closes after the last event that any source has passed', async (t) => {
  const { window, passed, sendEvents } = createSources();
  window.open(0);
  await sendEvents(1, 10, 20);
  window.close(15);
  await sendEvents(0, 10, 20, 30);
  t.strictSame(passed, [
    [10, 20],
    [10, 20],
  ]);
});

t.test('a source that is ahead waits for the end of the step, also after dead time', async (t) => {
  const { window, passed, sendEvents } = createSources(3);
  window.open(5);
  const waiting = sendEvents(1, 10, 20, 30, 40, 50, 60);
  t.strictSame(passed[1], []);
  await sendEvents(0, 10, 40, 50, 60);
  await waiting;
  t.strictSame(passed, [
    [10, 40, 50],
    [10, 20, 30, 40, 50],
  ]);
  t.equal(window.isComplete, true);
});

t.test('both bounds are inclusive, and a second open is ignored', async (t) => {
  const { window, passed, sendEvents } = createSources();
  window.open(20);
  window.open(30);
  window.close(40);
  await sendEvents(0, 19, 20, 40, 41);
  t.strictSame(passed[0], [20, 40]);
});

t.test('a batch outside the window is not forwarded', async (t) => {
  const filter = new StepWindow(10, () => {}).createFilter(0, { events: () => 'forwarded' });
  t.equal(filter.events(createEvents([10])), undefined);
});

t.test('a source does not wait for events up to the earliest possible end of the step', async (t) => {
  const { window, passed, sendEvents } = createSources(3);
  window.open(100);
  t.equal(sendEvents(1, 120), undefined);
  const pending = sendEvents(1, 121);
  t.strictSame(passed[1], [120]);
  window.release();
  await pending;
  t.strictSame(passed[1], [120, 121]);
});

t.test('onComplete is called once, at the last event of the quota', async (t) => {
  const completions = [];
  const window = new StepWindow(10, () => completions.push(window.lastPulseId));
  const filter = window.createFilter(0, { events() {}, transition() {} });
  await filter.transition({ name: 'BeginStep', pulseId: 1, quota: 2 });
  window.open(0);
  for (const pulseIds of [[10], [20, 30], [40]]) await filter.events(createEvents(pulseIds));
  t.strictSame(completions, [20]);
});

for (const [source, expected] of [
  [0, [30]],
  [1, []],
]) {
  t.test(`a transition of source ${source} ${source ? 'does not unblock' : 'unblocks'} a waiting source`, async (t) => {
    const { window, passed, sendEvents } = createSources(1);
    window.open(10);
    void sendEvents(1, 30);
    await window.createFilter(source, { transition() {} }).transition({ name: 'SlowUpdate', pulseId: 29 });
    t.strictSame(passed[1], expected);
  });
}

t.test('only the BeginStep of source 0 sets the quota', async (t) => {
  const { window, passed, sendEvents } = createSources(1);
  await window.createFilter(1, { transition() {} }).transition({ name: 'BeginStep', pulseId: 1, quota: 5 });
  await window.createFilter(0, { transition() {} }).transition({ name: 'Enable', pulseId: 2 });
  window.open(0);
  await sendEvents(0, 10, 20);
  t.strictSame(passed[0], [10]);
});

t.test('after the step is complete, no source waits', async (t) => {
  const { window, passed, sendEvents } = createSources(1);
  window.open(0);
  await sendEvents(0, 10);
  t.equal(sendEvents(1, 10, 20), undefined);
  t.strictSame(passed[1], [10]);
});
