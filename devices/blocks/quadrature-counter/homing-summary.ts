// An axis's homing state and calibration, as recorded in a run's summary and files.
import type { HomingMethod } from './axis-state.ts';
import type { HomingStatus } from './axis.ts';
import type { Calibration } from './calibration.ts';

export interface HomingSummary extends Calibration {
  readonly state: HomingStatus['state'];
  /** The cause of the homing loss. Undefined if the axis is homed, or never was. */
  readonly cause?: string;
  readonly method?: HomingMethod;
  readonly uncertaintyCounts?: number;
  /** True if the count matched the absolute encoder at BeginRun. */
  readonly checkedAgainstAbsolute: boolean;
}

/** Returns text such as `homed (index), to within 3 counts`, or `not homed: the count was reset`. */
export function formatHoming({
  state,
  cause,
  method,
  uncertaintyCounts,
  checkedAgainstAbsolute,
}: HomingSummary): string {
  if (state !== 'homed') return `${state}: ${cause ?? 'no homing record exists'}`;
  const check = checkedAgainstAbsolute ? ', and agrees with the absolute encoder' : '';
  return `homed (${method}), to within ${uncertaintyCounts} counts${check}`;
}
