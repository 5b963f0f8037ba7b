import { InputError } from '../../../tree/base/errors.ts';
import { TRIGGER_LINE_DEPTH, canOverflowTriggerLine, computeTriggerDelayTicks } from '../../timing/buckets.ts';
import { type Rate, RateMode, parseRate } from '../../timing/rates.ts';
import type { Layout, ReceiverLayout } from '../layout.ts';
import type { RunRequest } from '../request.ts';

export interface GroupPlan {
  readonly group: number;
  readonly rate: Rate;
  readonly l0Delay: number;
  /** Number of buckets between consecutive triggers, at a fixed rate. */
  readonly spacing: number | undefined;
}

export interface ReceiverPlan extends ReceiverLayout {
  readonly groupPlan: GroupPlan;
  readonly delayTicks: number;
}

/** The part of a request that is programmed into the boards. */
export interface Plan {
  readonly groups: readonly GroupPlan[];
  readonly mask: number;
  /** The group whose events a step counts: the first receiver's group. */
  readonly main: GroupPlan;
  readonly receivers: readonly ReceiverPlan[];
  readonly collision: RunRequest['collision'];
}

function planReceiver(receiver: ReceiverLayout, groupPlan: GroupPlan): ReceiverPlan {
  const { name, definition, triggerDelayNs } = receiver;
  const { rate, l0Delay, group } = groupPlan;
  const delayTicks = definition.hasTriggerDelay ? computeTriggerDelayTicks(triggerDelayNs, l0Delay + 1) : 0;
  if (delayTicks < 0) {
    throw new InputError(
      `${name} cannot be triggered ${triggerDelayNs} ns after the pulse: with an L0Delay of ${l0Delay}, group ${group} ` +
        'makes its L0 decision later. Increase the trigger delay, or decrease L0Delay.',
    );
  }
  if (canOverflowTriggerLine(delayTicks, rate.spacing)) {
    throw new InputError(
      `At ${rate.name}, a trigger delay of ${triggerDelayNs} ns would overflow ${name}'s delay line of ${TRIGGER_LINE_DEPTH} ` +
        'triggers, which silently drops further triggers. Decrease the delay or the rate, or increase L0Delay.',
    );
  }
  const plan = { ...receiver, groupPlan, delayTicks };
  definition.checkPlan?.(plan);
  return plan;
}

/** Throws an InputError if the settings of `request` are inconsistent. Does not access the hardware. */
export function createPlan(request: RunRequest, layout: Layout): Plan {
  const groups = request.groups.map(({ group, rate: name, l0Delay }) => {
    const rate = parseRate(name, 'slowest-first');
    return { group, rate, spacing: rate.word >> 14 === RateMode.fixed ? rate.spacing : undefined, l0Delay };
  });
  const getGroupPlan = (group: number): GroupPlan => groups.find((groupPlan) => groupPlan.group === group)!;
  const receivers = layout.receivers.map((receiver, source) =>
    planReceiver({ ...receiver, triggerDelayNs: request.triggerDelaysNs[source] }, getGroupPlan(receiver.group)),
  );
  const plan = {
    groups,
    receivers,
    collision: request.collision,
    main: receivers[0].groupPlan,
    mask: groups.reduce((mask, { group }) => mask | (1 << group), 0),
  };
  layout.absolute?.definition.checkPlan(plan, receivers[layout.absolute.carrierSource], request);
  return plan;
}
