import type { Clock } from '../../../tree/base/clock.ts';
import { type MaybePromise, andThen, forEachSequential } from '../../../tree/base/maybe-promise.ts';
import type { AbsoluteRun, AbsoluteRunFactory } from '../absolute-detector.ts';
import type { DetectorRun } from '../detector.ts';
import { EventBuilder, type Exposure } from '../readout/event-builder.ts';
import type { Consumer, Events, ReadoutConsumer, TransitionEvent } from '../readout/events.ts';
import { ShotCounter } from '../readout/shot-counter.ts';
import { SlowUpdateBarrier } from '../readout/slow-update-barrier.ts';
import { StepWindow } from '../readout/step-window.ts';
import type { RunRequest } from '../request.ts';
import type { Subscriptions } from '../subscriptions.ts';
import { DeadTimeMeter } from './dead-time.ts';
import type { GroupPlan, Plan } from './plan.ts';

interface AbsoluteOptions {
  readonly carrierSource: number;
  readonly createRun: AbsoluteRunFactory;
  readonly onStepComplete: () => void;
}

export interface RunOptions {
  readonly clock: Clock;
  readonly request: RunRequest;
  readonly plan: Plan;
  readonly absolute: AbsoluteOptions | undefined;
  /** Per-run state of each detector, indexed by source. */
  readonly detectors: readonly DetectorRun[];
  readonly subscriptions: Subscriptions;
  /** The run's warnings, to which the detectors also append. */
  readonly warnings: string[];
}

/** The pipeline from each source's readout to its consumers, with its counters, for one run. */
export class Run {
  readonly request: RunRequest;
  readonly warnings: string[];
  /** Per-run state of each detector, indexed by source. */
  readonly detectors: readonly DetectorRun[];
  readonly deadTimeMeter = new DeadTimeMeter();
  readonly shotCounters: ShotCounter[];
  readonly builder: EventBuilder;
  readonly barrier: SlowUpdateBarrier;
  /** The first stage of each source's pipeline. */
  readonly inputs: ReadoutConsumer[];
  readonly exposures = { count: 0, lost: 0, last: undefined as Exposure | undefined };
  /** `window` and `absolute` are defined if the rig has an absolute encoder. */
  readonly window: StepWindow | undefined;
  readonly absolute: AbsoluteRun | undefined;
  slowUpdates = 0;
  mergedSlowUpdates = 0;
  private readonly options: RunOptions;

  constructor(options: RunOptions) {
    const { receivers } = options.plan;
    this.options = options;
    this.request = options.request;
    this.warnings = options.warnings;
    this.detectors = options.detectors;
    this.barrier = new SlowUpdateBarrier(options.clock);
    this.shotCounters = receivers.map(({ groupPlan }) => new ShotCounter(groupPlan.spacing));
    this.builder = new EventBuilder(receivers, options.subscriptions.taps);
    this.window = options.absolute && new StepWindow(options.plan.main.rate.spacing, options.absolute.onStepComplete);
    this.absolute = options.absolute && this.createAbsoluteRun(options.absolute);
    this.builder.comparison = this.absolute?.comparison;
    this.inputs = this.shotCounters.map((shotCounter, source) => ({
      ...this.createPipeline(source),
      countRepeat: (repeat) => shotCounter.addTransition(repeat),
    }));
    this.countExposures();
  }

  /** Unblocks the streams that wait for another stream. */
  releaseStreams(): void {
    this.barrier.release();
    this.window?.release();
    this.absolute?.release();
  }

  private createPipeline(source: number): Consumer {
    const { markDamage } = this.detectors[source];
    const absolute = source === this.options.absolute?.carrierSource ? this.absolute : undefined;
    let pipeline: Required<Consumer> = absolute?.interpolator ?? this.createCountingStage(source);
    if (this.absolute) pipeline = this.absolute.createCrossChecker(source, pipeline);
    pipeline = this.barrier.createStage(pipeline);
    if (this.window) pipeline = this.window.createFilter(source, pipeline);
    if (absolute) pipeline = absolute.createObserver(pipeline);
    if (!markDamage) return pipeline;
    return {
      ...pipeline,
      events: (batch) => {
        markDamage(batch);
        return pipeline.events(batch);
      },
    };
  }

  /**
   * Creates the last pipeline stage, which discards events past the step's quota, since the XPM stops a counted step
   * late.
   */
  private createCountingStage(source: number): Required<Consumer> {
    const { plan, subscriptions } = this.options;
    const { consumers } = subscriptions;
    const { definition, groupPlan } = plan.receivers[source];
    const shotCounter = this.shotCounters[source];
    const builderInput = this.builder.createInput(source, definition.hasPosition === true);
    let quota = Infinity;
    return {
      events: (batch: Events): MaybePromise<unknown> => {
        batch.count = Math.min(batch.count, quota) | 0;
        quota -= batch.count;
        if (batch.count === 0) return undefined;
        shotCounter.addEvents(batch);
        builderInput.events(batch);
        return forEachSequential([...consumers[source]], (consumer) => consumer.events(batch));
      },
      transition: (transition: TransitionEvent): MaybePromise<unknown> => {
        if (transition.name === 'BeginStep' && groupPlan === plan.main && !this.window)
          quota = transition.quota ?? Infinity;
        if (transition.name === 'SlowUpdate' && source === 0) {
          this.slowUpdates++;
          if (transition.merged) this.mergedSlowUpdates++;
        }
        for (const span of transition.damagedSpans ?? []) shotCounter.damaged += span.undamagedCount;
        shotCounter.addTransition(transition);
        return andThen(builderInput.transition!(transition), () =>
          forEachSequential([...consumers[source]], (consumer) => consumer.transition?.(transition)),
        );
      },
    };
  }

  private createAbsoluteRun({ carrierSource, createRun }: AbsoluteOptions): AbsoluteRun {
    const { plan, detectors, warnings } = this.options;
    return createRun({ plan, carrierSource, detectors, warnings, output: this.createCountingStage(carrierSource) });
  }

  private countExposures(): void {
    const { plan, subscriptions } = this.options;
    const { spacing, group: fast, rate } = plan.main;
    const slow = plan.groups.find((groupPlan: GroupPlan) => (groupPlan.rate.hz ?? Infinity) < (rate.hz ?? 0))?.group;
    if (!spacing || slow === undefined) return;
    const onExposure = (exposure: Exposure): void => {
      this.exposures.count++;
      this.exposures.lost += exposure.lost;
      this.exposures.last = exposure;
      subscriptions.publishExposure(exposure);
    };
    this.builder.exposures = { fast, slow, spacing, onExposure };
  }
}
