// A packet has a frame counter, but no pulse id: trigger index = sequence + offset. A trigger that the PLC misses raises
// the offset without changing the counter. Two conditions verify the offset of a packet and of all previous packets:
// - the packet arrived before the next trigger's could have been sent;
// - at Disable, the newest packet belongs to the last trigger.
// A new offset comes from arrival times, or where they do not resolve triggers, from the phase of the PLC's cycle.
import { BUCKET_NS } from '../../timing/buckets.ts';
import { CyclePhase } from './cycle-phase.ts';
import type { PacketQueue, QueuedPacket } from './packet-queue.ts';
import type { Packet } from './packet.ts';
import type { PulseClock } from './pulse-clock.ts';
import type { Trigger, TriggerLog } from './trigger-log.ts';

/** Minimum trigger spacing, in buckets, that packet arrival times can resolve. */
export const MIN_RESOLVED_SPACING = 5e6 / BUCKET_NS;
/** The range of apparent latency, in trigger spacings, within which a packet identifies its trigger. */
const LATENCY = { min: -0.3, max: 0.45 };
/** Number of consecutive packets that must indicate the same offset before it replaces the current offset. */
const RESYNC_PACKET_COUNT = 6;
/**
 * Number of resynchronization packets that become samples. Earlier packets are ambiguous: one that is a period late
 * before a missed trigger is indistinguishable from an on-time packet after it.
 */
const RESYNC_USED_COUNT = 2;
/**
 * Limits of the phase-based offset search: `packetCount` packets must be in phase with the PLC's cycle, and
 * `maxTriggers` offsets are tried.
 */
const PHASE_RESYNC = { packetCount: 8, maxTriggers: 64 };
/** Maximum number of packets retained while the offset is unknown. */
const MAX_UNMATCHED_COUNT = 64;
/** Frame-counter distance past a missing packet at which that packet is considered lost. */
const REORDER_DISTANCE = 2;
/** The timeout for a packet or its verification. */
const TIMEOUT = { minTriggers: 8, buckets: 0.5e9 / BUCKET_NS };
/**
 * Minimum active time, in buckets, before a trigger expires. After a host stall, events may be read before older
 * packets.
 */
const MIN_ACTIVE_BUCKETS = 0.1e9 / BUCKET_NS;

export interface Sample {
  readonly packet: Packet;
  readonly trigger: Trigger;
  /** The time at which the PLC read the encoder, as a fractional pulse id. */
  readonly time: number;
  /** True if the previous trigger has no sample. */
  readonly followsGap: boolean;
}

export interface SampleListener {
  addSample(sample: Sample): void;
  /** Retracts every sample after `lastValid`, or every sample since Enable if `lastValid` is undefined. */
  retractSamples(lastValid: Sample | undefined): void;
  /** Reports that no sample up to and including `lastConfirmed` can be retracted any more. */
  confirmSamples?(lastConfirmed: Sample): void;
}

/** An offset that the arrival times of consecutive packets agree on, up to the queued packet at `queueIndex`. */
interface OffsetCandidate {
  readonly offset: number;
  readonly queueIndex: number;
}

/** Pairs the packets of one Enable with their triggers. */
export class PacketMatcher {
  private readonly queue: PacketQueue;
  private readonly log: TriggerLog;
  private readonly clock: PulseClock;
  private readonly listener: SampleListener;
  /**
   * Trigger index minus packet sequence number. NaN after a frame-counter restart, until arrival times determine a new
   * offset.
   */
  private offset = 0;
  private lastIndex = -1;
  private lastSample: Sample | undefined;
  private lastVerified: Sample | undefined;
  /** The last resynchronization. It assumes a low latency, which a lower offset later disproves. */
  private resync: { readonly lastValid: Sample | undefined } | undefined;
  private handledRestart: QueuedPacket | undefined;
  private isFinal = false;
  /** The trigger count at Disable. NaN before Disable, or if neither an event nor the XPM's count identifies the last trigger. */
  private finalCount = NaN;
  /** Phase tracker of the PLC's cycle; undefined after a phase error that matches no offset. */
  private phase: CyclePhase | undefined;
  /** Number of triggers logged at least MIN_ACTIVE_BUCKETS ago, and the checkpoint that supplies its next value. */
  private agedCount = 0;
  private checkpoint = { triggerCount: 0, activeBuckets: -Infinity };

