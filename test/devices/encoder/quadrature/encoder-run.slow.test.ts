import { readFileSync } from 'node:fs';
import t from 'tap';
import { runScamp } from '../../../support/cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { fireOnBus, openAxisRig } from './axis-rig.ts';

const getWarnings = ({ control }) => control.Warnings.get();

async function recordRun(t, { root }) {
  await root.Recorder.setAll({ Folder: createTemporaryDirectory(t)(), Events: 200 });
  await root.Recorder.Record.exec();
  return JSON.parse(await root.Recorder.Summary.get());
}

/** Checks that the events from `firstIndex` on, and no others, are damaged. */
function checkDamage(t, { received }, firstIndex) {
  const { damage } = received.Encoder;
  t.ok(firstIndex > 0 && firstIndex < damage.length);
  t.strictSame([damage.findIndex(Boolean), damage.lastIndexOf(0)], [firstIndex, firstIndex - 1]);
}

async function runWithFault({ control, clock }, injectFault) {
  await control.Start.exec();
  await clock.sleep(500);
  await injectFault();
  await clock.sleep(300);
  await control.Stop.exec();
}

for (const [rate, receiver] of [
  ['10kHz', {}],
  ['100Hz', {}],
  ['10Hz', { maxSpeed: 20 }],
]) {
  t.test(`another program's reset at ${rate} damages the events from it on, and ends the homing`, async (t) => {
    const settings = { 'Group[0].Rate': rate, 'Group[1].Rate': rate === '10Hz' ? rate : '100Hz' };
    const rig = await openAxisRig(t, { settings, receiver });
    await rig.homing.Home.exec();
    await rig.axis.Step.set(2000);
    await runWithFault(rig, () => fireOnBus(rig.counter.PositionReset));
    checkDamage(t, rig, rig.received.Encoder.positions.indexOf(0));
    t.match(await getWarnings(rig), /Encoder: The position jumped from 2000 to 0 counts/);
    t.equal(await rig.homing.Cause.get(), 'the position jumped during a run');
  });
}

t.test("a reset between steps is marked if it exceeds the rig's maxSpeed", async (t) => {
  const rig = await openAxisRig(t, { receiver: { maxSpeed: 20 } });
  await rig.axis.Step.set(20_000);
  await rig.control.Step.exec(100);
  await fireOnBus(rig.counter.PositionReset);
  await rig.control.Step.exec(100);
  checkDamage(t, rig, 100);
});

t.test('a quadrature error damages the events from it on', async (t) => {
  const rig = await openAxisRig(t);
  await runWithFault(rig, () => rig.axis.Glitch.set(1));
  const { damage } = rig.received.Encoder;
  checkDamage(t, rig, damage.findIndex(Boolean));
  t.match(await getWarnings(rig), /A and B changed together/);
});

t.test('steps of any size between the steps of a run, and the fastest scan, are not damage', async (t) => {
  const rig = await openAxisRig(t);
  await rig.homing.Home.exec();
  for (const counts of [3000, -3000, 150_000, 40_000_000, -40_150_000]) {
    await rig.control.Step.exec(50);
    await rig.axis.Step.set(counts);
  }
  await rig.axis.setAll({ Speed: 213_000, Span: 2000, Motion: 'Scan' });
  await rig.control.Step.exec(5000);
  await rig.control.Stop.exec();
  t.strictSame(rig.received.Encoder.damage, Array(5250).fill(0));
  t.equal(await rig.homing.Status.get(), 'homed (absolute)');
});

for (const method of ['absolute', 'now']) {
  t.test(`after homing by ${method}, BeginRun finds a reset that only the absolute encoder shows`, async (t) => {
    const rig = await openAxisRig(t);
    await rig.homing.Home.exec(method);
    t.equal((await recordRun(t, rig)).homing.Encoder.checkedAgainstAbsolute, method === 'absolute');
    await rig.axis.Step.set(600);
    t.hasStrict((await recordRun(t, rig)).homing.Encoder, { state: 'homed', checkedAgainstAbsolute: true });
    await fireOnBus(rig.counter.PositionReset);
    const { homing, warnings } = await recordRun(t, rig);
    t.equal(homing.Encoder.state, 'not homed');
    t.match(homing.Encoder.cause, /differed from the absolute encoder by -4\.000 urad/);
    t.match(warnings.join(), /no longer homed/);
    t.equal(await rig.homing.Status.get(), 'not homed');
  });
}

t.test('the check at BeginRun passes on a moving axis at any slow rate', async (t) => {
  for (const slowRate of ['100Hz', '1Hz']) {
    const rig = await openAxisRig(t, { settings: { 'Group[1].Rate': slowRate } });
    await rig.homing.Home.exec();
    await rig.axis.setAll({ Speed: 1000, Span: 50, Motion: 'Scan' });
    t.equal((await recordRun(t, rig)).homing.Encoder.checkedAgainstAbsolute, true, slowRate);
  }
});

t.test('with a stopped PLC the run proceeds, and warns that the homing was not checked', async (t) => {
  const rig = await openAxisRig(t);
  await rig.homing.Home.exec();
  await rig.root.Sim.Plc.Running.set(false);
  const { homing, warnings } = await recordRun(t, rig);
  t.hasStrict(homing.Encoder, { state: 'homed', checkedAgainstAbsolute: false });
  t.match(warnings.join(), /not checked against the absolute encoder: it sent no valid packet/);
});

t.test('the file contains the calibration and the homing state', async (t) => {
  const rig = await openAxisRig(t);
  await rig.counter.setAll({ CountsPerMicroradian: 100, AngleSign: -1, AngleOffset: 2.5 });
  const dumpAxis = async () =>
    /hrencoder_axis\.axisinfo: .*/.exec((await runScamp(['dump', (await recordRun(t, rig)).files[0]])).stdout)[0];
  t.match(await dumpAxis(), 'countsPerMicroradian=100 sign=-1 offsetMicroradians=2.5 homingState="not homed"');
  await rig.homing.Home.exec('now');
  t.match(await dumpAxis(), 'homingState="homed" homingMethod="now"');
});

t.test('a small reset between steps is found from the decoder phase', async (t) => {
  const rig = await openAxisRig(t);
  await rig.axis.Step.set(1001);
  await rig.control.Step.exec(100);
  await fireOnBus(rig.counter.PositionReset);
  await rig.axis.Step.set(500);
  await rig.control.Step.exec(100);
  checkDamage(t, rig, 100);
  t.match(await getWarnings(rig), /decoder phase/);
});

t.test("a .dat file's YAML contains the calibration and the homing state", async (t) => {
  const rig = await openAxisRig(t);
  await rig.root.Recorder.Format.set('dat');
  await rig.homing.Home.exec('now');
  const { files, homing } = await recordRun(t, rig);
  const [, yaml] = /^ {2}Homing: (.*)$/m.exec(readFileSync(files[0], 'latin1'));
  t.strictSame(JSON.parse(yaml), homing);
  t.equal(homing.Encoder.state, 'homed');
});
