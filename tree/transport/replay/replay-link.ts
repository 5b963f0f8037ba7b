import { ExpectationError, InputError } from '../../base/errors.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import { formatHexWord, escapeControlCharacters } from '../../base/text.ts';
import { parseLinkUrl } from '../link-url.ts';
import { type Bus, type LinkOpener, LinkStatus } from '../link.ts';
import { type Operation, type Recorded, readTrace } from './trace-file.ts';
import { WordHistory } from './word-history.ts';

const MAX_DISPLAYED_WORDS = 4;
const NO_WORDS: readonly number[] = [];

interface PendingCall {
  readonly call: Operation;
  readonly resolve: (recorded: Recorded) => void;
  readonly reject: (error: unknown) => void;
}

const hasSameTarget = (call: Operation, recorded: Recorded): boolean =>
  call.op === recorded.op && call.address === recorded.address && call.count === recorded.count;

const findFirstDifference = (call: Operation, recorded: Recorded): number =>
  call.words.findIndex((word, index) => word !== recorded.words[index]);

const matchesRecord = (call: Operation, recorded: Recorded | undefined): boolean =>
  recorded !== undefined && hasSameTarget(call, recorded) && findFirstDifference(call, recorded) < 0;

/** Formats the words from index `firstIndex`, so that the output includes the differing word of a long write. */
function formatOperation({ op, address, count, words }: Operation, firstIndex = 0): string {
  if (op === 'read') return `reads ${count} word${count > 1 ? 's' : ''} at ${formatHexWord(address)}`;
  const displayedWords = words.slice(firstIndex, firstIndex + MAX_DISPLAYED_WORDS).map(formatHexWord);
  const ellipsis = count > firstIndex + MAX_DISPLAYED_WORDS ? ' ...' : '';
  return `${op}s ${displayedWords.join(' ')}${ellipsis} to ${formatHexWord(address + 4 * firstIndex)}`;
}

const formatLabel = ({ at }: Recorded): string => (at ? ` (${escapeControlCharacters(at)})` : '');

function getRecordedResult({ failure, words }: Recorded): Uint32Array {
  if (failure) throw failure;
  return Uint32Array.from(words);
}

/** Returns the recorded result of each call, in trace order. After the first divergence, every call fails. */
class ReplayBus implements Bus {
  /** The largest recorded word count, so that bulk reads are split at the same addresses. */
  readonly maxWords: number;
  readonly depth = Infinity;
  private readonly file: string;
  private readonly trace: readonly Recorded[];
  private readonly fullTrace: readonly Recorded[];
  private history: WordHistory | undefined;
  private position = 0;
  /**
   * Calls that await their position in the trace. They can arrive early, because the interleaving of concurrent tasks
   * depends on link latency.
   */
  private readonly pendingCalls: PendingCall[] = [];
  private divergenceCheck: NodeJS.Immediate | undefined;
  private divergence: ExpectationError | undefined;

  constructor(file: string, trace: readonly Recorded[]) {
    this.file = escapeControlCharacters(file);
    this.trace = trace.filter(({ isAuxiliary }) => !isAuxiliary);
    this.fullTrace = trace;
    this.maxWords = trace.reduce((max, { count }) => Math.max(max, count), 1);
  }

  read(address: number, count: number): MaybePromise<Uint32Array> {
    return this.submitRequest({ op: 'read', address, count, words: NO_WORDS });
  }

  readAuxiliary(address: number, count: number): Uint32Array {
    this.history ??= new WordHistory(this.fullTrace);
    return this.history.getWords(address, count, this.position);
  }

  write(address: number, words: Uint32Array, posted = false): MaybePromise<void> {
    const outcome = this.submitRequest({
      op: posted ? 'post' : 'write',
      address,
      count: words.length,
      words: [...words],
    });
    return outcome instanceof Promise ? outcome.then(() => {}) : undefined;
  }

  /** Throws if the run ended before the end of the trace. */
  assertTraceComplete(): void {
    const next = this.trace[this.position];
    if (this.divergence || !next) return;
    throw (this.divergence = this.createDivergenceError(next, 'ends', formatOperation(next)));
  }

  private submitRequest(call: Operation): MaybePromise<Uint32Array> {
    if (this.divergence) throw this.divergence;
    if (this.pendingCalls.length === 0 && matchesRecord(call, this.trace[this.position]))
      return getRecordedResult(this.trace[this.position++]);
    const match = new Promise<Recorded>((resolve, reject) => this.pendingCalls.push({ call, resolve, reject }));
    this.resolvePendingCalls();
    return match.then(getRecordedResult);
  }

  private resolvePendingCalls(): void {
    for (
      let index;
      (index = this.pendingCalls.findIndex(({ call }) => matchesRecord(call, this.trace[this.position]))) >= 0;
    ) {
      this.pendingCalls.splice(index, 1)[0].resolve(this.trace[this.position++]);
    }
    clearImmediate(this.divergenceCheck);
    // If the event loop becomes idle, the next recorded call will not be made.
    if (this.pendingCalls.length > 0) this.divergenceCheck = setImmediate(() => this.reportDivergence());
  }

  private reportDivergence(): void {
    const next = this.trace[this.position];
    const { call } =
      (next && this.pendingCalls.find((pending) => hasSameTarget(pending.call, next))) ?? this.pendingCalls[0];
    const firstIndex = next && hasSameTarget(call, next) ? findFirstDifference(call, next) : 0;
    this.divergence ??= next
      ? this.createDivergenceError(next, formatOperation(call, firstIndex), formatOperation(next, firstIndex))
      : new ExpectationError(
          `The run diverges from ${this.file} at its end: the run continues, and ${formatOperation(call)}.`,
        );
    for (const { reject } of this.pendingCalls.splice(0)) reject(this.divergence);
  }

  private createDivergenceError(next: Recorded, run: string, trace: string): ExpectationError {
    return new ExpectationError(
      `The run diverges from ${this.file}:${next.line}: it ${run}, where the trace ${trace}${formatLabel(next)}.`,
    );
  }
}

/** `replay:FILE?board=NAME`: a bus that replays the operations of a `--trace` file. */
export const openReplayLink: LinkOpener = async (text) => {
  const { target, options } = parseLinkUrl(text, ['board']);
  if (!target) throw new InputError('A replay link must be replay:FILE, where FILE was written by --trace.');
  const bus = new ReplayBus(target, await readTrace(target, options.get('board')));
  return { bus, status: new LinkStatus(), close: async () => bus.assertTraceComplete() };
};
