// EPICS Channel Access: a big-endian header, and a payload padded to 8 bytes.

export const MINOR_VERSION = 13;
const MAX_PAYLOAD_BYTES = 8 << 20;
const HEADER_BYTES = 16;
const EXTENDED = 0xffff;
const MAX_SHORT_PAYLOAD_BYTES = 16_368;

export const Op = {
  version: 0,
  eventAdd: 1,
  eventCancel: 2,
  write: 4,
  search: 6,
  eventsOff: 8,
  eventsOn: 9,
  error: 11,
  clearChannel: 12,
  beacon: 13,
  notFound: 14,
  readNotify: 15,
  createChannel: 18,
  writeNotify: 19,
  clientName: 20,
  hostName: 21,
  accessRights: 22,
  echo: 23,
  createFailed: 26,
  serverDisconnect: 27,
} as const;

export const Status = {
  normal: 1,
  tooLarge: 72,
  badType: 114,
  getFailed: 152,
  putFailed: 160,
  badCount: 176,
  noWriteAccess: 376,
  badChannel: 410,
} as const;
export const Mask = { value: 1, archive: 2, alarm: 4 } as const;

export interface Message {
  readonly op: number;
  readonly type: number;
  readonly count: number;
  readonly p1: number;
  readonly p2: number;
  readonly payload: Buffer;
}

const EMPTY_PAYLOAD = Buffer.alloc(0);

export function encodeMessage({
  op,
  type = 0,
  count = 0,
  p1 = 0,
  p2 = 0,
  payload = EMPTY_PAYLOAD,
}: Partial<Message> & Pick<Message, 'op'>): Buffer {
  const size = (payload.length + 7) & ~7;
  const isExtended = size > MAX_SHORT_PAYLOAD_BYTES || count >= EXTENDED;
  const bytes = Buffer.alloc(HEADER_BYTES + (isExtended ? 8 : 0) + size);
  [op, isExtended ? EXTENDED : size, type, isExtended ? 0 : count].forEach((halfword, index) =>
    bytes.writeUInt16BE(halfword, 2 * index),
  );
  [p1, p2, ...(isExtended ? [size, count] : [])].forEach((word, index) => bytes.writeUInt32BE(word, 8 + 4 * index));
  bytes.set(payload, bytes.length - size);
  return bytes;
}

export const encodeText = (text: string): Buffer => Buffer.from(`${text}\0`);
export const decodeText = (bytes: Buffer): string => bytes.toString().split('\0', 1)[0];

/** Splits a stream, or a datagram, into messages. */
export class MessageReader {
  private chunks: Buffer[] = [];
  private size = 0;
  private requiredBytes = HEADER_BYTES;

  /** Returns the messages that `chunk` completes, or undefined if a payload size is invalid. */
  read(chunk: Buffer): Message[] | undefined {
    this.chunks.push(chunk);
    if ((this.size += chunk.length) < this.requiredBytes) return [];
    const messages: Message[] = [];
    let bytes = Buffer.concat(this.chunks);
    while (bytes.length >= (this.requiredBytes = HEADER_BYTES)) {
      const isExtended = bytes.readUInt16BE(2) === EXTENDED;
      const start = (this.requiredBytes += isExtended ? 8 : 0);
      if (bytes.length < start) break;
      const size = isExtended ? bytes.readUInt32BE(16) : bytes.readUInt16BE(2);
      if (size % 8 !== 0 || size > MAX_PAYLOAD_BYTES) return undefined;
      if (bytes.length < (this.requiredBytes += size)) break;
      messages.push({
        op: bytes.readUInt16BE(0),
        type: bytes.readUInt16BE(4),
        count: isExtended ? bytes.readUInt32BE(20) : bytes.readUInt16BE(6),
        p1: bytes.readUInt32BE(8),
        p2: bytes.readUInt32BE(12),
        payload: bytes.subarray(start, start + size),
      });
      bytes = bytes.subarray(start + size);
    }
    this.chunks = [bytes];
    this.size = bytes.length;
    return messages;
  }
}
