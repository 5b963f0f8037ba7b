import type { Clock } from '../../../tree/base/clock.ts';
import type { ScampError } from '../../../tree/base/errors.ts';
import { type MaybePromise, andThen } from '../../../tree/base/maybe-promise.ts';
import type { Consumer, Events, TransitionEvent } from '../../daq/readout/events.ts';
import { BUCKETS_PER_SECOND, BUCKET_NS } from '../../timing/buckets.ts';
import { type Rate, RateMode } from '../../timing/rates.ts';
import type { AbsoluteCrossCheck } from './cross-check.ts';
import { Interpolator } from './interpolator.ts';
import { MIN_RESOLVED_SPACING, PacketMatcher, type SampleListener } from './packet-matcher.ts';
import type { PacketQueue } from './packet-queue.ts';
import { checkTriggerSpacing } from './plc-limits.ts';
import type { PolynomialFit } from './polynomial-fit.ts';
import { PulseClock } from './pulse-clock.ts';
import { TriggerLog } from './trigger-log.ts';

/** Maximum time that an event waits for a PLC trigger. */
const TRIGGER_TIMEOUT = { buckets: 5 * BUCKETS_PER_SECOND, spacings: 12 };
/** Upper bound of the error of PulseClock. */
const CLOCK_ERROR_BUCKETS = 2e6 / BUCKET_NS;
/** Timeout for the last packet at Disable, as a poll count, so that a host stall consumes only one poll period. */
const LAST_PACKET_POLLS = { count: 100, periodMs: 5 };

export interface AbsoluteStreamOptions {
  readonly clock: Clock;
  readonly queue: PacketQueue;
  readonly fit: PolynomialFit;
  /** The group that triggers the PLC, and its rate. */
  readonly group: number;
  readonly rate: Rate;
  /** The group of the receiver whose events are assigned the positions. */
  readonly receiverGroup: number;
  readonly cycleNs: number;
  readonly crossCheck?: AbsoluteCrossCheck;
  readonly warn: (message: string) => void;
  readonly abort: (error: ScampError) => void;
}

/** The absolute encoder's pipeline for one run. Observes every event of its receiver, and interpolates to the recorded events. */
export class AbsoluteStream {
  readonly options: AbsoluteStreamOptions;
  readonly log: TriggerLog;
  readonly interpolator: Interpolator;
  /** Callback that runs after each event batch is observed. */
  onEvents: (() => void) | undefined;
  /** Settles when the latest Disable that waited for a packet is forwarded. */
  finishing: Promise<void> | undefined;
  /** The XPM's count of PLC trigger markers since Enable, if known. Set it before Disable is sent. */
  markerCount: number | undefined;
  private readonly pulseClock = new PulseClock();
  private matcher: PacketMatcher | undefined;
  /** Promise that resolves when packet matching is final. Defined only from Enable until then. */
  private matching: PromiseWithResolvers<void> | undefined;
  private stopPulseId = Infinity;
  private latestSampleTime = 0;
  private checkedSpacing: number;

  /** `next` receives the output of `interpolator`. */
  constructor(options: AbsoluteStreamOptions, next: Required<Consumer>) {
    const { group, rate, receiverGroup, fit, warn } = options;
    this.options = options;
    this.log = new TriggerLog(group, rate, receiverGroup !== group);
    this.checkedSpacing = this.log.minSpacing;
    const getSpacing = (): number => (this.log.minSpacing < Infinity ? this.log.minSpacing : 0);
    const getExpiredPulseId = (): number => {
      const timeout = Math.max(TRIGGER_TIMEOUT.buckets, TRIGGER_TIMEOUT.spacings * getSpacing());
      return Math.max(this.matcher?.expiredPulseId ?? -Infinity, this.log.latestPulseId - timeout);
    };
    this.interpolator = new Interpolator({ fit, warn, getSpacing, getExpiredPulseId }, next);
  }

  /** Estimate of the current pulse id. It lags the true value by the readout latency. */
  get currentPulseId(): number {
    return this.pulseClock.getPulseId(this.options.clock.nowNs());
  }

  /**
   * True if `markerCount` is required to locate the last trigger: arrival times cannot verify the matching, and dead
   * time can mask that trigger.
   */
  get needsMarkerCount(): boolean {
    const { rate, group, receiverGroup } = this.options;
    return rate.word >> 14 === RateMode.fixed && rate.spacing < MIN_RESOLVED_SPACING && receiverGroup !== group;
  }

