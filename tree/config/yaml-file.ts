// Parses YAML files into items with source locations. Scalars remain strings, because their type depends on the target.
import { dirname, resolve } from 'node:path';
import { LineCounter, type ParsedNode, isAlias, isMap, isScalar } from 'yaml';
import { InputError, type ScampError, SeveralErrors } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { escapeControlCharacters, quoteString } from '../base/text.ts';
import { YAML_LIMITS } from './yaml-limits.ts';
import { parseYamlInChunks } from './yaml-parse.ts';

interface Located {
  readonly source: Source;
  readonly offset: number;
}

export interface TextItem extends Located {
  readonly kind: 'text';
  readonly text: string;
  /** True for an unquoted scalar, whose type YAML infers. */
  readonly plain: boolean;
}

export interface ListItem extends Located {
  readonly kind: 'list';
  readonly items: readonly Item[];
}

export type MapEntry = readonly [key: TextItem, value: Item];

export interface MapItem extends Located {
  readonly kind: 'map';
  /**
   * Entries by key. As in a Python dict, a duplicate key has the position of its first entry and the value of its last.
   */
  readonly entries: readonly MapEntry[];
  /** Every entry, in file order. Present only if a key is repeated. */
  readonly entriesWithRepeats?: readonly MapEntry[];
}

export type Item = TextItem | ListItem | MapItem;

interface Source {
  readonly file: string;
  readonly lines: LineCounter;
  /** The leading entries of block maps that were parsed in previous chunks, indexed by map offset. */
  readonly chunks: Map<number, Pair[]>;
}

type Pair = readonly [key: Item, value: Item];

export const isNullItem = (item: Item): boolean => item.kind === 'text' && item.plain && /^(|~|null)$/i.test(item.text);

export function formatLocation({ source, offset }: Located): string {
  const { line, col } = source.lines.linePos(offset);
  return `${escapeControlCharacters(source.file)}:${line}:${col}`;
}

/** Collects the errors of a file, so that they are reported together. */
export class Problems {
  private readonly errors = new Map<string, ScampError>();

  add(location: Located, message: string): void {
    const text = `${formatLocation(location)}: ${message}`;
    this.errors.set(text, new InputError(text));
    if (this.errors.size === YAML_LIMITS.problems)
      this.assertNoProblems(`Stopped after ${YAML_LIMITS.problems} problems.`);
  }

  /** Records an InputError thrown by `operation` as a problem at `location`. */
  captureProblem<T>(location: Located, operation: () => T): T | undefined {
    try {
      return operation();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.add(location, error.message);
      return undefined;
    }
  }

  assertNoProblems(outcome?: string): void {
    if (this.errors.size > 0) throw new SeveralErrors([...this.errors.values()], outcome);
  }
}

const PARSER_MESSAGES: Record<string, string | undefined> = {
  MULTIPLE_DOCS: 'A file must contain one YAML document: remove this ---',
  RESOURCE_EXHAUSTION: `The nesting depth exceeds ${YAML_LIMITS.depth}`,
};
const ALLOWED_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|map|seq)$/;

export interface ReadOptions {
  /** Reads the file and each included file. */
  readonly readText?: (file: string) => string;
  /** If true, the caller must check `entriesWithRepeats`. If false, a duplicate key is an error. */
  readonly allowRepeatedKeys?: boolean;
}

class YamlReader {
  private readonly problems: Problems;
  private readonly options: ReadOptions;
  private readonly includeStack: string[] = [];
  private remainingItems: number = YAML_LIMITS.items;

  constructor(problems: Problems, options: ReadOptions) {
    this.problems = problems;
    this.options = options;
  }

