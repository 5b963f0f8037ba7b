import { wallClock } from '../../base/clock.ts';
import { LinkLostError, type ScampError } from '../../base/errors.ts';
import type { Confirmer } from '../../model/confirmation.ts';
import type { ExecOptions } from '../../model/node.ts';
import { ConnectionLifecycle } from '../../transport/connection-lifecycle.ts';
import type { LinkStatus } from '../../transport/link.ts';
import type { Channel, ChannelOptions, Connector } from './channels.ts';
import { type Reply, type Request, unpackError } from './messages.ts';

const PINGS_PER_TIMEOUT = 4;
const MAX_PING_INTERVAL_MS = 2000;
const PING_ID = -1;
const DEFAULT_TIMEOUT_MS = 2000;

export interface ConnectOptions extends ChannelOptions {
  readonly timeoutMs?: number;
  readonly readOnly?: boolean;
  readonly keepGoing?: boolean;
}

type RequestBody = Omit<Request, 'id'>;

interface CallOptions extends ExecOptions {
  /** Handles the server's confirmation requests. If it rejects, the failed call reports that rejection. */
  readonly confirmer?: Confirmer;
}

/** A client connection. Pings detect an unresponsive server. A request is never resent to a restarted server. */
export class Connection {
  readonly status: LinkStatus;
  /** Called after the server has dropped this client's session, to recreate the watches. */
  onNewSession = (): void => {};
  /** The offset that converts the server's clock to the local clock. */
  clockOffsetMs = 0;
  private readonly connector: Connector;
  private readonly options: ConnectOptions;
  private readonly listeners = new Map<number, (reply: Reply) => void>();
  private readonly pendingCalls = new Map<number, (error: ScampError) => void>();
  private readonly timer: NodeJS.Timeout;
  private readonly lifecycle: ConnectionLifecycle<Channel>;
  private lastId = 0;
  private unansweredPingCount = 0;
  private hasConnected = false;

  constructor(connector: Connector, options: ConnectOptions) {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    this.connector = connector;
    this.options = { ...options, timeoutMs };
    const pingIntervalMs = Math.min(timeoutMs / PINGS_PER_TIMEOUT, MAX_PING_INTERVAL_MS);
    this.lifecycle = new ConnectionLifecycle(wallClock, {
      open: (accept) => accept(this.openChannel()),
      release: (channel) => channel.close(),
      onConnected: () => this.sendPing(),
      getBackoff: () => ({ minDelayMs: pingIntervalMs, maxDelayMs: pingIntervalMs }),
    });
    this.status = this.lifecycle.status;
    void this.lifecycle.connect();
    this.timer = setInterval(() => this.lifecycle.current && this.sendPing(), pingIntervalMs);
  }

  sendRequest<T>(body: RequestBody, options: CallOptions = {}): Promise<T> {
    const { signal, confirmer } = options;
    return new Promise((resolve, reject) => {
      if (this.lifecycle.isClosed || this.status.error) throw this.createLinkError();
      let confirmerError: unknown;
      const sendConfirmation = (isAccepted: boolean): void => this.sendMessage({ id, op: 'answer', isAccepted });
      const declineConfirmation = (reason: unknown): void => {
        confirmerError = reason;
        sendConfirmation(false);
      };
      const id = this.subscribe(
        { ...body, canConfirm: confirmer && true },
        ({ result, error, report, reportKind, question }) => {
          if (report !== undefined) return reportKind ? options.report?.(report, reportKind) : options.report?.(report);
          if (question) return void confirmer?.(question).then(() => sendConfirmation(true), declineConfirmation);
          removeListeners();
          if (!error) return resolve(result as T);
          return reject(signal?.aborted ? signal.reason : (confirmerError ?? unpackError(error)));
        },
      );
      const cancelRequest = (): void => this.sendMessage({ id, op: 'cancel' });
      const removeListeners = (): void => {
        this.listeners.delete(id);
        this.pendingCalls.delete(id);
        signal?.removeEventListener('abort', cancelRequest);
      };
      signal?.addEventListener('abort', cancelRequest);
      this.pendingCalls.set(id, (error) => {
        removeListeners();
        reject(error);
      });
    });
  }

  /** Sends a request that can have several replies. Returns the request id. */
  subscribe(body: RequestBody, listener: (reply: Reply) => void): number {
    const id = ++this.lastId;
    this.listeners.set(id, listener);
    this.sendMessage({ ...body, id });
    return id;
  }

  unsubscribe(id: number): void {
    if (this.listeners.delete(id)) this.sendMessage({ id, op: 'cancel' });
  }

  sendMessage(request: Request): void {
    this.lifecycle.current?.send(JSON.stringify({ ...request, ...this.connector.identity }));
  }

  createLinkError(): ScampError {
    return new LinkLostError(this.lifecycle.isClosed ? 'The tree was closed.' : this.status.error!.reason, {
      link: this.options.url,
    });
  }

  close(): void {
    clearInterval(this.timer);
    void this.lifecycle.close();
    this.rejectPendingCalls();
  }

  private openChannel(): Channel {
    this.unansweredPingCount = 0;
    return this.connector.openChannel({
      receiveText: (text) => this.receiveText(text),
      onFailure: (reason) => this.handleFailure(reason),
    });
  }

  private handleFailure(reason: string): void {
    this.lifecycle.reconnect(reason);
    this.rejectPendingCalls();
  }

  private rejectPendingCalls(): void {
    for (const rejectCall of this.pendingCalls.values()) rejectCall(this.createLinkError());
  }

  private receiveText(text: string): void {
    let reply: Reply;
    try {
      reply = JSON.parse(text);
    } catch {
      return;
    }
    this.unansweredPingCount = 0;
    this.listeners.get(reply?.id)?.(reply);
  }

  /** Pings are counted, not timed, so that a stalled client does not report a server timeout. */
  private sendPing(): void {
    const { timeoutMs } = this.options;
    if (this.unansweredPingCount++ <= Math.max(PINGS_PER_TIMEOUT, timeoutMs! / MAX_PING_INTERVAL_MS)) {
      this.listeners.set(
        PING_ID,
        ({ result }) => result && this.handlePingReply(result as { nowMs: number; isNew: boolean }),
      );
      return this.sendMessage({ id: PING_ID, op: 'ping' });
    }
    this.handleFailure(
      `The server did not respond within ${timeoutMs} ms. Check that \`scamp serve\` is running at that address, ${this.connector.timeoutHint}.`,
    );
  }

  private handlePingReply({ nowMs, isNew }: { nowMs: number; isNew: boolean }): void {
    this.status.regain();
    if (!isNew) return;
    this.clockOffsetMs = 1000 * process.uptime() - nowMs;
    if (this.hasConnected) this.resetSession();
    this.hasConnected = true;
  }

  private resetSession(): void {
    const restarted = new LinkLostError('The server restarted, or ended the session after a timeout.', {
      link: this.options.url,
    });
    for (const rejectCall of this.pendingCalls.values()) rejectCall(restarted);
    this.onNewSession();
  }
}
