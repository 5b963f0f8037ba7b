// The 64 big-endian bytes that the absolute encoder's PLC sends for each trigger.

/** The detector's default name in XTC2. */
export const ABSOLUTE_DETECTOR_NAME = 'encoder';
const PACKET_BYTES = 64;
/**
 * Supported major versions. The RIX monochromator's PLC sends 2; the DAQ's test packet has the same layout and sends 3.
 */
export const MAJOR_VERSIONS: readonly number[] = [2, 3];

export interface Packet {
  /** The frame counter, which wraps at 2^16. */
  readonly frameCount: number;
  readonly majorVersion: number;
  /** The unsigned encoder count. The position is value * scale / scaleDenominator. */
  readonly value: number;
  readonly timing: number;
  readonly scale: number;
  readonly scaleDenominator: number;
  /** The low byte of the motion stage's error id. `value` is populated even if it is nonzero. */
  readonly error: number;
  readonly mode: number;
}

const OFFSETS = {
  version: 4,
  hardwareId: 8,
  channelMask: 25,
  value: 32,
  timing: 36,
  scale: 40,
  error: 60,
  mode: 61,
  denominator: 62,
};

/** Returns undefined for a datagram of any other size or version. */
export function decodePacket(bytes: Buffer): Packet | undefined {
  if (bytes.length !== PACKET_BYTES || !MAJOR_VERSIONS.includes(bytes.readUInt16BE(OFFSETS.version))) return undefined;
  return {
    frameCount: bytes.readUInt16BE(0),
    majorVersion: bytes.readUInt16BE(OFFSETS.version),
    value: bytes.readUInt32BE(OFFSETS.value),
    timing: bytes.readUInt32BE(OFFSETS.timing),
    scale: bytes.readUInt16BE(OFFSETS.scale),
    scaleDenominator: bytes.readUInt16BE(OFFSETS.denominator),
    error: bytes[OFFSETS.error],
    mode: bytes[OFFSETS.mode],
  };
}

export function encodePacket(packet: Packet, hardwareId = ''): Buffer {
  const bytes = Buffer.alloc(PACKET_BYTES);
  bytes.writeUInt16BE(packet.frameCount, 0);
  bytes.writeUInt16BE(packet.majorVersion, OFFSETS.version);
  bytes.write(hardwareId, OFFSETS.hardwareId, 15);
  bytes[OFFSETS.channelMask] = 1;
  bytes.writeUInt32BE(packet.value, OFFSETS.value);
  bytes.writeUInt32BE(packet.timing, OFFSETS.timing);
  bytes.writeUInt16BE(packet.scale, OFFSETS.scale);
  bytes[OFFSETS.error] = packet.error;
  bytes[OFFSETS.mode] = packet.mode;
  bytes.writeUInt16BE(packet.scaleDenominator, OFFSETS.denominator);
  return bytes;
}
