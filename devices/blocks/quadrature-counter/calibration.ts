export const COUNTS_PER_MICRORADIAN = 150;

/** Maximum speed of the read head, above which it asserts its alarm. */
export const MAX_HEAD_MICRORADIANS_PER_SECOND = 213_000;
export const MAX_HEAD_COUNTS_PER_SECOND = MAX_HEAD_MICRORADIANS_PER_SECOND * COUNTS_PER_MICRORADIAN;

/** Parameters of the conversion from counts to an angle. */
export interface Calibration {
  readonly countsPerMicroradian: number;
  /** Sign of the angle relative to the count: 1 or -1. */
  readonly sign: number;
  /** The angle at count 0. */
  readonly offsetMicroradians: number;
}

export const DEFAULT_CALIBRATION: Calibration = {
  countsPerMicroradian: COUNTS_PER_MICRORADIAN,
  sign: 1,
  offsetMicroradians: 0,
};

export function computeAngle(counts: number, { countsPerMicroradian, sign, offsetMicroradians }: Calibration): number {
  return (sign * counts) / countsPerMicroradian + offsetMicroradians;
}
