import { formatList } from '../../tree/base/text.ts';
import type { TransitionName } from './transitions.ts';

/** For each transition, the transitions that may follow it. */
export type TransitionOrder = Partial<Record<string, readonly TransitionName[]>>;

const WHILE_ENABLED: readonly TransitionName[] = ['L1Accept', 'SlowUpdate', 'Disable'];

/** Valid transition order within one run, from Configure to EndRun. */
export const RUN_ORDER: TransitionOrder = {
  Configure: ['BeginRun'],
  BeginRun: ['BeginStep', 'EndRun'],
  BeginStep: ['Enable', 'EndStep'],
  Enable: WHILE_ENABLED,
  L1Accept: WHILE_ENABLED,
  SlowUpdate: WHILE_ENABLED,
  Disable: ['Enable', 'EndStep'],
  EndStep: ['BeginStep', 'EndRun'],
};

/** Valid transition order in a receiver's stream, which may contain multiple runs. */
export const STREAM_ORDER: TransitionOrder = {
  ...RUN_ORDER,
  Configure: ['BeginRun', 'Unconfigure'],
  EndRun: ['BeginRun', 'Unconfigure'],
  Unconfigure: ['Configure'],
};

/** Returns the reason that `next` cannot follow `previous`, or undefined if it can. */
export function findOrderFault(order: TransitionOrder, previous: string, next: string): string | undefined {
  const allowed: readonly string[] = order[previous] ?? [];
  if (allowed.includes(next)) return undefined;
  return `${previous} is followed by ${formatList(allowed) || 'nothing'}, not ${next}`;
}
