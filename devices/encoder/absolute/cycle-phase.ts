// The PLC samples at the start of a task cycle, so trigger + `timing` lies on a grid of its cycle time. A packet that is
// paired with the wrong trigger is off that grid, unless the two triggers are an integer number of cycles apart.
import { BUCKET_NS } from '../../timing/buckets.ts';
import type { Packet } from './packet.ts';
import type { Trigger } from './trigger-log.ts';

const JITTER_NS = 1000;
/** Upper bound of the PLC clock's rate error against the timing system. */
const MAX_DRIFT = 100e-6;
/** Phase error, in multiples of the tolerance, that is classified as a phase step instead of jitter. */
const STEP_TOLERANCES = 4;
/** Number of in-phase packets required to confirm the PLC's declared cycle time. */
const LOCK_PACKET_COUNT = 2;

/** Tracks the phase of the PLC's cycle during one Enable. It does not depend on the host's clock. */
export class CyclePhase {
  private readonly cycleNs: number;
  private packetCount = 0;
  private lastPulseId = 0;
  private lastTimingNs = 0;

  constructor(cycleNs: number) {
    this.cycleNs = cycleNs;
  }

  get isLocked(): boolean {
    return this.packetCount >= LOCK_PACKET_COUNT;
  }

  /**
   * Stores the trigger-packet pair as the phase reference. Returns false, without storing it, if its phase error
   * exceeds the tolerance.
   */
  addPair(trigger: Trigger, packet: Packet): boolean {
    if (this.packetCount > 0 && !this.isInPhase(trigger, packet)) return false;
    this.packetCount++;
    this.lastPulseId = trigger.pulseId;
    this.lastTimingNs = packet.timing;
    return true;
  }

  isInPhase(trigger: Trigger, packet: Packet): boolean {
    return this.computePhaseError(trigger, packet) <= 1;
  }

  isPhaseStep(trigger: Trigger, packet: Packet): boolean {
    return this.computePhaseError(trigger, packet) > STEP_TOLERANCES;
  }

  /** Returns the phase error relative to the PLC's cycle, in multiples of the tolerance. */
  private computePhaseError({ pulseId }: Trigger, { timing }: Packet): number {
    const intervalNs = (pulseId - this.lastPulseId) * BUCKET_NS + timing - this.lastTimingNs;
    const errorNs = intervalNs - Math.round(intervalNs / this.cycleNs) * this.cycleNs;
    return Math.abs(errorNs) / (JITTER_NS + MAX_DRIFT * Math.abs(intervalNs));
  }
}
