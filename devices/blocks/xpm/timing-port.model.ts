import { GROUP_COUNT, WORD_EVENT, WORD_MERGED, isAccept, getMessageHeader } from '../../timing/partition-word.ts';
import { Transition } from '../../timing/transitions.ts';
import type { Burst } from './burst.model.ts';

/** One pulse, with the aligned word of every group. The object is reused for the next pulse. */
export class AlignedPulse {
  pulse = 0;
  pulseIdLow = 0;
  pulseIdHigh = 0;
  nanoseconds = 0;
  seconds = 0;
  /** Mask of the groups with a non-idle word. Their words are at `first + group` in `infos` and `counts`. */
  activeMask = 0;
  accepting = 0;
  messaging = 0;
  /** Mask of the groups that carry a SlowUpdate, merged or unmerged. */
  slowUpdating = 0;
  first = 0;
  infos = new Int32Array(GROUP_COUNT);
  counts = new Int32Array(GROUP_COUNT);

  /** Fills in the accept, message and SlowUpdate masks for the groups in `activeMask`. */
  classifyWords(activeMask: number): void {
    let accepting = 0;
    let messaging = 0;
    let slowUpdating = 0;
    for (let group = 0; activeMask >> group; group++) {
      if (!(activeMask & (1 << group))) continue;
      const info = this.infos[this.first + group];
      if (isAccept(info)) accepting |= 1 << group;
      else if (!(info & WORD_EVENT)) messaging |= 1 << group;
      if (info & WORD_MERGED || getMessageHeader(info) === Transition.SlowUpdate) slowUpdating |= 1 << group;
    }
    this.activeMask = activeMask;
    this.accepting = accepting;
    this.messaging = messaging;
    this.slowUpdating = slowUpdating;
  }

  /**
   * Writes the event header for the word of `group` at `offset`. `groups` has the SlowUpdate mask in its second
   * byte.
   */
  putHeader(words: Uint32Array, offset: number, group: number, control: number, groups: number): void {
    words[offset] = this.pulseIdLow;
    words[offset + 1] = (this.pulseIdHigh & 0xff_ffff) | (control << 24);
    words[offset + 2] = this.nanoseconds;
    words[offset + 3] = this.seconds;
    words[offset + 4] = groups | (this.infos[this.first + group] << 16);
    words[offset + 5] = this.counts[this.first + group];
  }
}

/** The receiver on one of an XPM's links. */
export interface TimingPort {
  /** Returns the mask of groups that the receiver is pausing. */
  getPauseMask(): number;
  /** Receives a word in the bucket in which its group issued it, before alignment. */
  receivePromptWord(group: number, info: number, count: number, bucket: number): void;
  receiveAlignedPulse(pulse: AlignedPulse): void;
  /** Called at the end of each individually emulated bucket. */
  finishBucket(bucket: number): void;
  /** Counts received buckets, including skipped buckets and bursts. */
  countBuckets(buckets: number): void;
  /** Returns the mask of groups whose accepts must be delivered individually. Other accepts are only counted. */
  getObservedGroups(): number;
  /** Whether a trigger or header of an observed group is still queued. */
  hasPendingWork(): boolean;
  /** Counts the accepts of an unobserved group. */
  countAccepts(group: number, accepts: number): void;
  /** Returns the number of consecutive accepts that the receiver can process without queuing or pausing. */
  getBurstCapacity(): number;
  /** Equivalent to `receivePromptWord`, `receiveAlignedPulse` and `finishBucket` for each bucket of `burst`. */
  processBurst(burst: Burst): void;
}

/** One link of an XPM. */
export interface TimingLink {
  /** The connected receiver's port, or undefined if the link is disconnected. */
  port: TimingPort | undefined;
  /** The mask of groups that the link may pause. A link with no port pauses all of these groups. */
  pauseEnableMask: number;
  /** Injected fault: the link pauses regardless of the port's pause mask. */
  stuck: boolean;
}
