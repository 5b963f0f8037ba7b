import t from 'tap';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { readStream } from '../../../support/recorded-positions.ts';
import { fireOnBus, openAxisRig } from './axis-rig.ts';

/** A multiple of 4, so that the decoder phase shows no reset. */
const START_COUNTS = 2000;

/** At 10 Hz and the default maxSpeed, the count alone shows no reset. */
async function openRecordingRig(t) {
  const directory = createTemporaryDirectory(t)();
  const rig = await openAxisRig(t, { settings: { 'Group[0].Rate': '10Hz', 'Group[1].Rate': '10Hz' } });
  await rig.root.Recorder.Folder.set(directory);
  await rig.homing.Home.exec();
  await rig.axis.Step.set(START_COUNTS);
  const stopAndRead = async () => {
    await rig.control.Stop.exec();
    return readStream(directory, 0);
  };
  return { ...rig, stopAndRead };
}

const runStepWith = ({ control, clock }, action) =>
  Promise.all([control.Step.exec(20), clock.sleep(1200).then(action)]);

function checkMarked(t, events) {
  t.strictSame([events[0].quadrature, events.at(-1).quadrature], [START_COUNTS, 0]);
  t.strictSame(
    events.map(({ damage }) => damage),
    events.map(({ quadrature }) => (quadrature === START_COUNTS ? 0 : DAMAGE.UserDefined)),
  );
}

t.test('a reset during a step is marked in the file to the end of the run, and ends the homing', async (t) => {
  const rig = await openRecordingRig(t);
  await rig.control.Step.exec(3);
  await runStepWith(rig, () => fireOnBus(rig.counter.PositionReset));
  await rig.control.Step.exec(3);
  const events = await rig.stopAndRead();
  checkMarked(t, events);
  t.equal(await rig.control.Encoder.Damaged.get(), events.filter(({ damage }) => damage).length);
  t.match(await rig.control.Warnings.get(), /from 2000 to 0 counts while the absolute encoder moved by 0.000 urad/);
  t.equal(await rig.homing.Cause.get(), 'the position jumped during a run');
});

t.test('a reset between steps is marked', async (t) => {
  const rig = await openRecordingRig(t);
  await rig.control.Step.exec(3);
  await fireOnBus(rig.counter.PositionReset);
  await rig.control.Step.exec(3);
  checkMarked(t, await rig.stopAndRead());
});

for (const [name, move] of Object.entries({
  'during a step': (rig) => runStepWith(rig, () => rig.axis.Step.set(-START_COUNTS)),
  'between steps': (rig) => rig.axis.Step.set(-START_COUNTS),
  'while the PLC misses triggers': (rig) =>
    runStepWith(rig, async () => {
      await rig.root.Sim.Plc.Running.set(false);
      await rig.axis.Step.set(-START_COUNTS);
      await rig.clock.sleep(300);
      await rig.root.Sim.Plc.Running.set(true);
    }),
})) {
  t.test(`a move to count 0 ${name} is not damage`, async (t) => {
    const rig = await openRecordingRig(t);
    await rig.control.Step.exec(3);
    await move(rig);
    await rig.control.Step.exec(3);
    const events = await rig.stopAndRead();
    t.strictSame([events.at(-1).quadrature, events.filter(({ damage }) => damage)], [0, []]);
  });
}
