// Writes numbers as ASCII decimals, without allocation for integers. Each function returns the offset after its text.

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** The four ASCII digits of each number from 0 to 9999, as a little-endian word. */
const DIGIT_WORDS = Int32Array.from({ length: 10_000 }, (_, value) =>
  [1, 10, 100, 1000].reduce((word, divisor) => (word << 8) | (ZERO + (Math.floor(value / divisor) % 10)), 0),
);

/** Writes an integer from 0 to 9999. Overwrites up to 3 bytes after the text. */
function writeLeadingDigits(view: DataView, offset: number, value: number): number {
  const digitCount = value < 10 ? 1 : value < 100 ? 2 : value < 1000 ? 3 : 4;
  view.setInt32(offset, DIGIT_WORDS[value] >> (32 - 8 * digitCount), true);
  return offset + digitCount;
}

function writeEightDigits(view: DataView, offset: number, value: number): number {
  // Integer operands let V8 replace the division with a multiplication.
  const high = ((value | 0) / 10_000) | 0;
  view.setInt32(offset, DIGIT_WORDS[high], true);
  view.setInt32(offset + 4, DIGIT_WORDS[value - high * 10_000], true);
  return offset + 8;
}

/** Writes an integer from 0 to 2^53 - 1. */
function writeUnsigned(view: DataView, offset: number, value: number): number {
  if (value < 10_000) return writeLeadingDigits(view, offset, value | 0);
  if (value < 1e8) {
    const high = ((value | 0) / 10_000) | 0;
    const end = writeLeadingDigits(view, offset, high);
    view.setInt32(end, DIGIT_WORDS[(value | 0) - high * 10_000], true);
    return end + 4;
  }
  const high = Math.floor(value / 1e8);
  return writeEightDigits(view, writeUnsigned(view, offset, high), (value - high * 1e8) | 0);
}

export function writeAscii(view: DataView, offset: number, text: string): number {
  for (let index = 0; index < text.length; index++) view.setUint8(offset + index, text.charCodeAt(index));
  return offset + text.length;
}

/** Writes the shortest text that parses to `value`, or `nan`, `inf` or `-inf`. */
export function writeNumber(view: DataView, offset: number, value: number): number {
  if (Number.isNaN(value)) return writeAscii(view, offset, 'nan');
  if (value < 0) view.setUint8(offset++, MINUS);
  const magnitude = Math.abs(value);
  if (Number.isSafeInteger(magnitude)) return writeUnsigned(view, offset, magnitude);
  return writeAscii(view, offset, magnitude === Infinity ? 'inf' : String(magnitude));
}

/** Writes an unsigned 64-bit integer. Its two words are passed as int32, which V8 does not allocate on the heap. */
export function writeUint64(view: DataView, offset: number, highWord: number, lowWord: number): number {
  const high = highWord >>> 0;
  const low = lowWord >>> 0;
  if (high < 2 ** 21) return writeUnsigned(view, offset, high * 2 ** 32 + low);
  // The estimated quotient is off by at most 1. The remainder is exact, since it is computed modulo 2^32.
  let quotient = Math.floor((high * 2 ** 32 + low) * 1e-8);
  let remainder = (lowWord - Math.imul(quotient, 1e8)) | 0;
  if (remainder < 0) {
    quotient--;
    remainder += 1e8;
  } else if (remainder >= 1e8) {
    quotient++;
    remainder -= 1e8;
  }
  const leadingDigits = (quotient / 1e8) | 0;
  if (leadingDigits === 0) return writeEightDigits(view, writeUnsigned(view, offset, quotient), remainder);
  const end = writeLeadingDigits(view, offset, leadingDigits);
  return writeEightDigits(view, writeEightDigits(view, end, (quotient - leadingDigits * 1e8) | 0), remainder);
}

/** Writes a two's complement 64-bit integer, whose two words are passed as int32. */
export function writeInt64(view: DataView, offset: number, highWord: number, lowWord: number): number {
  if (highWord >= 0) return writeUint64(view, offset, highWord, lowWord);
  view.setUint8(offset, MINUS);
  return writeUint64(view, offset + 1, ~highWord + Number(lowWord === 0), -lowWord);
}

/** Writes a non-negative number of seconds with nine decimal places. */
export function writeDuration(view: DataView, offset: number, seconds: number): number {
  const integerPart = Math.floor(seconds);
  const nanoseconds = ((seconds - integerPart) * 1e9 + 0.5) | 0;
  const firstDigit = (nanoseconds / 1e8) | 0;
  const end = writeUnsigned(view, offset, integerPart);
  view.setUint8(end, POINT);
  view.setUint8(end + 1, ZERO + firstDigit);
  return writeEightDigits(view, end + 2, nanoseconds - firstDigit * 1e8);
}
