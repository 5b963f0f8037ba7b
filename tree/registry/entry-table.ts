import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';

export interface TableOptions<Entry> {
  /** The noun for an entry in error messages, such as `board type`. */
  readonly kind: string;
  readonly namePattern: RegExp;
  /** The plugin that registers through this table, for error messages. Undefined for built-in entries. */
  readonly source?: string;
  /** Validates an entry, and returns the entry to store. `subject` identifies it in error messages. */
  readonly adaptEntry?: (entry: Entry, name: string, subject: string) => Entry;
}

export interface Registration<Entry> {
  readonly name: string;
  readonly entry: Entry;
  readonly source: string | undefined;
  /** The entry's kind, name and plugin, as the start of an error message. */
  readonly subject: string;
}

/** Entries by case-insensitive name, in registration order. */
export class EntryTable<Entry> {
  private readonly options: TableOptions<Entry>;
  private readonly registrations: Map<string, Registration<Entry>>;

  constructor(options: TableOptions<Entry>, registrations = new Map<string, Registration<Entry>>()) {
    this.options = options;
    this.registrations = registrations;
  }

  register(name: string, entry: Entry): void {
    const { kind, namePattern, source, adaptEntry } = this.options;
    const prefix = source === undefined ? '' : `${source}: `;
    if (typeof name !== 'string' || !namePattern.test(name.toLowerCase())) {
      const received = typeof name === 'string' ? quoteString(name) : typeof name;
      throw new InputError(`${prefix}The name of a ${kind} must match ${namePattern}; received ${received}.`);
    }
    const key = name.toLowerCase();
    const subject = `${prefix}The ${kind} ${quoteString(name)}`;
    const duplicate = this.registrations.get(key);
    if (duplicate) throw new InputError(`${subject} is already registered by ${duplicate.source ?? 'scamp'}.`);
    this.registrations.set(key, { name: key, entry: adaptEntry?.(entry, key, subject) ?? entry, source, subject });
  }

  findEntry(name: string): Entry | undefined {
    return this.registrations.get(name.toLowerCase())?.entry;
  }

  listNames(): string[] {
    return [...this.registrations.keys()];
  }

  listEntries(): Entry[] {
    return this.listRegistrations().map(({ entry }) => entry);
  }

  /** @internal */
  listRegistrations(): Registration<Entry>[] {
    return [...this.registrations.values()];
  }

  /** @internal Returns a table with the same entries. Later registrations in either table do not affect the other. */
  copy(): EntryTable<Entry> {
    return new EntryTable(this.options, new Map(this.registrations));
  }

  /** @internal Returns a view of this table, whose registrations are validated and attributed to `source`. */
  createView(source: string, adaptEntry: TableOptions<Entry>['adaptEntry']): EntryTable<Entry> {
    return new EntryTable({ ...this.options, source, adaptEntry }, this.registrations);
  }
}
