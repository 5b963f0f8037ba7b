// The typed metadata that devGui, `scamp status` and the regression read in place of names and message text.

export type BuiltInRole =
  | 'absolute-encoder'
  | 'axi-version'
  | 'channel-monitor'
  | 'event-builder'
  | 'homing'
  | 'pcie-core'
  | 'pgp-link'
  | 'quadrature-counter'
  | 'recorder'
  | 'run-control'
  | 'run-source'
  | 'timing-receiver'
  | 'trigger-buffer'
  | 'xpm'
  | 'xpm-mini';

/** The functional role of a device. A map or a plugin may use any other string. */
export type Role = BuiltInRole | (string & {});

/** The pipeline stage, which selects the status row that lists a finding. */
export type StageName =
  | 'Boards'
  | 'Timing'
  | 'XPM'
  | 'Trigger buffer'
  | 'Event builder'
  | 'PGP link'
  | 'DMA'
  | 'Encoder'
  | 'Run'
  | 'Other';

/**
 * - `link`: the board is unreachable.
 * - `start-up`: a device has not been started, which explains the faults of every stage.
 * - `back-pressure`: a stage is paused, so the cause is the paused stage that is furthest downstream.
 * - `discard`: a stage discards its input.
 */
export type FaultCategory = 'link' | 'start-up' | 'back-pressure' | 'discard';

export interface FaultMetadata {
  /** The finding's stage. Defaults to the stage of the device that declares the check. */
  readonly stage?: StageName;
  readonly category?: FaultCategory;
}
