import { GROUP_COUNT, isAccept } from '../../timing/partition-word.ts';
import { IDLE, ReadoutGroup } from './readout-group.model.ts';

/** Ring buffer capacity: a power of two greater than the maximum L0Delay plus the maximum burst length. */
export const PULSES_IN_FLIGHT = 1024;

export type WordListener = (group: number, pulse: number, info: number, count: number) => void;

/** The groups of one XPM, with their two dependencies: coupled dead time and common groups. */
export class ReadoutGroups {
  readonly groups = Array.from({ length: GROUP_COUNT }, () => new ReadoutGroup());
  /** Mask of the pausing links, indexed by group. */
  readonly pausingLinks = new Int32Array(GROUP_COUNT);
  /** The ascending indexes of the groups that are not idle, maintained by `updateActiveGroups`. */
  active: number[] = [];
  private readonly listener: WordListener;
  private readonly busy = new Int32Array(GROUP_COUNT);
  /** Ring buffers indexed by pulse: the pulse number, and the mask of groups that accepted the pulse. */
  private readonly pulses = new Float64Array(PULSES_IN_FLIGHT);
  private readonly accepted = new Uint8Array(PULSES_IN_FLIGHT);
  private hasCommon = false;

  constructor(listener: WordListener) {
    this.listener = listener;
  }

  /** Recomputes `active`. Must be called after any external change to a group. */
  updateActiveGroups(): void {
    this.active = [];
    this.groups.forEach((group, index) => {
      if (group.enabled || !group.hasEmptyDelayLines || this.pausingLinks[index] !== 0) this.active.push(index);
    });
    this.hasCommon = this.groups.some((group) => group.isCommon);
  }

  stepBucket(bucket: number): void {
    const { groups, active, busy, hasCommon } = this;
    let busyGroups = 0;
    for (let activeIndex = 0; activeIndex < active.length; activeIndex++) {
      const index = active[activeIndex];
      busy[index] = groups[index].getBusySources(bucket, this.pausingLinks[index]);
      if (busy[index] !== 0) busyGroups |= 1 << index;
    }
    for (let activeIndex = 0; activeIndex < active.length; activeIndex++) {
      const index = active[activeIndex];
      const group = groups[index];
      const pulse = bucket - 1 - group.delay;
      const messageBusy = (busyGroups & (group.coupled | (1 << index))) !== 0;
      const othersAccepted = group.isCommon && (this.getAcceptMask(pulse) & group.coupled) !== 0;
      const info = group.decideBucket(bucket, busy[index], messageBusy, othersAccepted);
      if (info === IDLE) continue;
      if (hasCommon && !group.isCommon && isAccept(info)) this.recordAccept(index, pulse);
      this.listener(index, pulse, info, group.wordCount);
    }
  }

  private getAcceptMask(pulse: number): number {
    const slot = pulse & (PULSES_IN_FLIGHT - 1);
    return this.pulses[slot] === pulse ? this.accepted[slot] : 0;
  }

  private recordAccept(group: number, pulse: number): void {
    const slot = pulse & (PULSES_IN_FLIGHT - 1);
    this.accepted[slot] = this.getAcceptMask(pulse) | (1 << group);
    this.pulses[slot] = pulse;
  }
}
