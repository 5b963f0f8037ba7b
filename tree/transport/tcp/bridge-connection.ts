import { connect } from 'node:net';
import type { Cancel, Clock } from '../../base/clock.ts';
import { InputError } from '../../base/errors.ts';
import type { LinkOptions } from '../link.ts';
import {
  type Address,
  type SocketConnection,
  type ConnectionEvents,
  ReconnectingConnection,
  formatAddress,
} from '../socket/reconnecting-connection.ts';
import { type ZmtpEvents, ZmtpSocket } from './zmtp-socket.ts';

const HEARTBEAT_MS = 500;
const MAX_MISSED_HEARTBEATS = 6;

type Listener = Pick<ZmtpEvents, 'onMessage' | 'onDrained'>;

/** A client's two sockets to a bridge. If either closes, both are closed. */
export class BridgeConnection implements SocketConnection {
  readonly timeoutReason = 'the connection attempt timed out';
  readonly outgoing: ZmtpSocket;
  readonly incoming: ZmtpSocket;
  private cancelHeartbeat: Cancel | undefined;

  constructor({ host, port }: Address, clock: Clock, listener: Listener, events: ConnectionEvents) {
    let pendingHandshakes = 2;
    const onReady = (): void => {
      if (--pendingHandshakes > 0) return;
      if (this.incoming.supportsPing) this.scheduleHeartbeat(clock, events, 0);
      events.onConnected();
    };
    const onClose = (reason: string): void => events.onLost(reason);
    const id = `${process.pid}-${Math.random()}`;
    this.outgoing = new ZmtpSocket(connect(port, host), 'PUSH', { onReady, onClose }, { clientId: id });
    this.incoming = new ZmtpSocket(
      connect(port + 1, host),
      'PULL',
      { onReady, onClose, ...listener },
      { clientId: id },
    );
  }

  flush(): Promise<void> {
    return this.outgoing.end();
  }

  disconnect(): void {
    this.cancelHeartbeat?.();
    this.outgoing.destroy();
    this.incoming.destroy();
  }

  /**
   * Schedules a heartbeat, because TCP does not detect a disconnected cable. ZeroMQ's I/O thread replies to a PING even
   * while a simulator is busy.
   */
  private scheduleHeartbeat(clock: Clock, events: ConnectionEvents, missedCount: number): void {
    const checkHeartbeat = (): void => {
      const { incoming } = this;
      const count = incoming.hasReceived || incoming.paused ? 0 : missedCount + 1;
      incoming.hasReceived = false;
      if (count === MAX_MISSED_HEARTBEATS) return events.onLost('the heartbeat timeout expired');
      if (count > 0) incoming.ping();
      this.scheduleHeartbeat(clock, events, count);
    };
    this.cancelHeartbeat = clock.after(HEARTBEAT_MS, checkHeartbeat, { background: true });
  }
}

export function connectBridge(
  address: Address,
  options: LinkOptions,
  listener: Listener,
): ReconnectingConnection<BridgeConnection> {
  if (address.port >= 0xffff) {
    throw new InputError(
      `A bridge uses two consecutive ports, so its port must be at most 65534; received ${address.port}.`,
    );
  }
  const createConnection = (events: ConnectionEvents): BridgeConnection =>
    new BridgeConnection(address, options.clock, listener, events);
  return new ReconnectingConnection(`the bridge at ${formatAddress(address)}`, options, createConnection);
}
