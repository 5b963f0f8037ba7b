import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import t from 'tap';
import { PacketQueue } from '../../../../devices/encoder/absolute/packet-queue.ts';
import { readEvents } from '../../../../devices/daq/scripts.ts';
import { BUILT_IN_RIG } from '../../../../devices/rig/built-in-rig.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { runScamp } from '../../../support/cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { findWrongAbsolute, openWithModels, readStream } from '../../../support/recorded-positions.ts';
import { captureError } from '../../../support/trees.ts';

/** At 10 kHz and 100 Hz. */
const EVENTS_PER_PERIOD = 100;
const ROUNDING_COUNTS = 2;

/** The axis moves at 150 counts a millisecond, so an ignored `timing` or a mispairing causes a measurable error. */
async function openRig(t, { fast = '10kHz', slow = '100Hz', cycleTime, receivers = BUILT_IN_RIG.receivers } = {}) {
  const absoluteEncoder = { ...BUILT_IN_RIG.absoluteEncoder, cycleTime };
  const rig = { ...BUILT_IN_RIG, groups: { 0: { rate: fast }, 1: { rate: slow } }, receivers, absoluteEncoder };
  const { root, axis } = await openWithModels({ rig });
  t.after(() => root.close());
  const directory = createTemporaryDirectory(t)();
  await root.Sim.Encoder.setAll({ Speed: 1000, Target: 40_000_000 });
  await root.setAll({ 'Sim.Encoder.Motion': 'Move', 'Recorder.Folder': directory });
  const stream = Object.keys(receivers).indexOf('Tdet');
  const stopAndRead = async () => {
    await root.RunControl.Stop.exec();
    const events = readStream(directory, stream);
    t.strictSame(findWrongAbsolute(events, axis, ROUNDING_COUNTS), []);
    return { events, damagedCount: events.filter(({ damage }) => damage).length };
  };
  return { root, directory, stopAndRead, control: root.RunControl, clock: root.tree.clock };
}

async function missTriggers({ root, clock }, durationMs) {
  await root.Sim.Plc.Running.set(false);
  await clock.sleep(durationMs);
  await root.Sim.Plc.Running.set(true);
}

for (const [fast, slow, cycleTime] of [
  ['10kHz', '100Hz'],
  ['929kHz', '100Hz'],
  ['100Hz', '100Hz'],
  ['code272', '100Hz'],
  ['code272', '1kHz', '250us'],
  ['929kHz', 'code272', '250us'],
  ['929kHz', '10kHz', '40us'],
]) {
  t.test(`at ${fast} and ${slow}, each step has exactly its count, and no damage`, async (t) => {
    const { control, stopAndRead } = await openRig(t, { fast, slow, cycleTime });
    for (const count of [1, 200, 7]) await control.Step.exec(count);
    const { events, damagedCount } = await stopAndRead();
    t.strictSame(
      Object.values(Object.groupBy(events, ({ step }) => step)).map(({ length }) => length),
      [1, 200, 7],
    );
    t.strictSame([damagedCount, await control.Warnings.get()], [0, '']);
  });
}

t.test('a run that is stopped has no damage, and both streams have the same events', async (t) => {
  const { control, clock, directory, stopAndRead } = await openRig(t);
  await control.Start.exec();
  await clock.sleep(55);
  const { events, damagedCount } = await stopAndRead();
  const getTimes = (stream) => stream.map(({ timeNs }) => timeNs);
  t.equal(damagedCount, 0);
  t.ok(events.length > 500);
  t.strictSame(getTimes(readStream(directory, 0)), getTimes(events));
});

t.test('dead time from a slow consumer causes no damage and no warning', async (t) => {
  const { root, control, clock, stopAndRead } = await openRig(t, { fast: '929kHz' });
  await readEvents(root, 'Encoder', { events: () => clock.sleep(30) });
  await control.Step.exec(20_000);
  t.strictSame([(await stopAndRead()).damagedCount, await control.Warnings.get()], [0, '']);
  t.ok((await control.DeadTime.get()) > 50);
});

