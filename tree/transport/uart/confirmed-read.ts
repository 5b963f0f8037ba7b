// The UART protocol has no checksum, so a read is repeated until one sample is consistent with the other samples.
import { MismatchError } from '../../base/errors.ts';
import type { BitRange } from '../link.ts';

/**
 * Minimum sample count for range-based confirmation. With fewer samples, a corrupted value could lie between a second
 * corrupted value and the only correct one.
 */
const MIN_SAMPLES_TO_BRACKET = 4;
const MAX_SAMPLES = 8;
/**
 * Maximum width of a field that is sampled as one unit. A wider field is confirmed word by word, because the
 * probability of corruption increases with the sample length.
 */
const MAX_JOINED_BITS = 64;

/** Adjacent words that are sampled together: a single word, or all words of a volatile numeric field. */
export interface WordGroup {
  readonly index: number;
  count: number;
  /** The ranges cover every bit of the group. `start` is relative to the group's first word. */
  readonly ranges: BitRange[];
}

/** Partitions the `wordCount` words of a read into groups, according to the bit ranges in `fields`. */
export function groupWords(wordCount: number, fields: readonly BitRange[]): WordGroup[] {
  const fieldsByWord = Array.from({ length: wordCount }, (): BitRange[] => []);
  for (const field of fields) {
    const end = Math.min(wordCount, Math.ceil((field.start + field.bits) / 32));
    for (let index = Math.max(0, field.start >> 5); index < end; index++) fieldsByWord[index].push(field);
  }
  const groups: WordGroup[] = [];
  for (const [index, wordFields] of fieldsByWord.entries()) {
    const isContinued = wordFields.some(
      ({ start, bits, isVolatile }) => isVolatile && bits <= MAX_JOINED_BITS && start < 32 * index,
    );
    if (isContinued && index > 0) groups[groups.length - 1].count++;
    else groups.push({ index, count: 1, ranges: [] });
  }
  for (const { index, count, ranges } of groups) {
    const groupFields = [...new Set(fieldsByWord.slice(index, index + count).flat())];
    let coveredEnd = 0;
    // Bits that the map omits may hold a counter.
    const addUnmappedRange = (end: number): void => {
      if (end > coveredEnd) ranges.push({ start: coveredEnd, bits: end - coveredEnd, isVolatile: true });
    };
    for (const field of groupFields.sort((a, b) => a.start - b.start)) {
      const start = Math.max(0, field.start - 32 * index);
      const end = Math.min(32 * count, field.start + field.bits - 32 * index);
      addUnmappedRange(start);
      ranges.push({ start, bits: end - start, isVolatile: field.isVolatile });
      coveredEnd = Math.max(coveredEnd, end);
    }
    addUnmappedRange(32 * count);
  }
  return groups;
}

/** Whether `value` is between two of `others`, modulo 2^`bits`, so that a wraparound or a sign change is continuous. */
function isBetweenSamples(value: bigint, others: readonly bigint[], bits: number): boolean {
  const offsets = others.map((other) => BigInt.asIntN(bits, other - value));
  const halfRange = 1n << BigInt(bits - 1);
  return offsets.some((low) => low < 0n && offsets.some((high) => high > 0n && high - low < halfRange));
}

/** The number of ranges in which no other sample equals `samples[index]`. Infinity if one of them is not confirmed. */
function countInexactRanges(samples: readonly bigint[], index: number, ranges: readonly BitRange[]): number {
  let inexactCount = 0;
  for (const { start, bits, isVolatile } of ranges) {
    const others = samples.map((sample) => BigInt.asUintN(bits, sample >> BigInt(start)));
    const [value] = others.splice(index, 1);
    if (others.includes(value)) continue;
    if (!isVolatile || samples.length < MIN_SAMPLES_TO_BRACKET || !isBetweenSamples(value, others, bits))
      return Infinity;
    inexactCount++;
  }
  return inexactCount;
}

/**
 * Returns a sample in which each bit range equals that of another sample or, if volatile, lies between those of two
 * other samples. With one corrupted reply, a counter's result is therefore still a value that it held during the call.
 */
export async function readConfirmedSample(
  readSample: () => Promise<bigint>,
  ranges: readonly BitRange[],
): Promise<bigint> {
  const samples = [await readSample()];
  while (samples.length < MAX_SAMPLES) {
    samples.push(await readSample());
    const inexactCounts = samples.map((_, index) => countInexactRanges(samples, index, ranges));
    const minCount = Math.min(...inexactCounts);
    if (minCount < Infinity) return samples[inexactCounts.lastIndexOf(minCount)];
  }
  throw new MismatchError(
    `${MAX_SAMPLES} reads over the UART did not confirm each other: ` +
      `${samples.map((sample) => `0x${sample.toString(16)}`).join(', ')}. Check the cable and the baud rate. ` +
      'If the firmware changes a writable field of this word, declare it volatile in the map.',
  );
}
