// The user commands of run control, composed of transitions. Each command builds a separate request.
import { isDeepStrictEqual } from 'node:util';
import { runAsAuxiliaryAccess } from '../../../tree/access/trace.ts';
import { getClientName, runAsTransientWrite } from '../../../tree/base/call-context.ts';
import { ExpectationError, InputError, RefusedError } from '../../../tree/base/errors.ts';
import type { ExecOptions } from '../../../tree/model/node.ts';
import {
  OUTPUT_DIRECTORY_PATH,
  type RunRequest,
  type RunSettings,
  createRequest,
  getRateSettings,
} from '../request.ts';
import type { Driver } from './command-state.ts';
import { createPlan } from './plan.ts';
import type { RunControl } from './run-control.ts';
import { getMotorName, getScanPositions, moveMotor } from './scan.ts';
import { STATES, type State, type Step, UP_TRANSITIONS } from './states.ts';
import type { TransitionOptions } from './transition-handlers.ts';
import { waitWhileRunning } from './wait-while-running.ts';

export interface CommandOptions extends ExecOptions {
  /** Overrides of the stored settings, for this command only. */
  readonly settings?: RunSettings;
}

function assertNoDriver(control: RunControl, action: string): void {
  const driver = control.commandState.driver;
  if (driver) throw new RefusedError(`Cannot ${action} while ${driver.name} is active (state: ${control.state}).`);
}

function assertNoActiveRun(control: RunControl, action: string): void {
  assertNoDriver(control, action);
  if (control.isRunActive) {
    throw new RefusedError(`Cannot ${action} while a run is active (state: ${control.state}). Stop the run first.`);
  }
}

function readRequest(control: RunControl, { settings, report }: CommandOptions, isScan = false): Promise<RunRequest> {
  return createRequest(control.root, control.layout, { settings, report, isScan });
}

/** Leaves the configured state, so that a Configure follows. Resets a failed or disconnected rig, which clears no buffer. */
async function unconfigureRig(control: RunControl, options: ExecOptions): Promise<void> {
  if (control.state !== 'configured') return;
  if (control.failure || !(await control.hardware.isConnected())) await control.applyTransition('reset', options);
  else await control.transitionTo('connected', options).catch(() => control.applyTransition('reset', options));
}

/**
 * Accepts `request`, and configures the hardware unless it already matches. The caller must hold the lock, with no
 * active run.
 */
async function applyRequest(
  control: RunControl,
  request: RunRequest,
  options: ExecOptions,
  force = false,
): Promise<void> {
  await control.acceptRequest(request);
  control.commandState.unreportedStop = undefined;
  const isCurrent =
    !force &&
    control.state === 'configured' &&
    (await control.hardware.isConfigured(createPlan(request, control.layout)));
  if (!isCurrent) await unconfigureRig(control, options);
  await control.transitionTo('configured', options);
}

/** Stores the output directory for later runs, so that a Start after a Stop does not silently record nothing. */
async function storeOutputDirectory({ root }: RunControl, { settings = {} }: CommandOptions): Promise<void> {
  if (OUTPUT_DIRECTORY_PATH in settings)
    await runAsTransientWrite(() => root.node(OUTPUT_DIRECTORY_PATH).set(settings[OUTPUT_DIRECTORY_PATH]));
}

/** Throws unless `options.settings` match the request of the active run, which is immutable. */
async function checkSameRequest(control: RunControl, options: CommandOptions): Promise<void> {
  const { settings = {} } = options;
  if (Object.keys(settings).length === 0 || isDeepStrictEqual(settings, control.commandState.activeSettings)) return;
  if (isDeepStrictEqual(await readRequest(control, { settings }), control.request)) return;
  throw new RefusedError(`Cannot change the settings of an active run (state: ${control.state}). Stop the run first.`);
}

/** Begins a run, or continues the active one. The caller must hold the lock. */
async function openRun(control: RunControl, options: CommandOptions): Promise<void> {
  if (control.isRunActive) return checkSameRequest(control, options);
  await applyRequest(control, await readRequest(control, options), options);
  await control.transitionTo('starting', options);
  control.commandState.activeSettings = options.settings;
  await storeOutputDirectory(control, options);
}