t.test('a missed trigger damages at most six periods', async (t) => {
  const rig = await openRig(t);
  await rig.control.Start.exec();
  await rig.clock.sleep(50);
  await missTriggers(rig, 9.8);
  await rig.clock.sleep(200);
  const { damagedCount } = await rig.stopAndRead();
  t.ok(damagedCount > 0 && damagedCount <= 6 * EVENTS_PER_PERIOD, `${damagedCount} damaged`);
});

for (const [fault, maxPeriods] of [
  ['Drop', 5],
  ['Reorder', 0],
]) {
  t.test(`${fault} of the first packet damages at most ${maxPeriods} periods`, async (t) => {
    const { root, control, stopAndRead } = await openRig(t);
    await root.Sim.Plc[fault].exec();
    await control.Step.exec(2000);
    t.ok((await stopAndRead()).damagedCount <= maxPeriods * EVENTS_PER_PERIOD);
  });
}

t.test('dead time in the slow group damages only the gap', async (t) => {
  const receivers = { Tdet: { group: 0 }, Encoder: { group: 1 } };
  const { root, control, clock, stopAndRead } = await openRig(t, { receivers });
  const link = root.node('Xpm.XPM.XpmApp.Link[5]');
  await control.Start.exec();
  await clock.sleep(50);
  await link.setAll({ fullEn: 1, fullMask: 2 });
  await clock.sleep(29.4);
  await link.setAll({ fullMask: 0 });
  await clock.sleep(100);
  const { damagedCount } = await stopAndRead();
  t.ok(damagedCount > 0 && damagedCount <= 4 * EVENTS_PER_PERIOD, `${damagedCount} damaged`);
});

t.test('a mispairing found at Disable is marked in the data and the smalldata, and scripts get its span', async (t) => {
  // The period is two cycles, so their phase shows no miss.
  const rig = await openRig(t, { slow: '1kHz', cycleTime: '490us' });
  const { root, control, directory } = rig;
  const spans = [];
  await readEvents(root, 'Tdet', { events() {}, transition: ({ damagedSpans = [] }) => spans.push(...damagedSpans) });
  await control.Step.exec(100);
  const midStep = control.Events.waitFor((count) => count > 5000, { timeoutMs: 1e9 });
  await Promise.all([control.Step.exec(20_000), midStep.then(() => missTriggers(rig, 0.98))]);
  await control.Step.exec(100);
  const { events } = await rig.stopAndRead();
  const getMarks = (stream) => stream.map(({ damage }) => (damage & DAMAGE.OutOfSynch) !== 0).join();
  const markedCount = events.filter(({ damage }) => damage & DAMAGE.OutOfSynch).length;
  t.ok(events.every(({ step, damage }) => (step === 1) === (damage !== 0)));
  t.equal(getMarks(readStream(join(directory, 'smalldata'), 1)), getMarks(events));
  t.strictSame(
    spans.map(({ firstIndex, count }) => [firstIndex, count]),
    [[0, markedCount]],
  );
  t.equal(await control.Tdet.Damaged.get(), 20_000);
  t.match(await control.Warnings.get(), /marked damaged at Disable/);

  const checkStream = (name) =>
    runScamp(
      `dump --check ${join(
        directory,
        readdirSync(directory).find((file) => file.includes(name)),
      )}`,
    );
  const damaged = await checkStream('s001');
  t.equal(damaged.status, 1);
  t.match(damaged.stderr, /Damaged datagrams: 20001/);
  t.equal((await checkStream('s000')).status, 0);
});

t.test('a slow rate that the PLC cannot follow is refused', async (t) => {
  const { control } = await openRig(t, { slow: '1kHz' });
  t.match(
    (await captureError(control.Start.exec())).message,
    /cannot follow group 1 at 1kHz.*absoluteEncoder\.cycleTime/,
  );
  t.equal(await control.State.get(), 'reset');
});

