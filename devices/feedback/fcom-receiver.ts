import { callIsolated, createFailureReporter } from '../../tree/base/callbacks.ts';
import { type Socket, createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type Clock, wallClock } from '../../tree/base/clock.ts';
import { InputError, UnavailableError } from '../../tree/base/errors.ts';
import { formatSystemError } from '../../tree/base/files.ts';
import { type Timestamp, isSamePulse } from '../../tree/base/pulse-time.ts';
import { formatHexWord } from '../../tree/base/text.ts';
import { type Blob, checkId, decodeMessage, getGroupId } from '../../tree/protocol/fcom.ts';
import { type FcomAddress, parseFcomAddress } from './fcom-address.ts';

export interface ReceiverOptions {
  /** `HOST:PORT`: an address of this host, or a multicast prefix. */
  readonly bind: string;
  /** For multicast: the address of the interface to listen on. */
  readonly interface?: string;
  readonly clock?: Clock;
}

const getTimestamp = ({ tsHi, tsLo }: Blob): Timestamp => ({ seconds: tsHi, nanoseconds: tsLo });

export class FcomReceiver {
  readonly counts = { datagrams: 0, blobs: 0, dropped: 0 };
  /** Each listener receives every blob, subscribed to or not. */
  readonly listeners = new Set<(blob: Blob) => void>();
  private readonly reportFailure = createFailureReporter('An FCOM listener');
  private readonly socket: Socket;
  private readonly address: FcomAddress;
  private readonly options: ReceiverOptions;
  private readonly subscriptions = new Map<number, { referenceCount: number; latest?: Blob }>();
  private readonly groupReferenceCounts = new Map<number, number>();

  private constructor(socket: Socket, address: FcomAddress, options: ReceiverOptions) {
    this.socket = socket.on('message', (datagram) => this.receiveDatagram(datagram));
    this.address = address;
    this.options = options;
  }

  static async open(options: ReceiverOptions): Promise<FcomReceiver> {
    const address = parseFcomAddress(options.bind);
    const socket = createSocket({ type: 'udp4', reuseAddr: address.isMulticast, recvBufferSize: 4 << 20 });
    await once(socket.bind(address.port, address.isMulticast ? undefined : address.getHost(0)), 'listening').catch(
      (error) => {
        socket.close();
        throw new UnavailableError(`Cannot listen on ${options.bind}: ${formatSystemError(error)}.`);
      },
    );
    return new FcomReceiver(socket, address, options);
  }

  get port(): number {
    return this.socket.address().port;
  }

  /** Subscriptions are reference-counted. Returns the function that unsubscribes. */
  subscribe(id: number): () => void {
    checkId(id);
    this.updateGroupMembership(getGroupId(id), 1);
    const subscription = this.subscriptions.get(id) ?? { referenceCount: 0 };
    this.subscriptions.set(id, subscription);
    subscription.referenceCount++;
    let isUnsubscribed = false;
    return () => {
      if (isUnsubscribed) return;
      isUnsubscribed = true;
      if (--subscription.referenceCount === 0) this.subscriptions.delete(id);
      this.updateGroupMembership(getGroupId(id), -1);
    };
  }

  /** Returns the last blob received for `id`, regardless of its age. The caller must check its pulse id. */
  get(id: number): Blob | undefined {
    const subscription = this.subscriptions.get(id);
    if (!subscription)
      throw new InputError(`FCOM id ${formatHexWord(id)} has no subscription. Call subscribe() first.`);
    return subscription.latest;
  }

  /** Resolves when one pulse has a blob for each of `ids`. After `timeoutMs`, resolves with the latest partial set and `complete` false. */
  waitForSet(ids: readonly number[], timeoutMs: number): Promise<{ complete: boolean; blobs: Map<number, Blob> }> {
    const expectedIds = new Set(ids);
    for (const id of expectedIds) this.get(id);
    return new Promise((resolve) => {
      let blobs = new Map<number, Blob>();
      const resolveSet = (): void => {
        cancelTimeout();
        this.listeners.delete(onBlob);
        resolve({ complete: blobs.size === expectedIds.size, blobs });
      };
      const onBlob = (blob: Blob): void => {
        if (!expectedIds.has(blob.id)) return;
        const [firstBlob] = blobs.values();
        if (firstBlob && !isSamePulse(getTimestamp(firstBlob), getTimestamp(blob))) blobs = new Map();
        if (blobs.set(blob.id, blob).size === expectedIds.size) resolveSet();
      };
      const cancelTimeout = (this.options.clock ?? wallClock).after(timeoutMs, resolveSet);
      this.listeners.add(onBlob);
    });
  }

  async close(): Promise<void> {
    await once(this.socket.close(), 'close');
  }

  private updateGroupMembership(gid: number, change: 1 | -1): void {
    const referenceCount = (this.groupReferenceCounts.get(gid) ?? 0) + change;
    const changesMembership = referenceCount === (change > 0 ? 1 : 0);
    try {
      if (changesMembership && this.address.isMulticast)
        this.socket[change > 0 ? 'addMembership' : 'dropMembership'](this.address.getHost(gid), this.options.interface);
    } catch (error) {
      throw new UnavailableError(`Cannot join ${this.address.getHost(gid)}: ${formatSystemError(error)}.`);
    }
    this.groupReferenceCounts.set(gid, referenceCount);
  }

  private receiveDatagram(datagram: Buffer): void {
    const { blobs, fault } = decodeMessage(datagram);
    this.counts.datagrams++;
    this.counts.blobs += blobs.length;
    if (fault) this.counts.dropped++;
    for (const blob of blobs) {
      const subscription = this.subscriptions.get(blob.id);
      if (subscription) subscription.latest = blob;
      for (const listener of this.listeners) callIsolated(listener, blob, this.reportFailure);
    }
  }
}
