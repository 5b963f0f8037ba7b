import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { RunControl } from '../../../../devices/daq/run-control/run-control.ts';
import { ExpectationError, NoReplyError } from '../../../../tree/base/errors.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { openRig } from '../runs.ts';

const POLL_PERIOD_MS = 100;

/** A state machine whose handlers only log their transition, apart from reset. `rig.isLinked` is the state of its board. */
function createControl() {
  const clock = new VirtualClock('manual');
  const rig = { isLinked: true, steps: [], acquireCount: 0, releaseCount: 0 };
  const context = {
    clock,
    device: { parent: { tree: {}, node() {} } },
    get: async () => 1,
    onClose() {},
    boardOf() {},
  };
  const ownership = { acquire: async () => void rig.acquireCount++, release: () => void rig.releaseCount++ };
  const control = new RunControl({
    context,
    layout: { boards: [] },
    master: { name: 'Xpm' },
    ownership,
    participants: [],
  });
  control.hardware.receivers = [{ layout: { name: 'Probe' }, hasLinkId: async () => rig.isLinked }];
  const { byStep } = control.handlers;
  for (const step of Object.keys(byStep)) if (step !== 'reset') byStep[step] = async () => void rig.steps.push(step);
  const waitForIdle = () => control.runExclusive(async () => {});
  return { control, clock, rig, byStep, waitForIdle };
}

const failWith = (message) => () => Promise.reject(new ExpectationError(message));

t.test('a failed transition keeps the state, and the first failure', async (t) => {
  const { control, byStep } = createControl();
  for (const message of ['first', 'second']) {
    byStep.connect = failWith(message);
    await t.rejects(control.transitionTo('running'), new RegExp(message));
  }
  t.equal(control.state, 'allocated');
  t.match(control.failure.message, /connect.*first/);
});

t.test('only Configure and BeginRun clear a failure', async (t) => {
  const { control } = createControl();
  const clearingSteps = [];
  for (const step of ['rollcall', 'alloc', 'connect', 'configure', 'beginrun', 'beginstep']) {
    await t.rejects(control.runWithFailureHandling('test', failWith('injected')));
    await control.applyTransition(step);
    if (!control.failure) clearingSteps.push(step);
  }
  t.strictSame(clearingSteps, ['configure', 'beginrun']);
});

t.test('a reset does not acquire the rig', async (t) => {
  const { control, rig } = createControl();
  await control.applyTransition('reset');
  t.equal(rig.acquireCount, 0);
});

t.test('the rig is released after a command, unless a run is active', async (t) => {
  const { control, rig } = createControl();
  for (const state of ['configured', 'starting']) await control.runExclusive(() => control.transitionTo(state));
  t.equal(rig.releaseCount, 1);
});

t.test('abort ends an active run with its first error, and has no effect outside a run', async (t) => {
  const { control, rig, waitForIdle } = createControl();
  control.abort(new ExpectationError('ignored'));
  t.equal(control.failure, undefined);
  await control.transitionTo('running');
  for (const message of ['first', 'second']) control.abort(new ExpectationError(message));
  await waitForIdle();
  t.strictSame([control.failure.message, rig.steps.slice(-3)], ['first', ['disable', 'endstep', 'endrun']]);
});

t.test('endRun resets after a failed transition, and has no effect outside a run', async (t) => {
  const { control, byStep } = createControl();
  await control.endRun();
  t.equal(control.state, 'reset');
  await control.transitionTo('running');
  byStep.endstep = failWith('injected');
  await t.rejects(control.endRun(), /injected$/);
  t.equal(control.state, 'reset');
});

t.test('a failure to turn triggers off is reported until the next Configure', async (t) => {
  const { control, byStep } = createControl();
  await control.transitionTo('running');
  byStep.disable = failWith('Injected.');
  const stopTriggers = t.capture(control.triggers, 'stopTriggers', failWith('no reply'));
  await t.rejects(control.endRun(), /Injected\. Triggers may still be on: Xpm/);
  stopTriggers.restore();
  await control.transitionTo('connected');
  t.equal(control.hasTriggerStopFailed, true);
  await control.transitionTo('configured');
  t.equal(control.hasTriggerStopFailed, false);
});

for (const [state, step, isChecked] of [
  ['configured', 'beginrun', true],
  ['starting', 'beginstep', true],
  ['starting', 'endrun', true],
  ['paused', 'enable', false],
]) {
  t.test(`${step} ${isChecked ? 'checks' : 'does not check'} the boards`, async (t) => {
    const { control, rig } = createControl();
    await control.transitionTo(state);
    rig.isLinked = false;
    const transition = control.runExclusive(() => control.applyTransition(step));
    await (isChecked ? t.rejects(transition, /Probe restarted/) : t.resolves(transition));
  });
}

t.test("the caller's signal reaches the handler during a run", async (t) => {
  const { control, byStep } = createControl();
  const caller = new AbortController();
  await control.transitionTo('starting');
  byStep.beginstep = async ({ signal }) => {
    caller.abort();
    t.equal(signal.aborted, true);
  };
  await control.applyTransition('beginstep', { signal: caller.signal });
});

for (const [previousError, expected] of [
  [new NoReplyError('no reply'), /Probe restarted/],
  [new ExpectationError('alarm'), /alarm/],
]) {
  t.test(`after ${previousError.name}, a board fault resets the run with the failure ${expected}`, async (t) => {
    const { control, clock, rig, waitForIdle } = createControl();
    await control.transitionTo('running');
    await t.rejects(control.runWithFailureHandling('test', () => Promise.reject(previousError)));
    rig.isLinked = false;
    await clock.advance(POLL_PERIOD_MS + 1);
    await waitForIdle();
    t.equal(control.state, 'reset');
    t.match(control.failure.message, expected);
  });
}

t.test('abort wraps an error that is not a ScampError', async (t) => {
  const { control, waitForIdle } = createControl();
  await control.transitionTo('running');
  t.doesNotThrow(() => control.throwIfFailed());
  control.abort(new TypeError('injected'));
  await waitForIdle();
  t.throws(() => control.throwIfFailed(), { message: 'An event consumer failed: TypeError: injected' });
});

t.test('every transition except reset acquires the rig', async (t) => {
  const { control, rig } = createControl();
  await control.transitionTo('connected');
  t.equal(rig.acquireCount, 3);
});

t.test('the boards are not monitored after the run has ended', async (t) => {
  const { root, control } = await openRig(t);
  await control.Step.exec(1);
  await control.Stop.exec();
  const [receiver] = (await findDaq(root)).control.hardware.receivers;
  const getLinkIdChecks = t.capture(receiver, 'hasLinkId', async () => false);
  await root.tree.clock.sleep(10 * POLL_PERIOD_MS);
  t.strictSame([getLinkIdChecks(), await control.State.get()], [[], 'configured']);
});

t.test('a failed endRun throws its own error, not a previous failure', async (t) => {
  const { control, byStep } = createControl();
  await control.transitionTo('running');
  await t.rejects(control.runWithFailureHandling('test', failWith('previous')));
  byStep.endstep = failWith('injected');
  await t.rejects(control.endRun(), /injected$/);
});
