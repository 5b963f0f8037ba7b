import type { Cancel, Clock } from '../base/clock.ts';
import { Flag, HEADER_BYTES, type Segment, type ConnectionParameters, encodeSegment } from './rssi.ts';

/** The null timeout is counted in ticks, so that a stall of this process is not treated as a peer timeout. */
const TICKS_PER_NULL_TIMEOUT = 6;
const STALL_RETRANSMISSIONS = 10;

/** The result of the SYN exchange. */
export interface Handshake {
  /** Connection role. Like surf's firmware, the server sends no null segments and drops out-of-order segments. */
  readonly role: 'client' | 'server';
  readonly parameters: ConnectionParameters;
  readonly localSequence: number;
  readonly remoteSequence: number;
  /** The peer's acknowledgment number. Rogue's server sends a stale one from its previous connection. */
  readonly remoteAck: number;
}

export interface RssiEvents {
  transmitDatagram(datagram: Uint8Array): void;
  deliverPayload(payload: Uint8Array): void;
  /** Called when an acknowledgment reduces `backlog`. */
  onAcknowledged(): void;
  onLost(reason: string): void;
}

/**
 * One open RSSI connection. Its queues are discarded on close, so no segment is retransmitted on the next connection.
 */
export class RssiConnection {
  readonly payloadBytes: number;
  private readonly clock: Clock;
  private readonly isServer: boolean;
  private readonly parameters: ConnectionParameters;
  private readonly events: RssiEvents;
  /** Send queue, oldest first; undefined is a null segment. The first `sentCount` entries await acknowledgment. */
  private readonly outgoing: (Uint8Array | undefined)[] = [];
  private sentCount = 0;
  private lastAcked: number;
  /** An acknowledgment number to ignore, because the peer sent it before it received any segment. */
  private staleAck: number | undefined;
  private waitingSinceMs = 0;
  private retransmissionCount = 0;
  private isPeerBusy = false;
  /** Segments received out of order or while `busy` is set, by sequence number. */
  private readonly receiveBuffer = new Map<number, Segment>();
  private lastDelivered: number;
  private pendingAckCount = 0;
  private busy = false;
  private idleTicks = 0;
  private sentSinceTick = false;
  private closed = false;
  private readonly timers: { ack?: Cancel; retransmit?: Cancel; tick?: Cancel } = {};

  constructor(
    clock: Clock,
    { role, parameters, localSequence, remoteSequence, remoteAck }: Handshake,
    events: RssiEvents,
  ) {
    this.clock = clock;
    this.isServer = role === 'server';
    this.parameters = parameters;
    this.events = events;
    this.payloadBytes = parameters.segmentBytes - HEADER_BYTES;
    this.lastAcked = localSequence;
    this.lastDelivered = remoteSequence;
    this.staleAck = remoteAck === localSequence ? undefined : remoteAck;
    this.scheduleTick();
  }

  /** The number of unacknowledged segments, including those not yet sent. */
  get backlog(): number {
    return this.outgoing.length;
  }

  get isStalled(): boolean {
    return this.retransmissionCount >= STALL_RETRANSMISSIONS;
  }

  send(payload: Uint8Array | undefined): void {
    if (this.closed) return;
    this.outgoing.push(payload);
    this.fillWindow();
  }

  /** While `busy` is true, no segment is delivered or acknowledged, so the peer stops after one window. */
  setBusy(busy: boolean): void {
    if (busy === this.busy) return;
    this.busy = busy;
    this.deliverBufferedSegments();
    this.acknowledge();
  }

  acknowledge(): void {
    this.transmitSegment(Flag.ack, this.sentCount);
  }

  receive(segment: Segment): void {
    if (this.closed) return;
    if (segment.flags & Flag.syn) return this.receiveSyn();
    if (this.isServer && !this.isSegmentInSequence(segment)) return;
    if (segment.flags & Flag.reset) return this.abort('the peer closed the connection');
    this.idleTicks = 0;
    this.isPeerBusy = (segment.flags & Flag.busy) !== 0;
    if (segment.flags & Flag.ack) this.processAck(segment.ack);
    if (!segment.payload && !(segment.flags & Flag.null)) return;
    const sequenceOffset = (segment.sequence - this.lastDelivered - 1) & 0xff;
    if (sequenceOffset <= this.parameters.window) this.receiveBuffer.set(segment.sequence, segment);
    this.deliverBufferedSegments();
    if (sequenceOffset > 0 || this.busy || this.pendingAckCount >= this.parameters.maxCumulativeAcks)
      this.acknowledge();
    else if (this.pendingAckCount > 0 && !this.closed) {
      this.timers.ack ??= this.clock.after(this.parameters.ackMs, () => {
        this.timers.ack = undefined;
        if (this.pendingAckCount > 0) this.acknowledge();
      });
    }
  }

