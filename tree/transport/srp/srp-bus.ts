import type { Cancel, Clock } from '../../base/clock.ts';
import { LinkLostError, NoReplyError } from '../../base/errors.ts';
import * as srp from '../../protocol/srp.ts';
import { LINK_CLOSED, type Bus, FRAME_BAD, type FrameBatch, type Stream, getFrame } from '../link.ts';
import { RequestTable, type TableEntry, createTimeoutError } from '../request-table.ts';
import type { SrpHints } from './srp-hints.ts';
import { decodeFailure } from './srp-failure.ts';

/**
 * The firmware's input FIFO has 512 rows of 16 bytes, and each frame starts a row. An overflow discards its contents.
 */
const ROW_BYTES = 16;
const MAX_FIFO_ROWS = 480;
/**
 * Maximum number of requests in flight. Over PCIe, each reply occupies a receive buffer that is shared with the data
 * streams.
 */
const MAX_IN_FLIGHT_REQUESTS = 128;
/**
 * The firmware timeout as a fraction of `timeoutMs`. It expires first, which distinguishes a hung register from an
 * unresponsive board.
 */
const FIRMWARE_TIMEOUT_FRACTION = 0.8;

export interface SrpOptions {
  readonly clock: Clock;
  readonly timeoutMs: number;
  readonly hints: SrpHints;
  /** Called when no reply arrived for `timeoutMs`, so that the transport can check whether its link is down. */
  readonly onUnresponsive?: () => void;
}

interface PendingRequest extends TableEntry<PendingRequest> {
  readonly opcode: srp.Opcode;
  readonly id: number;
  readonly frame: Uint8Array;
  readonly resolve: (words: Uint32Array | undefined) => void;
  /** The number of FIFO rows that the reply to this request releases. */
  rowCount: number;
  sentMs: number;
}

const ignoreResult = (): void => {};

/** Pipelined SRPv3 over any stream. It registers as the stream's only receiver. */
export class SrpBus implements Bus {
  readonly maxWords = srp.MAX_WORDS;
  readonly depth = MAX_IN_FLIGHT_REQUESTS;
  private readonly stream: Stream;
  private readonly options: SrpOptions;
  private readonly timeoutTicks: number;
  private readonly stopListening: Cancel;
  private readonly table: RequestTable<PendingRequest>;
  private rowsInUse = 0;
  /**
   * Number of FIFO rows used by posted writes. They have no reply, so the reply to a later request releases the rows.
   */
  private postedRows = 0;
  private lastReplyId: number;
  private lastReplyMs = -Infinity;
  private hasCorruptReply = false;
  private isSending = false;
  private closedError: LinkLostError | undefined;

  constructor(stream: Stream, options: SrpOptions) {
    this.stream = stream;
    this.options = options;
    this.table = new RequestTable(options.clock, () => this.handleTimeout());
    this.lastReplyId = this.table.allocateId();
    this.timeoutTicks = Math.min(
      255,
      Math.floor((FIRMWARE_TIMEOUT_FRACTION * options.timeoutMs) / srp.TIMEOUT_TICK_MS),
    );
    this.stopListening = stream.status.onChange((error) => error && this.rejectAllRequests(error));
    stream.receive((batch) => this.receiveReplies(batch));
  }

  read(address: number, count: number): Promise<Uint32Array> {
    return this.submitRequest(srp.Opcode.read, address, count) as Promise<Uint32Array>;
  }

  write(address: number, words: Uint32Array, posted = false): Promise<void> {
    return this.submitRequest(
      posted ? srp.Opcode.postedWrite : srp.Opcode.write,
      address,
      words.length,
      words,
    ) as Promise<void>;
  }

  /** Rejects all pending requests and stops the timer. The caller must close the stream. */
  close(): void {
    this.stopListening();
    this.closedError = new LinkLostError(LINK_CLOSED);
    this.rejectAllRequests(this.closedError);
  }

