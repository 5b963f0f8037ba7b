import { asScampError } from '../../base/errors.ts';
import { Lock } from '../../base/lock.ts';
import type { FrameBatch, Receiver, Stream } from '../link.ts';
import type { ServedBoard, ServedChannel, ServerOptions } from './served-board.ts';

/** Broadcasts one of a board's streams to several clients. The slowest client limits the rate. */
export class SharedStream {
  private readonly board: ServedBoard;
  private readonly servedChannel: ServedChannel;
  private readonly onNotice: ServerOptions['onNotice'];
  private readonly receivers = new Set<Receiver>();
  private stream: Stream | undefined;
  /** Serializes open, send and close operations. */
  private readonly lock = new Lock();

  constructor(board: ServedBoard, servedChannel: ServedChannel, options: ServerOptions) {
    this.board = board;
    this.servedChannel = servedChannel;
    this.onNotice = options.onNotice;
  }

  /** Resolves when all queued operations have completed. */
  get idle(): Promise<void> {
    return this.lock.enqueue(() => {});
  }

  addReceiver(receiver: Receiver): void {
    this.receivers.add(receiver);
    void this.runExclusive(async () => {
      if (this.stream) return;
      this.stream = await this.board.openStream?.(this.servedChannel.channel, this.servedChannel.lane);
      this.stream?.receive((batch) => this.broadcastBatch(batch));
    });
  }

  removeReceiver(receiver: Receiver): void {
    this.receivers.delete(receiver);
    void this.runExclusive(async () => {
      if (this.receivers.size > 0) return;
      const { stream } = this;
      this.stream = undefined;
      await stream?.close();
    });
  }

  send(frame: Uint8Array, flags: number): Promise<void> {
    return this.runExclusive(async () => this.stream?.send(frame, flags));
  }

  private async broadcastBatch(batch: FrameBatch): Promise<void> {
    await Promise.all([...this.receivers].map(async (receiver) => receiver(batch)));
  }

  private runExclusive(operation: () => Promise<void>): Promise<void> {
    const reportError = (error: unknown): void => {
      const { message } = asScampError(error);
      this.onNotice?.(`Channel ${this.servedChannel.channel}: ${message}`);
    };
    return this.lock.enqueue(operation).catch(reportError);
  }
}