t.test('an event code that is too fast for the PLC fails the run', async (t) => {
  const { control } = await openRig(t, { fast: 'code272', slow: 'code272' });
  t.match((await captureError(control.Step.exec(100))).message, /cannot follow group 1 at code272/);
});

t.test('an event code that selects no recorded pulse fails the run', async (t) => {
  const { control } = await openRig(t, { fast: '1kHz', slow: 'code272', cycleTime: '250us' });
  t.match((await captureError(control.Step.exec(100))).message, /No event of group 0 \(1kHz\) has coincided/);
});

t.test('a cycle time out of range is refused', async (t) => {
  t.match((await captureError(openRig(t, { cycleTime: '1s' }))).message, /cycleTime must be from 10us to 100ms/);
});

/** Buffers the PLC's datagrams, and delivers them in order when the returned function is called. */
function holdPackets(t) {
  const held = [];
  const { mock: add } = mock.method(PacketQueue.prototype, 'addPacket', function (packet) {
    held.push([this, packet]);
  });
  t.after(() => add.restore());
  return (nowNs) => {
    add.restore();
    for (const [queue, packet] of held) queue.addPacket(packet, nowNs);
  };
}

t.test('packets that are read 200 ms after Disable cause no damage', async (t) => {
  const { control, clock, stopAndRead } = await openRig(t);
  await control.Start.exec();
  await clock.sleep(50);
  const deliverPackets = holdPackets(t);
  await clock.sleep(50);
  clock.after(250, () => deliverPackets(clock.nowNs()));
  t.strictSame([(await stopAndRead()).damagedCount, await control.Warnings.get()], [0, '']);
});

t.test('above 200 Hz, a missed trigger damages at most two periods', async (t) => {
  const rig = await openRig(t, { slow: '1kHz', cycleTime: '250us' });
  const midStep = rig.control.Events.waitFor((count) => count > 5000, { timeoutMs: 1e9 });
  await Promise.all([rig.control.Step.exec(20_000), midStep.then(() => missTriggers(rig, 0.98))]);
  const { damagedCount } = await rig.stopAndRead();
  t.ok(damagedCount > 0 && damagedCount <= 20, `${damagedCount} damaged`);
});

/** At 10 kHz and 1 kHz. The PLC's cycle hides a missed trigger. Link 5 is unconnected, so it inhibits the groups in its mask. */
async function openInhibitedRig(t) {
  const rig = await openRig(t, { slow: '1kHz', cycleTime: '490us' });
  const setInhibit = (isOn) => rig.root.node('Xpm.XPM.XpmApp.Link[5]').setAll({ fullEn: 1, fullMask: isOn ? 1 : 0 });
  return { ...rig, setInhibit };
}

t.test('above 200 Hz, dead time that hides the last triggers causes no damage', async (t) => {
  const { control, clock, setInhibit, stopAndRead } = await openInhibitedRig(t);
  await control.Step.exec(100);
  await control.Start.exec();
  await clock.sleep(50);
  await setInhibit(true);
  clock.after(1100, () => void setInhibit(false));
  const { events, damagedCount } = await stopAndRead();
  t.ok(events.length > 500);
  t.equal(damagedCount, 0);
});

t.test('above 200 Hz, a missed trigger is marked although dead time hides the last triggers', async (t) => {
  const rig = await openInhibitedRig(t);
  await rig.control.Start.exec();
  await rig.clock.sleep(20);
  await missTriggers(rig, 0.98);
  await rig.clock.sleep(20);
  await rig.setInhibit(true);
  rig.clock.after(1100, () => void rig.setInhibit(false));
  t.ok((await rig.stopAndRead()).damagedCount > 0);
});

t.test('above 200 Hz, dead time that hides the first triggers leaves no wrong value unmarked', async (t) => {
  const { control, clock, setInhibit, stopAndRead } = await openInhibitedRig(t);
  await control.GoTo.exec('paused');
  await setInhibit(true);
  clock.after(15, () => void setInhibit(false));
  await control.Start.exec();
  await clock.sleep(50);
  t.ok((await stopAndRead()).events.length > 400);
});
