import { UnavailableError } from '../../base/errors.ts';
import { MAX_FRAME_BYTES } from '../../protocol/packetizer.ts';
import { LINK_CLOSED, FRAME_START, type LinkOptions, LinkStatus, type Stream } from '../link.ts';
import { ReceiveQueue } from '../socket/receive-queue.ts';
import { ReconnectingConnection, formatAddress, checkFrameSize } from '../socket/reconnecting-connection.ts';
import { RssiClientConnection, type RssiTarget } from './rssi-client-connection.ts';

/** The streams on one RSSI port. It is connected while any of them is open. */
export class RssiClient {
  private readonly target: RssiTarget;
  private readonly options: LinkOptions;
  private readonly receiveQueues = new Map<number, ReceiveQueue>();
  private connector: ReconnectingConnection<RssiClientConnection> | undefined;
  private started: Promise<void> | undefined;

  constructor(target: RssiTarget, options: LinkOptions) {
    this.target = target;
    this.options = options;
  }

  /** Aborts a connection whose segments are unacknowledged, so that a failed request is not transmitted later. */
  abortStalledConnection(): void {
    const rssi = this.connector?.current?.connection?.rssi;
    if (rssi?.isStalled) rssi.abort('the peer stopped acknowledging segments');
  }

  async openStream(dest: number, onClose: () => void): Promise<Stream> {
    if (this.receiveQueues.has(dest))
      throw new UnavailableError(`Destination ${dest} of ${formatAddress(this.target)} is already in use.`);
    const receiveQueue = new ReceiveQueue(() => this.updateBackpressure());
    this.receiveQueues.set(dest, receiveQueue);
    const connector = (this.connector ??= this.createConnection());
    await (this.started ??= connector.start());
    const status = new LinkStatus();
    const stopFollowing = status.follow(connector.status);
    return {
      status,
      send(frame, flags = FRAME_START) {
        if (status.error) throw status.error;
        checkFrameSize(frame, MAX_FRAME_BYTES);
        return connector.requireConnection().connection!.send(frame, dest, flags);
      },
      receive: (receiver) => receiveQueue.setReceiver(receiver),
      close: async () => {
        if (this.receiveQueues.get(dest) !== receiveQueue) return;
        this.receiveQueues.delete(dest);
        receiveQueue.setReceiver(undefined);
        stopFollowing();
        status.lose(LINK_CLOSED);
        this.updateBackpressure();
        if (this.receiveQueues.size === 0) {
          this.connector = this.started = undefined;
          await connector.close();
        }
        onClose();
      },
    };
  }

  private createConnection(): ReconnectingConnection<RssiClientConnection> {
    const { target, options } = this;
    const enqueueFrame = (frame: Uint8Array, dest: number, flags: number): void => {
      const receiveQueue = this.receiveQueues.get(dest);
      receiveQueue?.addFrame(frame, flags);
      receiveQueue?.deliverFrames();
      if (receiveQueue?.isFull) this.updateBackpressure();
    };
    let lastAttempt: RssiClientConnection | undefined;
    return new ReconnectingConnection(`RSSI at ${formatAddress(target)}`, options, (events) => {
      const retryKind = lastAttempt?.connection ? 'after-connection' : 'after-failure';
      lastAttempt = new RssiClientConnection(
        target,
        lastAttempt ? retryKind : 'first',
        options.clock,
        enqueueFrame,
        events,
      );
      return lastAttempt;
    });
  }

  /** RSSI's flow control applies to all destinations together. */
  private updateBackpressure(): void {
    this.connector?.current?.connection?.rssi.setBusy(
      [...this.receiveQueues.values()].some((receiveQueue) => receiveQueue.isFull),
    );
  }
}
