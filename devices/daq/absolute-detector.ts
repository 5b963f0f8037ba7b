// The interface between a run and a detector that has no board: its samples are interpolated to a receiver's events.
import type { Clock } from '../../tree/base/clock.ts';
import type { ScampError } from '../../tree/base/errors.ts';
import type { Members } from '../../tree/model/index.ts';
import type { AbsoluteSampler, DaqLoader, DetectorRun, StreamDescription } from './detector.ts';
import type { EventBuilder } from './readout/event-builder.ts';
import type { Consumer } from './readout/events.ts';
import type { StepWindow } from './readout/step-window.ts';
import type { RunRequest } from './request.ts';
import type { DeadTimeMeter } from './run-control/dead-time.ts';
import type { Plan, ReceiverPlan } from './run-control/plan.ts';
import type { Hardware } from './run-control/transitions.ts';

/** The properties that are available before the detector's code is loaded. */
export interface AbsoluteDetectorDefinition {
  /** The detector name in XTC2, unless the rig sets one. */
  readonly defaultName: string;
  /** The readout group that triggers the samples. */
  readonly group: number;
  /** Throws an InputError if the detector does not support `plan` or `request`. `carrier` receives the samples. */
  checkPlan(plan: Plan, carrier: ReceiverPlan, request: RunRequest): void;
  /** Returns the devices to add as siblings of RunControl. */
  createDevices(loadDaq: DaqLoader): Members;
  load(clock: Clock): Promise<AbsoluteDetector>;
}

export interface AbsoluteDetector {
  /** Opens the connection to the detector. Called at Alloc. */
  open(): Promise<void>;
  /** Closes the connection to the detector. Called at Dealloc, and when the tree is closed. */
  close(): void;
  createSampler(hardware: Hardware): AbsoluteSampler;
  /** Prepares the detector for a run. Called after every `Detector.beginRun`, before BeginRun is sent. */
  beginRun(request: RunRequest, abort: (error: ScampError) => void): Promise<AbsoluteRunFactory>;
  endRun(): void;
  /** Replaces `Detector.describeStream` of the carrier. */
  describeStream(carrier: ReceiverPlan): StreamDescription;
}

export interface AbsoluteRunContext {
  readonly plan: Plan;
  /** Index of the source whose events carry the samples. */
  readonly carrierSource: number;
  /** Per-run state of each detector, indexed by source. */
  readonly detectors: readonly DetectorRun[];
  /** Receives the output of `AbsoluteRun.interpolator`. */
  readonly output: Required<Consumer>;
  /** The run's warnings, to which the detector may append. */
  readonly warnings: string[];
}

export type AbsoluteRunFactory = (context: AbsoluteRunContext) => AbsoluteRun;

/** The pipeline stages of the detector in one run. */
export interface AbsoluteRun {
  /** The last stage of the carrier's pipeline before `AbsoluteRunContext.output`. */
  readonly interpolator: Required<Consumer>;
  /** Position comparison settings; defined if another source measures the same axis. */
  readonly comparison: EventBuilder['comparison'];
  /** Returns the first stage of the carrier's pipeline, which also receives the events outside the step's window. */
  createObserver(next: Required<Consumer>): Required<Consumer>;
  /** Returns a stage that compares the events of `source` with the samples, or `next` if `source` has no such check. */
  createCrossChecker(source: number, next: Required<Consumer>): Required<Consumer>;
  createMargins(window: StepWindow, hardware: Hardware, meter: DeadTimeMeter): StepMargins;
  /** Unblocks every stream that waits for a sample. */
  release(): void;
}

/** Keeps triggers enabled before and after the recorded events of a step. */
export interface StepMargins {
  readonly window: StepWindow;
  /** Calls `enableTriggers`, waits for the triggers that must precede the step's events, and then opens `window`. */
  enableTriggersAndOpenWindow(enableTriggers: () => Promise<void>, signal?: AbortSignal): Promise<void>;
  /** Closes `window`, and resolves when triggers may be disabled. */
  waitForTrailingTrigger(signal?: AbortSignal): Promise<void>;
  /** Called when triggers have been turned off. */
  recordTriggersDisabled(): void;
  /** Waits for the last sample and restores the trigger rate. Called with triggers disabled, before Disable is sent. */
  finishSampling(signal?: AbortSignal): Promise<void>;
  /** Called after Disable has arrived. Resolves when the step's damage and warnings are final. */
  waitForPairing(): Promise<void>;
}