  constructor(queue: PacketQueue, log: TriggerLog, clock: PulseClock, cycleNs: number, listener: SampleListener) {
    this.phase = new CyclePhase(cycleNs);
    this.queue = queue;
    this.log = log;
    this.clock = clock;
    this.listener = listener;
  }

  /** The highest pulse id for which no further sample is expected. */
  get expiredPulseId(): number {
    return this.log.getTrigger(this.expiredIndex)?.pulseId ?? -Infinity;
  }

  /** True if, at the current offset, the last trigger's packet has not arrived. */
  get isPacketOutstanding(): boolean {
    return this.countPackets(this.offset) < this.log.count;
  }

  private get expiredIndex(): number {
    const waitingCount = Math.max(TIMEOUT.minTriggers, Math.ceil(TIMEOUT.buckets / this.log.minSpacing));
    return Math.min(this.log.count - waitingCount, this.agedCount) - 1;
  }

  private get resolvesArrivals(): boolean {
    return this.log.minSpacing >= MIN_RESOLVED_SPACING && this.log.minSpacing < Infinity;
  }

  /** Emits the samples that are verified, and unverified samples whose timeout has expired. */
  matchPackets(): void {
    const { queue, log } = this;
    if (queue.removedSequence === -Infinity && queue.entries.length > 0) this.offset = -queue.entries[0].sequence;
    this.updateAgedCount();
    if (this.resolvesArrivals) while (this.verifyOffsetByArrivalTime());
    const isFast = log.minSpacing < MIN_RESOLVED_SPACING;
    const maxCount = isFast ? this.checkPhases() : queue.entries.length;
    const maxIndex = isFast ? log.count - 1 : this.expiredIndex;
    let count = 0;
    while (count < maxCount && this.isPacketReady(count)) {
      const entry = queue.entries[count];
      if (this.isNewRestart(entry) && count === 0) this.handleRestart(0);
      if (this.isNewRestart(entry) || entry.sequence + this.offset > maxIndex) break;
      if (Number.isNaN(this.offset) && this.resolvesArrivals && queue.entries.length - count <= MAX_UNMATCHED_COUNT)
        break;
      count++;
    }
    this.emitSamples(count, false);
    this.skipTriggers(this.expiredIndex);
    log.discardTriggersBefore(Math.min(this.lastIndex, this.expiredIndex));
  }

  /**
   * Completes matching at Disable, after the wait for the last packet. Triggers were disabled at or before
   * `stopPulseId`.
   */
  finalizeMatching(stopPulseId: number): void {
    const { queue, log } = this;
    this.matchPackets();
    this.isFinal = true;
    if (log.isComplete || log.getTrigger(log.count - 1)?.isObserved) this.finalCount = log.count;
    log.inferMarkers(stopPulseId);
    this.matchPackets();
    const packetCount = this.countPackets(this.offset);
    const hasRestart = queue.entries.some((entry) => this.isNewRestart(entry));
    if (packetCount === this.finalCount && !hasRestart) return this.emitSamples(queue.entries.length, true);
    if (packetCount > log.count && this.resync) this.lastVerified = this.resync.lastValid;
    this.retractUnverified();
    this.skipTriggers(log.count - 1);
  }

  /** Returns the number of triggers up to and including the newest packet's trigger. */
  private countPackets(offset: number): number {
    return this.queue.newest ? this.queue.newest.sequence + offset + 1 : 0;
  }

  private updateAgedCount(): void {
    const { activeBuckets } = this.clock;
    if (activeBuckets - this.checkpoint.activeBuckets < MIN_ACTIVE_BUCKETS) return;
    this.agedCount = this.checkpoint.triggerCount;
    this.checkpoint = { triggerCount: this.log.count, activeBuckets };
  }

