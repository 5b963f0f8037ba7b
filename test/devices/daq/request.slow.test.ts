import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import t from 'tap';
import { formatSubmission } from '../../../devices/daq/submission.ts';
import { open } from '../../../tools/api/open.ts';
import { runSequences } from '../../../tools/api/sequences.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { findDaq } from '../../../devices/daq/devices.ts';
import { createRequest } from '../../../devices/daq/request.ts';

const RATE = 'RunControl.Group[0].Rate';
const HARDWARE_RATE = 'Xpm.XPM.XpmApp.Group[0].Rate';
const DEFAULT_RATE = '10kHz';

async function openRig(t) {
  const writes = [];
  const root = await open({ sim: true, trace: (entry) => entry.op === 'write' && writes.push(entry) });
  t.after(() => root.close());
  const submit = (command, settings, events) =>
    root.RunControl.Submit.exec(JSON.stringify({ command, settings, events }));
  const readSettings = async () =>
    (await root.readAll(['RunControl', 'Recorder', 'AbsoluteEncoder']))
      .filter(({ node }) => node.info.access === 'rw')
      .map(({ node, value }) => [node.path, value]);
  return { root, writes, submit, readSettings, getPath: createTemporaryDirectory(t) };
}

t.test('the options of a recording change no stored setting', async (t) => {
  const { submit, readSettings, getPath } = await openRig(t);
  const before = await readSettings();
  const settings = { 'Recorder.Folder': getPath(), 'Recorder.Events': 20, 'RunControl.OnAlarm': 'continue' };
  t.equal(JSON.parse(await submit('Record', { ...settings, [RATE]: '1kHz' })).events, 20);
  t.strictSame(await readSettings(), before);
});

t.test('of two concurrent recordings, one runs with its own settings and the other is refused', async (t) => {
  const { submit, getPath } = await openRig(t);
  const recordRun = (name, events) => submit('Record', { 'Recorder.Folder': getPath(name), 'Recorder.Events': events });
  const [first, second] = await Promise.allSettled([recordRun('a', 300), recordRun('b', 40)]);
  t.equal(JSON.parse(first.value).events, 300);
  t.equal(second.reason.name, 'RefusedError');
  t.equal(existsSync(getPath('b')), false);
});

for (const [fault, settings, message] of [
  ['an experiment name', { 'Recorder.Experiment': 'a/b' }, /experiment name must be/],
  ['a polynomial', { 'AbsoluteEncoder.Order': 3, 'AbsoluteEncoder.Points': 2 }, /at least 4 points/],
  ['a slow value', { 'RunControl.SlowValues': 'Encoder.Nothing' }, /Nothing/],
  ['a trigger delay', { 'RunControl.Encoder.TriggerDelayNs': 1 }, /cannot be triggered/],
  ['a path', { 'Encoder.App.Fmc.Polarity': true }, /not a setting of a run/],
]) {
  t.test(`a request with an invalid value for ${fault} changes nothing`, async (t) => {
    const { root, writes, submit, readSettings, getPath } = await openRig(t);
    const before = await readSettings();
    await t.rejects(submit('Start', Object.assign({ 'Recorder.Folder': getPath('runs') }, settings)), message);
    t.strictSame(writes, []);
    t.strictSame(await readSettings(), before);
    t.strictSame([await root.RunControl.State.get(), readdirSync(getPath())], ['reset', []]);
  });
}

t.test('Start reconfigures for a rate that differs from the configured one', async (t) => {
  const { root, submit } = await openRig(t);
  await root.RunControl.Configure.exec();
  await submit('Start', { [RATE]: '1kHz' });
  t.equal(await root.node(HARDWARE_RATE).get(), '1kHz');
});

for (const [path, changed, expected] of [
  [HARDWARE_RATE, '1kHz', DEFAULT_RATE],
  ['Encoder.App.TimingRx.TriggerEventManager.TriggerEventBuffer[0].Partition', 5, 0],
]) {
  t.test(`Start reconfigures when ${path} was changed after Configure`, async (t) => {
    const { root } = await openRig(t);
    await root.RunControl.Configure.exec();
    await root.node(path).set(changed);
    await root.RunControl.Start.exec();
    t.equal(await root.node(path).get(), expected);
  });
}

