import t from 'tap';
import { findDaq } from '../../../devices/daq/devices.ts';
import { readEvents, readExposures, tapEvents } from '../../../devices/daq/scripts.ts';
import { captureError, readValues } from '../../support/trees.ts';
import { listGaps, openRig } from './runs.ts';

const FAST = { 'Group[0].Rate': '929kHz', SlowUpdate: 0 };

t.test('a stalled consumer causes dead time, loses nothing, and does not stop Disable', async (t) => {
  const { root, control, clock, received } = await openRig(t, FAST);
  let release;
  const stalled = new Promise((resolve) => (release = resolve));
  await readEvents(root, 'Encoder', { events: () => stalled });
  await control.Start.exec();
  await clock.sleep(100);
  t.equal(await root.Encoder.Core.AxiVersion.ScratchPad.get(), 0, 'registers still respond');
  const accepted = await root.node('Xpm.XPM.XpmApp.Group[0].numL1Acc').get();
  t.ok(accepted < 4000);
  await control.Transition.exec('disable');
  release();
  await control.Stop.exec();
  t.strictSame(received.Encoder.pulses, received.Tdet.pulses);
  t.ok(received.Encoder.pulses.length >= accepted);
  t.strictSame(Object.values(await readValues(control, ['*.Missing'])), [0, 0]);
});

t.test('events that are lost while the PGP fiber is disconnected are counted and reported', async (t) => {
  const { root, control, clock, received } = await openRig(t);
  await control.Start.exec();
  for (const isConnected of [false, true]) await clock.sleep(100).then(() => root.Sim.Fibre.Pgp.set(isConnected));
  await clock.sleep(100);
  await control.Stop.exec();
  const lost = received.Tdet.pulses.length - received.Encoder.pulses.length;
  t.ok(lost > 1000 && lost < 1050, `${lost} lost`);
  t.equal(await control.Encoder.Missing.get(), lost);
  t.match(await control.Warnings.get(), /Encoder/);
});

t.test('a SlowUpdate that one source lost is omitted from every stream, and does not block the run', async (t) => {
  const { root, control, clock, received } = await openRig(t);
  await control.Start.exec();
  for (const isConnected of [false, true]) await clock.sleep(700).then(() => root.Sim.Fibre.Pgp.set(isConnected));
  const before = received.Encoder.pulses.length;
  await clock.sleep(2000);
  t.ok(received.Encoder.pulses.length > before + 10_000);
  await control.Stop.exec();
  const [encoder, tdet] = [received.Encoder, received.Tdet].map(({ slowUpdates }) =>
    slowUpdates.map(({ pulseId }) => pulseId),
  );
  t.strictSame(encoder, tdet);
  t.ok(encoder.length > 1);
});

t.test('after clearreadout from a stale state, the first event has its own timestamp and sample', async (t) => {
  const { root, control, clock, received } = await openRig(t, FAST);
  await root.Sim.Encoder.Motion.set('Still');
  await control.Configure.exec();
  const { sources } = (await findDaq(root)).control.hardware;
  // Triggers with unread samples fill every FIFO of the encoder.
  await root.Encoder.App.EventBuilder.Bypass.set(0);
  await root.node('Xpm.XPM.XpmApp').setAll({ 'Link[0].fullMask': 0, groupL0Enable: 1 });
  sources.setMode('backpressure');
  sources.readouts[0].consumer = { events: () => clock.sleep(50) };
  await clock.sleep(20);
  await root.node('Xpm.XPM.XpmApp').setAll({ groupL0Disable: 1, 'Link[0].fullMask': 1 });
  t.equal(await root.Encoder.find('**.XpmOverflow')[0].get(), true);
  await root.Sim.Encoder.Step.set(777);
  await control.ClearReadout.exec();
  await clock.sleep(100);
  await control.Step.exec(100);
  t.strictSame(received.Encoder.pulses, received.Tdet.pulses);
  t.strictSame(received.Encoder.positions, Array(100).fill(await root.Encoder.App.Fmc.Position.get()));
});

