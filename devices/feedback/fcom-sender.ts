import type { Socket } from 'node:dgram';
import { once } from 'node:events';
import { InputError, UnavailableError } from '../../tree/base/errors.ts';
import { formatSystemError } from '../../tree/base/files.ts';
import { formatHexWord } from '../../tree/base/text.ts';
import * as fcom from '../../tree/protocol/fcom.ts';
import { createUdpSocket } from '../../tree/transport/udp/udp-socket.ts';
import { type FcomAddress, parseFcomAddress } from './fcom-address.ts';
import { Cell } from './network/data-area.ts';
import type { SentPulse } from './network/pulse-sender.ts';

const INVALID_STATUS = 0xffff;
/** The quality of a device that counts toward a complete pulse, but for which no blob is sent. */
export const OMITTED = 0xffff_ffff;

export interface FcomSignal {
  /** The device's index in the data area. */
  readonly index: number;
  readonly id: number;
  readonly type: fcom.ElementType;
}

export interface FcomOptions {
  /** The destination address: a unicast host or a multicast prefix. */
  readonly to: string;
  /** For multicast: the address of the interface to send from, and the maximum hop count. */
  readonly interface?: string;
  readonly ttl?: number;
}

/** Sends a pulse as FCOM datagrams of one group each, split at MAX_DATAGRAM_BYTES. A blob's status is its quality. */
export class FcomSender {
  datagrams = 0;
  failures = 0;
  private readonly socket: Socket;
  private readonly address: FcomAddress;
  private readonly groups = new Map<number, { host: string; signals: FcomSignal[] }>();
  private readonly ids = new Set<number>();
  private readonly header = {
    version: fcom.FCOM_VERSION,
    id: 0,
    res3: 0,
    tsHi: 0,
    tsLo: 0,
    status: 0,
    type: 'float' as fcom.ElementType,
  };
  private view = new DataView(new ArrayBuffer(0));
  private offset = 0;

  private constructor(socket: Socket, address: FcomAddress) {
    this.socket = socket.on('error', () => this.failures++);
    this.address = address;
  }

  static async open({ to, interface: interfaceAddress, ttl = 1 }: FcomOptions): Promise<FcomSender> {
    const address = parseFcomAddress(to);
    if (address.port === 0) throw new InputError(`The FCOM destination port must not be 0; received ${to}.`);
    const socket = createUdpSocket('');
    try {
      const listening = once(socket, 'listening');
      socket.bind(0, address.getHost(0).startsWith('127.') ? '127.0.0.1' : '0.0.0.0');
      await listening;
      socket.setMulticastTTL(ttl);
      if (interfaceAddress) socket.setMulticastInterface(interfaceAddress);
    } catch (error) {
      socket.close();
      throw new UnavailableError(`Cannot send FCOM: ${formatSystemError(error)}.`);
    }
    return new FcomSender(socket, address);
  }

  add(signal: FcomSignal): void {
    const gid = fcom.getGroupId(signal.id);
    fcom.checkId(signal.id);
    if (this.ids.has(signal.id)) throw new InputError(`Two devices have the FCOM id ${formatHexWord(signal.id)}.`);
    this.ids.add(signal.id);
    this.groups.getOrInsertComputed(gid, () => ({ host: this.address.getHost(gid), signals: [] })).signals.push(signal);
  }

  readonly send = (pulse: SentPulse): void => {
    const { header } = this;
    const { cells, values, elements } = pulse.area;
    for (const { host, signals } of this.groups.values()) {
      let start = this.beginDatagram();
      let blobCount = 0;
      for (const { index, id, type } of signals) {
        const row = pulse.rowOf(index);
        const cell = row * Cell.words;
        if (row < 0 || cells[cell + Cell.quality] === OMITTED) continue;
        const count = cells[cell + Cell.count];
        const size = fcom.getBlobSize(type, count);
        if (this.offset + size - start > fcom.MAX_DATAGRAM_BYTES) {
          this.sendDatagram(start, blobCount, host);
          start = this.beginDatagram();
          blobCount = 0;
          if (size > fcom.MAX_DATAGRAM_BYTES - fcom.MESSAGE_HEADER_BYTES) {
            this.failures++;
            continue;
          }
        }
        header.id = id;
        header.type = type;
        header.tsHi = cells[cell + Cell.seconds];
        header.tsLo = cells[cell + Cell.nanoseconds];
        header.status = cells[cell + Cell.quality];
        for (let element = 0; element < count; element++)
          if (!fcom.isRepresentable(type, values[row * elements + element])) header.status = INVALID_STATUS;
        this.offset = fcom.writeBlob(this.view, this.offset, header, values, row * elements, count);
        blobCount++;
      }
      this.sendDatagram(start, blobCount, host);
    }
  };

  async close(): Promise<void> {
    await once(this.socket.close(), 'close');
  }

  /** Starts a datagram and returns its start offset. The socket sends asynchronously, so the buffer is never reused. */
  private beginDatagram(): number {
    if (this.offset + fcom.MAX_DATAGRAM_BYTES > this.view.byteLength) {
      this.view = new DataView(Buffer.allocUnsafeSlow(1 << 18).buffer);
      this.offset = 0;
    }
    const start = this.offset;
    this.offset += fcom.MESSAGE_HEADER_BYTES;
    return start;
  }

  private sendDatagram(start: number, blobCount: number, host: string): void {
    if (blobCount === 0) return;
    fcom.writeMessageHeader(this.view, start, blobCount);
    this.datagrams++;
    this.socket.send(new Uint8Array(this.view.buffer, start, this.offset - start), this.address.port, host);
  }
}
