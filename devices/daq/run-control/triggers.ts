import { bypassClaim } from '../../../tree/access/claim.ts';
import type { Clock } from '../../../tree/base/clock.ts';
import type { StepMargins } from '../absolute-detector.ts';
import type { TransitionEvent } from '../readout/events.ts';
import { ReadoutCounts } from '../readout/frame-decoder.ts';
import type { Run } from './run.ts';
import { SlowUpdateTimer, getSlowUpdateHeader } from './slow-updates.ts';
import type { Hardware } from './transitions.ts';

/** The event count and the motor positions of a step. */
export type StepParameters = Pick<TransitionEvent, 'quota' | 'values'>;

/**
 * Enables triggers and SlowUpdates after Enable, disables them before Disable, and detects the end of a counted step.
 */
export class Triggers {
  readonly slowUpdates: SlowUpdateTimer;
  private readonly hardware: Hardware;
  /** Trigger margins of each step; defined only in a run with an absolute encoder. */
  private margins: StepMargins | undefined;
  private enabled = false;
  /** The count of accepts at which the current step ends. */
  private stepEnd: number | undefined;

  constructor(clock: Clock, hardware: Hardware) {
    this.hardware = hardware;
    this.slowUpdates = new SlowUpdateTimer(clock, () =>
      bypassClaim(hardware.root.tree, () =>
        hardware.master.sendMessage(hardware.plan, getSlowUpdateHeader(hardware.policy!)),
      ),
    );
  }

  get areOn(): boolean {
    return this.enabled;
  }

  /** Number of the main group's accepts in this run, as counted by the readout. */
  get acceptCount(): number {
    const { events, missing, outOfOrder } = this.hardware.sources.readouts[0]?.decoder.counts ?? new ReadoutCounts();
    return events + missing + outOfOrder;
  }

  get isStepCounted(): boolean {
    return this.stepEnd !== undefined;
  }

  get isStepComplete(): boolean {
    return this.stepEnd !== undefined && (this.margins?.window.isComplete ?? this.acceptCount >= this.stepEnd);
  }

  beginRun({ absolute, window, deadTimeMeter }: Run): void {
    this.margins = window && absolute?.createMargins(window, this.hardware, deadTimeMeter);
  }

  beginStep({ quota }: StepParameters): void {
    this.stepEnd = quota && this.acceptCount + quota;
  }

  endStep(): void {
    this.stepEnd = undefined;
  }

  /** Sends Enable, and enables triggers. */
  async enable(slowUpdateHz: number, onFailure: (error: unknown) => void, signal?: AbortSignal): Promise<void> {
    const { master, plan, sources } = this.hardware;
    // With margins, the readout counts the step, and triggers stay on after it.
    await master.setAcceptLimit(plan, this.margins ? undefined : this.stepEnd);
    await this.hardware.sendTransition('Enable', signal);
    // A step may be shorter than the timer's period, and must not inherit the values of the previous step.
    if (slowUpdateHz > 0) await this.slowUpdates.sendSlowUpdate();
    sources.setMode('backpressure');
    this.enabled = true;
    const enableTriggers = (): Promise<void> => master.setTriggers(plan.mask, true);
    await (this.margins ? this.margins.enableTriggersAndOpenWindow(enableTriggers, signal) : enableTriggers());
    this.slowUpdates.start(slowUpdateHz, onFailure);
  }

  /** Disables triggers, and sends Disable. */
  async disable(signal?: AbortSignal): Promise<void> {
    if (this.enabled && this.margins) {
      // A SlowUpdate or a busy consumer could otherwise suppress the event of the last trigger.
      await this.slowUpdates.stop();
      this.hardware.sources.setMode('drain');
      await this.margins.waitForTrailingTrigger(signal);
    }
    await this.stopTriggers();
    await this.hardware.waitForDeadTimeEnd(signal);
    await this.margins?.finishSampling(signal);
    await this.hardware.sendTransition('Disable', signal);
    await this.margins?.waitForPairing();
  }

  /** Marks triggers as disabled after `stopTriggers` has failed, so that the failure does not block a later run. */
  markTriggersDisabled(): void {
    this.enabled = false;
  }

  async stopTriggers(): Promise<void> {
    const { master, plan, sources } = this.hardware;
    await this.slowUpdates.stop();
    if (!this.enabled) return;
    await master.setTriggers(plan.mask, false);
    this.enabled = false;
    this.margins?.recordTriggersDisabled();
    sources.setMode('drain');
  }
}
