import t from 'tap';
import { Run } from '../../../../devices/daq/run-control/run.ts';
import { Subscriptions } from '../../../../devices/daq/subscriptions.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { createEvents, listPulseIds } from '../readout/batches.ts';

const MAIN = { group: 0, spacing: 1, rate: { hz: 1000, spacing: 1 } };

/** Source 0 is in the main group, and source 1 in group 1. */
function createRun({ otherRateHz = 10, main = MAIN, detector = {}, absolute } = {}) {
  const groups = [main, { group: 1, rate: { hz: otherRateHz } }];
  const receivers = groups.map((groupPlan) => ({
    name: `S${groupPlan.group}`,
    group: groupPlan.group,
    groupPlan,
    definition: { hasPosition: groupPlan === main },
  }));
  const subscriptions = new Subscriptions(2);
  const batches = [[], []];
  for (const source of [0, 1])
    subscriptions.addConsumer(source, { events: (batch) => void batches[source].push(listPulseIds(batch)) });
  const run = new Run({
    clock: new VirtualClock('manual'),
    plan: { main, groups, receivers },
    subscriptions,
    absolute,
    detectors: [detector, {}],
  });
  const sendTransition = (transition) => Promise.all(run.inputs.map(async (input) => input.transition(transition)));
  return { run, subscriptions, batches, sendTransition };
}

t.test("events past a step's quota are discarded, in the main group only", async (t) => {
  const { run, batches, sendTransition } = createRun();
  await sendTransition({ name: 'BeginStep', pulseId: 1, quota: 3 });
  await sendTransition({ name: 'Enable', pulseId: 2 });
  for (const pulseIds of [[3, 4], [5, 6], [7]])
    for (const input of run.inputs) await input.events(createEvents(pulseIds));
  t.strictSame(batches, [
    [[3, 4], [5]],
    [[3, 4], [5, 6], [7]],
  ]);
});

t.test('a SlowUpdate is counted once for all sources', async (t) => {
  const { run, sendTransition } = createRun();
  for (const [pulseId, merged] of [
    [1, true],
    [2, false],
    [3, false],
  ])
    await sendTransition({ name: 'SlowUpdate', pulseId, merged });
  t.hasStrict(run, { slowUpdates: 3, mergedSlowUpdates: 1 });
});

t.test("the damaged count includes the detector's marks and a Disable's spans", async (t) => {
  const { run, sendTransition } = createRun({ detector: { markDamage: (batch) => (batch.damage[0] = 4) } });
  await run.inputs[0].events(createEvents([1, 2, 3]));
  await sendTransition({ name: 'Disable', pulseId: 4, damagedSpans: [{ undamagedCount: 2 }] });
  t.equal(run.shotCounters[0].damaged, 3);
});

t.test('exposures require a fixed main rate and a slower group', async (t) => {
  const variants = [{}, { otherRateHz: 1000 }, { main: { ...MAIN, spacing: undefined } }];
  t.strictSame(
    variants.map((options) => createRun(options).run.builder.exposures?.slow),
    [1, undefined, undefined],
  );
  t.equal(createRun({ otherRateHz: 1000 }).run.builder.exposures, undefined);
});

t.test(
  'with an absolute encoder, every source is cross-checked in the step window, and the carrier is interpolated',
  async (t) => {
    const calls = [];
    const createStage = (name, next?) => ({
      events(batch) {
        calls.push(`${name} ${listPulseIds(batch)}`);
        return next?.events(batch);
      },
    });
    const absoluteRun = {
      interpolator: createStage('interpolator'),
      createCrossChecker: (source, next) => createStage(`checker${source}`, next),
      createObserver: (next) => createStage('observer', next),
    };
    const { run, batches } = createRun({ absolute: { carrierSource: 1, createRun: () => absoluteRun } });
    run.window.open(2);
    for (const input of run.inputs) await input.events(createEvents([1, 2]));
    t.strictSame(calls, ['checker0 2', 'observer 1,2', 'checker1 2', 'interpolator 2']);
    t.strictSame(batches, [[[2]], []]);
  },
);

t.test('a built event has the position only of a source that measures one', async (t) => {
  const { run, subscriptions } = createRun();
  const events = [];
  subscriptions.addTap((event) => events.push(event));
  for (const input of run.inputs) await input.events(createEvents([1], { position: [7] }));
  t.hasStrict(events, [{ sources: { S0: 7, S1: NaN } }]);
});
