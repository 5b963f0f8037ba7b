import t from 'tap';
import { readStatus } from '../../../../devices/daq/diagnostics/status.ts';
import { openRig } from '../runs.ts';
import { captureError } from '../../../support/trees.ts';

t.test('the failure of a run is history once its cause is repaired', async (t) => {
  const { root, control } = await openRig(t, { TimeoutMs: 50 });
  await control.Start.exec();
  await root.Sim.Fibre.EncoderTiming.set(false);
  await captureError(control.Stop.exec());
  t.equal((await readStatus(root)).cause?.stage, 'Timing');
  await root.Sim.Fibre.EncoderTiming.set(true);
  await root.tree.clock.sleep(3000);
  await root.Encoder.CountReset.exec();
  const { cause, history } = await readStatus(root);
  t.equal(cause, undefined);
  t.match(history[0], /^The last run or transition failed: disable failed/);
});

t.test('a restart is no longer a problem after BringUp', async (t) => {
  const { root, control, clock } = await openRig(t);
  await control.Start.exec();
  await clock.sleep(5000);
  await root.boards();
  await root.Sim.PowerCycle.Tdet.exec();
  await clock.sleep(200);
  t.not(await control.Failure.get(), '');
  await control.BringUp.exec();
  t.equal((await readStatus(root)).cause, undefined);
});

t.test("a run's warnings are a problem while it is active, and history afterwards", async (t) => {
  const { root, control, clock } = await openRig(t);
  const getStages = async () => (await readStatus(root)).problems.map(({ stage }) => stage);
  await control.Start.exec();
  for (const isConnected of [false, true]) await clock.sleep(20).then(() => root.Sim.Fibre.Pgp.set(isConnected));
  await clock.sleep(20);
  t.ok((await getStages()).includes('Run'));
  await control.Stop.exec();
  t.notOk((await getStages()).includes('Run'));
  t.match((await readStatus(root)).history[0], /frames never arrived/);
});
