import { type Members, check, device, local } from '../../../tree/model/index.ts';
import { assertUniqueNames } from '../../../tree/model/unique-names.ts';
import { createEnumLabels } from '../../../tree/model/value.ts';
import { parseRate } from '../../timing/rates.ts';
import type { DaqLoader } from '../detector.ts';
import { type Layout, MAX_SLOW_UPDATE_HZ, TRANSITION_TIMEOUT_RANGE_MS } from '../layout.ts';
import {
  COLLISIONS,
  DOWN_TRANSITIONS,
  STATES,
  type State,
  UP_TRANSITIONS,
  isRunActive,
} from '../run-control/states.ts';
import { COUNT, TEXT, createNodeFactory } from './node-factory.ts';
import { createSourceDevice } from './source-nodes.ts';

function reportUnownedTriggers(groups: string): string | undefined {
  if (!groups) return undefined;
  return (
    `Triggers are on (groups: ${groups}), but no scamp process owns a run, as when its owner was killed. ` +
    'Unless another program is acquiring data, turn them off with `scamp run stop`.'
  );
}

/** Inserts `sources` between RunControl's settings and its commands. */
function insertSourceNodes<N extends Members>(nodes: N, sources: Members): N {
  const entries = Object.entries(nodes);
  const index = Object.keys(nodes).indexOf('Scan');
  return Object.fromEntries(entries.toSpliced(index, 0, ...Object.entries(sources))) as N;
}

