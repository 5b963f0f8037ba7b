import type { Socket } from 'node:net';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import { quoteString } from '../../base/text.ts';
import * as zmtp from '../../protocol/zmtp.ts';
import { ConditionVariable } from '../socket/condition-variable.ts';
import { formatSocketError } from '../socket/reconnecting-connection.ts';

/** A handshake property that has the same value on both connections of a scamp client. ZeroMQ ignores it. */
export const CLIENT_PROPERTY = 'x-scamp-client';
const HIGH_WATER_BYTES = 1 << 18;
const PING = zmtp.encodeCommand('PING', new Uint8Array(2));
/** The socket types that each type accepts as its peer. Error messages name the first. */
const PEER_TYPES = {
  PUSH: ['PULL'],
  PULL: ['PUSH'],
  DEALER: ['ROUTER', 'REP'],
  ROUTER: ['DEALER'],
  REP: ['REQ', 'DEALER'],
  SUB: ['PUB'],
  PUB: ['SUB'],
} as const;

export interface ZmtpEvents {
  onReady(properties: ReadonlyMap<string, string>): void;
  onMessage?(message: zmtp.Message): void;
  /** Called after all received messages have been passed to `onMessage`. */
  onDrained?(): void;
  /** Called if the peer responds to the handshake with ERROR. If defined, it replaces `onClose` for that case. */
  onRejected?(): void;
  /** Called once, unless `destroy` was called first. */
  onClose(reason: string): void;
}

/** A TCP socket that implements ZMTP, for one endpoint of a ZeroMQ connection. */
export class ZmtpSocket {
  /** Activity flag for the heartbeat, set whenever bytes are received. */
  hasReceived = false;
  paused = false;
  private readonly socket: Socket;
  private readonly peerTypes: readonly string[];
  private readonly events: ZmtpEvents;
  private readonly reader: zmtp.ZmtpReader;
  private readonly capacityAvailable = new ConditionVariable();
  /** The messages of one event-loop tick, which are sent in one write. */
  private pendingMessages: Buffer[] = [];
  private pendingBytes = 0;
  private state: 'greeting' | 'ready' | 'closed' = 'greeting';
  private isReading = false;
  private closeReason: string | undefined;

  constructor(
    socket: Socket,
    type: keyof typeof PEER_TYPES,
    events: ZmtpEvents,
    { clientId, maxMessageBytes }: { clientId?: string; maxMessageBytes?: number } = {},
  ) {
    this.socket = socket;
    this.peerTypes = PEER_TYPES[type];
    this.reader = new zmtp.ZmtpReader(maxMessageBytes);
    this.events = events;
    socket.setNoDelay(true);
    socket.on('data', (chunk: Buffer) => {
      this.hasReceived = true;
      this.reader.push(chunk);
      this.readMessages();
    });
    socket.on('drain', () => this.capacityAvailable.notifyAll());
    socket.on('error', (error) => (this.closeReason ??= formatSocketError(error)));
    socket.on('close', () => {
      this.closeReason ??= 'the peer closed the connection';
      this.capacityAvailable.notifyAll();
      this.readMessages();
    });
    const properties = zmtp.encodeProperties({ 'Socket-Type': type, ...(clientId && { [CLIENT_PROPERTY]: clientId }) });
    socket.write(Buffer.concat([zmtp.encodeGreeting(), zmtp.encodeCommand('READY', properties)]));
  }

  get supportsPing(): boolean {
    return this.reader.supportsPing;
  }

  /** Copies the data. Returns a promise if the sender must wait for capacity before sending more. */
  send(parts: readonly Uint8Array[]): MaybePromise<void> {
    if (!this.socket.writable) return undefined;
    const bytes = zmtp.encodeMessage(parts);
    if (this.pendingMessages.push(bytes) === 1) process.nextTick(() => this.flushMessages());
    if ((this.pendingBytes += bytes.length) >= HIGH_WATER_BYTES) this.flushMessages();
    return this.socket.writableLength >= HIGH_WATER_BYTES ? this.capacityAvailable.wait() : undefined;
  }

  ping(): void {
    this.socket.write(PING);
  }

  pause(): void {
    this.paused = true;
    this.socket.pause();
  }

  resume(): void {
    this.paused = false;
    this.socket.resume();
    this.readMessages();
  }

  /** Resolves when all sent data has been written to the kernel. */
  end(): Promise<void> {
    this.flushMessages();
    return new Promise((resolve) => this.socket.end(() => resolve()));
  }

  destroy(): void {
    this.state = 'closed';
    this.pendingMessages = [];
    // After a graceful close, the kernel would retransmit stale requests once the peer is reachable again.
    if (this.socket.readyState === 'open') this.socket.resetAndDestroy();
    else this.socket.destroy();
    this.capacityAvailable.notifyAll();
  }

  private flushMessages(): void {
    const { pendingMessages } = this;
    this.pendingMessages = [];
    this.pendingBytes = 0;
    if (pendingMessages.length === 0 || !this.socket.writable) return;
    this.socket.write(pendingMessages.length === 1 ? pendingMessages[0] : Buffer.concat(pendingMessages));
  }

  private readMessages(): void {
    if (this.isReading) return;
    this.isReading = true;
    try {
      for (let item; !this.paused && this.state !== 'closed' && (item = this.reader.next());) {
        if ('name' in item) this.handleCommand(item);
        else if (this.state === 'ready') this.events.onMessage?.(item);
        else throw new zmtp.ZmtpViolation('the peer sent data before its handshake');
      }
    } catch (error) {
      if (!(error instanceof zmtp.ZmtpViolation)) throw error;
      this.closeReason = error.message;
    } finally {
      this.isReading = false;
    }
    this.events.onDrained?.();
    // Messages received before the peer closed are delivered before `onClose`.
    if (this.closeReason === undefined || this.state === 'closed' || this.paused) return;
    this.destroy();
    this.events.onClose(this.closeReason);
  }

  private handleCommand({ name, body }: zmtp.Command): void {
    if (name === 'PING' && this.socket.writable && this.socket.writableLength < HIGH_WATER_BYTES) {
      this.socket.write(zmtp.encodeCommand('PONG', body.subarray(2, 18)));
    }
    if (this.state !== 'greeting') return;
    if (name === 'ERROR' && this.events.onRejected) {
      this.destroy();
      return this.events.onRejected();
    }
    if (name !== 'READY') throw new zmtp.ZmtpViolation('the peer rejected the handshake');
    const properties = zmtp.decodeProperties(body);
    const type = properties.get('socket-type') ?? '';
    if (!this.peerTypes.includes(type)) {
      const [expectedType] = this.peerTypes;
      const isBridge = expectedType === 'PUSH' || expectedType === 'PULL';
      const hint = isBridge ? ". Specify the lower of the bridge's two ports" : '';
      throw new zmtp.ZmtpViolation(`the peer's socket type is ${quoteString(type)}; expected "${expectedType}"${hint}`);
    }
    this.state = 'ready';
    this.events.onReady(properties);
  }
}