  /**
   * Finds the first queued packet that verifies or replaces the offset. Returns false if there is none. A delay on the host
   * also suggests a higher offset, so that is deferred while a later packet or the final count can disprove it.
   */
  private verifyOffsetByArrivalTime(): boolean {
    const { entries } = this.queue;
    let candidate: OffsetCandidate | undefined;
    let agreeingCount = 0;
    let previousOffset = NaN;
    for (const [queueIndex, entry] of entries.entries()) {
      if (!this.isPacketReady(queueIndex)) break;
      // After a frame-counter discontinuity, a lower offset does not invalidate the previous offset.
      if (candidate && (entry.isRestart || entry.sequence !== entries[queueIndex - 1].sequence + 1))
        return this.resynchronize(candidate);
      if (this.isNewRestart(entry)) return this.handleRestart(queueIndex);
      const index = this.findMaxIndex(entry);
      if (index === undefined) break;
      const offset = index - entry.sequence;
      if (offset === this.offset) {
        this.emitSamples(queueIndex + 1, true);
        return true;
      }
      if (candidate && offset < candidate.offset) candidate = undefined;
      const isPrompt = this.getLatency(entry, index) <= LATENCY.max * this.log.minSpacing;
      agreeingCount = isPrompt ? (offset === previousOffset ? agreeingCount + 1 : 1) : 0;
      previousOffset = offset;
      if (agreeingCount < RESYNC_PACKET_COUNT) continue;
      candidate ??= { offset, queueIndex };
      if (!(offset > this.offset)) return this.resynchronize(candidate);
    }
    if (!candidate) return false;
    const isDue = this.isFinal
      ? this.countPackets(this.offset) !== this.finalCount
      : entries[0].sequence + this.offset <= this.expiredIndex;
    return isDue && this.resynchronize(candidate);
  }

  private resynchronize({ offset, queueIndex }: OffsetCandidate): true {
    if (offset < this.offset && this.resync) this.lastVerified = this.resync.lastValid;
    this.retractUnverified();
    this.queue.dequeuePackets(queueIndex + 1 - RESYNC_USED_COUNT);
    this.resync = { lastValid: this.lastVerified };
    this.offset = offset;
    return true;
  }

  /**
   * Tracks the phase of the PLC's cycle, and updates the offset at a phase step. Returns the number of packets that may
   * be emitted.
   */
  private checkPhases(): number {
    const { queue, log } = this;
    for (let queueIndex = 0; this.phase && queueIndex < queue.entries.length;) {
      if (!this.isPacketReady(queueIndex)) return queueIndex;
      const entry = queue.entries[queueIndex];
      const isRestart = this.isNewRestart(entry);
      const index = entry.sequence + this.offset;
      if (!isRestart && index >= log.count && !this.isFinal) return queueIndex;
      const trigger = isRestart ? undefined : log.getTrigger(index);
      if (trigger && this.phase.addPair(trigger, entry.packet)) {
        queueIndex++;
        continue;
      }
      this.emitSamples(queueIndex, false);
      queueIndex = 0;
      const isStep = this.phase.isLocked && (!trigger || this.phase.isPhaseStep(trigger, entry.packet));
      const offset = isStep ? this.findOffsetByPhase(this.phase) : 'none';
      if (offset === 'pending') return 0;
      if (offset === 'none') this.phase = undefined;
      else {
        this.offset = offset;
        if (isRestart) this.handledRestart = entry;
      }
    }
    return queue.entries.length;
  }

  /**
   * The lowest offset that puts the first queued packets on the grid. The true offset cannot be lower, so the count at
   * Disable verifies all such changes together.
   */
  private findOffsetByPhase(phase: CyclePhase): number | 'pending' | 'none' {
    const entries = this.queue.entries.slice(0, PHASE_RESYNC.packetCount);
    const isComplete =
      entries.length === PHASE_RESYNC.packetCount && entries.every((_, index) => this.isPacketReady(index));
    if (!isComplete && !this.isFinal) return 'pending';
    const minOffset = this.lastIndex + 1 - entries[0].sequence;
    for (let offset = minOffset; offset < minOffset + PHASE_RESYNC.maxTriggers; offset++) {
      const triggers = entries.map(({ sequence }) => this.log.getTrigger(sequence + offset));
      if (!triggers.every((trigger) => trigger !== undefined)) return this.isFinal ? 'none' : 'pending';
      if (!triggers.every((trigger, index) => phase.isInPhase(trigger, entries[index].packet))) continue;
      return isComplete || this.countPackets(offset) === this.finalCount ? offset : 'none';
    }
    return 'none';
  }

