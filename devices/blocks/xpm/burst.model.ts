// A burst is a range of buckets that contains only accepts: no message, inhibit or dead time. There is then no
// feedback, so each stage can process the whole range before the next stage starts.
import { HEADER_WORDS } from '../../timing/event-header.ts';

export const MAX_BURST_BUCKETS = 512;

/** The output of one group in a burst. The object is reused for the next burst. */
export class GroupBurst {
  /** The number of accepts that the group issued. The arrays contain each accept's bucket and partition word. */
  decided = 0;
  readonly buckets = new Float64Array(MAX_BURST_BUCKETS);
  readonly infos = new Int32Array(MAX_BURST_BUCKETS);
  readonly counts = new Int32Array(MAX_BURST_BUCKETS);
  /** The number of accepts that the receivers aligned. `headers` contains one event header per accept. */
  aligned = 0;
  readonly headers = new Uint32Array(MAX_BURST_BUCKETS * HEADER_WORDS);
}

export interface Burst {
  readonly firstBucket: number;
  readonly endBucket: number;
  readonly groups: readonly GroupBurst[];
}
