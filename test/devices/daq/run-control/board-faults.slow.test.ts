// A board that restarts or stops responding in a run.
import { readdirSync } from 'node:fs';
import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { createTemporaryDirectory, startService } from '../../../support/programs.ts';
import { captureError } from '../../../support/trees.ts';
import { openRig } from '../runs.ts';

const BOARDS = ['Encoder', 'Tdet', 'Xpm', 'Card'];
const DETECTION_MS = 200;
const MAX_OUTAGE_MS = 1000;

async function openRecordingRig(t) {
  const directory = createTemporaryDirectory(t)('runs');
  const rig = await openRig(t);
  await rig.root.Recorder.Folder.set(directory);
  const getExtensions = () =>
    new Set(readdirSync(directory).flatMap((name) => (name.includes('.xtc2') ? name.split('.').at(-1) : [])));
  const getStatus = async () =>
    (await rig.root.readAll(['RunControl.State', 'Recorder.Recording'])).map(({ value }) => value);
  return { ...rig, getExtensions, getStatus };
}

for (const board of BOARDS) {
  const expectedFailure = new RegExp(`${board} restarted during the run`);

  for (const [phase, begin] of Object.entries({
    'while running': ({ control, clock }) => control.Start.exec().then(() => clock.sleep(50)),
    'after 3 s': ({ control, clock }) => control.Start.exec().then(() => clock.sleep(3000)),
    'between steps': ({ control }) => control.Step.exec(10),
  })) {
    t.test(`a restart of ${board} ${phase} fails the run by name, and leaves its files unfinished`, async (t) => {
      const rig = await openRecordingRig(t);
      await begin(rig);
      await rig.root.Sim.PowerCycle[board].exec();
      await rig.clock.sleep(DETECTION_MS);
      t.match(await rig.control.Failure.get(), expectedFailure);
      t.strictSame(await rig.getStatus(), ['reset', false]);
      t.equal(await rig.root.node('Xpm.XPM.XpmApp.Group[0].l0En').get(), 0);
      t.strictSame(rig.getExtensions(), new Set(['inprogress']));
    });
  }

  t.test(`a restart of ${board} just before Stop fails the Stop, without a transition timeout`, async (t) => {
    const { root, control, clock, getExtensions } = await openRecordingRig(t);
    await control.Start.exec();
    await root.Sim.PowerCycle[board].exec();
    const startMs = clock.nowMs();
    t.match((await captureError(control.Stop.exec())).message, expectedFailure);
    t.ok(clock.nowMs() - startMs < DETECTION_MS);
    t.strictSame(getExtensions(), new Set(['inprogress']));
  });

  t.test(`a restart of ${board} fails the step that is in progress`, async (t) => {
    const { root, control, clock } = await openRig(t);
    const failure = captureError(control.Step.exec(1_000_000));
    await clock.sleep(500);
    await root.Sim.PowerCycle[board].exec();
    t.match((await failure).message, expectedFailure);
  });
}

t.test('a receiver whose link stays down fails the run, and the next run works once it is up', async (t) => {
  const { root, control, clock } = await openRig(t);
  await control.Start.exec();
  await root.Sim.Fibre.Pgp.set(false);
  await clock.sleep(MAX_OUTAGE_MS + DETECTION_MS);
  t.match(await control.Failure.get(), /^Encoder stopped responding during the run/);
  t.equal(await control.State.get(), 'reset');
  await root.Sim.Fibre.Pgp.set(true);
  await control.Step.exec(10);
  t.equal(await control.Events.get(), 10);
});

t.test('a restart outside a run fails no later run', async (t) => {
  const { root, control } = await openRig(t);
  await control.Configure.exec();
  await root.Sim.PowerCycle.Encoder.exec();
  await root.Encoder.BringUp.exec();
  await control.Step.exec(10);
  t.strictSame([await control.Events.get(), await control.Failure.get()], [10, '']);
});

t.test('BringUp between steps is refused, and the run then ends with finished files', async (t) => {
  const { control, getExtensions } = await openRecordingRig(t);
  await control.Step.exec(10);
  t.equal((await captureError(control.BringUp.exec())).kind, 'refused');
  await control.Stop.exec();
  t.strictSame(getExtensions(), new Set(['xtc2']));
});

t.test('if every board stops responding, the run ends and reports that triggers may be on', async (t) => {
  const getPath = createTemporaryDirectory(t);
  const simulator = await startService(t, `sim --out ${getPath('rig.yml')}`);
  await using root = await open({ rig: getPath('rig.yml') });
  await root.node('Recorder.Folder').set(getPath('runs'));
  const failure = captureError(root.node('Recorder.Record').exec());
  await root.node('RunControl.State').waitFor('running', { timeoutMs: 30_000 });
  await simulator.stop('SIGKILL');
  t.match((await failure).message, /Triggers may still be on: Xpm/);
  t.match(await root.node('RunControl.Failure').get(), /^Xpm stopped responding.*Triggers may still be on/);
  t.strictSame(
    [await root.node('RunControl.State').get(), await root.node('Recorder.Recording').get()],
    ['reset', false],
  );
});
