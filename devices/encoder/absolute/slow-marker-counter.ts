import type { DeadTimeMeter, TriggerCounts } from '../../daq/run-control/dead-time.ts';

/**
 * Counts the slow group's markers during one Enable with the XPM's counters, including those that the receiver's dead
 * time hides. The count locates the last trigger only if an event carried the first, so that is checked too.
 */
export class SlowMarkerCounter {
  private readonly meter: Pick<DeadTimeMeter, 'sampleGroups'>;
  private readonly slowGroup: number;
  private readonly receiverGroup: number;
  /** XPM counter values at Enable; undefined if the marker count of this Enable is invalid. */
  private initialCounts: readonly TriggerCounts[] | undefined;

  constructor(meter: Pick<DeadTimeMeter, 'sampleGroups'>, slowGroup: number, receiverGroup: number) {
    this.meter = meter;
    this.slowGroup = slowGroup;
    this.receiverGroup = receiverGroup;
  }

  /** Samples the initial XPM counters. Call before triggers are enabled. */
  async startCounting(): Promise<void> {
    this.initialCounts = await this.meter.sampleGroups();
  }

  /**
   * Verifies that the first observed trigger was the first since Enable, which holds if the receiver has had no dead
   * time. Call after an event contains a trigger.
   */
  async verifyFirstTrigger(isObserved: boolean): Promise<void> {
    const increase = isObserved ? await this.readCounterDeltas(this.receiverGroup) : undefined;
    if (increase?.inhibitedInputs !== 0) this.initialCounts = undefined;
  }

  /**
   * Returns the marker count since Enable, or undefined if it is unknown or the slow group had dead time. Call after
   * triggers are disabled.
   */
  async readMarkerCount(): Promise<number | undefined> {
    const increase = await this.readCounterDeltas(this.slowGroup);
    return increase?.inhibitedInputs === 0 ? increase.inputs : undefined;
  }

  private async readCounterDeltas(
    group: number,
  ): Promise<Pick<TriggerCounts, 'inputs' | 'inhibitedInputs'> | undefined> {
    const initial = this.initialCounts?.[group];
    const current = initial && (await this.meter.sampleGroups())?.[group];
    if (!initial || !current) return undefined;
    return {
      inputs: current.inputs - initial.inputs,
      inhibitedInputs: current.inhibitedInputs - initial.inhibitedInputs,
    };
  }
}
