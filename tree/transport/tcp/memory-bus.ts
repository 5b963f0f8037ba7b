import {
  AxiResponse,
  BusError,
  FirmwareTimeoutError,
  InputError,
  NoReplyError,
  type ScampError,
} from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import * as bridge from '../../protocol/tcp-bridge.ts';
import type { Message } from '../../protocol/zmtp.ts';
import { createAxiError } from '../axi-error.ts';
import type { Bus, LinkOptions } from '../link.ts';
import { RequestTable, type TableEntry, createTimeoutError } from '../request-table.ts';
import type { Address, ReconnectingConnection } from '../socket/reconnecting-connection.ts';
import { type BridgeConnection, connectBridge } from './bridge-connection.ts';

interface PendingRequest extends TableEntry<PendingRequest> {
  readonly request: bridge.MemoryRequest;
  readonly message: Message;
  readonly resolve: (words: Uint32Array | undefined) => void;
  startMs: number;
}

/** Converts a failure message to an error. The protocol carries only text: an AXI response name, or a Rogue message. */
function parseFailure(text: string): ScampError {
  const responseName = /\b(SLVERR|DECERR)\b/.exec(text)?.[1] as keyof typeof AxiResponse | undefined;
  if (responseName) return createAxiError(AxiResponse[responseName], undefined);
  const reason = `The bridge reports: ${escapeControlCharacters(text.trim())}`;
  if (/bus (timeout|lockup)/i.test(text)) return new FirmwareTimeoutError(reason);
  return /timeout waiting/i.test(text) ? new NoReplyError(reason) : new BusError(reason);
}

/** A pipelined client of Rogue's memory bridge. */
export class MemoryBus implements Bus {
  readonly maxWords = 1024;
  readonly depth = 128;
  readonly connector: ReconnectingConnection<BridgeConnection>;
  private readonly options: LinkOptions;
  private readonly noReplyHint: string;
  private readonly table: RequestTable<PendingRequest>;
  private lastReplyMs = -Infinity;

  constructor(address: Address, options: LinkOptions, noReplyHint: string) {
    this.options = options;
    this.table = new RequestTable(options.clock, () => this.handleTimeout());
    this.noReplyHint = noReplyHint;
    this.connector = connectBridge(address, options, {
      onMessage: (reply) => this.receiveReply(reply),
      onDrained: () => this.sendQueuedRequests(),
    });
    this.connector.status.onChange((error) => error && this.table.rejectAllRequests(error));
  }

  read(address: number, count: number): Promise<Uint32Array> {
    return this.submitRequest(bridge.Access.read, address, count) as Promise<Uint32Array>;
  }

  write(address: number, words: Uint32Array, posted = false): Promise<void> {
    const access = posted ? bridge.Access.postedWrite : bridge.Access.write;
    return this.submitRequest(access, address, words.length, bridge.convertWordsToBytes(words)) as Promise<void>;
  }

  private submitRequest(access: number, address: number, count: number, data?: Uint8Array): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (!Number.isSafeInteger(address) || address < 0 || address % 4 !== 0 || count < 1 || count > this.maxWords) {
        throw new InputError(
          `A request must have 1 to ${this.maxWords} words and an address that is a multiple of 4; received count ${count}, address ${address}.`,
        );
      }
      this.connector.requireConnection();
      const request = { id: this.table.allocateId(), address, sizeBytes: 4 * count, access, data };
      this.table.enqueue({
        request,
        message: bridge.encodeMemoryRequest(request),
        resolve,
        reject,
        startMs: 0,
        next: undefined,
      });
      this.sendQueuedRequests();
    });
  }

  private sendQueuedRequests(): void {
    const { clock, timeoutMs } = this.options;
    for (let pending; this.table.inFlight.size < this.depth && (pending = this.table.dequeue());) {
      const { resolve } = pending;
      const sending = this.connector.requireConnection().outgoing.send(pending.message);
      pending.startMs = clock.nowMs();
      if (pending.request.access !== bridge.Access.postedWrite) this.table.inFlight.set(pending.request.id, pending);
      else void Promise.resolve(sending).then(() => resolve(undefined));
    }
    this.table.updateTimer(timeoutMs);
  }

  private getOldestRequest(): PendingRequest | undefined {
    return this.table.inFlight.values().next().value;
  }

  private receiveReply(message: Message): void {
    const reply = bridge.decodeMemoryReply(message);
    const pending = reply && this.table.inFlight.get(reply.id);
    if (!pending || !bridge.isReplyTo(reply, pending.request)) return;
    const wasOldest = pending === this.getOldestRequest();
    this.table.inFlight.delete(reply.id);
    this.lastReplyMs = this.options.clock.nowMs();
    // The server processes requests in order, so a request's timeout starts at the reply to the previous one.
    const next = wasOldest ? this.getOldestRequest() : undefined;
    if (next) next.startMs = this.lastReplyMs;
    if (reply.failure !== undefined) pending.reject(parseFailure(reply.failure));
    else pending.resolve(bridge.isWrite(reply.access) ? undefined : bridge.toWords(reply.data));
  }

  private handleTimeout(): void {
    const { clock, timeoutMs } = this.options;
    for (const pending of this.table.inFlight.values()) {
      const remainingMs = pending.startMs + timeoutMs - clock.nowMs();
      if (remainingMs > 1e-3) {
        this.table.updateTimer(remainingMs);
        break;
      }
      this.table.inFlight.delete(pending.request.id);
      pending.reject(createTimeoutError(timeoutMs, bridge.isWrite(pending.request.access), this.noReplyHint));
      if (this.lastReplyMs <= pending.startMs) {
        this.table.rejectQueuedRequests(
          new NoReplyError(`Not sent: a previous request to the bridge timed out. ${this.noReplyHint}`),
        );
      }
    }
    this.sendQueuedRequests();
  }
}
