// surf's packetizers, which split frames into packets of at most one RSSI segment, each with the frame's destination.
import { crc32 } from 'node:zlib';
import { FRAME_START, FRAME_TRANSPORT_ERROR } from './frame-flags.ts';

export type PacketizerVersion = 1 | 2;

/** Maximum frame size. It also limits the total size of one connection's partial frames. */
export const MAX_FRAME_BYTES = 16 << 20;
const HEADER_BYTES = 8;
const TAIL_BYTES = { 1: 1, 2: 8 } as const;
const CrcMode = { none: 0, data: 1, full: 2 } as const;

export class Packetizer {
  private readonly version: PacketizerVersion;
  private readonly dataBytes: number;
  private frameNumber = 0;

  constructor(version: PacketizerVersion, packetBytes: number) {
    this.version = version;
    this.dataBytes = (packetBytes - HEADER_BYTES - TAIL_BYTES[version]) & ~7;
  }

  /** Splits a frame into packets, copying the data. An empty frame produces no packets. */
  split(frame: Uint8Array, dest: number, flags: number): Buffer[] {
    const packets: Buffer[] = [];
    const firstUser = (flags | FRAME_START) & 0xff;
    const lastUser = ((flags >>> 8) & 0xff) | (flags & FRAME_TRANSPORT_ERROR ? 1 : 0);
    let crc = 0;
    for (let offset = 0; offset < frame.length; offset += this.dataBytes) {
      const data = frame.subarray(offset, offset + this.dataBytes);
      const isLast = offset + data.length === frame.length;
      const packetNumber = packets.length;
      const tailOffset = HEADER_BYTES + (this.version === 1 ? data.length : (data.length + 7) & ~7);
      const packet = Buffer.allocUnsafe(tailOffset + TAIL_BYTES[this.version]).fill(0);
      packet.set(data, HEADER_BYTES);
      if (this.version === 1) {
        packet.set([
          this.frameNumber << 4,
          this.frameNumber >>> 4,
          packetNumber,
          packetNumber >>> 8,
          packetNumber >>> 16,
          dest,
        ]);
        packet[7] = firstUser;
        packet[tailOffset] = (isLast ? 0x80 : 0) | (lastUser & 0x7f);
      } else {
        packet.set([
          (CrcMode.full << 4) | 2,
          firstUser,
          dest,
          0,
          packetNumber,
          packetNumber >>> 8,
          0,
          packetNumber === 0 ? 0x80 : 0,
        ]);
        packet.set([lastUser, isLast ? 1 : 0, data.length % 8 || 8], tailOffset);
        packet.writeUInt32BE((crc = crc32(packet.subarray(0, -4), crc)), tailOffset + 4);
      }
      packets.push(packet);
    }
    this.frameNumber = (this.frameNumber + 1) & 0xfff;
    return packets;
  }
}

interface Packet {
  readonly dest: number;
  /** Frame sequence number. Only version 1 packets carry it. */
  readonly frameNumber: number;
  readonly packetNumber: number;
  readonly isFirst: boolean;
  readonly isLast: boolean;
  readonly firstUser: number;
  readonly lastUser: number;
  readonly data: Buffer;
}

function decodeVersion1(bytes: Buffer): Packet | undefined {
  if (bytes.length < 10 || (bytes[0] & 0xf) !== 0) return undefined;
  const packetNumber = bytes.readUIntLE(2, 3);
  const tail = bytes[bytes.length - 1];
  return {
    dest: bytes[5],
    frameNumber: bytes.readUInt16LE(0) >>> 4,
    packetNumber,
    isFirst: packetNumber === 0,
    isLast: tail >= 0x80,
    firstUser: bytes[7],
    lastUser: tail & 0x7f,
    data: bytes.subarray(HEADER_BYTES, -1),
  };
}

function decodeVersion2(bytes: Buffer): Packet | undefined {
  if (bytes.length < 24 || bytes.length % 8 !== 0 || (bytes[0] & 0xf) !== 2) return undefined;
  const tailOffset = bytes.length - 8;
  const lastWordBytes = bytes[tailOffset + 2];
  if (lastWordBytes > 8) return undefined;
  return {
    dest: bytes[2],
    frameNumber: 0,
    packetNumber: bytes.readUInt16LE(4),
    isFirst: bytes[7] >= 0x80,
    isLast: (bytes[tailOffset + 1] & 1) !== 0,
    firstUser: bytes[1],
    lastUser: bytes[tailOffset],
    data: bytes.subarray(HEADER_BYTES, tailOffset - 8 + lastWordBytes),
  };
}

/** Computes the expected CRC of a version 2 packet, continuing from `previousCrc`. */
function computeCrc(bytes: Buffer, previousCrc: number): number {
  const mode = bytes[0] >>> 4;
  if (mode === CrcMode.none) return 0;
  return crc32(mode === CrcMode.data ? bytes.subarray(HEADER_BYTES, -8) : bytes.subarray(0, -4), previousCrc);
}

interface PartialFrame {
  readonly first: Packet;
  readonly chunks: Buffer[];
  crc: number;
}

export type FrameSink = (frame: Uint8Array, dest: number, flags: number) => void;

/** Reassembles frames. A frame with a sequence gap or a CRC error is emitted truncated, with FRAME_TRANSPORT_ERROR. */
export class Depacketizer {
  private readonly version: PacketizerVersion;
  private readonly sink: FrameSink;
  private readonly partialFrames = new Map<number, PartialFrame>();
  private bufferedBytes = 0;

  constructor(version: PacketizerVersion, sink: FrameSink) {
    this.version = version;
    this.sink = sink;
  }

  /** Processes one packet. Returns false if `payload` is not a valid packet of this packetizer version. */
  receivePacket(payload: Uint8Array): boolean {
    const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
    const packet = this.version === 1 ? decodeVersion1(bytes) : decodeVersion2(bytes);
    if (!packet) return false;
    if (packet.isFirst) {
      this.emitFrame(packet.dest, FRAME_TRANSPORT_ERROR);
      this.partialFrames.set(packet.dest, { first: packet, chunks: [], crc: 0 });
    }
    const frame = this.partialFrames.get(packet.dest);
    if (!frame) return true;
    if (!this.isNextPacket(frame, packet, bytes) || this.bufferedBytes + packet.data.length > MAX_FRAME_BYTES) {
      this.emitFrame(packet.dest, FRAME_TRANSPORT_ERROR);
      return true;
    }
    frame.chunks.push(packet.data);
    this.bufferedBytes += packet.data.length;
    if (packet.isLast) this.emitFrame(packet.dest, packet.lastUser << 8);
    return true;
  }

  private isNextPacket(frame: PartialFrame, packet: Packet, bytes: Buffer): boolean {
    const count = frame.chunks.length;
    if (packet.data.length === 0 && !packet.isLast) return false;
    if (this.version === 1) return packet.packetNumber === count && packet.frameNumber === frame.first.frameNumber;
    frame.crc = computeCrc(bytes, frame.crc);
    return packet.packetNumber === (count & 0xffff) && frame.crc === bytes.readUInt32BE(bytes.length - 4);
  }

  private emitFrame(dest: number, flags: number): void {
    const frame = this.partialFrames.get(dest);
    if (!frame) return;
    this.partialFrames.delete(dest);
    const data = frame.chunks.length === 1 ? frame.chunks[0] : Buffer.concat(frame.chunks);
    this.bufferedBytes -= data.length;
    this.sink(data, dest, frame.first.firstUser | flags);
  }
}
