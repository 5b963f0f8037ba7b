// Bulk reads: merges adjacent words into one request, pipelines the requests, and records an error for each failed one.
import type { Clock } from '../base/clock.ts';
import { BusError, NoReplyError, type ScampError, asScampError } from '../base/errors.ts';
import { type MaybePromise, andThen, tryCatch, forEachConcurrent, forEachSequential } from '../base/maybe-promise.ts';
import type { AccessOrigin } from './port.ts';
import type { Space } from './space.ts';

/** A contiguous range of words to read. */
export interface ReadRequest {
  readonly address: number;
  readonly count: number;
  readonly origin: AccessOrigin;
}

/** Adjacent or overlapping requests, merged into one bus read. */
interface Span extends ReadRequest {
  count: number;
  /** The index of the span's first word in `FetchResult.words`. */
  readonly start: number;
  /** Indexes into `requests` of the requests that this span covers. */
  readonly members: number[];
}

export interface FetchResult {
  readonly words: Uint32Array;
  /** The read timestamps, indexed by request, as is `errors`. */
  readonly timesMs: Float64Array;
  readonly errors: (ScampError | undefined)[];
}

/** Limits the time spent on an unresponsive board: the remaining spans fail without a bus access. */
const MAX_CONSECUTIVE_TIMEOUTS = 3;

export class SpanPlan {
  /** For each request, the index of its first word in the result. */
  readonly starts: Uint32Array;
  private readonly space: Space;
  private readonly requests: readonly ReadRequest[];
  private readonly spans: Span[] = [];
  private readonly wordCount: number;

  constructor(space: Space, requests: readonly ReadRequest[]) {
    this.space = space;
    this.requests = requests;
    this.starts = new Uint32Array(requests.length);
    const { layouts, maxWords } = space;
    let span: Span | undefined;
    for (const index of Array.from(requests.keys()).sort((a, b) => requests[a].address - requests[b].address)) {
      const { address, count, origin } = requests[index];
      const offset = span ? (address - span.address) / 4 : Infinity;
      const extendsSpan =
        offset === span?.count &&
        offset + count <= maxWords &&
        !layouts.hasReadSideEffect(address, count) &&
        !layouts.hasReadSideEffect(address - 4, 1);
      if (span && (offset < span.count || extendsSpan)) span.count = Math.max(span.count, offset + count);
      else {
        span = { address, count, origin, start: span ? span.start + span.count : 0, members: [] };
        this.spans.push(span);
      }
      span.members.push(index);
      this.starts[index] = span.start + (address - span.address) / 4;
    }
    this.wordCount = span ? span.start + span.count : 0;
  }

  /** Reads all spans. Must be called inside `Space.withAccess`. Bus failures are returned in `errors`, not thrown. */
  fetchWords(clock: Clock, op: 'read' | 'verify' = 'read'): MaybePromise<FetchResult> {
    const { space, requests, starts } = this;
    const fetched: FetchResult = {
      words: new Uint32Array(this.wordCount),
      timesMs: new Float64Array(requests.length),
      errors: [],
    };
    let timeoutError: ScampError | undefined;
    let timeoutCount = 0;
    const recordError = (members: readonly number[], error: ScampError): void => {
      for (const member of members) fetched.errors[member] = error;
    };
    const fetchSpan = ({ address, count, origin, start, members }: Span): MaybePromise<void> => {
      if (timeoutCount >= MAX_CONSECUTIVE_TIMEOUTS) return recordError(members, timeoutError!);
      const storeWords = (words: Uint32Array): void => {
        timeoutCount = 0;
        fetched.words.set(words, start);
        const nowMs = clock.nowMs();
        for (const member of members) fetched.timesMs[member] = nowMs;
      };
      const handleError = (thrown: unknown): MaybePromise<void> => {
        const error = asScampError(thrown);
        if (error instanceof NoReplyError) {
          timeoutError = error;
          timeoutCount++;
        }
        const canSplit =
          error instanceof BusError && members.length > 1 && !space.layouts.hasReadSideEffect(address, count);
        if (!canSplit) return recordError(members, error);
        // Retry each request separately, so that a bus error fails only the affected words.
        return forEachSequential(members, (member) =>
          fetchSpan({ ...requests[member], start: starts[member], members: [member] }),
        );
      };
      return tryCatch(() => andThen(space.read(address, count, origin, op), storeWords), handleError);
    };
    return andThen(forEachConcurrent(this.spans, space.depth, fetchSpan), () => fetched);
  }
}
