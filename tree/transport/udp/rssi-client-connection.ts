import type { Socket } from 'node:dgram';
import type { Cancel, Clock } from '../../base/clock.ts';
import type { FrameSink, PacketizerVersion } from '../../protocol/packetizer.ts';
import type { Handshake } from '../../protocol/rssi-connection.ts';
import {
  Flag,
  LOCAL_PARAMETERS,
  type Segment,
  decodeSegment,
  encodeSegment,
  negotiateParameters,
} from '../../protocol/rssi.ts';
import type { Backoff } from '../connection-lifecycle.ts';
import {
  type Address,
  type SocketConnection,
  type ConnectionEvents,
  formatSocketError,
} from '../socket/reconnecting-connection.ts';
import { FrameConnection } from './frame-connection.ts';
import { createUdpSocket } from './udp-socket.ts';

/**
 * Only a link's first attempt retransmits its SYN, and only once, because each SYN redirects the segments that the
 * firmware sends to a connected client. The retransmission is delayed, because Rogue's server resets a connection on a
 * second SYN.
 */
const SYN_RETRANSMIT_MS = 500;

/** Time without a SYN after which the firmware closes a stale connection. Each SYN restarts its null timeout. */
const STALE_CONNECTION_MS = LOCAL_PARAMETERS.nullMs + 500;

interface Failure {
  readonly reason: string;
  readonly hint: string;
  readonly backoff: Backoff;
}

const LIKELY_CLIENTS = 'On an XPM that is usually pyxpm; otherwise a Rogue application or another scamp process';

const NO_RESPONSE: Failure = {
  reason: 'the connection attempt timed out',
  hint:
    `Check the host and the port, and that no other client is connected: the firmware accepts one. ${LIKELY_CLIENTS}. ` +
    `The connection of a killed client closes after ${STALE_CONNECTION_MS / 1000} s without a connection attempt.`,
  backoff: { minDelayMs: STALE_CONNECTION_MS, maxDelayMs: 15_000 },
};

const OTHER_CLIENT: Failure = {
  reason: 'another client is connected, and the firmware accepts one',
  hint: `${LIKELY_CLIENTS}. Stop that client, or share one connection through \`scamp serve\`.`,
  backoff: { minDelayMs: 15_000, maxDelayMs: 60_000 },
};

const PREVIOUS_CONNECTION: Failure = {
  reason: 'the firmware has not yet closed the previous connection',
  hint: `The next attempt follows its null timeout, in ${STALE_CONNECTION_MS / 1000} s.`,
  backoff: NO_RESPONSE.backoff,
};

/** The state of the link before a connection attempt. */
export type AttemptKind = 'first' | 'after-connection' | 'after-failure';

export interface RssiTarget extends Address {
  readonly version: PacketizerVersion;
}

/**
 * A client's RSSI connection. Each has its own socket, so it never receives late datagrams of the previous connection.
 */
export class RssiClientConnection implements SocketConnection {
  readonly timeoutReason = NO_RESPONSE.reason;
  connection: FrameConnection | undefined;
  private readonly socket: Socket;
  private readonly sequence = Math.floor(Math.random() * 256);
  /**
   * The failure to report for this attempt. Undefined once connected, and after a socket error, which indicates that no
   * firmware received the SYN.
   */
  private failure: Failure | undefined = NO_RESPONSE;
  private cancelRetransmit: Cancel | undefined;
  private isDisconnected = false;

  constructor(target: RssiTarget, kind: AttemptKind, clock: Clock, onFrame: FrameSink, events: ConnectionEvents) {
    const transmitDatagram = (datagram: Uint8Array): void => this.socket.send(datagram);
    const parameters = { ...LOCAL_PARAMETERS, connectionId: Math.floor(Math.random() * 2 ** 32) };
    const syn = encodeSegment({ flags: Flag.syn, sequence: this.sequence, ack: 0, parameters });
    const sendSyn = (): void => {
      transmitDatagram(syn);
      if (kind === 'first') this.cancelRetransmit = clock.after(SYN_RETRANSMIT_MS, () => transmitDatagram(syn));
    };
    const reportFailure = (reason: string, failure?: Failure): void => {
      if (this.isDisconnected) return;
      this.failure = failure;
      events.onLost(reason);
    };
    const openConnection = (response: Segment): void => {
      const negotiated = negotiateParameters(response.parameters!);
      if (!negotiated) return reportFailure("the peer's SYN has invalid connection parameters");
      this.cancelRetransmit?.();
      this.failure = undefined;
      const handshake: Handshake = {
        role: 'client',
        parameters: negotiated,
        localSequence: this.sequence,
        remoteSequence: response.sequence,
        remoteAck: response.ack,
      };
      this.connection = new FrameConnection(clock, handshake, target.version, {
        transmitDatagram,
        onFrame,
        onLost: reportFailure,
      });
      this.connection.rssi.acknowledge();
      events.onConnected();
    };
    this.socket = createUdpSocket(target.host);
    this.socket.on('error', (error) => queueMicrotask(() => reportFailure(formatSocketError(error))));
    this.socket.on('connect', () => this.isDisconnected || sendSyn());
    this.socket.on('message', (datagram) => {
      const segment = this.isDisconnected ? undefined : decodeSegment(datagram);
      if (!segment) return;
      if (this.connection) this.connection.rssi.receive(segment);
      else if (segment.parameters && segment.flags & Flag.ack) openConnection(segment);
      else if (!(segment.flags & Flag.reset)) {
        // The local SYN has diverted a segment of an open connection.
        const failure = kind === 'after-connection' ? PREVIOUS_CONNECTION : OTHER_CLIENT;
        reportFailure(failure.reason, failure);
      }
    });
    this.socket.connect(target.port, target.host);
  }

  get hint(): string | undefined {
    return this.failure?.hint;
  }

  get backoff(): Backoff | undefined {
    return this.failure?.backoff;
  }

  async flush(): Promise<void> {
    await this.connection?.flush();
  }

  disconnect(): void {
    if (this.isDisconnected) return;
    this.isDisconnected = true;
    this.cancelRetransmit?.();
    this.connection?.close();
    this.socket.close();
  }
}