/** Runs `beginRun` under the lock and then `operation` outside it. If `operation` fails, the run is ended. */
async function driveRun<T>(
  control: RunControl,
  name: string,
  beginRun: () => Promise<void>,
  operation: (driver: Driver) => Promise<T>,
): Promise<T> {
  const driver: Driver = { name };
  await control.runExclusive(async () => {
    await beginRun();
    control.commandState.driver = driver;
  });
  try {
    return await operation(driver);
  } catch (error) {
    await control.runExclusive(() => control.endRun()).catch(() => {});
    throw control.hasTriggerStopFailed ? control.failure : error;
  } finally {
    control.commandState.driver = undefined;
  }
}

/** Applies the transitions to `state` for a driver, unless the run has been stopped. */
function continueToState(control: RunControl, state: State, options: TransitionOptions): Promise<void> {
  return control.runExclusive(async () => (control.isRunActive ? control.transitionTo(state, options) : undefined));
}

export function goToState(control: RunControl, state: State, options: CommandOptions): Promise<void> {
  return control.runExclusive(async () => {
    const goalIndex = STATES.indexOf(state);
    if (goalIndex > STATES.indexOf('configured')) {
      assertNoDriver(control, `go to ${state}`);
      await openRun(control, options);
    } else if (goalIndex > STATES.indexOf(control.state)) {
      await control.acceptRequest(await readRequest(control, options));
    } else markStopped(control, `a transition to ${state}`);
    await control.transitionTo(state, options);
  });
}

export function runTransition(control: RunControl, step: Step | 'slowupdate', options: ExecOptions): Promise<void> {
  return control.runExclusive(async () => {
    if (step === 'slowupdate') {
      if (control.state === 'running') return control.triggers.slowUpdates.sendSlowUpdate();
      throw new InputError(`slowupdate requires the state running; the state is ${control.state}.`);
    }
    control.checkTransition(step);
    if (step === 'reset') markStopped(control, 'a reset');
    else assertNoDriver(control, `apply ${step}`);
    if (step === 'beginrun') return openRun(control, options);
    const needsRequest = !control.isRunActive && (UP_TRANSITIONS as readonly Step[]).includes(step);
    if (needsRequest) await control.acceptRequest(await readRequest(control, options));
    return control.applyTransition(step, options);
  });
}

/** Configures the hardware, and then stores `options.settings` in their nodes. */
export function configureRig(control: RunControl, options: CommandOptions): Promise<void> {
  return control.runExclusive(async () => {
    assertNoActiveRun(control, 'configure');
    const request = await readRequest(control, options);
    await applyRequest(control, request, options, true);
    if (options.settings) await control.root.setAll({ ...options.settings, ...getRateSettings(request) });
  });
}

export function clearReadout(control: RunControl, options: ExecOptions): Promise<void> {
  return control.runExclusive(async () => {
    assertNoActiveRun(control, 'clear the readout');
    await control.ownership.acquire();
    if (control.state === 'configured' && !control.failure) {
      return control.runWithFailureHandling('clearreadout', () => control.hardware.clearReadout(options.signal));
    }
    // Configure clears the readout, after it has assigned each receiver to its group, which ClearReadout requires.
    return applyRequest(control, await readRequest(control, options), options, true);
  });
}

function markStopped(control: RunControl, requester: string): void {
  const driver = control.commandState.driver;
  if (driver && control.isRunActive) driver.stoppedBy ??= requester;
}

/** Ends the run at the request of another process. `requester` describes that process. */
export function stopForProcess(control: RunControl, requester: string): Promise<void> {
  return control.runExclusive(async () => {
    markStopped(control, requester);
    if (control.isRunActive && !control.commandState.driver) {
      const message = `The run was stopped by ${requester}.`;
      control.run?.warnings.push(message);
      control.commandState.unreportedStop = message;
    }
    await control.endRun();
  });
}

/** Ends the rig's run in the process that owns it. If there is none, turns off the triggers that a killed owner left on. */
export function stopRun(control: RunControl, { report, signal }: ExecOptions = {}): Promise<void> {
  const { master } = control.hardware;
  const mask = control.layout.groups.reduce((all, { group }) => all | (1 << group), 0);
  const client = getClientName();
  return control.runExclusive(async () => {
    markStopped(control, client ? `the client ${client}` : 'a Stop command');
    if (control.isRunActive) return control.endRun();
    // A script that stops the run it started must not stop a later run that an operator started.
    const unreportedStop = control.commandState.consumeUnreportedStop();
    if (unreportedStop) return report?.(unreportedStop);
    if (!(await control.ownership.stopOtherOwners({ report, signal }))) await master.setTriggers(mask, false);
  });
}

