import type { Clock } from '../../base/clock.ts';
import { InputError, LinkLostError } from '../../base/errors.ts';
import { type Backoff, ConnectionLifecycle } from '../connection-lifecycle.ts';
import { LINK_CLOSED, type LinkOptions, type LinkStatus } from '../link.ts';

const MIN_CONNECT_TIMEOUT_MS = 1000;
const DEFAULT_HINT = 'Check the host and the port, and that the peer is running.';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const formatAddress = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

const SOCKET_ERROR_MESSAGES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'the peer closed the connection',
  EPIPE: 'the peer closed the connection',
  EHOSTUNREACH: 'no route to host',
  ENETUNREACH: 'no route to host',
  ENOTFOUND: 'host not found',
};

export const formatSocketError = (error: NodeJS.ErrnoException): string =>
  SOCKET_ERROR_MESSAGES[error.code ?? ''] ?? error.message;

/** Throws if `frame` exceeds `maxBytes` or is empty. Rogue drops the message that follows an empty frame. */
export function checkFrameSize(frame: Uint8Array, maxBytes: number): void {
  if (frame.length === 0 || frame.length > maxBytes) {
    throw new InputError(`Frame size must be 1 to ${maxBytes} bytes; received ${frame.length}.`);
  }
}

/** A connection attempt, which becomes the connection if it succeeds. */
export interface SocketConnection {
  /** The failure reason to report if the attempt times out. */
  readonly timeoutReason: string;
  /** The troubleshooting hint and the retry delay range after a failure. Both have defaults. */
  readonly hint?: string;
  readonly backoff?: Backoff;
  /** Resolves when all queued data has been transmitted, or the connection is lost. */
  flush(): Promise<void>;
  /** Closes the connection immediately, with no further events. Unsent data is discarded. */
  disconnect(): void;
}

export interface ConnectionEvents {
  onConnected(): void;
  onLost(reason: string): void;
}

/**
 * A socket connection with a connect timeout and automatic reconnection. Each connection starts with empty queues, so
 * that no stale request is sent.
 */
export class ReconnectingConnection<Connection extends SocketConnection> {
  readonly status: LinkStatus;
  private readonly peer: string;
  private readonly clock: Clock;
  private readonly connectTimeoutMs: number;
  private readonly createConnection: (events: ConnectionEvents) => Connection;
  private readonly lifecycle: ConnectionLifecycle<Connection>;
  private lastAttempt: Connection | undefined;

  constructor(peer: string, options: LinkOptions, createConnection: (events: ConnectionEvents) => Connection) {
    this.peer = peer;
    this.clock = options.clock;
    this.connectTimeoutMs = Math.max(options.timeoutMs, MIN_CONNECT_TIMEOUT_MS);
    this.createConnection = createConnection;
    this.lifecycle = new ConnectionLifecycle(options.clock, {
      open: (accept, signal) => this.attemptConnection(accept, signal),
      release: (connection) =>
        this.lifecycle.isClosed ? this.flushAndCloseConnection(connection) : connection.disconnect(),
      onConnected: () => this.status.regain(),
      getFailureReason: ({ message }) => message,
      getBackoff: () => this.lastAttempt?.backoff,
    });
    this.status = this.lifecycle.status;
    this.status.lose(`Not yet connected to ${peer}.`);
  }

  /** The active connection, or undefined while the link is down. */
  get current(): Connection | undefined {
    return this.lifecycle.current;
  }

  /** Returns the connection. Throws the link error while it is down. */
  requireConnection(): Connection {
    return this.lifecycle.requireConnection();
  }

  /** Starts connecting. Resolves after the first attempt, whether or not it succeeded. */
  start(): Promise<void> {
    return this.lifecycle.connect().catch((error: Error) => this.lifecycle.reconnect(error.message));
  }

  close(): Promise<void> {
    const closing = this.lifecycle.close();
    this.status.lose(LINK_CLOSED);
    return closing;
  }

  private async flushAndCloseConnection(connection: Connection): Promise<void> {
    await new Promise<void>((resolve) => {
      const cancelTimeout = this.clock.after(this.connectTimeoutMs, resolve);
      void connection.flush().then(cancelTimeout).then(resolve);
    });
    connection.disconnect();
  }

  private attemptConnection(accept: (connection: Connection) => void, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      let wasConnected = false;
      const handleConnectionLoss = (reason: string): void => {
        const hint = connection.hint ?? DEFAULT_HINT;
        const message = `${wasConnected ? 'Lost' : 'Cannot reach'} ${this.peer}: ${reason}. ${hint}`;
        if (wasConnected && !signal.aborted) return this.lifecycle.reconnect(message);
        endAttempt();
        connection.disconnect();
        reject(new LinkLostError(message));
      };
      const handleConnection = (): void => {
        endAttempt();
        wasConnected = true;
        resolve();
        accept(connection);
      };
      const abortAttempt = (): void => handleConnectionLoss(signal.reason);
      const endAttempt = (): void => {
        cancelTimeout();
        signal.removeEventListener('abort', abortAttempt);
      };
      const connection = this.createConnection({ onConnected: handleConnection, onLost: handleConnectionLoss });
      const cancelTimeout = this.clock.after(this.connectTimeoutMs, () =>
        handleConnectionLoss(connection.timeoutReason),
      );
      signal.addEventListener('abort', abortAttempt);
      this.lastAttempt = connection;
    });
  }
}
