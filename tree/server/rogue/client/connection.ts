import type { Cancel, Clock } from '../../../base/clock.ts';
import { LinkLostError, NoReplyError, type ScampError } from '../../../base/errors.ts';
import { ConnectionLifecycle } from '../../../transport/connection-lifecycle.ts';
import type { LinkStatus } from '../../../transport/link.ts';
import { type RogueRequest, decodeReply, encodeRequest } from './messages.ts';
import type { RogueSockets, SocketFactory } from './sockets.ts';

/** Maximum number of in-flight requests. ZeroMQ drops replies above its high-water mark of 1000 messages. */
const MAX_REQUESTS_IN_FLIGHT = 128;
/** Link timeout: the maximum time without a reply or a publication. Rogue publishes its `Time` every second. */
const HEARTBEAT_TIMEOUT_MS = 5000;
const MAX_WATCHDOG_PERIOD_MS = 250;
const BACKOFF = { minDelayMs: 100, maxDelayMs: 1000 };

interface RequestOptions {
  /** If true, the request has no timeout while Rogue's heartbeat continues. */
  readonly isCommand?: boolean;
}

interface PendingRequest extends RequestOptions {
  readonly payload: Uint8Array;
  readonly result: PromiseWithResolvers<unknown>;
  /** The value of `stalledMs` when the request was created. */
  stallOffsetMs: number;
  hasTimedOut: boolean;
}

/** A pipelined, reconnecting connection to Rogue's server. No request is ever sent twice. */
export class RogueConnection {
  readonly status: LinkStatus;
  /** Number of connections established. A new connection may be to a restarted server with another tree. */
  generation = 0;
  onPublication: ((payload: Uint8Array) => void) | undefined;
  private readonly clock: Clock;
  private readonly timeoutMs: number;
  private readonly lifecycle: ConnectionLifecycle<RogueSockets>;
  private readonly queuedRequests: PendingRequest[] = [];
  /** In-flight requests by id. A timed-out request remains until its reply arrives, and that reply is discarded. */
  private readonly sentRequests = new Map<number, PendingRequest>();
  private lastId = 0;
  /** Time since the last reply. Watchdog periods are summed, so that a stalled client does not report a timeout. */
  private stalledMs = 0;
  /** Time since the last reply or publication, measured as `stalledMs` is. */
  private silentMs = 0;
  private cancelWatchdog: Cancel | undefined;

  constructor(openSockets: SocketFactory, clock: Clock, timeoutMs: number) {
    this.clock = clock;
    this.timeoutMs = timeoutMs;
    this.lifecycle = new ConnectionLifecycle(clock, {
      open: (accept, signal) => this.openConnection(openSockets, accept, signal),
      release: (sockets) => sockets.close(),
      onConnected: () => {
        this.generation++;
        this.status.regain();
      },
      getBackoff: () => BACKOFF,
    });
    this.status = this.lifecycle.status;
  }

  /**
   * Resolves after the first connection attempt. If it fails, `status` has the reason, and attempts continue until
   * `close`.
   */
  connect(): Promise<void> {
    return this.lifecycle.connect().catch((error: ScampError) => this.lifecycle.reconnect(error.reason));
  }

  async sendRequest(request: RogueRequest, options: RequestOptions = {}): Promise<unknown> {
    this.lifecycle.requireConnection();
    const result = Promise.withResolvers<unknown>();
    const payload = encodeRequest(request);
    this.queuedRequests.push({ ...options, payload, result, stallOffsetMs: this.stalledMs, hasTimedOut: false });
    this.sendQueuedRequests();
    this.startWatchdog();
    return result.promise;
  }

  async close(): Promise<void> {
    const closed = this.lifecycle.close();
    this.rejectRequests('The tree was closed.');
    await closed;
  }

