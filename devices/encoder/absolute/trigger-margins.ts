import type { Clock } from '../../../tree/base/clock.ts';
import { waitWithTimeout } from '../../../tree/base/deadline.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import type { StepMargins } from '../../daq/absolute-detector.ts';
import type { AbsoluteStream } from './absolute-stream.ts';
import { BUCKETS_PER_SECOND, BUCKET_NS } from '../../timing/buckets.ts';
import { type Rate, RateMode, isSubsetRate } from '../../timing/rates.ts';
import type { StepWindow } from '../../daq/readout/step-window.ts';
import type { DeadTimeMeter } from '../../daq/run-control/dead-time.ts';
import { SlowMarkerCounter } from './slow-marker-counter.ts';
import type { Hardware } from '../../daq/run-control/transitions.ts';

/** Upper bound of the delay from a trigger to the PLC's sample, in PLC cycles. */
const MAX_SAMPLE_DELAY_CYCLES = 2;
/** Allowance for readout latency, so that the last packets arrive before Disable. */
const LATENCY_MS = 20;
/** Number of periods added to the triggers' expected duration to obtain their timeout. */
const TIMEOUT_PERIODS = 1.5;
/**
 * Timeout extension that applies until an event shows that the triggers are overdue. A host stall consumes at most one
 * interval.
 */
const HOST_DELAY = { intervalCount: 10, intervalMs: 100 };
/** The period that is assumed for a rate whose period is unknown. */
const MAX_PERIOD_BUCKETS = BUCKETS_PER_SECOND;

/** Keeps triggers on before and after the recorded events, so that the absolute encoder has a sample on both sides of each. */
export class TriggerMargins implements StepMargins {
  readonly window: StepWindow;
  private readonly stream: AbsoluteStream;
  private readonly hardware: Hardware;
  private readonly clock: Clock;
  private readonly receiverRate: Rate;
  /** True if the events can miss every trigger. The receiver then runs at the PLC's rate in the margins. */
  private readonly switchesRate: boolean;
  private readonly markerCounter: SlowMarkerCounter | undefined;

  constructor(stream: AbsoluteStream, window: StepWindow, hardware: Hardware, meter: DeadTimeMeter) {
    this.stream = stream;
    this.window = window;
    this.hardware = hardware;
    const { clock, rate, group, receiverGroup } = stream.options;
    this.clock = clock;
    this.receiverRate = hardware.plan.groups.find(({ group }) => group === receiverGroup)!.rate;
    this.switchesRate = rate.word >> 14 === RateMode.fixed && !isSubsetRate(rate, this.receiverRate);
    this.markerCounter = stream.needsMarkerCount ? new SlowMarkerCounter(meter, group, receiverGroup) : undefined;
  }

  /** Calls `enableTriggers`, and opens the window once the fit has its first samples. */
  async enableTriggersAndOpenWindow(enableTriggers: () => Promise<void>, signal?: AbortSignal): Promise<void> {
    const { stream, window, receiverRate } = this;
    const { log } = stream;
    const { fit, cycleNs, rate, group, receiverGroup } = stream.options;
    const previousPulseId = log.latestPulseId;
    const triggerCount = Math.max(1, fit.points - 1);
    window.reset();
    stream.startMatching();
    await this.markerCounter?.startCounting();
    let firstPulseId = 0;
    if (this.switchesRate) {
      // One observed trigger determines the phase of the fixed rate.
      await this.setReceiverRate(rate);
      try {
        await enableTriggers();
        await this.waitForTriggerCondition(() => log.count > 0, 1, signal);
      } finally {
        await this.setReceiverRate(receiverRate);
      }
      firstPulseId = stream.currentPulseId + rate.spacing / 2;
    } else await enableTriggers();
    await this.waitForTriggerCondition(() => log.count >= triggerCount, triggerCount, signal);
    if (log.count === 0 && rate.hz === undefined && log.latestPulseId > previousPulseId) {
      throw new ExpectationError(
        `No event of group ${receiverGroup} (${receiverRate.name}) has coincided with a trigger of group ${group} ` +
          `(${rate.name}). The absolute encoder's event code must select some of the recorded pulses.`,
      );
    }
    await this.markerCounter?.verifyFirstTrigger(log.count > 0);
    const lastTrigger = log.getTrigger(log.count - 1)?.pulseId ?? stream.currentPulseId;
    window.open(Math.max(firstPulseId, lastTrigger + (MAX_SAMPLE_DELAY_CYCLES * cycleNs) / BUCKET_NS));
  }

  /** Closes the window, and waits for a trigger after its end. */
  async waitForTrailingTrigger(signal?: AbortSignal): Promise<void> {
    const { stream, window } = this;
    window.close(stream.currentPulseId);
    if (this.switchesRate) await this.setReceiverRate(stream.options.rate);
    // A busy consumer delays the events, and then the timeout ends the wait.
    await this.waitForTriggerCondition(() => (stream.log.observedPulseId ?? 0) >= window.lastPulseId, 1, signal);
  }

  /** Records that triggers were disabled. Call immediately after disabling them. */
  recordTriggersDisabled(): void {
    this.window.close(this.stream.currentPulseId);
    this.stream.recordTriggersDisabled();
  }

  /** Waits for the last packet, reads the trigger count, and restores the receiver rate. Triggers must be disabled. */
  async finishSampling(signal?: AbortSignal): Promise<void> {
    const delayMs = ((MAX_SAMPLE_DELAY_CYCLES + 1) * this.stream.options.cycleNs) / 1e6;
    await this.clock.sleep(delayMs + this.clock.scaleMargin(LATENCY_MS), signal);
    this.stream.markerCount = await this.markerCounter?.readMarkerCount();
    if (this.switchesRate) await this.setReceiverRate(this.receiverRate);
  }

  /** Waits for packet matching after Disable arrives, so that damage and warnings are final when the transition ends. */
  async waitForPairing(): Promise<void> {
    await this.stream.finishing;
  }

  private setReceiverRate(rate: Rate): Promise<void> {
    return this.hardware.master.setRate(this.stream.options.receiverGroup, rate);
  }

  /**
   * Waits until the condition holds or `triggerCount` triggers time out. After a timeout, events without a sample are
   * marked damaged.
   */
  private async waitForTriggerCondition(
    isDone: () => boolean,
    triggerCount: number,
    signal?: AbortSignal,
  ): Promise<void> {
    const { stream, clock } = this;
    if (isDone()) return;
    const periodMs = ((stream.log.period ?? MAX_PERIOD_BUCKETS) * BUCKET_NS) / 1e6;
    const timeoutMs = (triggerCount + TIMEOUT_PERIODS) * periodMs + clock.scaleMargin(LATENCY_MS);
    const overduePulseId = stream.currentPulseId + (1e6 * timeoutMs) / BUCKET_NS;
    const { promise, resolve } = Promise.withResolvers<void>();
    stream.onEvents = () => void ((isDone() || stream.log.latestPulseId > overduePulseId) && resolve());
    try {
      let hasEnded = await waitWithTimeout(clock, timeoutMs, promise, signal);
      for (let interval = 0; !hasEnded && interval < HOST_DELAY.intervalCount; interval++) {
        hasEnded = await waitWithTimeout(clock, clock.scaleMargin(HOST_DELAY.intervalMs), promise, signal);
      }
    } finally {
      stream.onEvents = undefined;
    }
  }
}
