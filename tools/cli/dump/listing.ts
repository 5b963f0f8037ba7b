export type Mode = 'list' | 'json' | 'csv' | 'check';

/** Formats the records of one file as lines of text. */
export interface Listing {
  /** Iterable that reads one chunk of the file per iteration. */
  readonly chunks: Iterable<void>;
  /** Call after the last chunk. Returns the record counts and the faults. */
  getResult(): { readonly summary: Record<string, unknown>; readonly faults: string[] };
}

export interface ListingOptions {
  readonly mode: Mode;
  /** Print all array elements instead of a preview. */
  readonly all: boolean;
  readonly emit: (line: string) => void;
}
