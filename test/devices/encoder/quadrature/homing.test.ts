import t from 'tap';
import { ABSOLUTE_OFFSET } from '../../../../devices/encoder/absolute/plc.model.ts';
import { COUNTS_PER_MICRORADIAN } from '../../../../devices/blocks/quadrature-counter/calibration.ts';
import { captureError } from '../../../support/trees.ts';
import { openAxisRig } from './axis-rig.ts';

const TRAVEL_COUNTS = 6000;

/** Starts a move across the index mark, and returns the true position at its start. */
async function startMove({ axis }) {
  const start = await axis.Place.get();
  await axis.setAll({ Speed: 100, Target: start + TRAVEL_COUNTS, Motion: 'Move' });
  return start;
}

/** Checks the status, and that the true position of count 0 is within the stated uncertainty of `expectedZero`. */
async function checkZero(t, { axis, counter, homing }, method, expectedZero, maxUncertainty) {
  await axis.Motion.set('Still');
  const errorCounts = Math.abs((await axis.Place.get()) - (await counter.Position.get()) - expectedZero);
  const uncertainty = await homing.Uncertainty.get();
  t.equal(await homing.Status.get(), `homed (${method})`);
  t.ok(errorCounts <= uncertainty, `the error, ${errorCounts}, is within the uncertainty, ${uncertainty}`);
  t.ok(uncertainty <= maxUncertainty);
}

t.test('now: zeroes at the present position, and keeps an offset that the user set', async (t) => {
  const rig = await openAxisRig(t);
  await rig.axis.Step.set(5000);
  await rig.counter.AngleOffset.set(12);
  await rig.homing.Home.exec('now');
  await checkZero(t, rig, 'now', await rig.axis.Place.get(), 0);
  t.equal(await rig.counter.Angle.get(), 12);
});

t.test('index: zeroes at the index mark', async (t) => {
  const rig = await openAxisRig(t);
  await startMove(rig);
  await rig.homing.Home.exec('index');
  await checkZero(t, rig, 'index', await rig.axis.Index.get(), 20);
});

t.test('reference: zeroes where the node reaches Place', async (t) => {
  const rig = await openAxisRig(t);
  const target = (await startMove(rig)) + 2000;
  await rig.homing.setAll({ Reference: 'Sim.Encoder.Place', Place: target });
  await rig.homing.Home.exec();
  await checkZero(t, rig, 'reference', target, 20);
});

t.test('reference: follows the absolute encoder', async (t) => {
  const rig = await openAxisRig(t);
  const target = (await startMove(rig)) + 3000;
  const targetAngle = (ABSOLUTE_OFFSET + target) / COUNTS_PER_MICRORADIAN;
  await rig.homing.setAll({ Reference: 'AbsoluteEncoder.Position', Place: targetAngle });
  await rig.homing.Home.exec();
  await checkZero(t, rig, 'reference', target, 400);
});

t.test('absolute: the angle is the absolute position, also when homed in motion', async (t) => {
  const rig = await openAxisRig(t);
  await startMove(rig);
  await rig.homing.Home.exec();
  const offsetCounts = (await rig.counter.AngleOffset.get()) * COUNTS_PER_MICRORADIAN;
  await checkZero(t, rig, 'absolute', Math.round(offsetCounts) - ABSOLUTE_OFFSET, 200);
});

t.test('another method discards the offset from the absolute encoder', async (t) => {
  const { homing, counter } = await openAxisRig(t);
  await homing.Home.exec('absolute');
  t.match(await homing.Home.exec('now'), /AngleOffset is 0\.000/);
  t.equal(await counter.AngleOffset.get(), 0);
});

for (const settings of [{ Running: false }, { Error: 3 }]) {
  t.test(
    `absolute: fails with a PLC that has ${JSON.stringify(settings)}, and keeps the previous homing`,
    async (t) => {
      const { root, homing } = await openAxisRig(t);
      await homing.Home.exec('now');
      await root.setAll({ 'Homing.TimeoutMs': 100 });
      await root.Sim.Plc.setAll(settings);
      t.match((await captureError(homing.Home.exec('absolute'))).message, /no valid packet in 100 ms/);
      t.equal(await homing.Status.get(), 'homed (now)');
    },
  );
}

