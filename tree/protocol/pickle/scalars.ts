/** The byte representations of Python's str (UTF-8 that permits lone surrogates) and int (little-endian two's complement). */
import { isUtf8 } from 'node:buffer';
import { InputError } from '../../base/errors.ts';

export function decodeText(buffer: Buffer, start: number, end: number): string {
  const text = buffer.toString('utf8', start, end);
  if (!text.includes('\ufffd')) return text;
  const bytes = buffer.subarray(start, end);
  return isUtf8(bytes) ? text : decodeTextWithSurrogates(bytes, start);
}

function isSurrogateAt(bytes: Buffer, index: number): boolean {
  return bytes[index] === 0xed && (bytes[index + 1] & 0xe0) === 0xa0 && (bytes[index + 2] & 0xc0) === 0x80;
}

function decodeTextWithSurrogates(bytes: Buffer, messageOffset: number): string {
  // Lead byte 0xee makes each surrogate a valid character of the same length, 0x1000 higher.
  const validBytes = Buffer.from(bytes);
  for (let index = 0; index < bytes.length; index++) if (isSurrogateAt(bytes, index)) validBytes[index] = 0xee;
  if (!isUtf8(validBytes)) throw new InputError(`Invalid pickle: the string at byte ${messageOffset} is not UTF-8.`);
  const utf16 = Buffer.from(validBytes.toString(), 'utf16le');
  let unitIndex = 0;
  for (let index = 0; index < bytes.length; index++) {
    if (isSurrogateAt(bytes, index)) utf16[2 * unitIndex + 1] -= 0x10;
    if ((bytes[index] & 0xc0) !== 0x80) unitIndex += bytes[index] >= 0xf0 ? 2 : 1;
  }
  return utf16.toString('utf16le');
}

export function encodeText(text: string): Buffer {
  const bytes = Buffer.from(text);
  if (text.isWellFormed()) return bytes;
  // Buffer.from wrote U+FFFD for each lone surrogate. Both have 3 bytes, so it is overwritten in place.
  let offset = 0;
  for (const character of text) {
    if (!character.isWellFormed()) {
      const code = character.charCodeAt(0);
      bytes.set([0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f)], offset);
    }
    offset += Buffer.byteLength(character);
  }
  return bytes;
}

export function decodeInteger(buffer: Buffer, start: number, end: number): bigint {
  const length = end - start;
  if (length === 0) return 0n;
  if (length <= 6) return BigInt(buffer.readIntLE(start, length));
  const digits = Buffer.from(buffer.subarray(start, end)).reverse().toString('hex');
  return BigInt.asIntN(8 * length, BigInt(`0x${digits}`));
}

/** Returns the shortest representation of `value` that includes its sign bit. */
export function encodeInteger(value: bigint): Buffer {
  const magnitude = value < 0n ? ~value : value;
  const length = Math.ceil((magnitude << 1n).toString(16).length / 2);
  const digits = BigInt.asUintN(8 * length, value).toString(16);
  return Buffer.from(digits.padStart(2 * length, '0'), 'hex').reverse();
}
