import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { stopForProcess } from '../../../../devices/daq/run-control/commands.ts';
import { readEvents } from '../../../../devices/daq/scripts.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { openRig } from '../runs.ts';

const STOP_MESSAGE = 'The run was stopped by pid 7.';

const stopFromOtherProcess = async (root) => stopForProcess((await findDaq(root)).control, 'pid 7');

/** Starts a step that does not complete, and returns the promise of its error. */
async function startLongStep({ control, clock }) {
  const error = control.Step.exec(1e9).catch((reason) => reason);
  while ((await control.State.get()) !== 'running') await clock.sleep(10);
  return { error };
}

t.test('single transitions lead through every state and back', async (t) => {
  const { control } = await openRig(t);
  const expected = {
    rollcall: 'unallocated',
    alloc: 'allocated',
    connect: 'connected',
    configure: 'configured',
    beginrun: 'starting',
    beginstep: 'paused',
    enable: 'running',
    slowupdate: 'running',
    disable: 'paused',
    endstep: 'starting',
    endrun: 'configured',
    unconfigure: 'connected',
    disconnect: 'allocated',
    dealloc: 'unallocated',
    reset: 'reset',
  };
  for (const [step, state] of Object.entries(expected)) {
    await control.Transition.exec(step);
    t.equal(await control.State.get(), state, step);
  }
});

t.test('only rollcall may be repeated, and slowupdate requires the state running', async (t) => {
  const { control } = await openRig(t);
  await control.GoTo.exec('unallocated');
  await t.resolves(control.Transition.exec('rollcall'));
  await t.rejects(control.Transition.exec('enable'), /next transition is alloc or reset, not enable/);
  await control.GoTo.exec('configured');
  await t.rejects(control.Transition.exec('rollcall'), /not rollcall/);
  await t.rejects(control.Transition.exec('slowupdate'), /the state is configured/);
  t.equal(await control.Request.get(), 'null');
});

t.test('an active run rejects the commands that would invalidate it', async (t) => {
  const { control } = await openRig(t);
  await control.Start.exec();
  for (const name of ['Configure', 'ClearReadout', 'RunScan', 'BringUp'])
    await t.rejects(control[name].exec(), /while a run is active/);
  await t.rejects(control.Step.exec(1), /while triggers are on/);
});

for (const [requester, stopRun] of Object.entries({
  'a Stop command': ({ control }) => control.Stop.exec(),
  'a reset': ({ control }) => control.Transition.exec('reset'),
  'a transition to configured': ({ control }) => control.GoTo.exec('configured'),
  'pid 7': ({ root }) => stopFromOtherProcess(root),
})) {
  t.test(`a step rejects other transitions, and fails when it is stopped by ${requester}`, async (t) => {
    const rig = await openRig(t);
    const { error } = await startLongStep(rig);
    await t.rejects(rig.control.Transition.exec('disable'), /while a step is active/);
    await t.rejects(rig.control.GoTo.exec('paused'), /while a step is active/);
    await stopRun(rig);
    t.equal((await error).reason, `The run was stopped by ${requester} in step 1.`);
    t.equal(await rig.control.Warnings.get(), '');
  });
}

t.test('a stop by another process between steps fails only the next step', async (t) => {
  const { root, control } = await openRig(t);
  await control.Step.exec(1);
  await stopFromOtherProcess(root);
  t.equal(await control.Warnings.get(), STOP_MESSAGE);
  await t.rejects(control.Step.exec(1), { reason: STOP_MESSAGE });
  await t.resolves(control.Step.exec(1));
});

t.test('Stop reports a previous stop by another process once', async (t) => {
  const { root, control } = await openRig(t);
  const reports = [];
  await control.Step.exec(1);
  for (let count = 0; count < 2; count++) {
    await stopFromOtherProcess(root);
    await control.Stop.exec(undefined, { report: (text) => reports.push(text) });
  }
  t.strictSame(reports, [STOP_MESSAGE]);
});