  /** Returns false while a packet that precedes the packet at `queueIndex` may still arrive. */
  private isPacketReady(queueIndex: number): boolean {
    const { entries, removedSequence, newest } = this.queue;
    const { sequence } = entries[queueIndex];
    const previous = queueIndex > 0 ? entries[queueIndex - 1].sequence : removedSequence;
    if (sequence === previous + 1 || previous === -Infinity || this.isFinal) return true;
    return newest!.sequence >= sequence - 1 + REORDER_DISTANCE;
  }

  private isNewRestart(entry: QueuedPacket): boolean {
    return entry.isRestart && entry !== this.handledRestart;
  }

  /** Discards the packets before a restart, which can no longer be verified. */
  private handleRestart(queueIndex: number): true {
    this.handledRestart = this.queue.entries[queueIndex];
    this.queue.dequeuePackets(queueIndex);
    this.retractUnverified();
    this.offset = NaN;
    return true;
  }

  /**
   * Returns the index of the latest trigger that can have caused `entry`, or undefined if the log does not yet cover
   * its arrival time.
   */
  private findMaxIndex({ arrivalNs, packet }: QueuedPacket): number | undefined {
    const pulseId = this.clock.getPulseId(arrivalNs - packet.timing) - LATENCY.min * this.log.minSpacing;
    return pulseId <= this.log.completePulseId || this.isFinal ? this.log.findIndex(pulseId) : undefined;
  }

  /** Returns the buckets from the sample to the packet's arrival, or NaN if trigger `index` does not exist. */
  private getLatency({ arrivalNs, packet }: QueuedPacket, index: number): number {
    return this.clock.getPulseId(arrivalNs - packet.timing) - (this.log.getTrigger(index)?.pulseId ?? NaN);
  }

  private emitSamples(count: number, isVerified: boolean): void {
    const { log, resolvesArrivals } = this;
    for (const entry of this.queue.dequeuePackets(count)) {
      const { packet, sequence, arrivalNs } = entry;
      const index = sequence + this.offset;
      const trigger = log.getTrigger(index);
      const delay = packet.timing / BUCKET_NS;
      if (index <= this.lastIndex) this.queue.counts.late++;
      if (!trigger || index <= this.lastIndex || delay >= log.minSpacing) continue;
      if (resolvesArrivals && this.getLatency(entry, index) < LATENCY.min * log.minSpacing) continue;
      const followsGap = trigger.followsGap || trigger.pulseId !== this.getNextPulseId();
      this.skipTriggers(index - 1);
      this.lastIndex = index;
      this.lastSample = { packet, trigger, time: trigger.pulseId + delay, followsGap };
      // Under backpressure all events are delayed, so only packets correct the clock's drift.
      if (isVerified && resolvesArrivals) this.clock.addObservation(this.lastSample.time, arrivalNs);
      this.listener.addSample(this.lastSample);
    }
    if (!isVerified) return;
    this.lastVerified = this.lastSample;
    // A lower offset or the final count can still disprove the last resynchronization.
    const lastConfirmed = this.resync ? this.resync.lastValid : this.lastVerified;
    if (lastConfirmed) this.listener.confirmSamples?.(lastConfirmed);
  }

  /** Returns the pulse id of the trigger after the last sample's trigger. */
  private getNextPulseId(): number | undefined {
    const isCurrent = this.lastSample && this.lastSample.trigger === this.log.getTrigger(this.lastIndex);
    return isCurrent ? this.log.getTrigger(this.lastIndex + 1)?.pulseId : undefined;
  }

  /** Counts the triggers up to `index` that have no sample. */
  private skipTriggers(index: number): void {
    if (index <= this.lastIndex) return;
    this.queue.counts.lost += index - this.lastIndex;
    this.lastIndex = index;
  }

  private retractUnverified(): void {
    if (this.lastSample === this.lastVerified) return;
    this.lastSample = this.lastVerified;
    this.listener.retractSamples(this.lastVerified);
  }
}
