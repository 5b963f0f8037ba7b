import type { Socket } from 'node:dgram';
import type { Clock } from '../../../tree/base/clock.ts';
import { InputError, UnavailableError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import type { RigAbsoluteEncoder } from '../../../tree/config/rig.ts';
import { parseHostAndPort, parseLinkUrl } from '../../../tree/transport/link-url.ts';
import { PacketQueue } from './packet-queue.ts';
import { type Packet, decodePacket } from './packet.ts';

/** Socket receive buffer size: 0.5 s of packets at 5 kHz, including kernel overhead. */
const RECEIVE_BUFFER_BYTES = 4 << 20;

/** A PLC in this process, which delivers its datagrams without a socket. */
export interface LocalPlc {
  send: ((datagram: Buffer) => void) | undefined;
}

export const convertToMicroradians = ({ value, scale, scaleDenominator }: Packet): number =>
  scaleDenominator === 0 ? value : (value * scale) / scaleDenominator;

/** Receives the packets of the absolute encoder's PLC. */
export class PacketReceiver {
  readonly queue = new PacketQueue();
  latest: Packet | undefined;
  /** Number of datagrams received from an address other than the PLC's. */
  unknownSenderCount = 0;
  readonly listeners = new Set<(packet: Packet) => void>();
  private readonly options: RigAbsoluteEncoder;
  private readonly plc: LocalPlc | undefined;
  private readonly clock: Clock;
  private socket: Socket | undefined;
  private sender: string | undefined;

  constructor(options: RigAbsoluteEncoder, plc: LocalPlc | undefined, clock: Clock) {
    this.clock = clock;
    this.options = options;
    this.plc = options.listen === 'sim:' ? plc : undefined;
    this.sender = options.from;
  }

  async open(): Promise<void> {
    if (this.plc) return void (this.plc.send = (datagram) => this.receiveDatagram(datagram));
    if (this.socket) return;
    const { listen } = this.options;
    if (listen === 'sim:') throw new InputError('The emulated PLC requires an emulated XPM and TDet in the rig.');
    const { host, port } = parseHostAndPort(parseLinkUrl(`udp://${listen}`, []));
    const { createSocket } = await import('node:dgram');
    const socket = createSocket({ type: host.includes(':') ? 'udp6' : 'udp4', recvBufferSize: RECEIVE_BUFFER_BYTES });
    await new Promise<void>((resolve, reject) => socket.on('error', reject).bind(port, host, resolve)).catch(
      (error) => {
        socket.close();
        throw new UnavailableError(`Cannot listen for the absolute encoder on ${listen}: ${formatSystemError(error)}.`);
      },
    );
    this.socket = socket.on('message', (datagram, { address }) => {
      // If the rig omits `from`, the sender of the first packet is assumed to be the PLC.
      if (decodePacket(datagram)) this.sender ??= address;
      if (address === (this.sender ?? address)) this.receiveDatagram(datagram);
      else this.unknownSenderCount++;
    });
  }

  close(): void {
    if (this.plc) this.plc.send = undefined;
    this.socket?.close();
    this.socket = undefined;
  }

  private receiveDatagram(datagram: Buffer): void {
    const packet = decodePacket(datagram);
    this.queue.addPacket(packet, this.clock.nowNs());
    if (!packet) return;
    this.latest = packet;
    for (const listener of this.listeners) listener(packet);
  }
}