export function bringUpRig(control: RunControl, options: ExecOptions): Promise<void> {
  const { root, layout } = control;
  return control.runExclusive(async () => {
    assertNoActiveRun(control, 'bring up the rig');
    await control.ownership.acquire();
    await control.applyTransition('reset');
    // Detect restarts first: a restart detected after these writes would be reported although BringUp has repaired it.
    await runAsAuxiliaryAccess(() => root.boards());
    const commands = [
      ...(layout.xpm ? [root.node(layout.xpm).node('XPM.BringUp')] : []),
      ...layout.receivers.map(({ path, definition }) =>
        root.node(path).node((!layout.xpm && definition.standAloneCommand) || 'BringUp'),
      ),
    ];
    for (const command of commands) {
      options.report?.(command.path);
      await command.exec(undefined, options);
    }
  });
}

async function runStep(control: RunControl, driver: Driver, options: TransitionOptions): Promise<void> {
  await continueToState(control, 'running', options);
  await waitWhileRunning(control, options);
  await continueToState(control, 'starting', options);
  control.throwIfFailed();
  if (driver.stoppedBy)
    throw new ExpectationError(`The run was stopped by ${driver.stoppedBy} in step ${control.stepCount}.`);
}

/** Runs one step of exactly `events` events. Begins a run if none is active, and leaves the run active. */
export function runCountedStep(control: RunControl, events: number, options: CommandOptions): Promise<void> {
  const beginRun = async (): Promise<void> => {
    assertNoDriver(control, 'run a step');
    // Otherwise a script's next step would begin a new run, and undo the operator's stop.
    const unreportedStop = control.commandState.consumeUnreportedStop();
    if (unreportedStop) throw new ExpectationError(unreportedStop);
    if (control.triggers.areOn) throw new RefusedError('Cannot run a step while triggers are on. Stop the run first.');
    await openRun(control, options);
    await control.transitionTo('starting', options);
  };
  return driveRun(control, 'a step', beginRun, (driver) =>
    runStep(control, driver, { ...options, step: { quota: events } }),
  );
}

export async function runScan(control: RunControl, options: CommandOptions): Promise<void> {
  const request = await readRequest(control, options, true);
  const { node, events, settleMs } = request.scan!;
  const motor = node ? control.root.node(node) : undefined;
  const positions = getScanPositions(request.scan!, motor);
  const beginRun = async (): Promise<void> => {
    assertNoActiveRun(control, 'start a scan');
    await applyRequest(control, request, options, true);
    await control.transitionTo('starting', options);
    await storeOutputDirectory(control, options);
  };
  await driveRun(control, 'a scan', beginRun, async (driver) => {
    for (const [index, position] of positions.entries()) {
      if (motor) await runAsTransientWrite(() => moveMotor(motor, position));
      await control.context.clock.sleep(settleMs, options.signal);
      const values = motor && { [getMotorName(motor)]: position };
      await runStep(control, driver, { ...options, step: { quota: events, values } });
      const location = motor ? ` at ${motor.path} = ${position}` : '';
      options.report?.(`Step ${index + 1} of ${positions.length}: ${events} events${location}`);
    }
    await control.runExclusive(() => control.endRun());
    control.throwIfFailed();
  });
}

export interface RecordOptions<T> extends CommandOptions {
  /** Called under the lock, when the run has begun. */
  readonly onBegin: () => void;
  readonly onPoll: () => void;
  /** Called when the run has ended, before another can begin. */
  readonly getResult: () => T;
}

/** Configures, and records one run up to the limits of its request. */
export async function recordRun<T>(control: RunControl, options: RecordOptions<T>): Promise<T> {
  const request = await readRequest(control, options);
  const { events, seconds } = request.limits;
  if (!request.output) throw new InputError('Cannot record without an output directory. Set Recorder.Folder.');
  const beginRun = async (): Promise<void> => {
    assertNoActiveRun(control, 'record');
    await applyRequest(control, request, options, true);
    await control.transitionTo('starting', options);
    options.onBegin();
  };
  return driveRun(control, 'a recording', beginRun, async (driver) => {
    await continueToState(control, 'running', { ...options, step: { quota: events } });
    await waitWhileRunning(control, { ...options, durationMs: seconds && 1000 * seconds });
    await control.runExclusive(() => control.endRun());
    control.throwIfFailed();
    if (driver.stoppedBy) {
      const message = `The run was stopped by ${driver.stoppedBy}`;
      if (events || seconds)
        throw new ExpectationError(`${message}, before its ${events ? `${events} events` : `${seconds} s`}.`);
      control.run?.warnings.push(`${message}.`);
    }
    return options.getResult();
  });
}
