// The messages of Rogue's two TCP bridges. Integers are little-endian.
import { FRAME_TRANSPORT_ERROR } from './frame-flags.ts';
import type { Message } from './zmtp.ts';

/** Rogue's code for a frame that ended with an error. */
const FRAME_ERROR = 0x80;
const ZERO = Uint8Array.of(0);

/** Encodes a stream message: user bytes, channel (always 0, as each channel has a separate port), error and payload. */
export function encodeFrame(frame: Uint8Array, flags: number): Uint8Array[] {
  const error = flags & FRAME_TRANSPORT_ERROR ? Uint8Array.of(FRAME_ERROR) : ZERO;
  return [Uint8Array.of(flags, flags >>> 8), ZERO, error, frame];
}

/** Returns the flags of the frame in `message[3]`, or undefined if `message` is not a valid stream message. */
export function decodeFrameFlags(message: Message): number | undefined {
  if (message.length !== 4) return undefined;
  const [userBytes, channel, error] = message;
  if (userBytes.length !== 2 || channel.length !== 1 || error.length !== 1) return undefined;
  return userBytes[0] | (userBytes[1] << 8) | (error[0] ? FRAME_TRANSPORT_ERROR : 0);
}

export const Access = { read: 1, write: 2, postedWrite: 3, verify: 4, probe: 0xffff_fffe } as const;

export interface MemoryRequest {
  readonly id: number;
  readonly address: number;
  readonly sizeBytes: number;
  readonly access: number;
  /** The write payload. */
  readonly data?: Uint8Array;
}

export interface MemoryReply extends MemoryRequest {
  readonly data: Uint8Array;
  /** Error text of a failed request, or undefined on success. */
  readonly failure: string | undefined;
}

const MAX_RESULT_BYTES = 999;
/** surf's bridge for HDL simulators sends the AXI response as a word, where Rogue sends text. */
const AXI_RESULTS = new Map([
  ['\0\0\0\0', 'OK'],
  ['\x02\0\0\0', 'SLVERR'],
  ['\x03\0\0\0', 'DECERR'],
]);

export const isWrite = (access: number): boolean => access === Access.write || access === Access.postedWrite;

export function encodeMemoryRequest({ id, address, sizeBytes, access, data }: MemoryRequest): Buffer[] {
  const header = Buffer.allocUnsafe(20);
  header.writeUInt32LE(id, 0);
  header.writeUInt32LE(address % 2 ** 32, 4);
  header.writeUInt32LE(Math.floor(address / 2 ** 32), 8);
  header.writeUInt32LE(sizeBytes, 12);
  header.writeUInt32LE(access, 16);
  const parts = [header.subarray(0, 4), header.subarray(4, 12), header.subarray(12, 16), header.subarray(16)];
  return data ? [...parts, Buffer.from(data)] : parts;
}

function decodeHeader(message: Message): MemoryRequest | undefined {
  const [id, address, size, access, data] = message;
  if (id.length !== 4 || address.length !== 8 || size.length !== 4 || access.length !== 4) return undefined;
  return {
    id: id.readUInt32LE(),
    address: address.readUInt32LE() + 2 ** 32 * address.readUInt32LE(4),
    sizeBytes: size.readUInt32LE(),
    access: access.readUInt32LE(),
    data,
  };
}

/** Returns undefined for a malformed request. */
export function decodeMemoryRequest(message: Message): MemoryRequest | undefined {
  const request = message.length === 4 || message.length === 5 ? decodeHeader(message) : undefined;
  return request && isWrite(request.access) && request.data?.length !== request.sizeBytes ? undefined : request;
}

export function encodeMemoryReply(request: Message, data: Uint8Array, failure?: string): Uint8Array[] {
  return [...request.slice(0, 4), data, Buffer.from(failure ?? 'OK').subarray(0, MAX_RESULT_BYTES)];
}

export function decodeMemoryReply(message: Message): MemoryReply | undefined {
  const header = message.length === 6 && message[5].length <= MAX_RESULT_BYTES ? decodeHeader(message) : undefined;
  if (!header) return undefined;
  const text = message[5].toString();
  const result = AXI_RESULTS.get(text) ?? text;
  return { ...header, data: message[4], failure: result === 'OK' || result === '' ? undefined : result };
}

/** Whether `reply`, which has the id of `request`, is a complete and matching reply. */
export function isReplyTo(reply: MemoryReply, request: MemoryRequest): boolean {
  const { address, sizeBytes, access } = request;
  if (reply.address !== address || reply.sizeBytes !== sizeBytes || reply.access !== access) return false;
  return reply.failure !== undefined || isWrite(access) || reply.data.length === sizeBytes;
}

/** Copies bytes into 32-bit words. A view is not possible, because a message part can start at an unaligned offset. */
export const toWords = (data: Uint8Array): Uint32Array => new Uint32Array(new Uint8Array(data).buffer);

export const convertWordsToBytes = (words: Uint32Array): Uint8Array =>
  new Uint8Array(words.buffer, words.byteOffset, words.byteLength);

/**
 * Returns a channel's first TCP port. Simulations assign two ports per channel, from `firstPort` for lane 0, channel 0.
 */
export const getChannelPort = (firstPort: number, channel: number, lane: number, laneStride = 512): number =>
  firstPort + laneStride * lane + 2 * channel;

/** The offset from a memory bridge's port to the first stream port. */
export const STREAM_PORT_OFFSET = 2;
