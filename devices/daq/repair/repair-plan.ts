import type { Cut } from './file-tail.ts';
import type { RunFile } from './run-inventory.ts';

/** The outcome for one XTC2 stream or `.dat` file. */
export interface RepairReport {
  /** Final paths of the chunks and the smalldata, or of the `.dat` file. */
  readonly files: readonly string[];
  /** Number of L1Accepts, or of frames in a `.dat` file. */
  readonly events: number;
  /** Number of events marked Unverified. */
  readonly unverified: number;
  /** Number of events marked damaged, because a check had rejected them. */
  readonly rejected: number;
  /** Number of appended transitions, by name. */
  readonly addedTransitions: Readonly<Record<string, number>>;
  readonly cuts: readonly Cut[];
}

/** A validated repair that has not yet changed any file. */
export interface RepairPlan {
  readonly report: RepairReport;
  /** The files, in the order in which they are renamed. */
  readonly files: readonly RunFile[];
  /** Completes the files under their in-progress names, after the report's cuts are applied. */
  completeFiles(): Promise<void>;
}
