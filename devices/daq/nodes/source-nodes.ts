import { device, local } from '../../../tree/model/index.ts';
import type { DaqLoader } from '../detector.ts';
import type { ReceiverLayout } from '../layout.ts';
import { COUNT, createNodeFactory } from './node-factory.ts';

/** Returns the settings and counters of the receiver whose index is `source`. */
export function createSourceDevice(
  { name, definition, triggerDelayNs }: ReceiverLayout,
  source: number,
  loadDaq: DaqLoader,
) {
  const { defineStatus } = createNodeFactory(loadDaq);
  return device(
    `The events of ${name}, in the current or most recent run`,
    {
      ...(definition.hasTriggerDelay && {
        TriggerDelayNs: local('Delay from the pulse to its sample', triggerDelayNs, { min: 0, max: 2e10, units: 'ns' }),
      }),
      Events: defineStatus(
        'Events delivered to consumers',
        COUNT,
        (daq) => daq.control.run?.shotCounters[source].events ?? 0,
      ),
      Damaged: defineStatus(
        'Delivered events that are marked damaged',
        COUNT,
        (daq) => daq.control.run?.shotCounters[source].damaged ?? 0,
      ),
      Jumps: defineStatus("Discontinuities in the XPM's event count", COUNT, (daq) => daq.getCounts(source).jumps),
      Missing: defineStatus('Frames that never arrived', COUNT, (daq) => daq.getCounts(source).missing),
      OutOfOrder: defineStatus(
        'Frames discarded for a pulse id or timestamp that did not increase',
        COUNT,
        (daq) => daq.getCounts(source).outOfOrder,
      ),
      RepeatedTransitions: defineStatus(
        'Transitions that XpmMini sent twice. Each is recorded once',
        COUNT,
        (daq) => daq.getCounts(source).repeatedTransitions,
      ),
      UnexpectedTransitions: defineStatus(
        'Transitions received out of order',
        COUNT,
        (daq) => daq.getCounts(source).unexpectedTransitions,
      ),
      WrongGroup: defineStatus(
        'Frames discarded because their readout group bit is not set',
        COUNT,
        (daq) => daq.getCounts(source).wrongGroup,
      ),
      BadFrames: defineStatus(
        'Frames discarded as damaged or malformed',
        COUNT,
        (daq) => daq.getCounts(source).badFrames,
      ),
    },
    { role: 'run-source' },
  );
}
