import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import type { Events } from '../../daq/readout/events.ts';
import { SampleLatch } from '../../timing/event-header.ts';
import { type Jump, JumpDetector } from './jump-detector.ts';

type FlaggedFault = 'alarm' | 'errors' | 'missedTriggers' | 'limitP' | 'limitQ';
export type EncoderFault = FlaggedFault | 'jump';

const DAMAGE_BY_FAULT: Record<EncoderFault, number> = {
  alarm: DAMAGE.UserDefined,
  errors: DAMAGE.UserDefined,
  jump: DAMAGE.UserDefined,
  missedTriggers: DAMAGE.OutOfSynch,
  limitP: 0,
  limitQ: 0,
};

const MESSAGES: Record<FlaggedFault, string> = {
  alarm: 'The read head raised its alarm (E). The position is invalid, and the events are marked damaged,',
  errors: 'A and B changed together, so the position is off by a few counts, and the events are marked damaged,',
  missedTriggers: 'A trigger has no sample, so events have the sample of a later pulse, and are marked damaged,',
  limitP: 'The P limit is latched',
  limitQ: 'The Q limit is latched',
};

function formatJump({ kind, fromCounts, toCounts, seconds }: Jump): string {
  const reason = kind === 'speed' ? "faster than the axis's maximum speed" : 'a discontinuity in its motion';
  return (
    `The position jumped from ${fromCounts} to ${toCounts} counts in ${(1000 * seconds).toFixed(3)} ms, which is ${reason}. ` +
    'Another program may have reset the count. The events are marked damaged,'
  );
}

/** Marks events as damaged from the first faulty sample to the end of the run. Create one instance per run. */
export class EncoderFaultMonitor {
  private readonly reportFault: (fault: EncoderFault, message: string) => void;
  private readonly jumps: JumpDetector;
  private readonly reportedFaults = new Set<EncoderFault>();
  private damage = 0;
  private latches = 0;
  private errors = 0;
  private missedTriggers = 0;

  /** The two error counts must be 0 when the run begins. `reportFault` is called once for each kind of fault. */
  constructor(maxCountsPerSecond: number, reportFault: (fault: EncoderFault, message: string) => void) {
    this.jumps = new JumpDetector(maxCountsPerSecond);
    this.reportFault = reportFault;
  }

  markDamage(batch: Events): void {
    const { count, pulseId, latches, errors, missedTriggers, damage } = batch;
    const jump = this.damage === 0 ? this.jumps.findJump(batch) : undefined;
    const jumpRow = jump?.row ?? -1;
    for (let row = 0; row < count; row++) {
      if (latches[row] !== this.latches || errors[row] !== this.errors || missedTriggers[row] !== this.missedTriggers) {
        this.checkFlags(batch, row);
      }
      // An earlier fault, such as the alarm for excessive speed, explains a jump.
      if (row === jumpRow && jump && this.damage === 0)
        this.addFault('jump', `${formatJump(jump)} from pulse ${pulseId[row]} on.`);
      damage[row] |= this.damage;
    }
  }

  /** Reports a reset that was not detected from the events. */
  markReset(message: string): void {
    this.addFault('jump', message);
  }

  private checkFlags(batch: Events, row: number): void {
    this.latches = batch.latches[row];
    this.errors = batch.errors[row];
    this.missedTriggers = batch.missedTriggers[row];
    const flags: Record<FlaggedFault, number> = {
      alarm: this.latches & SampleLatch.E,
      errors: this.errors,
      missedTriggers: this.missedTriggers,
      limitP: this.latches & SampleLatch.P,
      limitQ: this.latches & SampleLatch.Q,
    };
    for (const fault of Object.keys(flags) as FlaggedFault[]) {
      if (flags[fault]) this.addFault(fault, `${MESSAGES[fault]} from pulse ${batch.pulseId[row]} on.`);
    }
  }

  private addFault(fault: EncoderFault, message: string): void {
    if (this.reportedFaults.has(fault)) return;
    this.reportedFaults.add(fault);
    this.damage |= DAMAGE_BY_FAULT[fault];
    this.reportFault(fault, message);
  }
}
