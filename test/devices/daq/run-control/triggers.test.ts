import t from 'tap';
import { Triggers } from '../../../../devices/daq/run-control/triggers.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

function createTriggers({ hasMargins = false } = {}) {
  const calls = [];
  const createSpy = (name) => async (_target, value) =>
    void calls.push(value === undefined ? name : `${name} ${value}`);
  const counts = { events: 3, missing: 1, outOfOrder: 1 };
  const hardware = {
    root: { tree: {} },
    plan: {},
    master: { setAcceptLimit: createSpy('limit'), setTriggers: createSpy('triggers') },
    sources: { readouts: [{ decoder: { counts } }], setMode() {} },
    sendTransition: async (name) => void calls.push(name),
    waitForDeadTimeEnd: async () => {},
  };
  const triggers = new Triggers(new VirtualClock('manual'), hardware);
  triggers.slowUpdates.sendSlowUpdate = createSpy('SlowUpdate');
  const margins = {
    enableTriggersAndOpenWindow: (enableTriggers) => enableTriggers(),
    waitForTrailingTrigger: createSpy('waitForTrailingTrigger'),
    recordTriggersDisabled() {},
    finishSampling() {},
    waitForPairing() {},
  };
  if (hasMargins) triggers.beginRun({ window: {}, absolute: { createMargins: () => margins } });
  return { triggers, calls, counts };
}

t.test('a counted step is complete at its quota of accepts, including lost frames', async (t) => {
  const { triggers, counts } = createTriggers();
  t.hasStrict(triggers, { isStepCounted: false, isStepComplete: false });
  triggers.beginStep({ quota: 2 });
  counts.events++;
  t.hasStrict(triggers, { isStepCounted: true, isStepComplete: false });
  counts.missing++;
  t.equal(triggers.isStepComplete, true);
});

for (const [hasMargins, slowUpdateHz, expected] of [
  [false, 1, ['limit 15', 'Enable', 'SlowUpdate', 'triggers true', 'triggers false', 'Disable']],
  [true, 0, ['limit', 'Enable', 'triggers true', 'waitForTrailingTrigger', 'triggers false', 'Disable']],
]) {
  t.test(`the order of a step ${hasMargins ? 'with margins' : 'with SlowUpdates'}`, async (t) => {
    const { triggers, calls } = createTriggers({ hasMargins });
    triggers.beginStep({ quota: 10 });
    await triggers.enable(slowUpdateHz, (error) => t.error(error));
    await triggers.disable();
    t.strictSame(calls, expected);
  });
}

t.test('with triggers off, disable only sends Disable', async (t) => {
  const { triggers, calls } = createTriggers({ hasMargins: true });
  await triggers.disable();
  t.strictSame(calls, ['Disable']);
});