  private openConnection(
    openSockets: SocketFactory,
    accept: (sockets: RogueSockets) => void,
    signal: AbortSignal,
  ): Promise<void> {
    return new Promise((resolve, reject) => {
      let isReady = false;
      const failAttempt = (reason: string): void => {
        endAttempt();
        sockets.close();
        const hint = "Check that the application runs a ZmqServer, and that the URL has the server's base port.";
        reject(new LinkLostError(`Cannot connect to Rogue: ${reason}. ${hint}`));
      };
      const abortAttempt = (): void => failAttempt('the tree was closed');
      const endAttempt = (): void => {
        cancelTimeout();
        signal.removeEventListener('abort', abortAttempt);
      };
      const cancelTimeout = this.clock.after(this.timeoutMs, () =>
        failAttempt(`no handshake within ${this.timeoutMs} ms`),
      );
      signal.addEventListener('abort', abortAttempt);
      const sockets = openSockets({
        onReady: () => {
          isReady = true;
          endAttempt();
          resolve(accept(sockets));
        },
        onReply: (id, payload) => this.receiveReply(id, payload),
        onPublication: (payload) => {
          this.silentMs = 0;
          this.onPublication?.(payload);
        },
        onClose: (reason) =>
          isReady ? this.handleLinkLoss(`The connection to Rogue was lost: ${reason}.`) : failAttempt(reason),
      });
    });
  }

  /**
   * Sends queued requests, unless a timed-out request is still in flight, so that Rogue executes no backlog when it
   * resumes.
   */
  private sendQueuedRequests(): void {
    if (this.sentRequests.values().some(({ hasTimedOut }) => hasTimedOut)) return;
    for (const request of this.queuedRequests.splice(0, MAX_REQUESTS_IN_FLIGHT - this.sentRequests.size)) {
      this.sentRequests.set(++this.lastId, request);
      this.lifecycle.requireConnection().sendRequest(this.lastId, request.payload);
    }
  }

  private receiveReply(id: number, payload: Uint8Array): void {
    const request = this.sentRequests.get(id);
    if (!request) return;
    this.sentRequests.delete(id);
    if (this.stalledMs > 0) for (const pending of this.listRequests()) pending.stallOffsetMs = 0;
    this.stalledMs = 0;
    this.silentMs = 0;
    if (!request.hasTimedOut) request.result.resolve(Promise.try(decodeReply, payload));
    // The window is refilled in batches, each of which is one write to the socket.
    if (this.sentRequests.size <= MAX_REQUESTS_IN_FLIGHT / 2) this.sendQueuedRequests();
  }

  private listRequests(): PendingRequest[] {
    return [...this.sentRequests.values(), ...this.queuedRequests];
  }

  private startWatchdog(): void {
    const periodMs = Math.min(this.timeoutMs / 4, MAX_WATCHDOG_PERIOD_MS);
    this.cancelWatchdog ??= this.clock.after(periodMs, () => {
      this.cancelWatchdog = undefined;
      if (this.sentRequests.size === 0) return;
      this.stalledMs += periodMs;
      this.silentMs += periodMs;
      if (this.silentMs >= Math.max(HEARTBEAT_TIMEOUT_MS, this.timeoutMs))
        return this.handleLinkLoss(`Rogue sent no reply and no heartbeat for ${Math.round(this.silentMs)} ms.`);
      this.expireRequests();
      this.startWatchdog();
    });
  }

  private expireRequests(): void {
    const isExpired = ({ stallOffsetMs }: PendingRequest): boolean => this.stalledMs - stallOffsetMs >= this.timeoutMs;
    const error = new NoReplyError(
      `Rogue did not reply within ${this.timeoutMs} ms. It serves one request at a time, so it may be running a long command.`,
    );
    for (const request of this.sentRequests.values()) {
      if (request.isCommand || !isExpired(request)) continue;
      request.hasTimedOut = true;
      request.result.reject(error);
    }
    const expiredCount = this.queuedRequests.findLastIndex(isExpired) + 1;
    for (const { result } of this.queuedRequests.splice(0, expiredCount)) result.reject(error);
  }

  private handleLinkLoss(reason: string): void {
    this.rejectRequests(reason);
    this.lifecycle.reconnect(reason);
  }

  private rejectRequests(reason: string): void {
    const error = new LinkLostError(reason);
    for (const { result } of this.listRequests()) result.reject(error);
    this.sentRequests.clear();
    this.queuedRequests.length = 0;
    this.stalledMs = 0;
    this.silentMs = 0;
    this.cancelWatchdog?.();
    this.cancelWatchdog = undefined;
  }
}