  /** Resets the packet queue and trigger log, and starts matching. Call before triggers are enabled. */
  startMatching(): void {
    const { queue, cycleNs } = this.options;
    queue.open();
    this.log.clear();
    this.stopPulseId = Infinity;
    this.markerCount = undefined;
    this.matcher = new PacketMatcher(queue, this.log, this.pulseClock, cycleNs, this.createSampleListener());
    this.matching = Promise.withResolvers();
  }

  /** Unblocks the cross-checked stream, which waits for packet matching to complete. */
  release(): void {
    this.matching?.resolve();
    this.matching = undefined;
  }

  /** Inserts `crossCheck` before its detector's consumer. That stream's Disable waits until the pairing is final. */
  createCrossChecker(crossCheck: AbsoluteCrossCheck, next: Required<Consumer>): Required<Consumer> {
    return {
      events: (batch) => {
        crossCheck.addEvents(batch);
        batch.pendingDamage = crossCheck.getPendingDamage();
        return next.events(batch);
      },
      transition: (transition) => {
        if (transition.name !== 'Disable') return next.transition(transition);
        return andThen(this.matching?.promise, () => {
          crossCheck.markDisable(transition);
          return next.transition(transition);
        });
      },
    };
  }

  /** Records the pulse id at which triggers were disabled. Call immediately after disabling them. */
  recordTriggersDisabled(): void {
    this.stopPulseId = this.currentPulseId + CLOCK_ERROR_BUCKETS;
  }

  /** Inserts the trigger observer before the receiver's consumer. */
  createObserver(next: Required<Consumer>): Required<Consumer> {
    return {
      events: (batch) => {
        this.observeEvents(batch);
        return next.events(batch);
      },
      transition: (transition) => andThen(this.observeTransition(transition), () => next.transition(transition)),
    };
  }

  private createSampleListener(): SampleListener {
    const { interpolator } = this;
    const { crossCheck } = this.options;
    const startTime = this.latestSampleTime;
    return {
      addSample: (sample) => {
        this.latestSampleTime = sample.time;
        interpolator.addSample(sample);
        crossCheck?.addSample(sample);
      },
      confirmSamples: (lastConfirmed) => {
        interpolator.confirmSamples(lastConfirmed);
        crossCheck?.confirmSamples(lastConfirmed.time);
      },
      retractSamples: (lastValid) => {
        interpolator.retractSamples(lastValid);
        crossCheck?.retractSamples(lastValid?.time ?? startTime);
      },
    };
  }

  private observeEvents(batch: Events): void {
    const { log, options } = this;
    log.addEvents(batch);
    this.pulseClock.addObservation(log.latestPulseId, options.clock.nowNs());
    if (log.minSpacing < this.checkedSpacing) {
      this.checkedSpacing = log.minSpacing;
      const error = checkTriggerSpacing(options.group, options.rate, log.minSpacing, options.cycleNs);
      if (error) options.abort(error);
    }
    this.matcher?.matchPackets();
    this.onEvents?.();
  }

  private observeTransition({ name, pulseId, merged }: TransitionEvent): MaybePromise<void> {
    this.pulseClock.addObservation(pulseId, this.options.clock.nowNs());
    if (name === 'SlowUpdate' && !merged) this.log.addPreemptingSlowUpdate(pulseId);
    if (name !== 'Disable') return undefined;
    if (this.markerCount !== undefined) this.log.inferFinalMarkers(this.markerCount);
    if (!this.matcher?.isPacketOutstanding) return this.finishMatching(pulseId);
    return (this.finishing = this.waitForLastPacket().then(() => this.finishMatching(pulseId)));
  }

  private async waitForLastPacket(): Promise<void> {
    for (let poll = 0; poll < LAST_PACKET_POLLS.count && this.matcher?.isPacketOutstanding; poll++) {
      await this.options.clock.sleep(this.options.clock.scaleMargin(LAST_PACKET_POLLS.periodMs));
    }
  }

  private finishMatching(pulseId: number): void {
    this.options.queue.close();
    this.matcher?.finalizeMatching(Math.min(pulseId, this.stopPulseId));
    this.matcher = undefined;
    this.release();
  }
}
