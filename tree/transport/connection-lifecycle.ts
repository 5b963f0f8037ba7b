import type { Cancel, Clock } from '../base/clock.ts';
import { LinkLostError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import { LINK_CLOSED, LinkStatus } from './link.ts';

/** Minimum and maximum delay between two connection attempts. */
export interface Backoff {
  readonly minDelayMs: number;
  readonly maxDelayMs: number;
}

const DEFAULT_BACKOFF: Backoff = { minDelayMs: 50, maxDelayMs: 2000 };

/** The transport-specific operations of a ConnectionLifecycle. */
export interface ConnectionDriver<Connection> {
  /**
   * Runs one attempt, which either calls `accept` or rejects. `signal` aborts when the attempt, or the connection that
   * it opened, is lost or closed. A connection that is accepted after the abort is released immediately.
   */
  open(accept: (connection: Connection) => void, signal: AbortSignal): MaybePromise<void>;
  /** Frees the resources of `connection`. No attempt starts until the returned promise settles. */
  release(connection: Connection, reason: string): MaybePromise<void>;
  /**
   * Called once `connection` is the active connection. The driver marks the link status as up, either here or after a
   * transport-specific check.
   */
  onConnected(connection: Connection): void;
  /** Returns the link status reason after a failed retry, or undefined to keep the previous reason. */
  getFailureReason?(error: Error): string | undefined;
  getBackoff?(): Backoff | undefined;
}

/** The connection state machine of every transport: connecting, connected, waiting to retry, and closed. */
export class ConnectionLifecycle<Connection> {
  readonly status = new LinkStatus();
  private readonly clock: Clock;
  private readonly driver: ConnectionDriver<Connection>;
  /** Pending connect and release operations. */
  private readonly pendingOperations = new Set<Promise<void>>();
  private connection: Connection | undefined;
  private abortController = new AbortController();
  private cancelRetry: Cancel | undefined;
  private closed = false;

  constructor(clock: Clock, driver: ConnectionDriver<Connection>) {
    this.clock = clock;
    this.driver = driver;
  }

  get current(): Connection | undefined {
    return this.connection;
  }

  get isClosed(): boolean {
    return this.closed;
  }

  /** Returns the current connection. Throws a LinkLostError if there is none. */
  requireConnection(): Connection {
    if (!this.connection) throw this.status.error ?? new LinkLostError(LINK_CLOSED);
    return this.connection;
  }

  /** Runs one attempt immediately. Its failure propagates to the caller, and schedules no retry. */
  connect(): Promise<void> {
    const { signal } = this.abortController;
    const acceptConnection = (connection: Connection): void => {
      if (signal.aborted) return void this.releaseConnection(connection, signal.reason);
      this.connection = connection;
      this.driver.onConnected(connection);
    };
    return this.trackOperation(this.driver.open(acceptConnection, signal));
  }

  /** Releases the connection, sets the status down with `reason`, and retries until an attempt succeeds. */
  reconnect(reason: string): void {
    if (this.closed) return;
    void this.disconnect(reason);
    this.abortController = new AbortController();
    this.scheduleRetry(0);
    this.status.lose(reason);
  }

  /** Releases the active connection and any connection that a pending attempt opens. The link status is unchanged. */
  async close(): Promise<void> {
    this.closed = true;
    await this.disconnect(LINK_CLOSED);
    await this.waitUntilIdle();
  }

  private disconnect(reason: string): Promise<void> | undefined {
    const { connection } = this;
    this.connection = undefined;
    this.cancelRetry?.();
    this.abortController.abort(reason);
    return connection ? this.releaseConnection(connection, reason) : undefined;
  }

  private releaseConnection(connection: Connection, reason: string): Promise<void> {
    return this.trackOperation(this.driver.release(connection, reason));
  }

  private trackOperation(result: MaybePromise<void>): Promise<void> {
    const operation = Promise.resolve(result);
    const removeOperation = (): void => void this.pendingOperations.delete(operation);
    this.pendingOperations.add(operation);
    operation.then(removeOperation, removeOperation);
    return operation;
  }

  private async waitUntilIdle(): Promise<void> {
    while (this.pendingOperations.size > 0) await Promise.allSettled(this.pendingOperations);
  }

  /** Schedules the next connection attempt. The delay doubles after each failure, within the driver's backoff range. */
  private scheduleRetry(previousDelayMs: number): void {
    const { minDelayMs, maxDelayMs } = this.driver.getBackoff?.() ?? DEFAULT_BACKOFF;
    const delayMs = Math.min(Math.max(2 * previousDelayMs, minDelayMs), maxDelayMs);
    this.cancelRetry = this.clock.after(delayMs, () => void this.retryConnection(delayMs), { background: true });
  }

  private async retryConnection(delayMs: number): Promise<void> {
    const { signal } = this.abortController;
    try {
      await this.waitUntilIdle();
      signal.throwIfAborted();
      await this.connect();
    } catch (error) {
      if (signal.aborted) return;
      this.scheduleRetry(delayMs);
      const reason = this.driver.getFailureReason?.(error as Error);
      if (reason) this.status.lose(reason);
    }
  }
}
