import type { Events, PendingDamage, TransitionEvent } from '../../daq/readout/events.ts';
import type { Sample } from './packet-matcher.ts';

declare module '../../daq/detector.ts' {
  interface DetectorRun {
    /** The detector's cross-check. Only the detector that received `absoluteSampler` may define it. */
    readonly crossCheck?: AbsoluteCrossCheck;
  }
}

/** Compares a detector's recorded events with the absolute encoder's samples. */
export interface AbsoluteCrossCheck {
  addSample(sample: Sample): void;
  /** Retracts the samples after `validTime`, a fractional pulse id, which may be paired with the wrong triggers. */
  retractSamples(validTime: number): void;
  /** Reports that no sample up to `confirmedTime`, a fractional pulse id, can be retracted any more. */
  confirmSamples(confirmedTime: number): void;
  addEvents(batch: Events): void;
  /** Returns the damage that `markDisable` will or may add to the events so far. */
  getPendingDamage(): PendingDamage;
  /** Called when every sample since Enable is verified or retracted. Sets the damaged spans of `disable`. */
  markDisable(disable: TransitionEvent): void;
}
