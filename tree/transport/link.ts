import { isolateCallback } from '../base/callbacks.ts';
import type { Cancel, Clock } from '../base/clock.ts';
import { LinkLostError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import { FRAME_START } from '../protocol/frame-flags.ts';

/**
 * The bit range of one readable field. `start` is relative to bit 0 of the read's first word, and is negative if the
 * field starts in a preceding word.
 */
export interface BitRange {
  readonly start: number;
  readonly bits: number;
  /** Whether the value is a number that the firmware may change between two reads. */
  readonly isVolatile: boolean;
}

/** The register map's field layout for the words of a read. */
export interface ReadLayout {
  listRanges(address: number, count: number): readonly BitRange[];
}

/**
 * Accesses registers as 32-bit words at ascending byte addresses. A failure is a ScampError with a reason and no
 * location. A bus never retries, and never matches a late reply to a later request.
 */
export interface Bus {
  /** The maximum word count of one call. */
  readonly maxWords: number;
  /** The pipeline depth: the number of concurrent calls that saturates the bus. Further calls are queued in order. */
  readonly depth: number;
  /**
   * Reads `count` words at `address`. `layout` is defined only if the read has no side effect; a bus with no checksum
   * then repeats the read to confirm the result.
   */
  read(address: number, count: number, layout?: ReadLayout): MaybePromise<Uint32Array>;
  /** Implemented by the replay bus, for reads that are not part of the recorded sequence. */
  readAuxiliary?(address: number, count: number): Uint32Array;
  /** Writes `words` at `address`. A `posted` write expects no reply, for example because it reboots the board. */
  write(address: number, words: Uint32Array, posted?: boolean): MaybePromise<void>;
}

export { FRAME_BAD, FRAME_END_ERROR, FRAME_START, FRAME_TRANSPORT_ERROR } from '../protocol/frame-flags.ts';

/** Frames that share one buffer, which avoids an object per frame. The arrays may be longer than `count`. */
export interface FrameBatch {
  readonly bytes: Uint8Array;
  readonly count: number;
  readonly offsets: Uint32Array;
  readonly lengths: Uint32Array;
  readonly flags: Uint32Array;
}

export function createSingleFrameBatch(frame: Uint8Array, flags: number = FRAME_START): FrameBatch {
  const table = { offsets: Uint32Array.of(0), lengths: Uint32Array.of(frame.length), flags: Uint32Array.of(flags) };
  return { bytes: frame, count: 1, ...table };
}

export function getFrame(batch: FrameBatch, index: number): Uint8Array {
  return batch.bytes.subarray(batch.offsets[index], batch.offsets[index] + batch.lengths[index]);
}

/**
 * Callback for received frames. The batch is valid until the callback returns or its promise settles. No other batch is
 * delivered meanwhile, and a stream whose queue is full applies backpressure to its sender.
 */
export type Receiver = (batch: FrameBatch) => MaybePromise<void>;

/** An ordered sequence of complete frames on one channel of a link. */
export interface Stream {
  readonly status: LinkStatus;
  /** Transmits frames in call order. `flags` defaults to FRAME_START. */
  send(frame: Uint8Array, flags?: number): MaybePromise<void>;
  /** Sets the stream's only receiver. Frames are queued until a receiver is set. */
  receive(receiver: Receiver): void;
  close(): Promise<void>;
}

/** The reason of the LinkLostError after `close`. */
export const LINK_CLOSED = 'The link was closed.';

/** Whether the remote peer is reachable. A transport reports a disconnection here, and reconnects automatically. */
export class LinkStatus {
  /** The cause of the disconnection, or undefined while the link is up. */
  error: LinkLostError | undefined;
  private readonly listeners = new Set<(error: LinkLostError | undefined) => void>();

  lose(reason: string): void {
    if (this.error?.reason !== reason) this.setError(new LinkLostError(reason));
  }

  regain(): void {
    if (this.error) this.setError(undefined);
  }

  onChange(listener: (error: LinkLostError | undefined) => void): Cancel {
    const isolated = isolateCallback('A link status listener', listener);
    this.listeners.add(isolated);
    return () => this.listeners.delete(isolated);
  }

  /** Mirrors the state of `other` until canceled. */
  follow(other: LinkStatus): Cancel {
    const copyStatus = (): void => (other.error ? this.lose(other.error.reason) : this.regain());
    copyStatus();
    return other.onChange(copyStatus);
  }

  private setError(error: LinkLostError | undefined): void {
    this.error = error;
    for (const listener of this.listeners) listener(error);
  }
}

/** A connection to one board. */
export interface Link {
  readonly bus: Bus;
  readonly status: LinkStatus;
  /** True if the link does not support writes, as for a snapshot. */
  readonly readOnly?: boolean;
  /** Opens the stream of `channel` on a card's `lane` (default 0). Undefined if the link carries only registers. */
  openStream?(channel: number, lane?: number): Promise<Stream>;
  /** Releases every handle and timer of the link. */
  close(): Promise<void>;
}

/** A link relative to a map's: another `lane` or `vc` of its PCIe card, or another `port` or `dest` of its host. */
export interface RelativeLink {
  readonly lane?: number;
  readonly vc?: number;
  readonly port?: number;
  readonly dest?: number;
}

/** The link of a device that is not in its parent's address space: a relative link, or a URL. */
export type DeviceLink = RelativeLink | string;

export interface LinkOptions {
  readonly clock: Clock;
  /** The reply timeout, in milliseconds. */
  readonly timeoutMs: number;
  /**
   * The register space of a PCIe link: `card` for the PCIe card, or `srp` for the board connected to one of its lanes.
   */
  readonly reach: 'card' | 'srp';
  /** Channels on which the board sends unsolicited frames. A simulator link drains them. */
  readonly eventChannels?: readonly number[];
  /** Connections that the links of one map share, keyed by peer. An RSSI server accepts only one connection. */
  readonly connections?: Map<string, object>;
}

/** A free-running counter, from which a simulator's time is read. */
export interface TimeCounter {
  readonly path: string;
  readonly frequencyHz: number;
}

/**
 * Opens the link that a URL specifies. Throws an InputError for an invalid URL, and an UnavailableError for a missing
 * or busy device. If the peer is unresponsive, the link opens with its status down.
 */
export type LinkOpener = (url: string, options: LinkOptions) => Promise<Link>;
