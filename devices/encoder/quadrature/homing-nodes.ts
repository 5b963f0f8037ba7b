import { type Context, check, command, device, local, variable } from '../../../tree/model/index.ts';
import { createEnumLabels } from '../../../tree/model/value.ts';
import type { Daq } from '../../daq/daq.ts';
import type { ReceiverLayout } from '../../daq/layout.ts';
import type { HomingStatus } from '../../blocks/quadrature-counter/axis.ts';
import type { Homing } from './homing.ts';

const METHODS = ['auto', 'now', 'index', 'reference', 'absolute'];

function formatStatus({ state, home, cause }: HomingStatus): string {
  const detail = state === 'unknown' ? cause : home?.method;
  return detail ? `${state} (${detail})` : state;
}

const checkHoming = (cause: string) =>
  cause ? { warning: `The axis requires homing: ${cause}. Run \`scamp run home\`.` } : undefined;

export function createHomingDevice(getDaq: (context: Context) => Promise<Daq>, { path }: ReceiverLayout) {
  let homing: Promise<Homing> | undefined;
  const getHoming = (context: Context): Promise<Homing> =>
    (homing ??= import('./homing.ts').then(async ({ Homing }) => new Homing(await getDaq(context), path)));
  const readStatus = async ({ device: { parent }, clock }: Context): Promise<HomingStatus> => {
    const { getAxis } = await clock.hold(import('../../blocks/quadrature-counter/axis.ts'));
    return getAxis(parent!.node(path).node('App.Fmc')).readStatus();
  };
  return device(
    'Zeroes the count at a known position. Homing is done in software, since the firmware ignores AutoPosRst',
    {
      Status: variable('Homed, with the method; not homed; or unknown. Each read checks the board', {
        type: 'string',
        get: async (context) => formatStatus(await readStatus(context)),
      }),
      Cause: variable('Cause of the homing loss. Empty if the axis is homed, or never was', {
        type: 'string',
        get: async (context) => (await readStatus(context)).cause ?? '',
      }),
      Required: variable('Runs are refused until the axis is homed', {
        type: 'bool',
        get: async (context) => (await readStatus(context)).isHomingRequired,
      }),
      Uncertainty: variable('Uncertainty of the home position', {
        type: 'uint',
        units: 'counts',
        get: async (context) => (await readStatus(context)).home?.uncertaintyCounts ?? 0,
      }),
      Reference: local('Path of the node that the reference method polls', ''),
      Place: local('Value of the reference node at which the count is reset', 0),
      TimeoutMs: local('Timeout of the homing', 10_000, { min: 1, units: 'ms' }),
      PollMs: local('Polling period', 1, { min: 0.01, units: 'ms' }),
      Home: command(
        'Homes the axis',
        async (context, method?: never) => (await getHoming(context)).home(context, method ?? 'auto'),
        {
          confirm: 'This zeroes the count, and so loses the home position.',
          losesHome: true,
          argument: { type: 'enum', enum: createEnumLabels(METHODS), description: 'the homing method', optional: true },
        },
      ),
    },
    { role: 'homing', config: false, health: [check('Homing', ['Cause'], checkHoming)] },
  );
}
