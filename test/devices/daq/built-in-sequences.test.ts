import t from 'tap';
import { createBuiltInSequences } from '../../../devices/daq/built-in-sequences.ts';
import { command, device } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { openRig } from './runs.ts';

const NO_OPERATION = command('', () => {});
const SERVER = device('', { RunControl: device('', { Stop: NO_OPERATION }) });

const compileSequence = (root, name, parameters = {}) =>
  createBuiltInSequences(root).findSequence(name).compile(parameters);
const getTitle = async (root, name, parameters?) => (await compileSequence(root, name, parameters)).title;

t.test('a name selects a command, a transition or a state, in any case and with separators', async (t) => {
  const { root } = await openRig(t);
  t.equal(await getTitle(root, 'Clear-Readout'), 'exec RunControl.ClearReadout');
  t.equal(await getTitle(root, 'step'), 'exec RunControl.Step 100');
  t.equal(await getTitle(root, 'begin_run'), 'exec RunControl.Transition beginrun');
  t.equal(await getTitle(root, 'Paused'), 'exec RunControl.GoTo paused');
  t.equal(createBuiltInSequences(root).findSequence('constructor'), undefined);
  t.throws(
    () => createBuiltInSequences(root).createTransitionStep('enabel'),
    /neither a transition nor a state.*enable/,
  );
});

t.test("a step's parameters are submitted as one request", async (t) => {
  const { root, control } = await openRig(t);
  const step = await compileSequence(root, 'step', { events: '7', slowUpdate: 'off', collision: 'preempt' });
  await step.run({ report() {} });
  t.hasStrict(JSON.parse(await control.Request.get()), { slowUpdateHz: 0, collision: 'preempt' });
  t.equal(await control.Events.get(), 7);
});

t.test("home's parameters are assigned before its command", async (t) => {
  const { root } = await openRig(t);
  const { steps } = await compileSequence(root, 'home', { pollMs: '5', method: 'now' });
  t.strictSame(
    steps.map(({ targets }) => targets[0].path),
    ['Homing.PollMs', 'Homing.Home'],
  );
  t.strictSame(createBuiltInSequences(root).findSequence('stop').parameters, []);
});

t.test('in a rig of servers, exactly one must have run control', async (t) => {
  t.equal(await getTitle(await createSoftwareTree(t, { A: SERVER }), 'stop'), 'exec A.RunControl.Stop');
  await t.rejects(getTitle(await createSoftwareTree(t, { A: SERVER, B: SERVER }), 'stop'), /Several servers/);
});

t.test("without run control, only bringup falls back to the board's command", async (t) => {
  const root = await createSoftwareTree(t, { BringUp: NO_OPERATION });
  t.equal(await getTitle(root, 'bringup'), 'exec BringUp');
  await t.rejects(getTitle(root, 'stop'), /no RunControl device, .* a detector board\.$/);
  await t.rejects(getTitle(root, 'home'), /no Homing device, .* an encoder\.$/);
});
