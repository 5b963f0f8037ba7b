// A write-ahead log of one stream's pending damage, from which `scamp repair` marks the events of a killed run.
// Each line is the JSON of one state, which replaces the previous states of its Enable.
import { appendFile, open, rm } from 'node:fs/promises';
import { UnavailableError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { Stamp } from '../../../tree/protocol/xtc2/format.ts';
import type { PendingDamage } from '../readout/events.ts';
import { formatTimestamp } from './run-order.ts';

export const NO_PENDING_DAMAGE: PendingDamage = { spans: [], damage: 0 };

const formatEnableKey = ({ seconds, nanoseconds }: Stamp): string => formatTimestamp(seconds, nanoseconds);

/** Spans change only at the end of their list, so the length and the last span identify it. */
function hasSameSpans({ spans }: PendingDamage, { spans: otherSpans }: PendingDamage): boolean {
  return (
    spans.length === otherSpans.length &&
    spans.at(-1)?.firstIndex === otherSpans.at(-1)?.firstIndex &&
    spans.at(-1)?.count === otherSpans.at(-1)?.count
  );
}

export class DamageJournal {
  private readonly path: string;
  private exists = false;
  private enableKey = '';
  private state = NO_PENDING_DAMAGE;
  private lastAppend = Promise.resolve();

  constructor(path: string) {
    this.path = path;
  }

  beginEnable(enable: Stamp): void {
    this.enableKey = formatEnableKey(enable);
    this.state = NO_PENDING_DAMAGE;
  }

  /**
   * Appends `state`, unless it is unchanged. The result resolves when every state so far is written, and the events of
   * `state` must not be written before then. After a failed append, every result rejects.
   */
  recordState(state: PendingDamage): Promise<void> {
    const previousIndex = this.state.firstUnverifiedIndex ?? Infinity;
    const index = state.firstUnverifiedIndex ?? Infinity;
    const isSameSpans = hasSameSpans(state, this.state);
    if (this.exists && isSameSpans && index === previousIndex) return this.lastAppend;
    this.exists = true;
    this.state = state;
    // A state that only verifies events needs no sync: if a power failure loses it, more events are marked.
    const flush = !isSameSpans || index < previousIndex;
    const line = `${JSON.stringify({ enable: this.enableKey, ...state })}\n`;
    this.lastAppend = this.lastAppend.then(() => this.appendLine(line, flush));
    // The caller may await the result only after it has rejected.
    this.lastAppend.catch(() => {});
    return this.lastAppend;
  }

  async remove(): Promise<void> {
    await this.lastAppend;
    if (this.exists) await rm(this.path, { force: true });
  }

  private async appendLine(line: string, flush: boolean): Promise<void> {
    try {
      await appendFile(this.path, line, { flush });
    } catch (error) {
      throw new UnavailableError(`Cannot write ${escapeControlCharacters(this.path)}: ${formatSystemError(error)}.`);
    }
  }
}

const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

function parseJournalLine(line: string): (PendingDamage & { readonly enable: string }) | undefined {
  try {
    const entry: PendingDamage & { enable: string } = JSON.parse(line);
    const { enable, firstUnverifiedIndex = 0, damage, spans } = entry;
    const counts = [firstUnverifiedIndex, damage, ...spans.flatMap(({ firstIndex, count }) => [firstIndex, count])];
    return typeof enable === 'string' && counts.every(isCount) ? entry : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Returns the last state of `enable`. Returns undefined if the journal has no valid line, or an invalid line before its
 * last. An invalid last line is an interrupted append, whose events were never written.
 */
export async function readJournal(path: string, enable: Stamp): Promise<PendingDamage | undefined> {
  await using file = await open(path);
  const enableKey = formatEnableKey(enable);
  let state: PendingDamage | undefined;
  let hasInvalidLine = false;
  for await (const line of file.readLines({ autoClose: false })) {
    if (hasInvalidLine) return undefined;
    const entry = parseJournalLine(line);
    if (entry) state = entry.enable === enableKey ? entry : (state ?? NO_PENDING_DAMAGE);
    else hasInvalidLine = true;
  }
  return state;
}
