// The interface through which run control, the readout and the recorder use a triggered board.
import type { ScampError } from '../../tree/base/errors.ts';
import type { Context, Members, Node } from '../../tree/model/index.ts';
import type { HomingSummary } from '../blocks/quadrature-counter/homing-summary.ts';
import type { Daq } from './daq.ts';
import type { Payload } from './recorder/source-stream.ts';
import type { StreamOptions } from './recorder/stream-contents.ts';
import type { ReceiverLayout } from './layout.ts';
import type { SampleLayout } from './readout/columns.ts';
import type { Events } from './readout/events.ts';
import type { PayloadDecoder } from './readout/frame-decoder.ts';
import type { RunRequest } from './request.ts';
import type { ReceiverPlan } from './run-control/plan.ts';

declare module '../../tree/model/definition.ts' {
  interface BoardDefinition {
    /** The board's detector definition; defined if the board can be a receiver in a run. */
    readonly detector?: DetectorDefinition;
  }
}

export type DaqLoader = (context: Context) => Promise<Daq>;

/** The properties of a detector type that are available before its code is loaded. */
export interface DetectorDefinition {
  /** The detector name in XTC2, unless the rig sets one. */
  readonly defaultName: string;
  /** The source name of a board outside a rig, as in RunControl.Encoder.Events. The default is `Detector`. */
  readonly sourceName?: string;
  /** The layout of the board's samples, which a .dat file records so that `scamp dump --csv` can decode them. */
  readonly sample?: SampleLayout;
  /** True if the detector samples at a configurable delay after the pulse. */
  readonly hasTriggerDelay?: boolean;
  /** True if the decoder fills the `position` column. */
  readonly hasPosition?: boolean;
  /** True if an absolute encoder's values may replace the detector's payload. */
  readonly carriesAbsoluteEncoder?: boolean;
  /** The bring-up command that selects internal timing. Defined if the board can run without an XPM. */
  readonly standAloneCommand?: string;
  /** Paths on the board that SlowUpdates record by default. */
  readonly slowValues?: readonly string[];
  /** Throws an InputError if the detector does not support `plan`. */
  checkPlan?(plan: ReceiverPlan): void;
  /** Returns devices to add as siblings of RunControl. The first detector of this type takes precedence. */
  createDevices?(loadDaq: DaqLoader, layout: ReceiverLayout): Members;
  /** Creates the detector. Implementations may read registers, but must not write any. */
  load(board: Node, layout: ReceiverLayout): Promise<Detector>;
}

export interface DetectorRunContext {
  readonly request: RunRequest;
  /** Appends `message` to the run's warnings, prefixed with the detector's name. */
  readonly warn: (message: string) => void;
  readonly abort: (error: ScampError) => void;
  readonly signal: AbortSignal | undefined;
  /**
   * Sampler of the rig's absolute encoder, if any; provided only to the first detector with a position. Valid during
   * `beginRun`.
   */
  readonly absoluteSampler: AbsoluteSampler | undefined;
}

/** Reads the absolute encoder outside data acquisition. */
export interface AbsoluteSampler {
  /** Time between triggers, or undefined if the rate has no fixed frequency. */
  readonly periodMs: number | undefined;
  /** Triggers the encoder during `operation`, and discards the events. The hardware must be configured. */
  runWithTriggers<T>(operation: () => Promise<T>): Promise<T>;
  /** Returns the next valid position, in urad; or undefined after `timeoutMs`. */
  readNextPosition(timeoutMs: number, signal?: AbortSignal): Promise<number | undefined>;
}

/** The callbacks and state of a detector in one run. */
export interface DetectorRun {
  /** Sets the damage bits of the events whose payload indicates a fault. */
  readonly markDamage?: (batch: Events) => void;
  /** Called before each Enable, after `markDamage` has processed every previous event. */
  readonly checkBeforeEnable?: () => Promise<void>;
  readonly microradiansPerCount?: number;
  /** The homing state of the detector's axis at the last event. */
  readonly homing?: HomingSummary;
}

export interface StreamDescription {
  /** The XTC2 blocks of each event, and their columns. */
  readonly payload: Payload;
  /** The blocks and values that are recorded in Configure. */
  readonly configuration?: StreamOptions['configuration'];
}

export interface Detector {
  readonly board: Node;
  readonly layout: ReceiverLayout;
  /** The board's TriggerEventBuffer. */
  readonly buffer: Node;
  readonly stream: { readonly channel: number; readonly lane: number };
  /** Returns the XPM port, which is meaningless if `isStandAlone`. Throws if the board receives no timing. */
  findPort(isStandAlone: boolean): Promise<number>;
  /** Sets and returns the link id that the board transmits to the XPM. */
  setLinkId(index: number): Promise<number>;
  /** Reads whether the link id is still set. A restart clears it. */
  hasLinkId(): Promise<boolean>;
  canMerge(): Promise<boolean>;
  /** Programs the board, and enables its output of transitions. */
  configure(plan: ReceiverPlan): Promise<void>;
  /** Reads whether the board still has the settings of `plan`. */
  isConfigured(plan: ReceiverPlan): Promise<boolean>;
  /** While `isDiscarding` is true, the board discards all of its output. */
  setDiscarding(isDiscarding: boolean): Promise<void>;
  disconnect(): Promise<void>;
  createDecoder(): PayloadDecoder;
  /** Throws to reject a run. Must not write any register. */
  checkBeforeRun?(): Promise<void>;
  /** Prepares the detector for a run. Called after ClearReadout, before BeginRun is sent. */
  beginRun?(context: DetectorRunContext): Promise<DetectorRun>;
  /** Returns the description of the detector's XTC2 stream. Called after `beginRun`, if the run is recorded. */
  describeStream(plan: ReceiverPlan): Promise<StreamDescription>;
}