t.test('Stop outside a run turns off the triggers that were left on', async (t) => {
  const { root, control } = await openRig(t);
  const enable = root.node('Xpm.XPM.XpmApp.Group[0].l0En');
  await enable.set(1);
  await control.Stop.exec();
  t.equal(await enable.get(), 0);
});

t.test('ClearReadout configures only a rig that is not configured', async (t) => {
  const { root, control } = await openRig(t);
  const rate = root.node('Xpm.XPM.XpmApp.Group[0].Rate');
  await control.ClearReadout.exec();
  await control.node('Group[0].Rate').set('1kHz');
  await control.ClearReadout.exec();
  t.strictSame([await control.State.get(), await rate.get()], ['configured', '10kHz']);
});

t.test("a consumer's exception fails the run, and the next Configure clears the failure", async (t) => {
  const { root, control } = await openRig(t);
  await readEvents(root, 'Encoder', { events: () => Promise.reject(new Error('injected')) });
  await t.rejects(control.Step.exec(1000), /An event consumer failed: Error: injected/);
  await control.Configure.exec();
  t.equal(await control.Failure.get(), '');
});

t.test('a scan moves its node, and reports each step', async (t) => {
  const { control } = await openRig(t, {
    'Scan.Steps': 2,
    'Scan.Events': 3,
    'Scan.Node': 'Homing.PollMs',
    'Scan.From': 1,
    'Scan.To': 4,
  });
  const reports = [];
  await control.RunScan.exec(undefined, { report: (text) => reports.push(text) });
  t.strictSame(reports, ['Step 1 of 2: 3 events at Homing.PollMs = 1', 'Step 2 of 2: 3 events at Homing.PollMs = 4']);
});

t.test('Record requires an output directory', async (t) => {
  await t.rejects((await openRig(t)).root.Recorder.Record.exec(), /Set Recorder.Folder/);
});

t.test('a stop ends a recording without limits with a warning', async (t) => {
  const { root, control, clock } = await openRig(t);
  await root.Recorder.Folder.set(createTemporaryDirectory(t)());
  const recording = root.Recorder.Record.exec();
  while ((await control.State.get()) !== 'running') await clock.sleep(10);
  await control.Stop.exec();
  await recording;
  t.equal(await control.Warnings.get(), 'The run was stopped by a Stop command.');
});

for (const [limit, description] of [
  [{ Events: 1e9 }, '1000000000 events'],
  [{ Seconds: 1000 }, '1000 s'],
]) {
  t.test(`a stop fails a recording that is limited to ${description}`, async (t) => {
    const { root, control, clock } = await openRig(t);
    await root.Recorder.setAll({ Folder: createTemporaryDirectory(t)(), ...limit });
    const error = root.Recorder.Record.exec().catch((reason) => reason);
    while ((await control.State.get()) !== 'running') await clock.sleep(10);
    await control.Stop.exec();
    t.equal((await error).reason, `The run was stopped by a Stop command, before its ${description}.`);
  });
}

for (const [node, values, pollMs] of [
  ['Homing.PollMs', { PollMs: 4 }, 4],
  ['', undefined, 9],
]) {
  t.test(
    `a scan of ${node || 'no node'} leaves PollMs at ${pollMs}, and BeginStep has the values ${JSON.stringify(values)}`,
    async (t) => {
      const { root, control } = await openRig(t, {
        'Scan.Steps': 1,
        'Scan.Events': 1,
        'Scan.Node': node,
        'Scan.From': 4,
      });
      const steps = [];
      await readEvents(root, 'Encoder', {
        events() {},
        transition: (transition) => transition.name === 'BeginStep' && steps.push(transition.values),
      });
      await root.Homing.PollMs.set(9);
      await control.RunScan.exec();
      t.strictSame([steps, await root.Homing.PollMs.get()], [[values], pollMs]);
    },
  );
}