export function createRunControlDevice(layout: Layout, loadDaq: DaqLoader) {
  const { defineStatus, defineCommand } = createNodeFactory(loadDaq);
  const { scan } = layout;
  const createEnumArgument = (description: string, names: readonly string[]) =>
    ({ argument: { type: 'enum', enum: createEnumLabels(names), description } }) as const;

  const groups = layout.groups.map(({ group, rate, l0Delay }) => [
    `Group[${group}]`,
    device(`Readout group ${group}. A change applies to the next run`, {
      Rate: local('Trigger rate: 929kHz, 100Hz, AC60Hz@1+4 or code272', rate, {
        validate: (name) => parseRate(name, 'slowest-first'),
      }),
      L0Delay: local('Delay from a pulse to its L0 decision, in buckets', l0Delay, { type: 'uint', max: 99 }),
    }),
  ]);

  const sources = layout.receivers.map((receiver, source) => [
    receiver.name,
    createSourceDevice(receiver, source, loadDaq),
  ]);

  const control = device(
    'Run-control state machine',
    {
      State: defineStatus(
        'Run-control state',
        { type: 'enum', enum: createEnumLabels(STATES) },
        (daq) => daq.control.state,
      ),
      Events: defineStatus('Event count of the current or most recent run', COUNT, (daq) => daq.mainShotCounter.events),
      DeadTime: defineStatus(
        "Fraction of the main group's selected pulses lost to dead time, from the trigger master's counters",
        { type: 'float', units: '%', format: '.2f', isNanUnknown: true },
        (daq) => 100 * (daq.control.run?.deadTimeMeter.deadTime ?? NaN),
      ),
      Rate: defineStatus(
        'Trigger rate of the current or most recent run',
        TEXT,
        (daq) => daq.control.run?.request.groups.find(({ group }) => group === layout.receivers[0].group)?.rate ?? '',
      ),
      Request: defineStatus('Request of the current or most recent run, as JSON', { ...TEXT, hidden: true }, (daq) =>
        JSON.stringify(daq.control.run?.request ?? null),
      ),
      Steps: defineStatus('Number of steps started', { type: 'uint' }, (daq) => daq.control.stepCount),
      Policy: defineStatus(
        'Active policy for a SlowUpdate and an L1Accept in the same bucket',
        TEXT,
        (daq) => daq.control.hardware.policy ?? '',
      ),
      PolicyNote: defineStatus(
        'Reason why SlowUpdates do not merge',
        { ...TEXT, hidden: true },
        (daq) => daq.control.hardware.policyNote,
      ),
      SlowUpdates: defineStatus(
        'SlowUpdates received in every stream',
        COUNT,
        (daq) => daq.control.run?.slowUpdates ?? 0,
      ),
      SlowUpdatesAndL1: defineStatus(
        'SlowUpdates that shared a bucket with an L1Accept',
        COUNT,
        (daq) => daq.control.run?.mergedSlowUpdates ?? 0,
      ),
      LostShots: defineStatus(
        'Shots preempted by a SlowUpdate, at a fixed rate',
        COUNT,
        (daq) => daq.mainShotCounter.lostToSlowUpdates,
      ),
      ExposureShots: defineStatus(
        "Shots in the slow group's last exposure",
        { type: 'uint' },
        (daq) => daq.control.run?.exposures.last?.shots ?? 0,
      ),
      ExposureLost: defineStatus(
        'Shots missing from the last exposure',
        { type: 'int' },
        (daq) => daq.control.run?.exposures.last?.lost ?? 0,
      ),
      Failure: defineStatus(
        'Error message of the last failed transition or run',
        TEXT,
        (daq) => daq.control.failure?.message ?? '',
      ),
      Owner: defineStatus('The process that owns the rig, if any', TEXT, (daq) =>
        daq.control.ownership.describeOwner(),
      ),
      UnownedGroups: defineStatus(
        'Groups whose triggers are on while no process owns the rig',
        { ...TEXT, hidden: true },
        async (daq) => (await daq.control.ownership.findUnownedGroups()).join(', '),
      ),
      Warnings: defineStatus('Warnings of this run', TEXT, (daq) => daq.listWarnings().join(' ')),
      SlowUpdate: local('SlowUpdate rate; 0 disables SlowUpdates', layout.slowUpdateHz, {
        min: 0,
        max: MAX_SLOW_UPDATE_HZ,
        units: 'Hz',
      }),
      Collision: local('Requested collision policy. auto selects merge if every board supports it', layout.collision, {
        enum: createEnumLabels(COLLISIONS),
      }),
      SlowValues: local('Paths whose values are recorded with each SlowUpdate', layout.slowValues.join(' '), {
        hidden: true,
      }),
      OnAlarm: local('Action on an alarm of the read head during a run', layout.onAlarm, {
        enum: createEnumLabels(['stop', 'continue']),
        hidden: true,
      }),
      TimeoutMs: local('Transition timeout', layout.transitionTimeoutMs, {
        ...TRANSITION_TIMEOUT_RANGE_MS,
        units: 'ms',
        hidden: true,
      }),
      ...(Object.fromEntries(groups) as {}),
      Scan: device('Parameters of RunScan', {
        Steps: local('Number of steps', scan.steps ?? 5, { type: 'uint', min: 1, max: 1e6 }),
        Events: local('Events per step', scan.events ?? 100, { type: 'uint', min: 1, max: 2 ** 39 }),
        Node: local('Path of the scanned node; empty for none', scan.node ?? ''),
        From: local('Value of the scanned node in the first step', scan.from ?? 0),
        To: local('Value of the scanned node in the last step', scan.to ?? 0),
        SettleMs: local('Settling time after each move', scan.settleMs ?? 0, { min: 0, units: 'ms' }),
      }),
      BringUp: defineCommand(
        'Initializes every board after power-on',
        (daq, context) => daq.commands.bringUpRig(daq.control, context),
        {
          confirm: layout.xpm && 'This stops timing for every experiment on the XPM.',
        },
      ),
      Configure: defineCommand('Reprograms the groups and receivers', (daq, context) =>
        daq.commands.configureRig(daq.control, context),
      ),
      ClearReadout: defineCommand('Empties every FIFO and buffer, from the XPM to the host', (daq, context) =>
        daq.commands.clearReadout(daq.control, context),
      ),
      Start: defineCommand('Starts a run', (daq, context) => daq.commands.goToState(daq.control, 'running', context)),
      Stop: defineCommand('Ends the run in the process that owns it, and turns triggers off', (daq, context) =>
        daq.commands.stopRun(daq.control, context),
      ),
      Step: defineCommand(
        'Runs one step, and begins a run if none is active',
        (daq, context, events: number) => daq.commands.runCountedStep(daq.control, events, context),
        {
          argument: { type: 'uint', min: 1, max: 2 ** 39, description: 'the number of events' },
        },
      ),
      RunScan: defineCommand('Runs a scan with the parameters under Scan', (daq, context) =>
        daq.commands.runScan(daq.control, context),
      ),
      RestoreDefaults: defineCommand("Resets the settings of the next run to the rig's defaults", (daq, context) =>
        daq.commands.restoreDefaults(daq.control.root, context.report),
      ),
      Submit: defineCommand(
        'Runs a command with settings that override the stored ones',
        (daq, context, text: string) => daq.runSubmission(text, context),
        {
          hidden: true,
          argument: { type: 'string', description: 'JSON: {"command": "Start", "settings": {"PATH": VALUE}}' },
        },
      ),
      GoTo: defineCommand(
        'Applies the transitions that lead to a state',
        (daq, context, state: never) => daq.commands.goToState(daq.control, state, context),
        createEnumArgument('a state', STATES),
      ),
      Transition: defineCommand(
        'Applies one transition',
        (daq, context, step: never) => daq.commands.runTransition(daq.control, step, context),
        createEnumArgument('a transition', [...UP_TRANSITIONS, ...DOWN_TRANSITIONS, 'slowupdate']),
      ),
    },
    {
      role: 'run-control',
      stage: 'Run',
      config: false,
      health: [
        check('UnownedTriggers', ['UnownedGroups'], reportUnownedTriggers),
        check('RunFailure', ['Failure', 'State'], (failure: string, state: State) => {
          if (!failure) return undefined;
          return isRunActive(state) ? failure : { history: `The last run or transition failed: ${failure}` };
        }),
        check('RunWarnings', ['Warnings', 'State'], (warnings: string, state: State) => {
          if (!warnings) return undefined;
          return isRunActive(state) ? { warning: warnings } : { history: `The last run had warnings: ${warnings}` };
        }),
      ],
    },
  );

  assertUniqueNames({
    'a built-in node of RunControl': Object.keys(control.nodes),
    'a receiver board': layout.receivers.map(({ name }) => name),
  });
  return { ...control, nodes: insertSourceNodes(control.nodes, Object.fromEntries(sources)) };
}
