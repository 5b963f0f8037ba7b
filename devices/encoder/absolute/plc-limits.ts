// The trigger-rate limit of the PLC.
import { parseDuration } from '../../../tree/base/quantity.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { quoteString } from '../../../tree/base/text.ts';
import type { RigAbsoluteEncoder } from '../../../tree/config/rig.ts';
import { BUCKET_NS } from '../../timing/buckets.ts';
import type { Rate } from '../../timing/rates.ts';

/** The task cycle of the RIX monochromator's PLC. */
export const DEFAULT_CYCLE_NS = 1e6;
const CYCLE_RANGE_NS = { min: 1e4, max: 1e8 };
/** The PLC sends on the rising edge of a flag that a trigger sets for one cycle, so an idle cycle must follow. */
const CYCLES_PER_TRIGGER = 2;

export function parseCycleNs({ cycleTime }: RigAbsoluteEncoder): number {
  const cycleNs = cycleTime === undefined ? DEFAULT_CYCLE_NS : Math.round(1e6 * parseDuration(cycleTime));
  if (cycleNs >= CYCLE_RANGE_NS.min && cycleNs <= CYCLE_RANGE_NS.max) return cycleNs;
  throw new InputError(
    `absoluteEncoder.cycleTime must be from 10us to 100ms; received ${quoteString(cycleTime ?? '')}.`,
  );
}

/** Returns an error if triggers that are `spacing` buckets apart are too fast for the PLC. */
export function checkTriggerSpacing(
  group: number,
  rate: Rate,
  spacing: number,
  cycleNs: number,
): InputError | undefined {
  const minSpacingNs = CYCLES_PER_TRIGGER * cycleNs;
  const spacingNs = Math.round(spacing * BUCKET_NS);
  if (spacingNs >= minSpacingNs) return undefined;
  return new InputError(
    `The absolute encoder cannot follow group ${group} at ${rate.name}: triggers are ${spacingNs / 1000} us apart, and ` +
      `its PLC requires ${minSpacingNs / 1000} us. Choose a slower rate for group ${group}, or declare a faster PLC with ` +
      'absoluteEncoder.cycleTime in the rig.',
  );
}
