// The segments of RSSI, SLAC's reliable protocol over UDP. Each datagram holds one segment, with a big-endian header.

export const Flag = { syn: 0x80, ack: 0x40, reset: 0x10, null: 0x08, busy: 0x01 } as const;
export const HEADER_BYTES = 8;
const SYN_BYTES = 24;
/** SYN option bits: version 1, a bit that is always set, and checksum enable. */
const VERSION_BYTE = 0x1c;
/** Timeout unit as a negative decimal exponent: 3 selects 10^-3 s. */
const MILLISECONDS = 3;

/** The parameters that the SYN exchange negotiates. */
export interface ConnectionParameters {
  /** The maximum number of unacknowledged segments. */
  readonly window: number;
  /** The maximum segment size, including the header. */
  readonly segmentBytes: number;
  readonly retransmitMs: number;
  readonly ackMs: number;
  /** The connection closes if no segment arrives within this timeout. */
  readonly nullMs: number;
  readonly maxRetransmissions: number;
  /** Number of received segments after which an acknowledgment must be sent. */
  readonly maxCumulativeAcks: number;
  readonly connectionId: number;
}

export interface Segment {
  readonly flags: number;
  readonly sequence: number;
  readonly ack: number;
  /** Connection parameters, present only in a SYN segment. */
  readonly parameters?: ConnectionParameters;
  readonly payload?: Uint8Array;
}

function computeChecksum(header: Uint8Array, headerBytes: number): number {
  let sum = 0;
  for (let offset = 0; offset < headerBytes - 2; offset += 2) sum += (header[offset] << 8) | header[offset + 1];
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >>> 16);
  return sum ^ 0xffff;
}

export function encodeSegment({ flags, sequence, ack, parameters, payload }: Segment): Buffer {
  const headerBytes = parameters ? SYN_BYTES : HEADER_BYTES;
  const bytes = Buffer.allocUnsafe(headerBytes + (payload?.length ?? 0)).fill(0, 0, headerBytes);
  bytes.set([flags, headerBytes, sequence, ack]);
  if (parameters) {
    bytes.set([VERSION_BYTE, parameters.window], 4);
    bytes.writeUInt16BE(parameters.segmentBytes, 6);
    bytes.writeUInt16BE(parameters.retransmitMs, 8);
    bytes.writeUInt16BE(parameters.ackMs, 10);
    bytes.writeUInt16BE(parameters.nullMs, 12);
    bytes.set([parameters.maxRetransmissions, parameters.maxCumulativeAcks, 0, MILLISECONDS], 14);
    bytes.writeUInt32BE(parameters.connectionId, 18);
  }
  bytes.writeUInt16BE(computeChecksum(bytes, headerBytes), headerBytes - 2);
  if (payload) bytes.set(payload, headerBytes);
  return bytes;
}

/** Returns the segment, or undefined for a corrupted or non-RSSI datagram. The checksum covers only the header. */
export function decodeSegment(bytes: Buffer): Segment | undefined {
  const flags = bytes[0];
  const headerBytes = flags & Flag.syn ? SYN_BYTES : HEADER_BYTES;
  if (bytes.length < headerBytes || bytes[1] !== headerBytes) return undefined;
  if (bytes.readUInt16BE(headerBytes - 2) !== computeChecksum(bytes, headerBytes)) return undefined;
  return {
    flags,
    sequence: bytes[2],
    ack: bytes[3],
    parameters: flags & Flag.syn ? decodeParameters(bytes) : undefined,
    payload: bytes.length > headerBytes ? bytes.subarray(headerBytes) : undefined,
  };
}

function decodeParameters(bytes: Buffer): ConnectionParameters {
  const readMilliseconds = (offset: number): number =>
    Math.min(0xffff, Math.ceil(bytes.readUInt16BE(offset) * 10 ** (MILLISECONDS - bytes[17])));
  return {
    window: bytes[5],
    segmentBytes: bytes.readUInt16BE(6),
    retransmitMs: readMilliseconds(8),
    ackMs: readMilliseconds(10),
    nullMs: readMilliseconds(12),
    maxRetransmissions: bytes[14],
    maxCumulativeAcks: bytes[15],
    connectionId: bytes.readUInt32BE(18),
  };
}

/**
 * Rogue's parameters with longer timeouts (Rogue's are 0.3 s for retransmission and 1 s for keep-alive), so that a stall
 * of this process does not close the connection. The firmware uses the client's timers.
 */
export const LOCAL_PARAMETERS: ConnectionParameters = {
  window: 32,
  segmentBytes: 1464,
  retransmitMs: 20,
  ackMs: 5,
  nullMs: 3000,
  maxRetransmissions: 75,
  maxCumulativeAcks: 2,
  connectionId: 0,
};

/** Minimum segment size: the header plus a packet of one word. */
const MIN_SEGMENT_BYTES = 32;

/** Returns the `remote` timers with the smaller window and segment size, or undefined if `remote` is invalid. */
export function negotiateParameters(remote: ConnectionParameters): ConnectionParameters | undefined {
  const { window, segmentBytes, retransmitMs, nullMs } = remote;
  if (window < 1 || segmentBytes < MIN_SEGMENT_BYTES || retransmitMs < 1 || nullMs < 1) return undefined;
  return {
    ...remote,
    window: Math.min(window, LOCAL_PARAMETERS.window),
    segmentBytes: Math.min(segmentBytes, LOCAL_PARAMETERS.segmentBytes),
  };
}
