import { createHash } from 'node:crypto';

export const UNILAC_FAULTS = {
  none: 'No fault',
  'tk-refused': 'The transfer channel is refused',
  'tk-silent': 'The transfer-channel request times out',
  refused: 'Beam is refused',
  silent: 'The beam request times out',
  'no-ready': 'Beam is granted, but READY_TO_SIS is never sent',
  'no-stamp': 'READY_TO_SIS has no time stamp',
  'old-stamp': "READY_TO_SIS's time stamp is too old",
  'slow-bus': 'The gateway takes 0.6 ms to handle READY_TO_SIS',
  'bus-error': "The gateway's device bus fails",
} as const;

export type UnilacFault = keyof typeof UNILAC_FAULTS;

/** Delay from READY_TO_SIS to beam arrival. */
export const BEAM_AFTER_READY_NS = 10e6;
/** UNIPZ's response delay. The value is assumed, since the available sources do not specify it. */
export const ACKNOWLEDGE_NS = 100_000;

/** Models the UNILAC's responses to the gateway. */
export class Unilac {
  /** The delay from a request to READY_TO_SIS is `delayMs` plus a seeded fraction of `jitterMs`. */
  delayMs = 20;
  jitterMs = 0;
  seed = 1;
  fault: UnilacFault = 'none';
  /** The 1-based index of the beam request that fails. 0 selects every request. */
  faultAt = 0;
  private requestCount = 0;

  requestBeam(): { readonly delayNs: number; readonly fault: UnilacFault } {
    const jitterFraction =
      createHash('sha256')
        .update(`${this.seed} ${++this.requestCount}`)
        .digest()
        .readUInt32LE() /
      2 ** 32;
    const isFaulty = this.faultAt === 0 || this.faultAt === this.requestCount;
    return {
      delayNs: Math.max(ACKNOWLEDGE_NS, Math.round(1e6 * (this.delayMs + jitterFraction * this.jitterMs))),
      fault: isFaulty ? this.fault : 'none',
    };
  }
}
