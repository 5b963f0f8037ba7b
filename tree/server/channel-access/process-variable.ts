import type { Cancel } from '../../base/clock.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import type { Metadata, Sample } from '../../protocol/channel-access/dbr.ts';

export interface ProcessVariable {
  readonly metadata: Metadata;
  read(): MaybePromise<Sample>;
  /** Subscribes `listener` to samples. Its first call receives the current value. */
  subscribe(listener: (sample: Sample) => void): Cancel;
  /** Write handler, or undefined if the PV is read-only. `values` may have fewer elements than `metadata.count`. */
  readonly write?: (values: Sample['values'], client: string) => Promise<void>;
  /** Returns the same value as a NUL-terminated array of characters. */
  readonly toLongString?: () => ProcessVariable;
}

export type FindVariable = (name: string) => ProcessVariable | undefined;

/** A read-only PV whose monitors receive one update. */
export function createConstantVariable(metadata: Metadata, read: () => Sample): ProcessVariable {
  return {
    metadata,
    read,
    subscribe(listener) {
      listener(read());
      return () => {};
    },
  };
}
