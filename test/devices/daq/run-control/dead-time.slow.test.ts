import t from 'tap';
import { readEvents } from '../../../../devices/daq/scripts.ts';
import { computeDeadTime } from '../../../../devices/daq/run-control/dead-time.ts';
import { BUILT_IN_RIG } from '../../../../devices/rig/built-in-rig.ts';
import { open } from '../../../../tools/api/open.ts';
import { bypassClaim } from '../../../../tree/access/claim.ts';
import { runScamp, runScampJson } from '../../../support/cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { openRig } from '../runs.ts';

const createRateSettings = (rate) => ({ 'Group[0].Rate': rate, 'Group[1].Rate': rate });
const assertNear = (t, actual, expected) => t.ok(Math.abs(actual - expected) < 1.5, `${actual} is near ${expected}`);

t.test(
  'it is the share of pulses, or of time where none was selected, and unknown with triggers never on',
  async (t) => {
    const counts = { enabledBuckets: 100, inhibitedBuckets: 50, inputs: 4, inhibitedInputs: 1 };
    t.equal(computeDeadTime(counts), 0.25);
    t.equal(computeDeadTime({ ...counts, inputs: 0, inhibitedInputs: 0 }), 0.5);
    t.equal(computeDeadTime({ enabledBuckets: 0, inhibitedBuckets: 0, inputs: 0, inhibitedInputs: 0 }), undefined);
  },
);

for (const rate of ['100Hz', 'AC120Hz', 'code272']) {
  t.test(`at ${rate}, 2 s of inhibit in 4 s is 50%`, async (t) => {
    const { root, control, clock } = await openRig(t, createRateSettings(rate), {
      rig: { ...BUILT_IN_RIG, absoluteEncoder: undefined },
    });
    await control.Start.exec();
    await clock.sleep(1000);
    await root.Sim.Fibre.EncoderTiming.set(false);
    await clock.sleep(2000);
    await root.Sim.Fibre.EncoderTiming.set(true);
    await clock.sleep(1000);
    await control.Stop.exec();
    assertNear(t, await control.DeadTime.get(), 50);
  });
}

t.test('dead time increases while no event arrives', async (t) => {
  const { root, control, clock } = await openRig(t, createRateSettings('100Hz'));
  await control.Start.exec();
  await root.Sim.Fibre.EncoderTiming.set(false);
  await clock.sleep(2500);
  assertNear(t, await control.DeadTime.get(), 100);
  await root.Sim.Fibre.EncoderTiming.set(true);
});

t.test("a step of a few milliseconds has a dead time, and the XPM's monitor settings are restored", async (t) => {
  const { root, control } = await openRig(t);
  const readSettings = async () =>
    (await root.Xpm.XPM.XpmApp.readAll(['monStreamPeriod', 'monStreamEnable'])).map(({ value }) => value);
  await root.Xpm.XPM.XpmApp.monStreamEnable.set(0);
  const settings = await readSettings();
  await control.Step.exec(20);
  t.equal(await control.DeadTime.get(), 0);
  t.strictSame(await readSettings(), settings);
});

t.test('shots that SlowUpdates preempt are not dead time', async (t) => {
  const { control } = await openRig(t, { 'Group[0].Rate': '929kHz', Collision: 'preempt', SlowUpdate: 1000 });
  await control.Step.exec(20_000);
  t.ok((await control.LostShots.get()) > 10);
  t.equal(await control.DeadTime.get(), 0);
});

t.test('dead time is unknown before a run, before the first packet, and once packets stop', async (t) => {
  const { root, control, clock } = await openRig(t, createRateSettings('100Hz'));
  const getDisplay = async () => (await control.readAll(['DeadTime']))[0].display;
  t.equal(await getDisplay(), 'unknown');
  await control.Start.exec();
  t.equal(await getDisplay(), 'unknown');
  await clock.sleep(1500);
  t.equal(await getDisplay(), '0.00');
  // Simulates a write by another program.
  await bypassClaim(root.tree, () => root.Xpm.XPM.XpmApp.monStreamEnable.set(0));
  await clock.sleep(4000);
  t.equal(await getDisplay(), 'unknown');
});

t.test("XpmMini's counters give a stalled consumer's dead time, and frozen counters give none", async (t) => {
  await using root = await open({ sim: true, board: 'encoder-kcu105' });
  const control = root.node('RunControl');
  const mini = root.node('App.TimingRx.XpmMiniWrapper.XpmMini');
  const performRun = async (duringRun) => {
    await control.node('Start').exec();
    await duringRun();
    await control.node('Stop').exec();
    return control.node('DeadTime').get();
  };
  await control.node('BringUp').exec();
  await control.node('Group[0].Rate').set('71kHz');
  const { promise: released, resolve: release } = Promise.withResolvers();
  await readEvents(root, 'Encoder', { events: () => released });
  const deadTime = await performRun(() => root.tree.clock.sleep(1000).then(release));
  const [rejects, inputs] = await Promise.all(
    ['NumInh', 'Num'].map((name) => mini.node(`Status_L0Select_${name}`).get()),
  );
  t.ok(deadTime > 90);
  assertNear(t, deadTime, (100 * rejects) / inputs);
  await mini.node('AxilRdEn').set(false);
  t.ok(Number.isNaN(await performRun(() => root.tree.clock.sleep(10))));
});

t.test('the command line prints a dead time for a short recording, and "unknown" with no units', async (t) => {
  t.equal((await runScampJson(`record --sim --events 5 --out ${createTemporaryDirectory(t)('runs')}`)).deadTime, 0);
  t.match((await runScamp('get RunControl.DeadTime --sim')).stdout, /^RunControl.DeadTime +unknown\n$/);
});