const INTERRUPTIONS = {
  'a quadrature error': ({ axis }) => axis.Glitch.set(1),
  'an alarm': ({ axis }) => axis.Alarm.set(true),
  'a restart': ({ root }) => root.Sim.PowerCycle.Encoder.exec(),
  'a second reset': ({ counter }) => counter.PositionReset.exec(),
};

for (const [name, interrupt] of Object.entries(INTERRUPTIONS)) {
  t.test(`${name} during a homing fails it`, async (t) => {
    const rig = await openAxisRig(t);
    const failure = captureError(rig.homing.Home.exec('now'));
    await rig.clock.sleep(100);
    await interrupt(rig);
    t.match((await failure).message, /^Not homed: .*during the homing/);
    t.equal(await rig.homing.Status.get(), 'not homed');
  });
}

const NO_ABSOLUTE_ENCODER = { rig: { absoluteEncoder: undefined } };

t.test('now: is the default without an absolute encoder, and does not report an unchanged offset', async (t) => {
  const { homing } = await openAxisRig(t, NO_ABSOLUTE_ENCODER);
  t.equal(await homing.Home.exec(), 'Homed (now), to within 0 counts.');
});

t.test('now: fails if PositionReset has no effect', async (t) => {
  const { axis, homing } = await openAxisRig(t, { faults: ['position-reset-dead'] });
  await axis.Step.set(5000);
  await t.rejects(homing.Home.exec('now'), /after PositionReset the position is still \d+ counts from 0/);
});

t.test('index: times out on a stationary axis, without a reset', async (t) => {
  const { axis, counter, homing } = await openAxisRig(t);
  await axis.Step.set(7);
  const position = await counter.Position.get();
  await homing.TimeoutMs.set(20);
  await t.rejects(homing.Home.exec('index'), /Not homed in 20 ms: Z was not detected/);
  t.strictSame([await counter.Position.get(), await homing.Status.get()], [position, 'not homed']);
});

t.test('reference: zeroes immediately if the node equals Place', async (t) => {
  const rig = await openAxisRig(t);
  const target = await rig.axis.Place.get();
  await rig.homing.setAll({ Reference: 'Sim.Encoder.Place', Place: target });
  await rig.homing.Home.exec();
  await checkZero(t, rig, 'reference', target, 0);
});

t.test('reference: a timeout reports the last value', async (t) => {
  const { homing } = await openAxisRig(t);
  await homing.setAll({ Reference: 'Homing.PollMs', Place: 5, TimeoutMs: 20 });
  await t.rejects(homing.Home.exec(), /Homing.PollMs did not reach 5. The last value was 1\./);
});

t.test('absolute: reports the offset, also if it is unchanged', async (t) => {
  const { homing } = await openAxisRig(t);
  const report = await homing.Home.exec('absolute');
  t.match(report, /^Homed \(absolute\), to within 0 counts. AngleOffset is [\d.]+ urad.$/);
  t.equal(await homing.Home.exec('absolute'), report);
});

t.test('a method without its source is rejected', async (t) => {
  const { homing } = await openAxisRig(t, NO_ABSOLUTE_ENCODER);
  await t.rejects(homing.Home.exec('reference'), /Set Homing.Reference/);
  await t.rejects(homing.Home.exec('absolute'), /no absolute encoder/);
});

t.test('homing is refused while the alarm is latched', async (t) => {
  const { axis, homing } = await openAxisRig(t);
  await axis.Alarm.set(true);
  await t.rejects(homing.Home.exec('now'), { kind: 'refused', message: /alarm is latched/ });
});

t.test('homing is refused during a run', async (t) => {
  const { control, homing } = await openAxisRig(t);
  await control.Step.exec(10);
  await t.rejects(homing.Home.exec('now'), { kind: 'refused', message: /run/ });
});
