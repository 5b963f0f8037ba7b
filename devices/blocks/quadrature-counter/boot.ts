// The firmware has no boot ID. A restart is detected by comparing the uptime counter with the host's clock.

/** The board's uptime at host time `timeMs`. */
export interface BootCheckpoint {
  readonly timeMs: number;
  readonly upSeconds: number;
}

/** Minimum uptime of a checkpoint. Below it, a restart immediately after the checkpoint is undetectable. */
export const MIN_CHECKPOINT_UP_SECONDS = 3;
/** Upper bound of the board oscillator's rate error against the host's clock. */
const MAX_DRIFT = 200e-6;
/** Upper bound of the read latency. */
const MARGIN_SECONDS = 0.5;
/** Resolution of the uptime counter, which truncates to seconds. */
const RESOLUTION_SECONDS = 1;

export function compareBoots(checkpoint: BootCheckpoint, current: BootCheckpoint): 'same' | 'restarted' | 'unknown' {
  const elapsedSeconds = (current.timeMs - checkpoint.timeMs) / 1000;
  if (current.upSeconds < checkpoint.upSeconds) return 'restarted';
  if (elapsedSeconds < -MARGIN_SECONDS) return 'unknown';
  // A board that started after the checkpoint has an uptime of at most the time elapsed since the checkpoint.
  if (current.upSeconds > elapsedSeconds * (1 + MAX_DRIFT) + MARGIN_SECONDS) return 'same';
  const minUpSeconds = checkpoint.upSeconds + elapsedSeconds * (1 - MAX_DRIFT) - RESOLUTION_SECONDS - MARGIN_SECONDS;
  return current.upSeconds < minUpSeconds ? 'restarted' : 'unknown';
}
