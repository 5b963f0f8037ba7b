import type { Block } from '../../../tree/emulation/block.ts';
import { BUCKETS_PER_SECOND, NS_PER_SECOND, bucketsToNs, nsToBuckets } from '../../timing/buckets.ts';
import { CONTROL_WORD_COUNT } from '../../timing/event-header.ts';
import { ANY_DESTINATION, RateMode, TIMESLOTS } from '../../timing/rates.ts';

/** The set of pulses that match one rate selection and one destination selection. */
export interface Selection {
  /** Returns the first selected pulse at or after `pulse`, or Infinity if there is none. */
  findNext(pulse: number): number;
  /** The number of selected pulses from `first` up to, but not including, `end`. */
  countPulses(first: number, end: number): number;
}

export interface Pattern {
  selectPulses(rateWord: number, destinationWord: number): Selection;
}

export const NO_PULSES: Selection = { findNext: () => Infinity, countPulses: () => 0 };

/** Beam destination of every emulated pulse: the soft X-ray line. */
export const BEAM_DESTINATION = 4;
/** Synthetic pattern: event code c occurs at 1 kHz, c buckets after the marker. */
const CODE_PERIOD = 910;
const BUCKETS_PER_TIMESLOT = BUCKETS_PER_SECOND / 360;
/** The bucket number at time 0. It is large enough that subtracting a delay never yields a negative bucket. */
const FIRST_BUCKET = 910_000;
/**
 * Common multiple of all marker divisors, so that each marker occurs at pulse IDs that are multiples of its divisor.
 */
const FIRST_PULSE_ID = 910_000 * 2 ** 20;
export const FIRST_SECOND = 1_100_000_000;

export const timeToBucket = (timeNs: number): number => FIRST_BUCKET + nsToBuckets(timeNs);
export const bucketToTime = (bucket: number): number => bucketsToNs(bucket - FIRST_BUCKET);

function createPeriodicSelection(period: number, phase = 0): Selection {
  const countPulsesBefore = (pulse: number): number => Math.ceil((pulse - phase) / period);
  return {
    findNext: (pulse) => countPulsesBefore(pulse) * period + phase,
    countPulses: (first, end) => countPulsesBefore(end) - countPulsesBefore(first),
  };
}

const findNextTimeslot = (pulse: number): number => Math.ceil(pulse / BUCKETS_PER_TIMESLOT);

function createAcSelection(divisor: number, slotMask: number): Selection {
  const slots = [0, 1, 2, 3, 4, 5].filter((slot) => slotMask & (1 << slot));
  const selections = slots.map((slot) => createPeriodicSelection(TIMESLOTS * divisor, slot));
  return {
    findNext: (pulse) =>
      Math.floor(
        Math.min(...selections.map((selection) => selection.findNext(findNextTimeslot(pulse)))) * BUCKETS_PER_TIMESLOT,
      ),
    countPulses: (first, end) =>
      selections.reduce(
        (sum, selection) => sum + selection.countPulses(findNextTimeslot(first), findNextTimeslot(end)),
        0,
      ),
  };
}

/** The markers, pulse ids and timestamps of a TPGMini. */
export class PatternModel implements Pattern {
  /** Offsets from a bucket number to its pulse id, and from emulated seconds to timestamp seconds. */
  pulseIdBase = FIRST_PULSE_ID;
  secondsBase = FIRST_SECOND;
  /** Injected fault: the 1 kHz divisor is 1001 instead of 910. */
  hasWrongKilohertzDivisor = false;
  onReload = (): void => {};
  private readonly block: Block;
  private fixedDivisors: number[] = [];
  private acDivisors: number[] = [];

  constructor(block: Block, nowNs: () => number) {
    this.block = block;
    const getSeconds = (): number => Math.floor(nowNs() / NS_PER_SECOND);
    block.setValueProvider('PulseIdRd', () => this.pulseIdBase + timeToBucket(nowNs()));
    block.setValueProvider(
      'TStampRd',
      () => (BigInt(this.secondsBase + getSeconds()) << 32n) + BigInt(nowNs() % NS_PER_SECOND),
    );
    block.setValueProvider('ClkCnt', () => 200 * nsToBuckets(nowNs()));
    block.onFire('PulseIdSet', () => (this.pulseIdBase = block.get('PulseIdWr') - timeToBucket(nowNs())));
    block.onFire('TStampSet', () => (this.secondsBase = Math.floor(block.get('TStampWr') / 2 ** 32) - getSeconds()));
    for (const name of ['RateReload', 'ACRateReload'])
      if (block.has(name)) block.onFire(name, () => this.reloadDividers());
    block.onPowerUp(() => this.reloadDividers());
  }

  reloadDividers(): void {
    const readArray = (name: string, count: number): number[] =>
      this.block.has(`${name}[0]`) ? Array.from({ length: count }, (_, i) => this.block.get(`${name}[${i}]`)) : [];
    this.fixedDivisors = readArray('FixedRateDiv', 10).map((divisor) =>
      this.hasWrongKilohertzDivisor && divisor === 910 ? 1001 : divisor,
    );
    this.acDivisors = readArray('ACRateDiv', 6);
    this.onReload();
  }

  selectPulses(rateWord: number, destinationWord: number): Selection {
    if (!(destinationWord & (ANY_DESTINATION | (1 << BEAM_DESTINATION)))) return NO_PULSES;
    const fixed = this.fixedDivisors[rateWord & 15];
    const ac = this.acDivisors[rateWord & 7];
    const controlWord = (rateWord >> 8) & 63;
    switch (rateWord >> 14) {
      case RateMode.fixed:
        return fixed ? createPeriodicSelection(fixed) : NO_PULSES;
      case RateMode.ac:
        return ac ? createAcSelection(ac, rateWord >> 3) : NO_PULSES;
      case RateMode.sequence:
        return controlWord < CONTROL_WORD_COUNT
          ? createPeriodicSelection(CODE_PERIOD, 16 * controlWord + (rateWord & 15))
          : NO_PULSES;
      default:
        return NO_PULSES;
    }
  }

  /** Returns a pulse's marker mask: fixed-rate markers in bits 9:0 and AC markers in bits 15:10. */
  getMarkers(pulse: number): number {
    let markers = 0;
    const { fixedDivisors, acDivisors } = this;
    for (let index = 0; index < fixedDivisors.length; index++)
      if (pulse % fixedDivisors[index] === 0) markers |= 1 << index;
    const slot = findNextTimeslot(pulse);
    if (Math.floor(slot * BUCKETS_PER_TIMESLOT) !== pulse) return markers;
    const cycle = Math.floor(slot / TIMESLOTS);
    return acDivisors.reduce((all, divisor, index) => (cycle % divisor === 0 ? all | (0x400 << index) : all), markers);
  }

  getTimeslot(pulse: number): number {
    return ((findNextTimeslot(pulse + 1) - 1) % TIMESLOTS) + 1;
  }

  /** Returns the event code of a pulse, or -1 if the pulse has no event code. */
  getEventCode(pulse: number): number {
    return pulse % CODE_PERIOD < 16 * CONTROL_WORD_COUNT ? pulse % CODE_PERIOD : -1;
  }
}
