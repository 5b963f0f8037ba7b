import { COUNT_MASK } from '../../timing/partition-word.ts';
import { STREAM_ORDER, findOrderFault } from '../../timing/transition-order.ts';
import type { TransitionName } from '../../timing/transitions.ts';

/** Detects repeated and out-of-order transitions in one stream. Any transition may be the first. */
export class TransitionChecker {
  private previousName: string | undefined;
  private repeatPulseId = NaN;
  private repeatCount = NaN;

  /**
   * Returns true for a duplicate transition. XpmMini before l2si-core 3.5.0 can queue a message twice, and sends one
   * queued message per bucket, so a duplicate has the previous frame's name, the next pulse id and the next count. At
   * most one duplicate occurs.
   */
  detectRepeat(name: TransitionName, pulseId: number, count: number): boolean {
    const isRepeat = name === this.previousName && pulseId === this.repeatPulseId && count === this.repeatCount;
    this.repeatPulseId = isRepeat ? NaN : pulseId + 1;
    this.repeatCount = (count + 1) & COUNT_MASK;
    return isRepeat;
  }

  /** Records `name`, which is not a repeat. Returns the reason that it is out of order, or undefined. */
  checkOrder(name: string): string | undefined {
    const { previousName } = this;
    this.previousName = name;
    return previousName && findOrderFault(STREAM_ORDER, previousName, name);
  }
}
