import { InputError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import type { Node } from '../../tree/model/index.ts';
import { checkArgument } from '../../tree/model/uses.ts';
import { type BuiltIns, type Sequence, createExecStep, createSetStep } from '../../tree/sequence/compile.ts';
import { parseSlowUpdate } from './layout.ts';
import { DOWN_TRANSITIONS, STATES, UP_TRANSITIONS } from './run-control/states.ts';
import { type Submission, formatSubmission } from './submission.ts';

interface BuiltIn {
  readonly command: string;
  /** Name of the run-control command to which the parameters are submitted as one request, if any. */
  readonly submittedCommand?: Submission['command'];
  /** The setting that each parameter maps to. */
  readonly settings?: Readonly<Record<string, string>>;
  /** The parameter that is the command's argument, and its default. */
  readonly argument?: readonly [string, string];
}

/** The `rate` parameter applies to the first readout group. */
const RUN_SETTINGS = {
  rate: 'RunControl.Group[*].Rate',
  slowUpdate: 'RunControl.SlowUpdate',
  collision: 'RunControl.Collision',
  out: 'Recorder.Folder',
};
const prefixPaths = (device: string, names: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(names).map(([parameter, node]) => [parameter, `${device}.${node}`]));

const BUILT_IN: Record<string, BuiltIn> = {
  bringup: { command: 'RunControl.BringUp' },
  configure: { command: 'RunControl.Configure', submittedCommand: 'Configure', settings: RUN_SETTINGS },
  clearreadout: { command: 'RunControl.ClearReadout' },
  start: { command: 'RunControl.Start', submittedCommand: 'Start', settings: RUN_SETTINGS },
  step: { command: 'RunControl.Step', submittedCommand: 'Step', settings: RUN_SETTINGS, argument: ['events', '100'] },
  stop: { command: 'RunControl.Stop' },
  scan: {
    command: 'RunControl.RunScan',
    submittedCommand: 'RunScan',
    settings: {
      ...RUN_SETTINGS,
      ...prefixPaths('RunControl.Scan', {
        steps: 'Steps',
        events: 'Events',
        node: 'Node',
        from: 'From',
        to: 'To',
        settleMs: 'SettleMs',
      }),
    },
  },
  home: {
    command: 'Homing.Home',
    settings: prefixPaths('Homing', {
      reference: 'Reference',
      place: 'Place',
      timeoutMs: 'TimeoutMs',
      pollMs: 'PollMs',
    }),
    argument: ['method', 'auto'],
  },
};

const TRANSITIONS: readonly string[] = [...UP_TRANSITIONS, ...DOWN_TRANSITIONS, 'slowupdate'];

/** Returns the built-in sequences. A sequence named after a state applies the transitions that lead to that state. */
export function createBuiltInSequences(root: Node): BuiltIns {
  /** In a rig of servers, `path` is resolved under the only server that has its top-level device. */
  function findNode(path: string): Node {
    const [topName] = path.split('.');
    const parents = root.child(topName) ? [root] : root.children.filter((child) => child.child(topName));
    if (parents.length === 1) return parents[0].find(path)[0];
    const boardCommand = path.endsWith('BringUp') && (root.child('BringUp') ?? root.child('XPM')?.child('BringUp'));
    if (boardCommand) return boardCommand;
    throw new InputError(
      parents.length > 1
        ? `Several servers have a ${topName} device. Use exec with the full path.`
        : `The target has no ${topName} device, which requires a rig with ${topName === 'Homing' ? 'an encoder' : 'a detector board'}.`,
    );
  }

  function createTransitionStep(inputName: string): ReturnType<BuiltIns['createTransitionStep']> {
    const name = inputName.toLowerCase();
    if (TRANSITIONS.includes(name)) return createExecStep(findNode('RunControl.Transition'), name);
    if ((STATES as readonly string[]).includes(name)) return createExecStep(findNode('RunControl.GoTo'), name);
    throw new InputError(
      `${quoteString(inputName)} is neither a transition nor a state. ${suggestName(name, [...TRANSITIONS, ...STATES])}`,
    );
  }

  function findSequence(inputName: string): Sequence | undefined {
    const sequenceName = inputName.toLowerCase().replace(/[-_]/g, '');
    if (!Object.hasOwn(BUILT_IN, sequenceName)) {
      return [...TRANSITIONS, ...STATES].includes(sequenceName)
        ? { parameters: [], compile: async () => ({ location: sequenceName, ...createTransitionStep(sequenceName) }) }
        : undefined;
    }
    const { command, submittedCommand, settings = {}, argument } = BUILT_IN[sequenceName];
    return {
      parameters: [...Object.keys(settings), ...(argument ? [argument[0]] : [])],
      async compile(inputs) {
        const values = Object.entries(inputs)
          .filter(([name]) => settings[name])
          .map(([name, value]): [string, unknown] => [
            settings[name],
            name === 'slowUpdate' ? parseSlowUpdate(value) : value,
          ]);
        const input = argument && (inputs[argument[0]] ?? argument[1]);
        const action = createExecStep(findNode(command), input);
        if (values.length === 0) return { location: sequenceName, ...action };
        if (!submittedCommand) {
          const assignment = await createSetStep(
            root,
            Object.fromEntries(values.map(([path, value]) => [findNode(path).path, value])),
          );
          return { steps: [assignment, action].map((step) => ({ location: sequenceName, ...step })) };
        }
        const submit = findNode('RunControl.Submit');
        const events = input === undefined ? undefined : Number(checkArgument(findNode(command), input));
        const text = formatSubmission(submit.node('../..'), {
          command: submittedCommand,
          settings: Object.fromEntries(values),
          events,
        });
        const parameters = Object.entries(inputs).map(([name, value]) => `${name}=${value}`);
        return {
          location: sequenceName,
          ...createExecStep(submit, text),
          title: `${action.title} with ${parameters.join(', ')}`,
        };
      },
    };
  }

  return { names: Object.keys(BUILT_IN), findSequence, createTransitionStep };
}
