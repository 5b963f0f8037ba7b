// Codec for the 48-bit partition word that each readout group sends in each bucket. The word is represented as two
// integers: `count` (bits 39:16) and `info` (word bits 15:0 in bits 15:0, and word bits 47:40 in bits 23:16).

export const GROUP_COUNT = 8;
export const COUNT_MASK = 0xff_ffff;

const WORD_ACCEPT = 0x1;
export const WORD_RAW = 0x40;
export const WORD_REJECT = 0x80;
export const WORD_L1_EXPECT = 0x100;
export const WORD_L1_ACCEPT = 0x200;
/** Word-type flag: set in an event word, and clear in a message word. */
export const WORD_EVENT = 0x8000;
/** SlowUpdateAndL1 flag: bit 40 of the partition word. */
export const WORD_MERGED = 0x1_0000;

export const ACCEPT_FLAGS = WORD_ACCEPT | WORD_L1_EXPECT | WORD_L1_ACCEPT;

/** Encodes the `info` of an event word. The tag is the low 5 bits of the count, and is stored in two fields. */
export function encodeEventInfo(flags: number, count: number): number {
  return WORD_EVENT | flags | ((count & 31) * 0x402);
}

export function encodeMessageInfo(header: number, count: number): number {
  return (header << 8) | ((count & 31) << 1);
}

export function isAccept(info: number): boolean {
  return (info & (WORD_EVENT | WORD_ACCEPT)) === (WORD_EVENT | WORD_ACCEPT);
}

/** Returns the message header in `info`, or -1 for an event word. */
export function getMessageHeader(info: number): number {
  return info & WORD_EVENT ? -1 : (info >> 8) & 0x7f;
}

export function composePartitionWord(info: number, count: number): number {
  return (info >> 16) * 2 ** 40 + count * 2 ** 16 + (info & 0xffff);
}
