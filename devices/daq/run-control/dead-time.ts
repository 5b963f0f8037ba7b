import { asScampError } from '../../../tree/base/errors.ts';

/** The trigger master's totals for the main group, since BeginRun. */
export interface TriggerCounts {
  readonly enabledBuckets: number;
  readonly inhibitedBuckets: number;
  /** Number of pulses that the group selected. */
  readonly inputs: number;
  /** Number of selected pulses that were inhibited, excluding those that a message preempted. */
  readonly inhibitedInputs: number;
}

export interface TriggerCounters {
  /** The last periodic sample, unless it is stale. */
  readonly latest: TriggerCounts | undefined;
  /** Returns counts that were latched after this call. */
  sample(): Promise<TriggerCounts | undefined>;
  /**
   * Like `sample`, but returns the counts of every group, indexed by group. XpmMini has a single group, and omits this
   * method.
   */
  sampleGroups?(): Promise<readonly TriggerCounts[] | undefined>;
  close(): Promise<void>;
}

/** Returns the inhibited fraction of the selected pulses, or of the time if no pulse was selected. */
export function computeDeadTime(counts: TriggerCounts | undefined): number | undefined {
  if (!counts || counts.enabledBuckets === 0) return undefined;
  return counts.inputs > 0 ? counts.inhibitedInputs / counts.inputs : counts.inhibitedBuckets / counts.enabledBuckets;
}

/** The dead time of one run. A failed counter read makes the dead time unknown, and never fails the run. */
export class DeadTimeMeter {
  private counters: TriggerCounters | undefined;
  /** True if triggers have been on since `finalCounts` was sampled. */
  private isCounting = false;
  private finalCounts: TriggerCounts | undefined;

  /** Dead-time fraction, from 0 to 1; undefined if it is unknown. */
  get deadTime(): number | undefined {
    return computeDeadTime(this.isCounting ? this.counters?.latest : this.finalCounts);
  }

  async open(openCounters: () => Promise<TriggerCounters | undefined>): Promise<void> {
    this.counters = await openCounters().catch(ignoreFailure);
  }

  /** Returns the current counts, indexed by group; undefined if they cannot be read. */
  async sampleGroups(): Promise<readonly TriggerCounts[] | undefined> {
    return this.counters?.sampleGroups?.().catch(ignoreFailure);
  }

  /** Marks the meter as counting. Must be called before triggers are enabled. */
  resume(): void {
    this.isCounting = true;
  }

  /** Samples the final counts. Must be called after triggers are turned off. */
  async pause(): Promise<void> {
    if (!this.isCounting) return;
    this.finalCounts = await this.counters?.sample().catch(ignoreFailure);
    this.isCounting = false;
  }

  async close(): Promise<void> {
    await this.pause();
    await this.counters?.close().catch(ignoreFailure);
    this.counters = undefined;
  }
}

const ignoreFailure = (error: unknown): undefined => void asScampError(error);
