import type { Clock } from '../../base/clock.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import { Depacketizer, type FrameSink, Packetizer, type PacketizerVersion } from '../../protocol/packetizer.ts';
import { type Handshake, RssiConnection } from '../../protocol/rssi-connection.ts';
import { ConditionVariable } from '../socket/condition-variable.ts';

const HIGH_WATER_SEGMENTS = 512;

export interface FrameEvents {
  transmitDatagram(datagram: Uint8Array): void;
  readonly onFrame: FrameSink;
  onLost(reason: string): void;
}

/** Sends and receives complete frames for numbered destinations, through a packetizer on an open RSSI connection. */
export class FrameConnection {
  readonly rssi: RssiConnection;
  private readonly packetizer: Packetizer;
  private readonly capacityAvailable = new ConditionVariable();
  private readonly backlogEmpty = new ConditionVariable();

  constructor(clock: Clock, handshake: Handshake, version: PacketizerVersion, events: FrameEvents) {
    const depacketizer = new Depacketizer(version, events.onFrame);
    this.rssi = new RssiConnection(clock, handshake, {
      transmitDatagram: (datagram) => events.transmitDatagram(datagram),
      deliverPayload: (payload) => void depacketizer.receivePacket(payload),
      onAcknowledged: () => this.wakeSenders(),
      onLost: (reason) => {
        this.wakeSenders();
        events.onLost(reason);
      },
    });
    this.packetizer = new Packetizer(version, this.rssi.payloadBytes);
  }

  /** Copies the data. Returns a promise if the sender must wait for capacity before sending more. */
  send(frame: Uint8Array, dest: number, flags: number): MaybePromise<void> {
    for (const packet of this.packetizer.split(frame, dest, flags)) this.rssi.send(packet);
    return this.rssi.backlog >= HIGH_WATER_SEGMENTS ? this.capacityAvailable.wait() : undefined;
  }

  async flush(): Promise<void> {
    if (this.rssi.backlog > 0) await this.backlogEmpty.wait();
  }

  close(): void {
    this.rssi.close();
    this.wakeSenders();
  }

  private wakeSenders(): void {
    if (this.rssi.backlog < HIGH_WATER_SEGMENTS / 2) this.capacityAvailable.notifyAll();
    if (this.rssi.backlog === 0) this.backlogEmpty.notifyAll();
  }
}
