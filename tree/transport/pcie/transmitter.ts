import type { Cancel, Clock } from '../../base/clock.ts';
import { InputError, NoReplyError } from '../../base/errors.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import type { Destination } from './datadev-abi.ts';
import type { Descriptor } from './descriptor.ts';

type TransmitDescriptor = Pick<Descriptor, 'geometry' | 'poller' | 'send'>;

interface PendingFrame {
  readonly frame: Uint8Array;
  readonly flags: number;
  readonly deadlineMs: number;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** Sends frames to one destination in order. While no transmit buffer is free, it queues them and waits for POLLOUT. */
export class Transmitter {
  private readonly descriptor: TransmitDescriptor;
  private readonly destination: Destination;
  private readonly clock: Clock;
  private readonly queueTimeoutMs: number;
  private readonly pending: PendingFrame[] = [];
  private cancelTimer: Cancel | undefined;

  constructor(descriptor: TransmitDescriptor, destination: Destination, clock: Clock, timeoutMs: number) {
    this.descriptor = descriptor;
    this.destination = destination;
    this.clock = clock;
    // A request must never be sent after its caller's timeout.
    this.queueTimeoutMs = timeoutMs / 2;
  }

  send(frame: Uint8Array, flags: number): MaybePromise<void> {
    const { bufferBytes } = this.descriptor.geometry;
    if (frame.length === 0 || frame.length > bufferBytes) {
      throw new InputError(`Frame size must be 1 to ${bufferBytes} bytes; received ${frame.length}.`);
    }
    if (this.pending.length === 0 && this.descriptor.send(this.destination, frame, flags)) return undefined;
    return new Promise((resolve, reject) => {
      const deadlineMs = this.clock.nowMs() + this.queueTimeoutMs;
      this.pending.push({ frame: new Uint8Array(frame), flags, deadlineMs, resolve, reject });
      this.updateListeners();
    });
  }

  rejectPendingFrames(error: unknown): void {
    for (const { reject } of this.pending.splice(0)) reject(error);
    this.updateListeners();
  }

  /** POLLOUT and the timer are active exactly while frames are pending. */
  private updateListeners(): void {
    const oldest = this.pending.at(0);
    this.descriptor.poller.setListener('writable', oldest && this.sendPendingFrames);
    if (oldest) {
      this.cancelTimer ??= this.clock.after(Math.max(0, oldest.deadlineMs - this.clock.nowMs()), () => {
        this.cancelTimer = undefined;
        this.sendPendingFrames();
      });
    } else {
      this.cancelTimer?.();
      this.cancelTimer = undefined;
    }
  }

  private readonly sendPendingFrames = (): void => {
    try {
      for (let next; (next = this.pending[0]); this.pending.shift()) {
        if (this.clock.nowMs() >= next.deadlineMs) {
          throw new NoReplyError(
            `Not sent: the card had no free transmit buffer for ${this.queueTimeoutMs} ms. A board on one of its ` +
              "lanes is not accepting frames: check the lanes' pause counters.",
          );
        }
        // Another program may have taken the buffer that POLLOUT reported.
        if (!this.descriptor.send(this.destination, next.frame, next.flags)) break;
        next.resolve();
      }
      this.updateListeners();
    } catch (error) {
      this.rejectPendingFrames(error);
    }
  };
}
