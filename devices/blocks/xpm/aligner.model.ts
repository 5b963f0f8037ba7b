import { type PatternModel, bucketToTime } from '../pattern-generator/pattern-generator.model.ts';
import { NS_PER_SECOND } from '../../timing/buckets.ts';
import { HEADER_WORDS } from '../../timing/event-header.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { Transition } from '../../timing/transitions.ts';
import type { GroupBurst } from './burst.model.ts';
import { PULSES_IN_FLIGHT } from './readout-groups.model.ts';
import { AlignedPulse, type TimingPort } from './timing-port.model.ts';

const getSlot = (pulse: number): number => pulse & (PULSES_IN_FLIGHT - 1);

/**
 * Buffers partition words until every group's word for a pulse has arrived, as a receiver does,
 * because the groups have different L0 delays.
 */
export class Aligner {
  /** The next pulse to forward. */
  next: number;
  private readonly pattern: PatternModel;
  private readonly activeMask = new Uint8Array(PULSES_IN_FLIGHT);
  private readonly frame = new AlignedPulse();
  private lastPulse = -Infinity;

  constructor(pattern: PatternModel, next: number) {
    this.pattern = pattern;
    this.next = next;
    this.frame.infos = new Int32Array(PULSES_IN_FLIGHT * GROUP_COUNT);
    this.frame.counts = new Int32Array(PULSES_IN_FLIGHT * GROUP_COUNT);
  }

  storeWord(group: number, pulse: number, info: number, count: number): void {
    if (pulse < this.next) return;
    const slot = getSlot(pulse);
    if (pulse > this.lastPulse) this.lastPulse = pulse;
    this.activeMask[slot] |= 1 << group;
    this.frame.infos[slot * GROUP_COUNT + group] = info;
    this.frame.counts[slot * GROUP_COUNT + group] = count;
  }

  /** Returns the number of buffered words of `group`. */
  countBufferedWords(group: number): number {
    let words = 0;
    for (let pulse = this.next; pulse <= this.lastPulse; pulse++)
      words += (this.activeMask[getSlot(pulse)] >> group) & 1;
    return words;
  }

  /** Forwards each pulse before `end`. */
  forwardPulses(end: number, ports: readonly TimingPort[]): void {
    for (; this.next < end; this.next++) {
      const activeMask = this.consumePulse(this.next);
      if (activeMask === 0) continue;
      this.frame.classifyWords(activeMask);
      for (let index = 0; index < ports.length; index++) ports[index].receiveAlignedPulse(this.frame);
    }
  }

  /** Writes the headers of each pulse before `end` to `groups`. Every buffered word must be an unmerged accept. */
  forwardBurst(end: number, groups: readonly GroupBurst[]): void {
    for (const burst of groups) burst.aligned = 0;
    for (let pulse = this.next; pulse < end; pulse++) {
      const activeMask = this.consumePulse(pulse);
      for (let group = 0; activeMask >> group; group++) {
        if (!(activeMask & (1 << group))) continue;
        const burst = groups[group];
        this.frame.putHeader(burst.headers, HEADER_WORDS * burst.aligned++, group, Transition.L1Accept, activeMask);
      }
    }
    this.next = end;
  }

  /** Returns the mask of groups with a word on `pulse`, and fills `frame` if the mask is nonzero. */
  private consumePulse(pulse: number): number {
    const slot = getSlot(pulse);
    const activeMask = this.activeMask[slot];
    if (activeMask === 0) return 0;
    const { frame, pattern } = this;
    const pulseId = pattern.pulseIdBase + pulse;
    const timeNs = bucketToTime(pulse);
    const seconds = Math.floor(timeNs / NS_PER_SECOND);
    this.activeMask[slot] = 0;
    frame.pulse = pulse;
    frame.pulseIdHigh = Math.floor(pulseId / 2 ** 32);
    frame.pulseIdLow = pulseId | 0;
    frame.seconds = pattern.secondsBase + seconds;
    frame.nanoseconds = timeNs - seconds * NS_PER_SECOND;
    frame.first = slot * GROUP_COUNT;
    return activeMask;
  }
}