t.test('Start does not reconfigure hardware that has its settings', async (t) => {
  const { root, writes } = await openRig(t);
  await root.RunControl.Configure.exec();
  writes.length = 0;
  await root.RunControl.Start.exec();
  t.strictSame(
    writes.filter(({ at }) => at.includes('l0RateSel')),
    [],
  );
});

t.test("a start's rate ends with its run, and its output directory remains", async (t) => {
  const { root, getPath } = await openRig(t);
  await runSequences(root, ['start', 'stop'], { parameters: { rate: '1kHz', out: getPath() } });
  await runSequences(root, 'start');
  t.strictSame([await root.RunControl.Rate.get(), await root.Recorder.Run.get()], [DEFAULT_RATE, 2]);
});

t.test("configure's parameters become the stored settings", async (t) => {
  const { root } = await openRig(t);
  await runSequences(root, 'configure', { parameters: { rate: '1kHz' } });
  await root.RunControl.Start.exec();
  t.equal(await root.node(HARDWARE_RATE).get(), '1kHz');
});

t.test('a setting that changes between steps does not reach the active run', async (t) => {
  const { root } = await openRig(t);
  await root.RunControl.Step.exec(10);
  await root.RunControl.SlowUpdate.set(0);
  await root.RunControl.Step.exec(10);
  t.equal(await root.RunControl.SlowUpdates.get(), 2);
});

t.test('a later step may repeat the settings of its run, and may not change them', async (t) => {
  const { root, submit } = await openRig(t);
  await submit('Step', { [RATE]: '1kHz' }, 10);
  await submit('Step', { [RATE]: '1kHz' }, 10);
  await t.rejects(submit('Step', { [RATE]: '71kHz' }, 10), /Cannot change the settings of an active run/);
  t.strictSame([await root.RunControl.Events.get(), await root.RunControl.State.get()], [20, 'starting']);
});

t.test('a recording that is stopped before its limit fails, with finished files', async (t) => {
  const { root, submit, getPath } = await openRig(t);
  const outcome = submit('Record', { 'Recorder.Folder': getPath(), 'Recorder.Seconds': 100 }).catch((error) => error);
  await root.RunControl.State.waitFor('running', { timeoutMs: 10_000 });
  await root.RunControl.Stop.exec();
  t.match((await outcome).message, /stopped by .*, before its 100 s/);
  t.equal(existsSync(getPath('scamp-r0001-s000-c000.xtc2')), true);
});

t.test("a relative output directory is resolved in the caller's process", async (t) => {
  const { root } = await openRig(t);
  const text = formatSubmission(root, { command: 'Record', settings: { 'Recorder.Folder': 'runs' } });
  t.strictSame(JSON.parse(text).settings, { 'Recorder.Folder': resolve('runs') });
});

for (const text of ['', 'null', '{"command":"Stop"}', '{"command":"Start","settings":[]}', '{"command":"Step"}']) {
  t.test(`the submission ${text} is an input error`, async (t) => {
    const { root } = await openRig(t);
    await t.rejects(root.RunControl.Submit.exec(text), { name: 'InputError' });
  });
}

for (const [title, settings, expectedRate] of [
  ['follows a slower requested rate', { [RATE]: '10Hz' }, '10Hz'],
  ['is kept for a faster requested rate', { [RATE]: '1kHz' }, '100Hz'],
  ['is kept for an event code', { [RATE]: 'code272' }, '100Hz'],
  ['is kept if it is requested too', { [RATE]: '10Hz', 'RunControl.Group[1].Rate': '100Hz' }, '100Hz'],
]) {
  t.test(`the absolute encoder's rate ${title}`, async (t) => {
    const { root } = await openRig(t);
    const reports = [];
    const request = await createRequest(root, (await findDaq(root)).control.layout, {
      settings,
      report: (text) => reports.push(text),
    });
    t.strictSame([request.groups[1].rate, reports.length], [expectedRate, Number(expectedRate !== '100Hz')]);
    t.hasStrict(request, { scan: undefined, output: undefined, limits: { events: undefined, seconds: undefined } });
    t.ok(Object.isFrozen(request.groups[0]));
  });
}
