// SRPv3, SLAC's register protocol. A request is a five-word header and, for a write, the data. A reply repeats the
// header, carries the data, and ends with a footer. Words are little-endian.
import { InputError } from '../base/errors.ts';
import { formatHexWord } from '../base/text.ts';

export const SRP_VERSION = 3;
export const HEADER_BYTES = 20;
export const MAX_WORDS = 1024;
export const TIMEOUT_TICK_MS = 100;

export const Opcode = { read: 0, write: 1, postedWrite: 2, null: 3 } as const;
export type Opcode = (typeof Opcode)[keyof typeof Opcode];

export const Footer = {
  slaveError: 0x2,
  decodeError: 0x3,
  unalignedSize: 0x20,
  unalignedAddress: 0x40,
  wideAddress: 0x80,
  timeout: 0x100,
  endError: 0x200,
  framing: 0x400,
  version: 0x800,
  tooLarge: 0x1000,
  locked: 0x2000,
} as const;

/** Bits of a reply's first word that describe the firmware, and so need not match the request. */
const CAPABILITY_BITS = 0x3c00;

export interface SrpRequest {
  readonly opcode: Opcode;
  readonly id: number;
  readonly address: number;
  /** Bits 63:32 of the address. */
  readonly addressHigh?: number;
  readonly sizeBytes: number;
  /** The firmware's timeout per word, in ticks of 100 ms. 0 disables it. */
  readonly timeoutTicks: number;
  /** The write payload. */
  readonly words?: Uint32Array;
}

/** Reads a little-endian word. A frame can start at an unaligned offset of a batch, so a Uint32Array cannot view it. */
export function readWord(bytes: Uint8Array, offset: number): number {
  return (bytes[offset] | (bytes[offset + 1] << 8) | (bytes[offset + 2] << 16) | (bytes[offset + 3] << 24)) >>> 0;
}

function writeWord(bytes: Uint8Array, offset: number, word: number): void {
  bytes[offset] = word;
  bytes[offset + 1] = word >>> 8;
  bytes[offset + 2] = word >>> 16;
  bytes[offset + 3] = word >>> 24;
}

export function encodeRequest(request: SrpRequest): Uint8Array {
  const { address, sizeBytes, words } = request;
  if (address >>> 0 !== address || address % 4 !== 0) {
    throw new InputError(`An SRP address must be a 32-bit multiple of 4; received ${formatHexWord(address)}.`);
  }
  if (sizeBytes % 4 !== 0 || sizeBytes < 4 || sizeBytes > 4 * MAX_WORDS) {
    throw new InputError(`An SRP request size must be 1 to ${MAX_WORDS} 32-bit words; received ${sizeBytes} bytes.`);
  }
  const frame = Buffer.allocUnsafe(HEADER_BYTES + (words ? sizeBytes : 0));
  writeWord(frame, 0, SRP_VERSION | (request.opcode << 8) | (request.timeoutTicks << 24));
  writeWord(frame, 4, request.id);
  writeWord(frame, 8, address);
  writeWord(frame, 12, request.addressHigh ?? 0);
  writeWord(frame, 16, sizeBytes - 1);
  if (words)
    for (let index = 0; index < words.length; index++) writeWord(frame, HEADER_BYTES + 4 * index, words[index]);
  return frame;
}

/** Returns the request id in `reply`, or undefined if the frame is too short to be a reply. */
export function getReplyId(reply: Uint8Array): number | undefined {
  return reply.length < HEADER_BYTES + 4 ? undefined : readWord(reply, 4);
}

/** Returns the footer, the reply's last word. Its offset varies, because an error truncates or omits the data. */
export function getFooter(reply: Uint8Array): number {
  return readWord(reply, reply.length - 4);
}

export type ReplyStatus = 'ok' | 'header-mismatch' | 'bus-lockup' | 'bus-timeout' | 'status' | 'size-mismatch';

/** Validates a `reply` that has the id of `request`. */
export function validateReply(request: Uint8Array, reply: Uint8Array): ReplyStatus {
  if ((readWord(request, 0) ^ readWord(reply, 0)) & ~CAPABILITY_BITS) return 'header-mismatch';
  for (let offset = 4; offset < HEADER_BYTES; offset += 4) {
    if (readWord(request, offset) !== readWord(reply, offset)) return 'header-mismatch';
  }
  const footer = getFooter(reply);
  if (footer & Footer.locked) return 'bus-lockup';
  if (footer & Footer.timeout) return 'bus-timeout';
  if (footer !== 0) return 'status';
  const dataBytes = (request[1] & 3) === Opcode.null ? 0 : readWord(request, 16) + 1;
  return reply.length === HEADER_BYTES + dataBytes + 4 ? 'ok' : 'size-mismatch';
}

/** A copy of the data between header and footer. */
export function getReplyWords(reply: Uint8Array): Uint32Array {
  const words = new Uint32Array((reply.length - HEADER_BYTES - 4) >>> 2);
  for (let index = 0; index < words.length; index++) words[index] = readWord(reply, HEADER_BYTES + 4 * index);
  return words;
}
