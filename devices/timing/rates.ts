// Trigger rates by name, and the XPM's rate-select word for each.
import { InputError } from '../../tree/base/errors.ts';
import { parseFrequency } from '../../tree/base/quantity.ts';
import { quoteString } from '../../tree/base/text.ts';
import { BUCKETS_PER_SECOND } from './buckets.ts';
import { CONTROL_WORD_COUNT } from './event-header.ts';

/**
 * Order of the rate marker indices. The DAQ's XPMs use slowest-first. XpmMini, and any pattern generator that has not
 * been reprogrammed, uses fastest-first.
 */
export type Numbering = 'slowest-first' | 'fastest-first';

const FIXED_NAMES = ['1Hz', '10Hz', '100Hz', '1kHz', '10kHz', '71kHz', '929kHz'];
const FIXED_NOMINAL_HZ = [1, 10, 100, 1e3, 10e3, 71e3, 929e3];
const FIXED_DIVISORS = [910_000, 91_000, 9100, 910, 91, 13, 1];
const AC_DIVISORS = [120, 60, 12, 6, 2, 1];
const AC_HZ = 60;
export const TIMESLOTS = 6;
const EVENT_CODES = 16 * CONTROL_WORD_COUNT;

/** Values of the mode field, bits 15:14 of the rate-select word. */
export const RateMode = { fixed: 0, ac: 1, sequence: 2, copper: 3 } as const;
/** The destination-select word that selects every pulse, with or without beam. */
export const ANY_DESTINATION = 0x8000;

const orderMarkerValues = <T>(slowestFirst: readonly T[], numbering: Numbering): readonly T[] =>
  numbering === 'slowest-first' ? slowestFirst : slowestFirst.toReversed();

/** Returns the period of each fixed-rate marker in buckets, indexed by marker. */
export const getFixedDivisors = (numbering: Numbering): readonly number[] =>
  orderMarkerValues(FIXED_DIVISORS, numbering);
/** Returns the period of each AC marker in power-line cycles, indexed by marker. */
export const getAcDivisors = (numbering: Numbering): readonly number[] => orderMarkerValues(AC_DIVISORS, numbering);

export interface Rate {
  /** The canonical name, which `parseRate` accepts. */
  readonly name: string;
  /** The value of `l0RateSel`. */
  readonly word: number;
  /** Trigger frequency in Hz, or undefined for an event code. */
  readonly hz: number | undefined;
  /** Minimum number of buckets between two triggers. It is 1 for an event code, whose rate is unknown. */
  readonly spacing: number;
}

/** Parses `929kHz`, `100Hz`, `AC10Hz` (timeslot 1), `AC60Hz@2+5` (timeslots 2 and 5), `AC120Hz` or `code272`. */
export function parseRate(name: string, numbering: Numbering): Rate {
  const word = encodeRateWord(name.replaceAll(/\s/g, ''), numbering);
  const rate = word === undefined ? undefined : decodeRateWord(word, numbering);
  if (rate) return rate;
  const acNames = AC_DIVISORS.map((divisor) => `AC${AC_HZ / divisor}Hz`).join(', ');
  throw new InputError(
    `${quoteString(name)} is not a trigger rate. Use ${FIXED_NAMES.join(', ')}; ${acNames} or AC120Hz, ` +
      `with timeslots as in AC60Hz@2+5; or an event code from code0 to code${EVENT_CODES - 1}.`,
  );
}

function encodeRateWord(name: string, numbering: Numbering): number | undefined {
  const code = Number(/^code(\d+)$/i.exec(name)?.[1]);
  if (code < EVENT_CODES) return (RateMode.sequence << 14) | ((code >> 4) << 8) | (code & 15);
  const [, acFrequency, timeslots] = /^ac([^@]+)(?:@([1-6](?:\+[1-6])*))?$/i.exec(name) ?? [];
  const hertz = parseFrequency(acFrequency ?? name);
  if (!hertz) return undefined;
  if (acFrequency === undefined) {
    // The DAQ calls its fastest rate 1MHz.
    const marker = orderMarkerValues(FIXED_NOMINAL_HZ, numbering).indexOf(hertz === 1e6 ? 929e3 : hertz);
    return marker < 0 ? undefined : marker;
  }
  if (hertz === 2 * AC_HZ && !timeslots) return encodeRateWord('AC60Hz@1+4', numbering);
  const marker = getAcDivisors(numbering).indexOf(AC_HZ / hertz);
  if (marker < 0) return undefined;
  return (timeslots ?? '1').split('+').reduce((word, slot) => word | (4 << Number(slot)), (RateMode.ac << 14) | marker);
}

/** Decodes a rate-select word. Returns undefined if the word does not encode a named rate. */
export function decodeRateWord(word: number, numbering: Numbering): Rate | undefined {
  if (word >> 14 === RateMode.fixed) {
    const spacing = getFixedDivisors(numbering)[word & 15];
    const name = orderMarkerValues(FIXED_NAMES, numbering)[word & 15];
    return name ? { name, word, hz: BUCKETS_PER_SECOND / spacing, spacing } : undefined;
  }
  if (word >> 14 === RateMode.ac) {
    const divisor = getAcDivisors(numbering)[word & 7];
    const slots = [1, 2, 3, 4, 5, 6].filter((slot) => word & (4 << slot));
    if (!divisor || slots.length === 0) return undefined;
    const gaps = slots.map((slot, index) => (slots[index + 1] ?? slots[0] + TIMESLOTS * divisor) - slot);
    return {
      name: `AC${AC_HZ / divisor}Hz${slots.join() === '1' ? '' : `@${slots.join('+')}`}`,
      word,
      hz: (AC_HZ / divisor) * slots.length,
      spacing: Math.floor((Math.min(...gaps) * BUCKETS_PER_SECOND) / (AC_HZ * TIMESLOTS)),
    };
  }
  const code = ((word >> 8) & 63) * 16 + (word & 15);
  const isNamed = word >> 14 === RateMode.sequence && code < EVENT_CODES;
  return isNamed ? { name: `code${code}`, word, hz: undefined, spacing: 1 } : undefined;
}

/** Returns true if every pulse of `slow` is also a pulse of `fast`. */
export function isSubsetRate(slow: Rate, fast: Rate): boolean {
  const areFixed = slow.word >> 14 === RateMode.fixed && fast.word >> 14 === RateMode.fixed;
  return slow.word === fast.word || (areFixed ? slow.spacing % fast.spacing === 0 : fast.name === '929kHz');
}
