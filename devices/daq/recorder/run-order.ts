import type { Service } from '../../../tree/protocol/xtc2/format.ts';
import { RUN_ORDER, findOrderFault } from '../../timing/transition-order.ts';

/** Returns the reason why `next` cannot follow `last` in a run, or undefined. */
export function findRunOrderFault(last: Service | undefined, next: Service): string | undefined {
  if (!last) return next === 'Configure' ? undefined : `a run must start with Configure; received ${next}`;
  return findOrderFault(RUN_ORDER, last, next);
}

export const formatTimestamp = (seconds: number, nanoseconds: number): string =>
  `${seconds}.${String(nanoseconds).padStart(9, '0')}`;

/** psana joins streams by exact timestamp, so each datagram must be later than the previous datagram. */
export class MonotonicTimeCheck {
  seconds = -1;
  nanoseconds = 0;

  /** Stores the timestamp, or returns the reason why it is invalid. */
  acceptTimestamp(seconds: number, nanoseconds: number): string | undefined {
    if (nanoseconds >= 1e9) return `the timestamp has ${nanoseconds} nanoseconds, which must be less than 1000000000`;
    if (seconds < this.seconds || (seconds === this.seconds && nanoseconds <= this.nanoseconds)) {
      return `the timestamp ${formatTimestamp(seconds, nanoseconds)} is not after ${formatTimestamp(this.seconds, this.nanoseconds)}`;
    }
    this.seconds = seconds;
    this.nanoseconds = nanoseconds;
    return undefined;
  }
}
