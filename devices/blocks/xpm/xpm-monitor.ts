import { asScampError } from '../../../tree/base/errors.ts';
import { type Context, check, device, times, variable } from '../../../tree/model/index.ts';
import type { Value, ValueType } from '../../../tree/model/value.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { formatRemoteId } from './xpm-banks.ts';
import { type Interval, getMonitorFeed } from './xpm-monitor-feed.ts';

const DEAD_TIME_WARNING_FRACTION = 0.05;
const RATE = { type: 'float', units: 'Hz', format: '.1f' } as const;
const PERCENT = { type: 'float', units: '%', format: '.2f' } as const;
const TOTAL = { type: 'uint', bits: 40, format: 'd' } as const;

const getLatestInterval = (context: Context, monitor: string): Promise<Interval> =>
  getMonitorFeed({ ...context, device: context.device.node(monitor) }).getLatestInterval();

const defineStatistic = <V extends Value>(description: string, type: ValueType, getValue: (interval: Interval) => V) =>
  variable(description, { ...type, get: async (context) => getValue(await getLatestInterval(context, '..')) });

const defineGroup = (groupIndex: number) =>
  device(`Group ${groupIndex} over the last period`, {
    InputRate: defineStatistic('Rate of selected pulses', RATE, (interval) =>
      interval.getGroupRate(groupIndex, 'inputs'),
    ),
    AcceptRate: defineStatistic('Rate of accepted pulses', RATE, (interval) =>
      interval.getGroupRate(groupIndex, 'accepts'),
    ),
    DeadTime: defineStatistic(
      "Fraction of the group's enabled time that was inhibited",
      PERCENT,
      (interval) => 100 * interval.getDeadTime(groupIndex),
    ),
    DeadTimeCause: defineStatistic('Largest inhibit source', { type: 'string' }, (interval) =>
      interval.getDeadTimeCause(groupIndex),
    ),
    Inputs: defineStatistic(
      "Pulses selected since the group's last reset",
      TOTAL,
      ({ current }) => current.groups[groupIndex].inputs,
    ),
    Accepts: defineStatistic(
      "Pulses accepted since the group's last reset",
      TOTAL,
      ({ current }) => current.groups[groupIndex].accepts,
    ),
    InhibitedInputs: defineStatistic(
      "Pulses lost since the group's last reset",
      TOTAL,
      ({ current }) => current.groups[groupIndex].inhibitedInputs,
    ),
    LostToMessages: defineStatistic('Number of pulses preempted by a message in the same bucket', TOTAL, (interval) =>
      interval.getPreemptedPulseCount(groupIndex),
    ),
  });

const defineLink = (linkIndex: number) =>
  device(`Link ${linkIndex} over the last period`, {
    Ready: defineStatistic(
      'Transmitter and receiver ready',
      { type: 'bool' },
      ({ current }) => current.links[linkIndex].txReady && current.links[linkIndex].rxReady,
    ),
    Remote: defineStatistic('Remote device', { type: 'string' }, ({ current }) =>
      formatRemoteId(current.links[linkIndex].remoteId),
    ),
    Errors: defineStatistic(
      'Errors received',
      { ...TOTAL, bits: 16 },
      ({ current }) => current.links[linkIndex].errors,
    ),
    DeadTime: defineStatistic(
      'Fraction of the time for which the link inhibited a group',
      PERCENT,
      (interval) => 100 * interval.getLinkDeadTime(linkIndex),
    ),
  });

/**
 * Returns the dead-time warning. It is empty unless the board was opened exclusively, because another program may be
 * using the stream.
 */
async function getDeadTimeWarning(context: Context): Promise<string> {
  if (!context.board!.exclusive || !(await context.get('../XpmApp.monStreamEnable'))) return '';
  const interval = await getLatestInterval(context, '').catch((error) => void asScampError(error));
  const fractions = Array.from({ length: GROUP_COUNT }, (_, groupIndex) =>
    interval ? Math.max(interval.getDeadTime(groupIndex), interval.getInhibitedFraction(groupIndex)) : 0,
  );
  const worst = fractions.indexOf(Math.max(...fractions));
  if (fractions[worst] < DEAD_TIME_WARNING_FRACTION) return '';
  return `Group ${worst} has ${(100 * fractions[worst]).toFixed(0)}% dead time, from ${interval!.getDeadTimeCause(worst)}.`;
}

export const defineXpmMonitor = (links: number) =>
  device(
    'Rates and dead time, from the monitor stream. The first read waits for two packets',
    {
      Group: times(GROUP_COUNT, defineGroup),
      Link: times(links, defineLink),
      Complaint: variable('Warning for the group with the highest dead time, if at least 5%', {
        type: 'string',
        hidden: true,
        get: getDeadTimeWarning,
      }),
    },
    {
      indirect: true,
      unavailable({ hasStreams, exclusive, type }) {
        if (!hasStreams) return 'This device requires the monitor stream, which this link does not support.';
        const isStreamShared = type === 'xpm-atca' && !exclusive;
        return isStreamShared
          ? 'Opening the monitor stream would divert it from any other program. If there is none, use --exclusive.'
          : undefined;
      },
      health: [
        check('DeadTime', ['Complaint'], (text: string) => (text ? { warning: text } : undefined), {
          category: 'back-pressure',
        }),
      ],
    },
  );
