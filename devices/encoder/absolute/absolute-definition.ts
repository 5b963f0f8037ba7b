import { InputError } from '../../../tree/base/errors.ts';
import type { RigAbsoluteEncoder } from '../../../tree/config/rig.ts';
import type { AbsoluteDetectorDefinition } from '../../daq/absolute-detector.ts';
import type { GroupPlan, ReceiverPlan } from '../../daq/run-control/plan.ts';
import { isSubsetRate } from '../../timing/rates.ts';
import { createAbsoluteEncoderDevice } from './absolute-nodes.ts';
import type { LocalPlc } from './packet-receiver.ts';
import { ABSOLUTE_DETECTOR_NAME } from './packet.ts';
import { checkTriggerSpacing, parseCycleNs } from './plc-limits.ts';

function checkRates(slow: GroupPlan, { name, groupPlan: fast }: ReceiverPlan, cycleNs: number): void {
  // An event code's pulses are known only in a run. A fixed rate's pulses are inferred between the events of an AC rate.
  const hasEventCode = slow.rate.hz === undefined || fast.rate.hz === undefined;
  const isInferred = slow.spacing !== undefined && fast.spacing === undefined;
  if (!hasEventCode && !isInferred && !isSubsetRate(slow.rate, fast.rate)) {
    throw new InputError(
      `The absolute encoder is triggered by group ${slow.group} at ${slow.rate.name}, but its events come from ${name} ` +
        `in group ${fast.group} at ${fast.rate.name}, which lacks some of those pulses. Are the fast and slow groups swapped?`,
    );
  }
  const error = slow.rate.hz && checkTriggerSpacing(slow.group, slow.rate, slow.rate.spacing, cycleNs);
  if (error) throw error;
}

/** `plc` is the emulated PLC, if the rig has one. */
export function defineAbsoluteEncoder(
  settings: RigAbsoluteEncoder,
  plc: LocalPlc | undefined,
): AbsoluteDetectorDefinition {
  const cycleNs = parseCycleNs(settings);
  return {
    defaultName: ABSOLUTE_DETECTOR_NAME,
    group: settings.group,
    checkPlan({ groups }, carrier, { interpolation }) {
      const { order, points } = interpolation!;
      if (points <= order) {
        throw new InputError(
          `A polynomial of order ${order} requires at least ${order + 1} points; received ${points}.`,
        );
      }
      const slow = groups.find(({ group }) => group === settings.group)!;
      checkRates(slow, carrier, cycleNs);
    },
    createDevices: (loadDaq) => ({ AbsoluteEncoder: createAbsoluteEncoderDevice(loadDaq, settings) }),
    async load(clock) {
      const { AbsoluteEncoder } = await import('./absolute-encoder.ts');
      return new AbsoluteEncoder(settings, plc, clock, cycleNs);
    },
  };
}
