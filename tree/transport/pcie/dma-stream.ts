import type { Cancel } from '../../base/clock.ts';
import { LinkLostError } from '../../base/errors.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import { BatchDispatcher, type QueuedBatch } from '../batch-dispatcher.ts';
import { ConnectionLifecycle } from '../connection-lifecycle.ts';
import { FRAME_START, type FrameBatch, type LinkStatus, type Receiver, type Stream } from '../link.ts';
import { hasPgp4Lanes, getLaneFault, getLaneStatusAddress } from './card-registers.ts';
import type { Card } from './card.ts';
import type { Destination } from './datadev-abi.ts';
import type { Descriptor } from './descriptor.ts';
import { Transmitter } from './transmitter.ts';

export interface Reader {
  /** Stops the reader, which does not use the descriptor after this call completes. */
  stop(): MaybePromise<void>;
}

export interface ReaderSink {
  /** Delivers `batch` to the stream. `release` is called after the receiver has processed the batch. */
  deliverBatch(batch: FrameBatch, release: () => void): void;
  reportFailure(reason: string): void;
}

export type ReaderStarter = (descriptor: Descriptor, sink: ReaderSink) => MaybePromise<Reader>;

interface Claim {
  readonly descriptor: Descriptor;
  readonly reader: Reader;
  readonly transmitter: Transmitter;
}

/** One destination of a card. It holds its claim while the card is present, and reacquires it after a reconnection. */
export class DmaStream implements Stream {
  readonly status: LinkStatus;
  private readonly card: Card;
  private readonly destination: Destination;
  private readonly timeoutMs: number;
  private readonly startReader: ReaderStarter;
  private readonly lifecycle: ConnectionLifecycle<Claim>;
  private readonly subscriptions: Cancel[] = [];
  private readonly queuedBatches: QueuedBatch[] = [];
  private readonly dispatcher = new BatchDispatcher(() => this.queuedBatches.shift());

  constructor(card: Card, destination: Destination, timeoutMs: number, startReader: ReaderStarter) {
    this.card = card;
    this.destination = destination;
    this.timeoutMs = timeoutMs;
    this.startReader = startReader;
    this.lifecycle = new ConnectionLifecycle(card.clock, {
      open: (accept) => this.acquireClaim().then(accept),
      release: releaseClaim,
      onConnected: () => card.checkPresence(),
      getFailureReason: ({ message }) => message,
    });
    this.status = this.lifecycle.status;
  }

  get closed(): boolean {
    return this.lifecycle.isClosed;
  }

  /** The DMA buffer size in bytes, or undefined while the card is disconnected. */
  get bufferBytes(): number | undefined {
    return this.lifecycle.current?.descriptor.geometry.bufferBytes;
  }

  async open(): Promise<void> {
    const { card, lifecycle } = this;
    this.subscriptions.push(
      card.status.onChange((error) => error && lifecycle.reconnect(error.reason)),
      card.addPollListener(() => this.checkLaneStatus()),
    );
    try {
      if (card.status.error) lifecycle.reconnect(card.status.error.reason);
      else await lifecycle.connect();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  send(frame: Uint8Array, flags: number = FRAME_START): MaybePromise<void> {
    if (this.status.error) throw this.status.error;
    // The driver lets any process send to any destination. Without the claim, the reply would go to its holder.
    return this.lifecycle.requireConnection().transmitter.send(frame, flags);
  }

  receive(receiver: Receiver): void {
    this.dispatcher.setReceiver(receiver);
  }

  close(): Promise<void> {
    this.queuedBatches.length = 0;
    for (const cancel of this.subscriptions) cancel();
    return this.lifecycle.close();
  }

  private async acquireClaim(): Promise<Claim> {
    if (this.card.status.error) throw this.card.status.error;
    const descriptor = await this.card.openDescriptor();
    let reader: Reader | undefined;
    try {
      descriptor.assertHasBuffers('receive');
      reader = await this.startReader(descriptor, {
        deliverBatch: (batch, release) => this.enqueueBatch({ batch, release }),
        reportFailure: (reason) => this.lifecycle.reconnect(reason),
      });
      if (this.card.status.error) throw this.card.status.error;
      // The destination is claimed last, because unread frames would exhaust the buffers shared by all programs.
      descriptor.claim(this.destination);
    } catch (error) {
      await reader?.stop();
      await descriptor.close();
      throw error;
    }
    const transmitter = new Transmitter(descriptor, this.destination, this.card.clock, this.timeoutMs);
    return { descriptor, reader, transmitter };
  }

  private checkLaneStatus(): void {
    const { card } = this;
    const claim = this.lifecycle.current;
    if (!claim) return;
    const { lane } = this.destination;
    const fault = hasPgp4Lanes(card.imageName) && getLaneFault(lane, card.read(getLaneStatusAddress(lane), 1)[0]);
    if (!fault) return this.status.regain();
    claim.transmitter.rejectPendingFrames(new LinkLostError(fault));
    this.status.lose(fault);
  }

  private enqueueBatch(queued: QueuedBatch): void {
    if (this.closed) return;
    this.queuedBatches.push(queued);
    this.dispatcher.dispatchBatches();
  }
}

async function releaseClaim({ descriptor, reader, transmitter }: Claim, reason: string): Promise<void> {
  transmitter.rejectPendingFrames(new LinkLostError(reason));
  await reader.stop();
  await descriptor.close();
}
