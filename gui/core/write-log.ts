import { formatValueExactly } from '../../tree/model/display.ts';
import type { Node, Value } from '../../tree/model/index.ts';
import type { ValueType } from '../../tree/model/value.ts';

export interface LogEntry {
  readonly time: string;
  readonly text: string;
  /** The operation as a sequence step. */
  readonly step: Readonly<Record<string, unknown>>;
  outcome: 'pending' | 'done' | { readonly failure: string };
}

/** Formats `value` as input text, with full precision. */
export const formatInput = ({ info }: Node, value: Value): string =>
  typeof value === 'string' ? value : formatValueExactly(info as ValueType, value);

/** The writes and commands of this devGui session. */
export class WriteLog {
  readonly entries: LogEntry[] = [];

  async recordOperation<T>(text: string, step: LogEntry['step'], operation: () => Promise<T>): Promise<T> {
    const entry: LogEntry = { time: new Date().toTimeString().slice(0, 8), text, step, outcome: 'pending' };
    this.entries.push(entry);
    try {
      const result = await operation();
      entry.outcome = 'done';
      return result;
    } catch (error) {
      entry.outcome = { failure: (error as Error).message };
      throw error;
    }
  }

  /** Returns the successful operations as the text of a sequence file. */
  async formatSequence(): Promise<string> {
    const steps = this.entries.filter(({ outcome }) => outcome === 'done').map(({ step }) => step);
    return (await import('yaml')).stringify({ description: 'Operations recorded by devGui', steps });
  }
}
