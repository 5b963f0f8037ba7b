import type { Packet } from './packet.ts';

/** Maximum frame-counter increment that is treated as packet loss. A larger increment indicates a restart. */
const MAX_LOSS = 1024;
/** Maximum increment that is treated as packet loss if the new frame count is 0 or 1. */
const MAX_LOSS_AT_ZERO = 16;
/** Maximum frame-counter distance from a duplicate or reordered packet to the newest packet. */
const MAX_REORDER_DISTANCE = 3;
const HISTORY_LENGTH = 64;
/** Maximum queue length, which bounds memory use while no event arrives. */
const MAX_QUEUE_LENGTH = 1 << 20;

class PacketCounts {
  received = 0;
  lost = 0;
  late = 0;
  duplicates = 0;
  malformed = 0;
  restarts = 0;
}

export interface QueuedPacket {
  readonly packet: Packet;
  /** The unwrapped frame counter, starting at 0 for the first packet after Enable. */
  readonly sequence: number;
  /** The host time at which the packet arrived. */
  readonly arrivalNs: number;
  /** True if the frame counter restarted, so the number of triggers since the previous packet is unknown. */
  readonly isRestart: boolean;
}

/** The packets since Enable, in the order of the frame counter, without duplicates. */
export class PacketQueue {
  readonly counts = new PacketCounts();
  readonly entries: QueuedPacket[] = [];
  newest: QueuedPacket | undefined;
  /** The sequence number of the last removed packet. */
  removedSequence = -Infinity;
  private isOpen = false;
  /** Recent packets, indexed by sequence modulo HISTORY_LENGTH. */
  private readonly history: (QueuedPacket | undefined)[] = [];
  private restartSequence = -Infinity;

  /** Clears the queue and starts accepting packets. Call at Enable. */
  open(): void {
    this.isOpen = true;
    this.entries.length = 0;
    this.history.length = 0;
    this.newest = undefined;
    this.removedSequence = -Infinity;
    this.restartSequence = -Infinity;
  }

  close(): void {
    this.isOpen = false;
  }

  /** Counts and enqueues `packet`, which is undefined for a malformed datagram. */
  addPacket(packet: Packet | undefined, arrivalNs: number): void {
    if (!packet) return void this.counts.malformed++;
    this.counts.received++;
    if (!this.isOpen || this.entries.length >= MAX_QUEUE_LENGTH) return;
    const { newest } = this;
    const step = newest ? ((packet.frameCount - newest.packet.frameCount) << 16) >> 16 : 1;
    const newestSequence = newest?.sequence ?? -1;
    if (
      step <= 0 &&
      this.addOutOfOrderPacket({ packet, sequence: newestSequence + step, arrivalNs, isRestart: false }, -step)
    )
      return;
    const isRestart = step <= 0 || step > (packet.frameCount <= 1 ? MAX_LOSS_AT_ZERO : MAX_LOSS);
    const entry = { packet, sequence: newestSequence + (isRestart ? 1 : step), arrivalNs, isRestart };
    if (isRestart) {
      this.counts.restarts++;
      this.restartSequence = entry.sequence;
    }
    this.newest = entry;
    this.history[entry.sequence & (HISTORY_LENGTH - 1)] = entry;
    this.entries.push(entry);
  }

  dequeuePackets(count: number): QueuedPacket[] {
    const removed = this.entries.splice(0, count);
    this.removedSequence = removed.at(-1)?.sequence ?? this.removedSequence;
    return removed;
  }

  /** Returns false if `entry` is neither a duplicate nor a delayed packet. */
  private addOutOfOrderPacket(entry: QueuedPacket, distance: number): boolean {
    const { packet, sequence } = entry;
    if (distance >= HISTORY_LENGTH || sequence < Math.max(this.restartSequence, -MAX_REORDER_DISTANCE)) return false;
    const known = this.history[sequence & (HISTORY_LENGTH - 1)];
    if (known?.sequence === sequence) {
      const isDuplicate = known.packet.value === packet.value && known.packet.timing === packet.timing;
      if (isDuplicate) this.counts.duplicates++;
      return isDuplicate;
    }
    this.history[sequence & (HISTORY_LENGTH - 1)] = entry;
    if (sequence < this.removedSequence || distance > MAX_REORDER_DISTANCE) this.counts.late++;
    else this.entries.splice(this.entries.findLastIndex((other) => other.sequence < sequence) + 1, 0, entry);
    return true;
  }
}
