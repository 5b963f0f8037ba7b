import { bypassClaim } from '../../../tree/access/claim.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { ScanRequest } from '../request.ts';

/** Returns evenly spaced positions, rounded for an integer motor. Throws if any position is invalid for `motor`. */
export function getScanPositions({ steps, from, to }: ScanRequest, motor: Node | undefined): number[] {
  const isInteger = motor?.info.type === 'int' || motor?.info.type === 'uint';
  return Array.from({ length: steps }, (_, index) => {
    const exact = from + (index * (to - from)) / Math.max(1, steps - 1);
    const position = isInteger ? Math.round(exact) : exact;
    motor?.check(position);
    return position;
  });
}

/** Returns the name of the motor's field in BeginStep. */
export function getMotorName(motor: Node): string {
  return motor.name.replace(/\W+/g, '_');
}

/**
 * Writes the scanned node. It may be a register that the run has claimed, such as TriggerDelay, since each BeginStep
 * records its value. It may not be the axis's polarity or calibration, which the file records once per run.
 */
export function moveMotor(motor: Node, position: number): Promise<void> {
  const { kind, confirm } = motor.info;
  return kind === 'field' && !confirm ? bypassClaim(motor.tree, () => motor.set(position)) : motor.set(position);
}
