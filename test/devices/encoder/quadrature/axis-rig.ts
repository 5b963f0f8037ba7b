import { BUILT_IN_RIG } from '../../../../devices/rig/built-in-rig.ts';
import { openRig } from '../../daq/runs.ts';

/** The built-in rig with its axis at rest. `receiver` is added to the rig's entry for the encoder. */
export async function openAxisRig(t, { settings = {}, receiver = {}, rig = {}, faults = [] } = {}) {
  const receivers = { ...BUILT_IN_RIG.receivers, Encoder: { ...BUILT_IN_RIG.receivers.Encoder, ...receiver } };
  const opened = await openRig(t, settings, { rig: { ...BUILT_IN_RIG, receivers, ...rig }, faults });
  const { root } = opened;
  await root.Sim.Encoder.Motion.set('Still');
  return { ...opened, axis: root.Sim.Encoder, counter: root.Encoder.App.Fmc, homing: root.Homing };
}

/** Fires a strobe directly on the bus, as a program that is not scamp does. */
export const fireOnBus = (strobe) => strobe.space.board.link.bus.write(strobe.address, Uint32Array.of(1));

/** Raises the alarm, and clears its latch. */
export async function pulseAlarm({ axis, counter }) {
  await axis.Alarm.set(true);
  await axis.Alarm.set(false);
  await counter.LatchClear.exec();
}