  private submitRequest(opcode: srp.Opcode, address: number, count: number, words?: Uint32Array): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const linkError = this.closedError ?? this.stream.status.error;
      if (linkError) throw linkError;
      const request = this.createRequest(opcode, address, count, words, resolve, reject);
      this.table.enqueue(request);
      this.sendQueuedRequests();
    });
  }

  private createRequest(
    opcode: srp.Opcode,
    address: number,
    count: number,
    words: Uint32Array | undefined,
    resolve: PendingRequest['resolve'],
    reject: PendingRequest['reject'],
  ): PendingRequest {
    const id = this.table.allocateId();
    const frame = srp.encodeRequest({
      opcode,
      id,
      address,
      sizeBytes: 4 * count,
      timeoutTicks: this.timeoutTicks,
      words,
    });
    return {
      opcode,
      id,
      frame,
      resolve,
      reject,
      rowCount: Math.ceil(frame.length / ROW_BYTES),
      sentMs: 0,
      next: undefined,
    };
  }

  /**
   * Sends queued requests while the window has capacity. An in-process stream may reply inside `send` and reenter this method.
   */
  private sendQueuedRequests(): void {
    if (this.isSending) return;
    this.isSending = true;
    for (let request; (request = this.table.firstQueued) && this.table.inFlight.size < MAX_IN_FLIGHT_REQUESTS;) {
      if (this.rowsInUse + request.rowCount <= MAX_FIFO_ROWS) {
        this.table.dequeue();
        this.sendRequest(request);
      } else if (this.table.inFlight.size === 0) {
        // The window holds only posted writes. The reply to a null request confirms their completion.
        this.sendRequest(this.createRequest(srp.Opcode.null, 0, 1, undefined, ignoreResult, ignoreResult));
      } else break;
    }
    this.isSending = false;
    this.table.updateTimer(this.options.timeoutMs);
  }

  private sendRequest(request: PendingRequest): void {
    const posted = request.opcode === srp.Opcode.postedWrite;
    this.rowsInUse += request.rowCount;
    if (posted) this.postedRows += request.rowCount;
    else {
      request.rowCount += this.postedRows;
      this.postedRows = 0;
      request.sentMs = this.options.clock.nowMs();
      this.table.inFlight.set(request.id, request);
    }
    try {
      const sending = this.stream.send(request.frame);
      if (sending instanceof Promise) {
        sending.then(posted ? () => request.resolve(undefined) : undefined, (error) =>
          this.handleSendError(request, error),
        );
      } else if (posted) request.resolve(undefined);
    } catch (error) {
      this.handleSendError(request, error);
    }
  }

  private handleSendError(request: PendingRequest, error: unknown): void {
    this.removeInFlight(request);
    request.reject(error);
    this.sendQueuedRequests();
  }

  private removeInFlight(request: PendingRequest): void {
    if (this.table.inFlight.delete(request.id)) this.rowsInUse -= request.rowCount;
  }

  private receiveReplies(batch: FrameBatch): void {
    const nowMs = this.options.clock.nowMs();
    for (let index = 0; index < batch.count; index++) {
      const reply = getFrame(batch, index);
      const id = srp.getReplyId(reply);
      if (id === undefined || batch.flags[index] & FRAME_BAD) {
        this.hasCorruptReply = true;
        continue;
      }
      const request = this.table.inFlight.get(id);
      if (!request) continue;
      if (this.settleRequest(request, reply)) {
        this.removeInFlight(request);
        this.lastReplyMs = nowMs;
        if (!this.hasReplyToLaterRequest(request)) this.lastReplyId = id;
      } else this.hasCorruptReply = true;
    }
    this.sendQueuedRequests();
  }

  /** Returns false if `reply` is malformed or truncated; the request then remains in flight. */
  private settleRequest(request: PendingRequest, reply: Uint8Array): boolean {
    const replyStatus = srp.validateReply(request.frame, reply);
    if (replyStatus === 'ok') {
      request.resolve(request.opcode === srp.Opcode.read ? srp.getReplyWords(reply) : undefined);
      return true;
    }
    const failure =
      replyStatus === 'header-mismatch' || replyStatus === 'size-mismatch'
        ? undefined
        : decodeFailure(reply, this.options.hints);
    if (failure) request.reject(failure);
    return failure !== undefined;
  }

  private hasReplyToLaterRequest(request: PendingRequest): boolean {
    return ((request.id - this.lastReplyId) | 0) < 0;
  }

  /** The firmware processes requests in order, so a request's timeout starts at the reply to the previous one. */
  private handleTimeout(): void {
    const { clock, timeoutMs, onUnresponsive } = this.options;
    const nowMs = clock.nowMs();
    const overdue: PendingRequest[] = [];
    let nextMs = Infinity;
    for (const request of this.table.inFlight.values()) {
      const startMs = this.hasReplyToLaterRequest(request)
        ? request.sentMs
        : Math.max(request.sentMs, this.lastReplyMs);
      const remainingMs = startMs + timeoutMs - nowMs;
      if (remainingMs < 1e-3) overdue.push(request);
      else nextMs = Math.min(nextMs, remainingMs);
    }
    if (overdue.some((request) => !this.hasReplyToLaterRequest(request))) {
      onUnresponsive?.();
      this.table.rejectQueuedRequests(
        new NoReplyError(`Not sent: a previous request timed out after ${timeoutMs} ms. ${this.noReplyHint}`),
      );
    }
    for (const request of overdue) {
      this.removeInFlight(request);
      request.reject(createTimeoutError(timeoutMs, request.opcode === srp.Opcode.write, this.noReplyHint));
    }
    if (overdue.length > 0) this.hasCorruptReply = false;
    this.table.updateTimer(nextMs);
    this.sendQueuedRequests();
  }

  private get noReplyHint(): string {
    const { noReply, corruptReply } = this.options.hints;
    return this.hasCorruptReply ? `A corrupted reply was discarded. ${corruptReply}` : noReply;
  }

  private rejectAllRequests(error: LinkLostError): void {
    this.table.rejectAllRequests(error);
    this.rowsInUse = 0;
    this.postedRows = 0;
  }
}
