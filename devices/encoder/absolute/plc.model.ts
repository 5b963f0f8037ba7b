import type { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { bucketToTime } from '../../blocks/pattern-generator/pattern-generator.model.ts';
import { COUNTS_PER_MICRORADIAN } from '../../blocks/quadrature-counter/calibration.ts';
import type { ReadHead } from '../../blocks/quadrature-counter/read-head.model.ts';
import type { Outlet } from '../../wiring/trigger-path.ts';
import { isAccept } from '../../timing/partition-word.ts';
import { EMULATOR } from '../../blocks/version/build-stamp.ts';
import type { Burst } from '../../blocks/xpm/burst.model.ts';
import type { TimingPort } from '../../blocks/xpm/timing-port.model.ts';
import { MAJOR_VERSIONS, encodePacket } from './packet.ts';
import { DEFAULT_CYCLE_NS } from './plc-limits.ts';

/** The absolute encoder's count at the center of the axis. */
export const ABSOLUTE_OFFSET = 100_000_000;

export type PacketFault = 'Drop' | 'Duplicate' | 'Reorder' | 'Shorten';

/**
 * The PLC of an absolute encoder on the same axis. A terminal latches the time of each accept of its group. The next
 * task cycle reads the latched time and the encoder, and the packet is sent one cycle later.
 */
export class PlcModel implements TimingPort, Outlet {
  group = 1;
  cycleNs = DEFAULT_CYCLE_NS;
  running = true;
  frameCount = 0;
  error = 0;
  /** The faults to inject into the next packets, in order. */
  readonly pendingFaults: PacketFault[] = [];
  send: ((datagram: Buffer) => void) | undefined;
  private readonly head: ReadHead;
  /** Packets that are not yet sent, sorted by due time. */
  private readonly inFlight: { readonly dueNs: number; readonly datagram: Buffer; readonly fault?: PacketFault }[] = [];
  private delayedDatagram: Buffer | undefined;
  private readonly clock: VirtualClock;
  /** The last cycle that found a new trigger. */
  private lastCycle = -Infinity;

  constructor(head: ReadHead, clock: VirtualClock) {
    this.clock = clock;
    this.head = head;
  }

  get canAcceptBatch(): boolean {
    return this.send !== undefined;
  }

  get canDeliver(): boolean {
    return this.inFlight.length > 0 && this.inFlight[0].dueNs <= this.clock.nowNs();
  }

  deliver(): void {
    while (this.canDeliver) {
      const { datagram, fault } = this.inFlight.shift()!;
      this.sendDatagram(datagram, fault);
    }
  }

  receivePromptWord(group: number, info: number, _count: number, bucket: number): void {
    if (group !== this.group || !this.running || !isAccept(info)) return;
    const triggerNs = bucketToTime(bucket);
    const cycle = Math.floor(triggerNs / this.cycleNs) + 1;
    const cyclesSinceLast = cycle - this.lastCycle;
    this.lastCycle = cycle;
    if (cyclesSinceLast === 0) return;
    const frameCount = (this.frameCount + 1) & 0xffff;
    this.frameCount = frameCount;
    // Without an idle cycle, the send flag has no rising edge.
    if (!this.send || cyclesSinceLast === 1) return;
    const sampleNs = cycle * this.cycleNs;
    const fault = this.pendingFaults.shift();
    const readEncoder = (): void => {
      const packet = {
        frameCount,
        majorVersion: MAJOR_VERSIONS[0],
        value: (ABSOLUTE_OFFSET + this.head.getCounts(sampleNs)) >>> 0,
        timing: sampleNs - triggerNs,
        scale: 1,
        scaleDenominator: COUNTS_PER_MICRORADIAN,
        error: this.error,
        mode: 0,
      };
      this.inFlight.push({ dueNs: sampleNs + this.cycleNs, datagram: encodePacket(packet, EMULATOR), fault });
      this.clock.atNs(sampleNs + this.cycleNs, () => this.deliver());
    };
    // A future sample is deferred, since the axis may change its motion before the sample time.
    if (sampleNs > this.clock.nowNs()) this.clock.atNs(sampleNs, readEncoder);
    else readEncoder();
  }

  getObservedGroups(): number {
    return this.running && this.send ? 1 << this.group : 0;
  }

  countAccepts(group: number, accepts: number): void {
    if (group === this.group && this.running) this.frameCount = (this.frameCount + accepts) & 0xffff;
  }

  processBurst({ groups }: Burst): void {
    const { decided, infos, counts, buckets } = groups[this.group];
    for (let index = 0; index < decided; index++)
      this.receivePromptWord(this.group, infos[index], counts[index], buckets[index]);
  }

  getBurstCapacity = (): number => Infinity;
  getPauseMask = (): number => 0;
  hasPendingWork = (): boolean => false;
  receiveAlignedPulse(): void {}
  finishBucket(): void {}
  countBuckets(): void {}

  private sendDatagram(datagram: Buffer, fault: PacketFault | undefined): void {
    const { delayedDatagram } = this;
    this.delayedDatagram = fault === 'Reorder' ? datagram : undefined;
    if (fault === undefined || fault === 'Duplicate') this.send?.(datagram);
    if (fault === 'Duplicate') this.send?.(datagram);
    if (fault === 'Shorten') this.send?.(datagram.subarray(0, 20));
    if (delayedDatagram) this.send?.(delayedDatagram);
  }
}
