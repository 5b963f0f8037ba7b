// The transitions that each command of commands.ts applies, with mock hardware.
import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { CommandState } from '../../../../devices/daq/run-control/command-state.ts';
import {
  bringUpRig,
  clearReadout,
  configureRig,
  goToState,
  runCountedStep,
  runTransition,
  stopRun,
} from '../../../../devices/daq/run-control/commands.ts';
import { isRunActive } from '../../../../devices/daq/run-control/states.ts';
import { runForClient } from '../../../../tree/base/call-context.ts';
import { openRig } from '../runs.ts';

const { root } = await openRig(t);
const { layout } = (await findDaq(root)).control;

/** `calls` lists the accepted requests, the target states, the transitions and the hardware operations. */
function createControl({
  state = 'configured',
  isConnected = true,
  isConfigured = true,
  hasOtherOwner = false,
  ...members
} = {}) {
  const calls = [];
  const control = {
    root,
    layout,
    state,
    commandState: new CommandState(),
    triggers: {},
    get isRunActive() {
      return isRunActive(control.state);
    },
    hardware: {
      isConnected: async () => isConnected,
      isConfigured: async () => isConfigured,
      clearReadout: async () => void calls.push('clearreadout'),
      master: { setTriggers: async () => void calls.push('triggers off') },
    },
    ownership: { async acquire() {}, stopOtherOwners: async () => hasOtherOwner },
    runExclusive: (operation) => operation(),
    runWithFailureHandling: (_name, operation) => operation(),
    checkTransition() {},
    acceptRequest: async () => void calls.push('request'),
    applyTransition: async (step) => void calls.push(step),
    transitionTo: async (goal) => void calls.push((control.state = goal)),
    endRun: async () => void calls.push('end run'),
    ...members,
  };
  return { control, calls };
}

const COMMANDS = {
  Configure: (control) => configureRig(control, {}),
  ClearReadout: (control) => clearReadout(control, {}),
  Stop: (control) => stopRun(control),
  'GoTo allocated': (control) => goToState(control, 'allocated', {}),
  'GoTo configured': (control) => goToState(control, 'configured', {}),
  'GoTo running': (control) => goToState(control, 'running', {}),
  alloc: (control) => runTransition(control, 'alloc', {}),
  beginrun: (control) => runTransition(control, 'beginrun', {}),
  enable: (control) => runTransition(control, 'enable', {}),
  unconfigure: (control) => runTransition(control, 'unconfigure', {}),
};

for (const [command, conditions, expected] of [
  ['Configure', {}, 'request, connected, configured'],
  ['Configure', { state: 'reset' }, 'request, configured'],
  ['Configure', { failure: 'alarm' }, 'request, reset, configured'],
  ['Configure', { isConnected: false }, 'request, reset, configured'],
  ['GoTo running', {}, 'request, configured, starting, running'],
  ['GoTo running', { isConfigured: false }, 'request, connected, configured, starting, running'],
  ['GoTo running', { state: 'paused' }, 'running'],
  ['GoTo configured', { state: 'reset' }, 'request, configured'],
  ['GoTo configured', {}, 'configured'],
  ['GoTo allocated', {}, 'allocated'],
  ['ClearReadout', {}, 'clearreadout'],
  ['ClearReadout', { failure: 'alarm' }, 'request, reset, configured'],
  ['ClearReadout', { state: 'connected' }, 'request, configured'],
  ['alloc', { state: 'unallocated' }, 'request, alloc'],
  ['beginrun', {}, 'request, configured, starting'],
  ['enable', { state: 'paused' }, 'enable'],
  ['unconfigure', {}, 'unconfigure'],
  ['Stop', { state: 'running' }, 'end run'],
  ['Stop', {}, 'triggers off'],
  ['Stop', { hasOtherOwner: true }, ''],
]) {
  t.test(`${command} with ${JSON.stringify(conditions)} applies [${expected}]`, async (t) => {
    const { control, calls } = createControl(conditions);
    await COMMANDS[command](control);
    t.equal(calls.join(', '), expected);
  });
}

t.test('an active run accepts no settings, its original settings, and settings that equal its request', async (t) => {
  const { control } = createControl({ acceptRequest: async (request) => void (control.request = request) });
  const startRun = (settings) => goToState(control, 'running', { settings });
  await startRun({ 'RunControl.SlowUpdate': 5 });
  await t.resolves(startRun({ 'RunControl.SlowUpdate': 5, 'RunControl.Collision': 'auto' }));
  await t.rejects(startRun({ 'RunControl.SlowUpdate': 6 }), /Cannot change the settings of an active run/);
  await root.RunControl.Collision.set('yield');
  t.after(() => root.RunControl.Collision.set('auto'));
  await t.resolves(startRun({ 'RunControl.SlowUpdate': 5 }));
  await t.resolves(startRun({}));
});

for (const [hasTriggerStopFailed, expected] of [
  [false, /^step error$/],
  [true, /^triggers on$/],
]) {
  t.test(`if hasTriggerStopFailed is ${hasTriggerStopFailed}, a failed step throws ${expected}`, async (t) => {
    const transitionTo = async (goal) => {
      if (goal === 'running') throw new Error('step error');
    };
    const { control } = createControl({
      state: 'starting',
      hasTriggerStopFailed,
      failure: new Error('triggers on'),
      transitionTo,
    });
    await t.rejects(runCountedStep(control, 1, {}), expected);
  });
}

for (const [state, expected] of [
  ['running', 'the client operator'],
  ['configured', undefined],
]) {
  t.test(`in the state ${state}, a client's Stop marks the active command as stopped by ${expected}`, async (t) => {
    const { control } = createControl({ state });
    control.commandState.driver = { name: 'a step' };
    await runForClient('operator', () => stopRun(control));
    t.equal(control.commandState.driver.stoppedBy, expected);
  });
}

for (const [xpm, expected] of [
  ['Xpm', ['Xpm.XPM.BringUp', 'Encoder.BringUp', 'Tdet.BringUp']],
  [undefined, ['Encoder.BringUpStandAlone', 'Tdet.BringUp']],
]) {
  t.test(`BringUp ${xpm ? 'with' : 'without'} an XPM runs ${expected}`, async (t) => {
    const commands = [];
    const createNode = (path) => ({
      node: (name) => createNode(`${path}.${name}`),
      exec: async () => void commands.push(path),
    });
    const { control } = createControl({ root: { node: createNode, async boards() {} }, layout: { ...layout, xpm } });
    await bringUpRig(control, {});
    t.strictSame(commands, expected);
  });
}
