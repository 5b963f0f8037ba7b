import t from 'tap';
import { getAxis } from '../../../../devices/blocks/quadrature-counter/axis.ts';
import { applyConfig } from '../../../../tree/config/index.ts';
import { fireOnBus, openAxisRig, pulseAlarm } from '../../encoder/quadrature/axis-rig.ts';

async function restartBoard({ root, clock }) {
  await root.Sim.PowerCycle.Encoder.exec();
  await clock.sleep(50);
}

/** An action that invalidates a homing, and the expected cause. The status is not read until the action has finished. */
const LOSSES = {
  PositionReset: [({ counter }) => counter.PositionReset.exec(), /count was reset/],
  'setting Polarity': [({ counter }) => counter.Polarity.set(true), /alarm/],
  'a configuration that changes Polarity': [
    ({ root, counter }) =>
      applyConfig(root, [
        [counter.Polarity, true],
        [counter.AutoPosRst, true],
      ]),
    /alarm/,
  ],
  'a restart just after the homing': [restartBoard, /restarted/],
  'a restart, when the uptime has passed its old value': [
    (rig) => restartBoard(rig).then(() => rig.clock.sleep(60_000)),
    /restarted/,
  ],
  'an alarm': [({ axis }) => axis.Alarm.set(true), /alarm/],
  'an alarm and LatchClear': [pulseAlarm, /alarm/],
  'a quadrature error': [({ axis }) => axis.Glitch.set(2), /quadrature error/],
  ...Object.fromEntries(
    ['Encoder.App.Fmc.CntRst', 'Encoder.CountReset', 'Encoder.Initialize', 'RunControl.Configure'].map((path) => [
      `a quadrature error and ${path}`,
      [({ root, axis }) => axis.Glitch.set(2).then(() => root.node(path).exec()), /quadrature error/],
    ]),
  ),
  "another program's reset": [
    ({ axis, counter }) => axis.Step.set(1001).then(() => fireOnBus(counter.PositionReset)),
    /another program/,
  ],
  'a change of the measured offset': [({ counter }) => counter.AngleOffset.set(5), /AngleOffset/],
};

for (const [name, [loseHome, cause]] of Object.entries(LOSSES)) {
  t.test(`${name} ends the homing`, async (t) => {
    const rig = await openAxisRig(t);
    await rig.homing.Home.exec();
    await loseHome(rig);
    t.equal(await rig.homing.Status.get(), 'not homed');
    t.match(await rig.homing.Cause.get(), cause);
    const [finding] = await rig.homing.health();
    t.hasStrict(finding, { name: 'Homing', severity: 'warning' });
    t.match(finding.message, cause);
  });
}

t.test('motion, time, runs and writes that change nothing keep the homing', async (t) => {
  const { root, clock, axis, counter, homing } = await openAxisRig(t);
  await homing.Home.exec();
  await axis.Step.set(1001);
  await counter.setAll({ Polarity: false, AngleOffset: await counter.AngleOffset.get() });
  await counter.LatchClear.exec();
  await root.Encoder.CountReset.exec();
  await root.RunControl.Step.exec(100);
  await root.RunControl.Stop.exec();
  for (const seconds of [600, 86_400, 30 * 86_400]) {
    await clock.sleep(1000 * seconds);
    t.equal(await homing.Status.get(), 'homed (absolute)', `${seconds} s later`);
  }
});

t.test('an axis that was never homed has no cause and no finding', async (t) => {
  const { counter, homing } = await openAxisRig(t);
  await counter.PositionReset.exec();
  t.strictSame([await homing.Status.get(), await homing.Cause.get()], ['not homed', '']);
  t.hasStrict(await homing.health(), [{ severity: 'ok' }]);
});

t.test('an alarm refuses runs after LatchClear and a restart, although the axis was never homed', async (t) => {
  const rig = await openAxisRig(t);
  await pulseAlarm(rig);
  await restartBoard(rig);
  await rig.control.BringUp.exec();
  await t.rejects(rig.control.Step.exec(10), { kind: 'refused', message: /not been homed since.*alarm/ });
  await rig.homing.Home.exec();
  await t.resolves(rig.control.Step.exec(10));
});