  readFile(file: string, depth: number): Item {
    const text = (this.options.readText?.(file) ?? readText(file, YAML_LIMITS.bytes)).replace(/\r\n?/g, '\n');
    // Without chunking, the parser allocates about 4 kB per entry, so entries are counted first.
    let entries = 0;
    for (const entryDelimiter = /[,[{]|[-?:]\s/g; entryDelimiter.test(text);) entries++;
    if (entries > YAML_LIMITS.entries) {
      throw new InputError(
        `${escapeControlCharacters(file)} is too large: a file must have at most about ${YAML_LIMITS.entries} entries. Split it.`,
      );
    }
    const source: Source = { file, lines: new LineCounter(), chunks: new Map() };
    this.includeStack.push(resolve(file));
    const { contents, error } = parseYamlInChunks(text, source.lines, (offset, pairs, nestedDepth) => {
      const readChild = this.createChildReader(source, offset, new Map(), depth + nestedDepth);
      source.chunks
        .getOrInsert(offset, [])
        .push(...pairs.map(({ key, value }) => [readChild(key), readChild(value)] as const));
    });
    if (error) {
      const reason = PARSER_MESSAGES[error.code] ?? escapeControlCharacters(error.message);
      const noBreakSpaceOffset = text.indexOf('\u00a0');
      const hint =
        noBreakSpaceOffset < 0
          ? ''
          : ` There is a no-break space at ${formatLocation({ source, offset: noBreakSpaceOffset })}.`;
      throw new InputError(`${formatLocation({ source, offset: error.offset })}: ${reason}.${hint}`);
    }
    if (!contents) throw new InputError(`${escapeControlCharacters(file)} is empty.`);
    const item = this.readItem(contents, source, new Map(), depth);
    this.includeStack.pop();
    return item;
  }

  /** An alias is expanded from its anchor, so that it counts against the limits in full. */
  private readItem(node: ParsedNode, source: Source, anchors: Map<string, ParsedNode>, depth: number): Item {
    const offset = node.range[0];
    const throwInputError = (reason: string): never => {
      throw new InputError(`${formatLocation({ source, offset })}: ${reason}.`);
    };
    if (depth > YAML_LIMITS.depth) throwInputError(`The nesting depth exceeds ${YAML_LIMITS.depth}`);
    if (--this.remainingItems < 0)
      throwInputError(`A file must have at most ${YAML_LIMITS.items} items, after alias expansion`);
    if (isAlias(node)) {
      const anchored = anchors.get(node.source) ?? throwInputError(`Unknown anchor ${quoteString(node.source)}`);
      return this.readItem(anchored, source, new Map(anchors), depth + 1);
    }
    if (node.anchor) anchors.set(node.anchor, node);
    if (node.tag === '!include' && isScalar(node)) {
      const file = resolve(dirname(source.file), String(node.value));
      return this.includeStack.includes(file)
        ? throwInputError('This file includes itself')
        : this.readFile(file, depth + 1);
    }
    if (node.tag && !ALLOWED_TAG.test(node.tag)) {
      throwInputError(
        `The tag ${quoteString(node.tag.replace('tag:yaml.org,2002:', '!!'))} is not allowed: a file is never evaluated`,
      );
    }
    if (isScalar(node)) {
      const plain = node.tag ? !node.tag.endsWith(':str') : node.type === 'PLAIN';
      return { kind: 'text', text: node.source, plain, source, offset };
    }
    const readChild = this.createChildReader(source, offset, anchors, depth);
    if (!isMap(node))
      return { kind: 'list', items: node.items.map((child) => readChild(child as ParsedNode)), source, offset };
    const pairs = node.items.map(({ key, value }) => [readChild(key), readChild(value)] as const);
    const chunkedPairs = (!node.flow && source.chunks.get(offset)) || [];
    return { kind: 'map', ...this.collectEntries([...chunkedPairs, ...pairs]), source, offset };
  }

  private createChildReader(
    source: Source,
    offset: number,
    anchors: Map<string, ParsedNode>,
    depth: number,
  ): (child: ParsedNode | null) => Item {
    return (child: ParsedNode | null): Item =>
      child
        ? this.readItem(child, source, anchors, depth + 1)
        : { kind: 'text', text: '', plain: true, source, offset };
  }

  private collectEntries(pairs: readonly Pair[]): Pick<MapItem, 'entries' | 'entriesWithRepeats'> {
    const ownEntries = new Map<string, MapEntry>();
    const ownInFileOrder: MapEntry[] = [];
    const merged = new Map<string, MapEntry[]>();
    for (const pair of pairs) {
      const [key, value] = pair;
      if (key.kind !== 'text') this.problems.add(key, `A key must be a scalar; received a ${key.kind}.`);
      else if (key.text === '<<' && key.plain) this.mergeEntries(merged, value);
      else if (!this.options.allowRepeatedKeys && ownEntries.has(key.text)) {
        this.problems.add(
          key,
          `Duplicate key ${quoteString(key.text)}. The first occurrence is at ${formatLocation(ownEntries.get(key.text)![0])}.`,
        );
      } else {
        ownEntries.set(key.text, pair as MapEntry);
        ownInFileOrder.push(pair as MapEntry);
      }
    }
    if (merged.size === 0 && ownEntries.size === ownInFileOrder.length) return { entries: ownInFileOrder };
    const inherited = [...merged.values()].flat();
    const entries = [...new Map([...inherited, ...ownInFileOrder].map((entry) => [entry[0].text, entry])).values()];
    const inFileOrder = [...inherited.filter(([key]) => !ownEntries.has(key.text)), ...ownInFileOrder];
    return inFileOrder.length > entries.length ? { entries, entriesWithRepeats: inFileOrder } : { entries };
  }

  /** Applies the merge key `<<`. In a list of maps, the first map has priority. */
  private mergeEntries(merged: Map<string, MapEntry[]>, bases: Item): void {
    for (const base of bases.kind === 'list' ? bases.items.toReversed() : [bases]) {
      if (base.kind !== 'map') this.problems.add(base, 'The value of << must be a map or a list of maps.');
      else {
        const byKey = Map.groupBy(base.entriesWithRepeats ?? base.entries, ([key]) => key.text);
        for (const [name, occurrences] of byKey) merged.set(name, occurrences);
      }
    }
  }
}

/** Parses a YAML file. Throws on a syntax error or an exceeded limit, and adds recoverable errors to `problems`. */
export function readYaml(file: string, problems: Problems, options: ReadOptions = {}): Item {
  return new YamlReader(problems, options).readFile(file, 0);
}
