import type { Clock } from '../../../tree/base/clock.ts';
import { waitWithTimeout } from '../../../tree/base/deadline.ts';
import { asScampError } from '../../../tree/base/errors.ts';
import type { AbsoluteSampler } from '../../daq/detector.ts';
import { type PacketReceiver, convertToMicroradians } from './packet-receiver.ts';
import type { Packet } from './packet.ts';
import type { Hardware } from '../../daq/run-control/transitions.ts';

/** Reads the absolute encoder while no run records events. The PLC sends a packet only on a trigger of its group. */
export class PacketSampler implements AbsoluteSampler {
  private readonly clock: Clock;
  private readonly hardware: Hardware;
  private readonly packets: PacketReceiver;
  private readonly group: number;

  constructor(clock: Clock, hardware: Hardware, packets: PacketReceiver, group: number) {
    this.clock = clock;
    this.hardware = hardware;
    this.packets = packets;
    this.group = group;
  }

  /** Interval between triggers, or undefined if the rate has no fixed frequency. */
  get periodMs(): number | undefined {
    const frequencyHz = this.hardware.plan.groups.find(({ group }) => group === this.group)?.rate.hz;
    return frequencyHz ? 1000 / frequencyHz : undefined;
  }

  /** Triggers the PLC during `operation`, and discards the events. The hardware must be configured. */
  async runWithTriggers<T>(operation: () => Promise<T>): Promise<T> {
    const { hardware } = this;
    const mask = 1 << this.group;
    hardware.sources.setMode('discard');
    await hardware.master.setAcceptLimit(hardware.plan, undefined);
    let result: T;
    try {
      await hardware.master.setTriggers(mask, true);
      result = await operation();
    } catch (error) {
      await hardware.clearReadout().catch(asScampError);
      throw error;
    }
    await hardware.clearReadout();
    return result;
  }

  /** Returns the position, in urad, of the next packet that reports no error; or undefined at the timeout. */
  async readNextPosition(timeoutMs: number, signal?: AbortSignal): Promise<number | undefined> {
    const { promise, resolve } = Promise.withResolvers<number>();
    const receivePacket = (packet: Packet): void => void (packet.error === 0 && resolve(convertToMicroradians(packet)));
    this.packets.listeners.add(receivePacket);
    try {
      return (await waitWithTimeout(this.clock, timeoutMs, promise, signal)) ? await promise : undefined;
    } finally {
      this.packets.listeners.delete(receivePacket);
    }
  }
}
