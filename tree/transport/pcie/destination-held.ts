import { UnavailableError } from '../../base/errors.ts';

/** Thrown if another program has claimed a lane's virtual channel. The PCIe card's registers remain accessible. */
export class DestinationHeldError extends UnavailableError {
  /** Not retryable: a retry would claim the destination while the DAQ that owns it restarts. */
  override get isRetryable(): boolean {
    return false;
  }
}