t.test('the calibration persists across a restart', async (t) => {
  const rig = await openAxisRig(t);
  await rig.counter.setAll({ CountsPerMicroradian: 100, AngleSign: -1, AngleOffset: 7 });
  await restartBoard(rig);
  await rig.axis.Step.set(200);
  t.equal(await rig.counter.Angle.get(), 5);
});

t.test('in-process rigs share no state', async (t) => {
  await (await openAxisRig(t)).homing.Home.exec();
  const { homing, counter } = await openAxisRig(t);
  t.strictSame([await homing.Status.get(), await counter.AngleOffset.get()], ['not homed', 0]);
});

t.test('a read that is requested after PositionReset sees its effect', async (t) => {
  const { axis, counter } = await openAxisRig(t);
  await counter.CntRst.exec();
  await axis.Step.set(500);
  const [, position] = await Promise.all([counter.PositionReset.exec(), counter.Position.get()]);
  t.equal(position, 0);
});

t.test('an invalid calibration value is rejected', async (t) => {
  const { counter } = await openAxisRig(t);
  await t.rejects(counter.AngleSign.set(0), /must be 1 or -1; received 0/);
  await t.rejects(counter.AngleOffset.set(Infinity), { kind: 'input' });
});

const ABSOLUTE_AT_ZERO = 123;

for (const [method, key, value, expected] of [
  ['now', 'sign', -1, undefined],
  ['now', 'sign', 1, ABSOLUTE_AT_ZERO],
  ['now', 'offsetMicroradians', 5, ABSOLUTE_AT_ZERO],
  ['absolute', 'sign', -1, ABSOLUTE_AT_ZERO],
]) {
  t.test(`after homing by ${method}, setting ${key} to ${value} leaves absoluteAtZero ${expected}`, async (t) => {
    const { counter, homing } = await openAxisRig(t);
    const axis = getAxis(counter);
    await homing.Home.exec(method);
    await axis.recordAbsoluteAtZero((await axis.readStatus()).home, ABSOLUTE_AT_ZERO);
    await axis.setCalibration(key, value);
    t.equal((await axis.readStatus()).home.absoluteAtZero, expected);
  });
}

t.test('the absolute reading of a previous homing is not stored', async (t) => {
  const { counter, homing } = await openAxisRig(t);
  await homing.Home.exec('now');
  await getAxis(counter).recordAbsoluteAtZero({ homedAtMs: 0 }, ABSOLUTE_AT_ZERO);
  t.equal((await getAxis(counter).readStatus()).home.absoluteAtZero, undefined);
});

for (const [name, value, expectedOffset] of [
  ['AngleOffset', 7, 7],
  ['CountsPerMicroradian', 100, 0],
]) {
  t.test(`a measured offset, a change of ${name} and a homing result in the offset ${expectedOffset}`, async (t) => {
    const { counter, homing } = await openAxisRig(t);
    await homing.Home.exec('absolute');
    await counter[name].set(value);
    await homing.Home.exec('now');
    t.equal(await counter.AngleOffset.get(), expectedOffset);
  });
}

t.test('an alarm test invalidates the homing, but does not require homing', async (t) => {
  const rig = await openAxisRig(t);
  await rig.homing.Home.exec('now');
  await getAxis(rig.counter).runAlarmTest(() => pulseAlarm(rig));
  t.hasStrict(await getAxis(rig.counter).readStatus(), {
    state: 'not homed',
    cause: 'the regression tested the alarm',
    isHomingRequired: false,
  });
});

t.test('an alarm test does not clear a previous alarm', async (t) => {
  const rig = await openAxisRig(t);
  await pulseAlarm(rig);
  await getAxis(rig.counter).runAlarmTest(() => pulseAlarm(rig));
  t.equal(await rig.homing.Required.get(), true);
});

t.test('the status is unknown after a long time without a check', async (t) => {
  const { clock, homing } = await openAxisRig(t);
  await homing.Home.exec('now');
  await clock.sleep(30 * 86_400_000);
  t.match(await homing.Status.get(), /^unknown \(the board's uptime does not rule out a restart/);
});
