// The ABI between the datadev driver and a 64-bit process. The ioctl numbers have no _IO encoding.
import { FRAME_TRANSPORT_ERROR } from '../link.ts';

export const API_VERSION = 6;

export const Ioctl = {
  bufferSize: 0x1002,
  /** Returns buffers to the driver by index. Bits 31:16 of the ioctl number hold the index count. */
  returnIndexes: 0x1005,
  claim: 0x1008,
  version: 0x1009,
  writeRegister: 0x100a,
  readRegister: 0x100b,
  receiveCount: 0x100c,
  transmitCount: 0x100d,
  /** Counts the receive buffers held by the hardware. The driver iterates over every receive buffer. */
  receiveInHardware: 0x1015,
} as const;

export const CLAIM_MASK_BYTES = 512;

/** Struct field offsets, in 32-bit words. `data` and `address` are two words wide. */
export const ReadStruct = { data: 0, flags: 3, index: 4, error: 5, capacity: 6, length: 8, words: 10 } as const;
export const WriteStruct = { data: 0, destination: 2, flags: 3, length: 5, words: 8 } as const;
export const RegisterStruct = { address: 0, value: 2, words: 4 } as const;

/** Buffer flag: the frame continues in the next buffer. */
export const CONTINUES = 0x1_0000;
/** Buffer flag: the firmware timed out before the end of the frame. */
const TIMED_OUT = 0x2_0000;

/** Converts the driver's `flags` and `error` fields of a buffer to `FrameBatch.flags`. */
export function convertToFrameFlags(flags: number, error: number): number {
  return (flags & 0xffff) | (error !== 0 || flags & TIMED_OUT ? FRAME_TRANSPORT_ERROR : 0);
}

/** Layout of the card's DMA buffer pool. Transmit buffers have the lowest indexes. */
export interface Geometry {
  readonly bufferBytes: number;
  readonly transmitCount: number;
  readonly receiveCount: number;
}

export interface Destination {
  readonly lane: number;
  readonly channel: number;
}

export function encodeDestination({ lane, channel }: Destination): number {
  return 256 * lane + channel;
}