  /** Sends a RST, so that the peer releases its only connection immediately. */
  close(): void {
    this.transmitSegment(Flag.reset, this.sentCount);
    this.closed = true;
    this.outgoing.length = this.sentCount = 0;
    this.receiveBuffer.clear();
    for (const cancel of Object.values(this.timers)) cancel?.();
  }

  abort(reason: string): void {
    if (this.closed) return;
    this.close();
    this.events.onLost(reason);
  }

  private receiveSyn(): void {
    // The firmware ignores a SYN on an open connection, but RssiMonitor counts it as data and restarts the null timeout.
    if (this.isServer) this.idleTicks = 0;
    // The server repeats its SYN response if the client's acknowledgment was lost.
    else this.acknowledge();
  }

  /** RssiRxFsm's range check, which also applies to a RST: the sequence number is the last received one or the next. */
  private isSegmentInSequence({ sequence, ack }: Segment): boolean {
    const lastReceived = this.lastDelivered + this.receiveBuffer.size;
    return ((sequence - lastReceived) & 0xff) <= 1 && ((ack - this.lastAcked) & 0xff) <= this.parameters.window;
  }

  private getSequenceNumber(index: number): number {
    return (this.lastAcked + 1 + index) & 0xff;
  }

  private transmitSegment(flags: number, index: number, payload?: Uint8Array): void {
    if (this.closed) return;
    this.pendingAckCount = 0;
    if (this.busy) flags |= Flag.busy;
    this.events.transmitDatagram(
      encodeSegment({ flags, sequence: this.getSequenceNumber(index), ack: this.lastDelivered, payload }),
    );
  }

  private transmitQueuedSegment(index: number): void {
    const payload = this.outgoing[index];
    this.sentSinceTick = true;
    this.transmitSegment(payload ? Flag.ack : Flag.ack | Flag.null, index, payload);
  }

  private fillWindow(): void {
    if (this.closed) return;
    if (this.sentCount === 0) this.waitingSinceMs = this.clock.nowMs();
    while (this.sentCount < Math.min(this.outgoing.length, this.parameters.window))
      this.transmitQueuedSegment(this.sentCount++);
    if (this.sentCount === 0) return;
    if (this.getSequenceNumber(this.sentCount - 1) === this.staleAck) {
      // Only the acknowledgment of a later segment can show that this one arrived.
      if (this.sentCount === this.outgoing.length) this.outgoing.push(undefined);
      this.transmitQueuedSegment(this.sentCount++);
    }
    this.timers.retransmit ??= this.clock.after(this.parameters.retransmitMs, () => this.retransmitWindowIfDue());
  }

  private processAck(ack: number): void {
    const count = (ack - this.lastAcked) & 0xff;
    if (count === 0 || count > this.sentCount || ack === this.staleAck) return;
    this.outgoing.splice(0, count);
    this.sentCount -= count;
    this.lastAcked = ack;
    this.staleAck = undefined;
    this.retransmissionCount = 0;
    this.waitingSinceMs = this.clock.nowMs();
    this.fillWindow();
    this.events.onAcknowledged();
  }

  private deliverBufferedSegments(): void {
    for (let next; !this.busy && (next = this.receiveBuffer.get((this.lastDelivered + 1) & 0xff));) {
      this.receiveBuffer.delete(next.sequence);
      this.lastDelivered = next.sequence;
      this.pendingAckCount++;
      if (next.payload && !(next.flags & Flag.null)) this.events.deliverPayload(next.payload);
    }
  }

  /** Retransmits the entire window, because the firmware drops every segment after a gap. */
  private retransmitWindowIfDue(): void {
    this.timers.retransmit = undefined;
    if (this.sentCount === 0) return;
    const { retransmitMs, maxRetransmissions } = this.parameters;
    let waitMs = this.isPeerBusy ? retransmitMs : this.waitingSinceMs + retransmitMs - this.clock.nowMs();
    if (waitMs < 1) {
      if (++this.retransmissionCount > maxRetransmissions) return this.abort('the peer stopped acknowledging segments');
      for (let index = 0; index < this.sentCount; index++) this.transmitQueuedSegment(index);
      this.waitingSinceMs = this.clock.nowMs();
      waitMs = retransmitMs;
    }
    this.timers.retransmit = this.clock.after(waitMs, () => this.retransmitWindowIfDue());
  }

  private scheduleTick(): void {
    const onTick = (): void => {
      if (++this.idleTicks > TICKS_PER_NULL_TIMEOUT) return this.abort('the keep-alive timeout expired');
      this.scheduleTick();
      // Probe a busy peer, in case the segment that cleared its BUSY flag was lost.
      if (!this.sentSinceTick && this.sentCount > 0) this.transmitQueuedSegment(0);
      else if (!this.sentSinceTick && !this.isServer) this.send(undefined);
      this.sentSinceTick = false;
    };
    this.timers.tick = this.clock.after(this.parameters.nullMs / TICKS_PER_NULL_TIMEOUT, onTick, { background: true });
  }
}