t.test('a run modifies no other group', async (t) => {
  const { root, control } = await openRig(t);
  const other = root.node('Xpm.XPM.XpmApp.Group[5]');
  await other.setAll({ Rate: '1kHz', L0Delay: 42, l0Master: 1, l0En: 1 });
  await control.RunScan.exec();
  t.strictSame(Object.values(await readValues(other, ['Rate', 'L0Delay', 'l0En'])), ['1kHz', 42, 1]);
  t.equal(await control.Events.get(), 500);
});

const FAILURES = [
  [{ 'Group[0].Rate': '929kHz', 'Encoder.TriggerDelayNs': 200_000 }, [], /line of 32/],
  [{ 'Group[0].Rate': '10Hz' }, [], /swapped/],
  [{}, ['encoder-timing-down'], /Encoder: No timing link/],
  [{}, ['dead-time-stuck'], /link 0/i],
  [{}, ['head-alarm'], /Elatch/],
  [{}, ['power-on'], /brought up|bring/i],
];

for (const [settings, faults, cause] of FAILURES) {
  t.test(`a start that fails with ${cause} leaves triggers off`, async (t) => {
    const { root, control } = await openRig(t, settings, { faults });
    t.match((await captureError(control.Step.exec(10))).message, cause);
    t.equal(await root.node('Xpm.XPM.XpmApp.Group[0].l0En').get(), 0);
  });
}

t.test(
  'an alarm stops the run, marks the events from it on, and blocks the next run until the axis is homed',
  async (t) => {
    const { root, control, received } = await openRig(t, {}, { faults: ['alarm-during-run'] });
    const { message } = await captureError(control.Step.exec(50_000));
    const first = received.Encoder.damage.findIndex(Boolean);
    t.ok(first > 4000 && received.Encoder.damage.slice(first).every(Boolean));
    t.match(message, new RegExp(`${received.Encoder.pulses[first]}|${received.Encoder.pulses[first].toString(16)}`));
    await root.Encoder.App.Fmc.LatchClear.exec();
    t.match((await captureError(control.Step.exec(10))).message, /homed/);
    await root.Homing.Home.exec();
    await t.resolves(control.Step.exec(10));
  },
);

t.test('homing is refused in a run, and times out as not homed', async (t) => {
  const { root, control } = await openRig(t);
  await control.Start.exec();
  t.equal((await captureError(root.Homing.Home.exec('now'))).kind, 'refused');
  await control.Stop.exec();
  await root.setAll({ 'Sim.Encoder.Motion': 'Still', 'Homing.TimeoutMs': 200 });
  t.match((await captureError(root.Homing.Home.exec('index'))).message, /Not homed/);
  t.equal(await root.Homing.Status.get(), 'not homed');
  const index = await root.Sim.Encoder.Index.get();
  await root.setAll({
    'Sim.Encoder.Speed': 100,
    'Sim.Encoder.Target': index + 5000,
    'Sim.Encoder.Motion': 'Move',
    'Homing.TimeoutMs': 10_000,
  });
  await root.Homing.Home.exec('index');
  const [axisPosition, position] = Object.values(
    await readValues(root, ['Sim.Encoder.Place', 'Encoder.App.Fmc.Position']),
  );
  t.ok(Math.abs(axisPosition - position - index) <= (await root.Homing.Uncertainty.get()));
});

t.test('exposures count their shots, and the tap repeats no pulse', async (t) => {
  const { root, control } = await openRig(t, { 'Group[0].Rate': '929kHz', SlowUpdate: 100, Collision: 'preempt' });
  const exposures = [];
  const tapped = [];
  await readExposures(root, (exposure) => exposures.push(exposure));
  await tapEvents(root, ({ pulseId }) => tapped.push(pulseId));
  await control.Step.exec(60_000);
  t.ok(exposures.length > 3 && exposures.some(({ lost }) => lost > 0));
  t.strictSame(new Set(exposures.map(({ shots, lost }) => shots + lost)), new Set([9100]));
  t.ok(tapped.length > 10 && listGaps(tapped).every((gap) => gap > 0));
});
