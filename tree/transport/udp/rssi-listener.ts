import type { RemoteInfo, Socket } from 'node:dgram';
import { once } from 'node:events';
import { type Clock, wallClock } from '../../base/clock.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import type { PacketizerVersion } from '../../protocol/packetizer.ts';
import type { Handshake } from '../../protocol/rssi-connection.ts';
import { Flag, type Segment, decodeSegment, encodeSegment, negotiateParameters } from '../../protocol/rssi.ts';
import type { Address } from '../socket/reconnecting-connection.ts';
import type { Listener, ServerOptions } from '../socket/served-board.ts';
import { FrameConnection } from './frame-connection.ts';
import { bindUdpSocket } from './udp-socket.ts';

/** The firmware's initial sequence number. */
const FIRST_SEQUENCE = 128;

export interface RssiServerOptions extends ServerOptions {
  /** The packetizer version. The default is 1. */
  readonly packetizer?: PacketizerVersion;
}

export interface Session {
  /** Handles a received frame. The RSSI BUSY flag is set until the returned promise resolves. */
  onFrame(frame: Uint8Array, dest: number, flags: number): MaybePromise<void>;
  onEnd?(): void;
}

export type SessionStarter = (connection: FrameConnection) => Session;

/**
 * Emulates one RSSI port of surf's RssiCore and UdpEngine. RssiCore has a single connection and no peer address.
 * UdpEngine sends every segment to the source of the last datagram, regardless of that datagram's contents.
 */
export class RssiListener implements Listener {
  private readonly socket: Socket;
  private readonly options: RssiServerOptions;
  private readonly clock: Clock;
  private readonly startSession: SessionStarter;
  private lastSender: RemoteInfo | undefined;
  /** The handshake in progress, from a SYN until the acknowledgment of its response. */
  private pendingHandshake: Handshake | undefined;
  private connection: FrameConnection | undefined;
  private session: Session | undefined;

  private constructor(socket: Socket, options: RssiServerOptions, startSession: SessionStarter) {
    this.socket = socket;
    this.options = options;
    this.clock = options.clock ?? wallClock;
    this.startSession = startSession;
    socket.on('message', (datagram, sender) => this.receiveDatagram(datagram, sender));
    socket.on('error', (error) => options.onNotice?.(error.message));
  }

  static async bind(
    { host, port }: Address,
    options: RssiServerOptions,
    startSession: SessionStarter,
  ): Promise<Listener> {
    return new RssiListener(await bindUdpSocket(host, port), options, startSession);
  }

  async close(): Promise<void> {
    this.closeConnection();
    await once(this.socket.close(), 'close');
  }

  private receiveDatagram(datagram: Buffer, sender: RemoteInfo): void {
    if (sender.port === 0) return;
    this.lastSender = sender;
    const segment = decodeSegment(datagram);
    if (!segment) return;
    if (!this.connection) this.receiveHandshake(segment);
    this.connection?.rssi.receive(segment);
  }

  private transmitDatagram(datagram: Uint8Array): void {
    if (this.lastSender) this.socket.send(datagram, this.lastSender.port, this.lastSender.address);
  }

  private receiveHandshake({ flags, sequence, ack, parameters: proposed }: Segment): void {
    if (flags & Flag.reset) {
      this.pendingHandshake = undefined;
    } else if (proposed) {
      const parameters = flags & Flag.ack ? undefined : negotiateParameters(proposed);
      if (!parameters) return;
      this.pendingHandshake = {
        role: 'server',
        parameters,
        localSequence: FIRST_SEQUENCE,
        remoteSequence: sequence,
        remoteAck: FIRST_SEQUENCE,
      };
      // One response for each SYN, never retransmitted: Rogue's client resets its sequence numbers at every response.
      this.transmitDatagram(
        encodeSegment({ flags: Flag.syn | Flag.ack, sequence: FIRST_SEQUENCE, ack: sequence, parameters }),
      );
    } else if (this.pendingHandshake && flags & Flag.ack && ack === FIRST_SEQUENCE) {
      this.openConnection(this.pendingHandshake);
    }
  }

  private openConnection(handshake: Handshake): void {
    const connection = new FrameConnection(this.clock, handshake, this.options.packetizer ?? 1, {
      transmitDatagram: (datagram) => this.transmitDatagram(datagram),
      onFrame: (frame, dest, flags) => {
        const handling = this.session?.onFrame(frame, dest, flags);
        if (!(handling instanceof Promise)) return;
        connection.rssi.setBusy(true);
        void handling.then(() => connection.rssi.setBusy(false));
      },
      onLost: () => this.closeConnection(),
    });
    this.pendingHandshake = undefined;
    this.connection = connection;
    this.session = this.startSession(connection);
  }

  private closeConnection(): void {
    const { connection, session } = this;
    this.connection = undefined;
    this.session = undefined;
    connection?.close();
    session?.onEnd?.();
  }
}
