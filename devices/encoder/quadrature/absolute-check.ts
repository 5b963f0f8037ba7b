// Compares a homed count with the absolute encoder on the same axis.
import type { Node } from '../../../tree/model/index.ts';
import type { AbsoluteSampler } from '../../daq/detector.ts';
import type { Home } from '../../blocks/quadrature-counter/axis-state.ts';
import { type Calibration, computeAngle } from '../../blocks/quadrature-counter/calibration.ts';

export const DEFAULT_TOLERANCE_MICRORADIANS = 1;
/** Maximum scale mismatch of the two encoders, as a fraction of the distance from count 0. */
const SCALE_TOLERANCE = 20e-6;
const POLL_PERIOD_MS = 2;
/** Packet timeout in trigger periods. The timeout is at least MIN_TIMEOUT_MS. */
const TIMEOUT_PERIODS = 3;
const MIN_TIMEOUT_MS = 500;
/** The trigger period that is assumed if the rate has no fixed frequency. */
const DEFAULT_PERIOD_MS = 1000;
/** Maximum number of comparisons. One retry is allowed, since a packet may be stale or delayed. */
const MAX_ATTEMPTS = 2;

export interface AbsoluteCheck {
  readonly counter: Node;
  readonly sampler: AbsoluteSampler;
  readonly home: Home;
  readonly calibration: Calibration;
  readonly toleranceMicroradians: number;
  readonly signal?: AbortSignal;
}

export type AbsoluteCheckResult =
  | { readonly outcome: 'agrees' | 'no packet' | 'too fast' }
  /** The homing has no stored absolute reading, so the result is the first reading. */
  | { readonly outcome: 'first reading'; readonly absoluteAtZero: number }
  | { readonly outcome: 'differs'; readonly differenceMicroradians: number };

/** One measurement of the absolute position at count 0. All values are in urad. */
interface Measurement {
  /** The absolute encoder's reading at count 0. */
  readonly absoluteAtZero: number;
  /** The travel during the wait for the packet. */
  readonly uncertainty: number;
  readonly distanceFromZero: number;
}

/**
 * Measures the absolute position at count 0. The PLC's sample lies within the count range traversed before its packet
 * arrives.
 */
async function measureZeroOffset({
  counter,
  sampler,
  calibration,
  signal,
}: AbsoluteCheck): Promise<Measurement | undefined> {
  const position = counter.node<number>('Position');
  const timeoutMs = Math.max(MIN_TIMEOUT_MS, TIMEOUT_PERIODS * (sampler.periodMs ?? DEFAULT_PERIOD_MS));
  const counts = [await position.get()];
  const reading = sampler.readNextPosition(timeoutMs, signal);
  const isSettled = reading.then(
    () => true,
    () => true,
  );
  for (let isLastPoll = false; !isLastPoll; counts.push(await position.get())) {
    isLastPoll = (await Promise.race([isSettled, counter.tree.clock.sleep(POLL_PERIOD_MS)])) === true;
  }
  const absolute = await reading;
  if (absolute === undefined) return undefined;
  const minCounts = Math.min(...counts);
  const maxCounts = Math.max(...counts);
  const angle = computeAngle((minCounts + maxCounts) / 2, { ...calibration, offsetMicroradians: 0 });
  // The uncertainty is the full range, since the sample may precede the first poll by the PLC's latency.
  const uncertainty = (maxCounts - minCounts) / calibration.countsPerMicroradian;
  return { absoluteAtZero: absolute - angle, uncertainty, distanceFromZero: Math.abs(angle) };
}

async function compareReading(check: AbsoluteCheck): Promise<AbsoluteCheckResult> {
  const { home, calibration, toleranceMicroradians } = check;
  const measurement = await measureZeroOffset(check);
  if (!measurement) return { outcome: 'no packet' };
  const { absoluteAtZero, uncertainty, distanceFromZero } = measurement;
  if (home.absoluteAtZero === undefined) {
    return uncertainty <= toleranceMicroradians
      ? { outcome: 'first reading', absoluteAtZero }
      : { outcome: 'too fast' };
  }
  const differenceMicroradians = home.absoluteAtZero - absoluteAtZero;
  const homeUncertainty = home.uncertaintyCounts / calibration.countsPerMicroradian;
  const limit = toleranceMicroradians + uncertainty + homeUncertainty + SCALE_TOLERANCE * distanceFromZero;
  return Math.abs(differenceMicroradians) <= limit
    ? { outcome: 'agrees' }
    : { outcome: 'differs', differenceMicroradians };
}

export function checkHomingAgainstAbsoluteEncoder(check: AbsoluteCheck): Promise<AbsoluteCheckResult> {
  return check.sampler.runWithTriggers(async () => {
    for (let attempt = 1; ; attempt++) {
      const result = await compareReading(check);
      if (result.outcome !== 'differs' || attempt === MAX_ATTEMPTS) return result;
    }
  });
}
