import { isolateCallback } from '../base/callbacks.ts';
import type { Cancel, Clock } from '../base/clock.ts';
import { pollUntil } from '../base/deadline.ts';
import { ExpectationError, InputError, type ScampError } from '../base/errors.ts';
import { defineChildProperty } from './child-properties.ts';
import { coerce } from './coerce.ts';
import { formatValue } from './display.ts';
import type { BoardReport, Finding, NodeInfo } from './info.ts';
import { isInBulkRead, matchPattern, resolvePath } from './paths.ts';
import { resolveAssignments, isReadable, isWritable, findMatches, getFailureReason } from './uses.ts';
import type { WordRange } from './raw-words.ts';
import { Reading } from './reading.ts';
import { type Value, type ValueType, isSameValue } from './value.ts';

export type NodeReading<V extends Value = Value> = Reading<V, Node>;
export type Assignment = readonly [Node, unknown];

/** A `progress` message is superseded by the next message, so a display may overwrite or omit it. */
export type ReportCallback = (text: string, kind?: 'progress') => void;

export interface ExecOptions {
  readonly signal?: AbortSignal;
  /** Receives progress messages from a long-running command. */
  readonly report?: ReportCallback;
}

export interface WatchOptions {
  readonly periodMs?: number;
}

export interface WaitOptions extends WatchOptions {
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

/** The backend of the nodes: boards in this process, or a server. */
export interface Tree {
  readonly clock: Clock;
  /** @internal Whether nodes are fetched on demand, by `loadNodes`. */
  readonly isLazy?: boolean;
  /** A reading for each node, in order. Failures are returned in `error`, not thrown. */
  read(nodes: readonly Node[]): Promise<NodeReading[]>;
  write(assignments: readonly Assignment[], dryRun: boolean): Promise<void>;
  exec(command: Node, argument: unknown, options: ExecOptions): Promise<Value | undefined>;
  watch(nodes: readonly Node[], listener: (readings: NodeReading[]) => void, periodMs: number): Cancel;
  health(device: Node): Promise<Finding[]>;
  boards(node: Node): Promise<BoardReport[]>;
  words(field: Node): Promise<number[]>;
  /** Reads a validated range. If `allowsSideEffects` is false, each word must be mapped and have no read side effect. */
  readRawWords(board: Node, range: WordRange, allowsSideEffects: boolean): Promise<number[]>;
  /** Writes validated words to consecutive addresses. */
  writeRawWords(board: Node, address: number, words: readonly number[]): Promise<void>;
  /** Returns a separate node for one element of a packed array. */
  element(array: Node, index: number): Node;
  close(): Promise<void>;
}

const DEFAULT_POLL_MS = 500;
const DEFAULT_WAIT_POLL_MS = 10;
const NO_CHILDREN: readonly Node[] = [];

/** The interface to devices, values and commands. `V` is the result type of `get`, and `W` the input type of `set`. */
export abstract class Node<V extends Value = Value, W = unknown> {
  readonly name: string;
  readonly parent: Node | undefined;
  readonly tree: Tree;
  abstract readonly info: NodeInfo;
  private lastValue: V | undefined;
  private lastTimeMs = NaN;
  private lastError: ScampError | undefined;
  private fullPath: string | undefined;
  private childIndex: ChildIndex | undefined;

  constructor(name: string, parent: Node | undefined, tree: Tree) {
    this.name = name;
    this.parent = parent;
    this.tree = tree;
  }

  /** The dotted path from the root, excluding the root's name. */
  get path(): string {
    const { parent, name } = this;
    return (this.fullPath ??= !parent ? '' : parent.parent ? `${parent.path}.${name}` : name);
  }

  get children(): readonly Node[] {
    return this.childIndex?.list ?? NO_CHILDREN;
  }

  /** @internal The names of all children, including those that are not loaded. */
  get childNames(): readonly string[] {
    return this.children.map(({ name }) => name);
  }

  /** @internal The children that are loaded. It differs from `children` only in a lazy tree. */
  get loadedChildren(): readonly Node[] {
    return this.children;
  }

  /** @internal Fetches the named children, or all children, of a device in a lazy tree. */
  async loadChildren(_names?: readonly string[]): Promise<void> {}

  /** The cached result of the last read or write. It does not access the hardware. */
  get last(): NodeReading<V> {
    return new Reading(this, this.lastValue, this.lastTimeMs, this.lastError);
  }

  child(name: string): Node | undefined {
    const existingChild = this.childIndex?.byName.get(name);
    if (existingChild) return existingChild;
    const [, arrayName, index] = /^(.+)\[(0|[1-9]\d*)\]$/.exec(name) ?? [];
    const array = this.childIndex?.byName.get(arrayName);
    if (!array || !(Number(index) < (array.info.length ?? 0))) return undefined;
    const element = this.tree.element(array, Number(index));
    this.childIndex!.byName.set(name, element);
    return element;
  }

  /** The node at a path below this one; `../` selects the parent. */
  node<T extends Value = Value>(path: string): Node<T> {
    return resolvePath<Node>(this, path) as Node<T>;
  }

  /** The nodes that a path with `*` and `**` matches. `everywhere` includes nodes that bulk reads skip. */
  find(pattern: string, { everywhere = false } = {}): Node[] {
    return pattern.includes('*') ? matchPattern<Node>(this, pattern, everywhere) : [this.node(pattern)];
  }

  /** This node or, for a device, every descendant that can be read without side effects. */
  values(): readonly Node[] {
    if (this.info.kind !== 'device') return [this];
    const collectValues = (node: Node, values: Node[]): Node[] => {
      for (const child of node.children) {
        if (!isInBulkRead(child, this)) continue;
        if (isReadable(child)) values.push(child);
        else collectValues(child, values);
      }
      return values;
    };
    return this.childIndex ? (this.childIndex.values ??= collectValues(this, [])) : NO_CHILDREN;
  }

  async get(): Promise<V> {
    const [{ value, error }] = await this.tree.read([this]);
    if (error) throw error;
    return value as V;
  }

  set(value: W): Promise<void> {
    return this.tree.write([[this, value]], false);
  }

  /** The value that `set` would write. Throws if `input` is invalid. It does not access the hardware. */
  check(input: unknown): Value {
    if (!isWritable(this)) throw this.createUsageError('set');
    return coerce(this.info as ValueType, input, this.path);
  }

  exec(argument?: unknown, options: ExecOptions = {}): Promise<Value | undefined> {
    const report = options.report && isolateCallback(`The report callback of ${this.path}`, options.report);
    return this.tree.exec(this, argument, { signal: options.signal, report });
  }

  /** Reads values in bulk: all descendants of this node, or those that the specified nodes and patterns select. */
  async readAll(targets?: readonly (Node | string)[]): Promise<NodeReading[]> {
    return this.tree.read(targets ? this.select(targets) : this.values());
  }

  /** Validates all `assignments`, then writes them in order. */
  async setAll(
    assignments: Readonly<Record<string, unknown>> | readonly (readonly [Node | string, unknown])[],
    { dryRun = false } = {},
  ): Promise<void> {
    const pairs: (readonly [Node | string, unknown])[] = Array.isArray(assignments)
      ? assignments
      : Object.entries(assignments);
    return this.tree.write(resolveAssignments<Node>(this, pairs), dryRun);
  }

  /** Polls `targets` until canceled, and calls `listener` after each poll. Boards are polled independently. */
  watch(
    targets: readonly (Node | string)[],
    listener: (readings: NodeReading[]) => void,
    { periodMs = DEFAULT_POLL_MS }: WatchOptions = {},
  ): Cancel {
    return this.tree.watch(this.select(targets), listener, periodMs);
  }

  /** Calls `listener` with the first reading, and on each change of value or error, of this node or its descendants. */
  subscribe(listener: (reading: NodeReading<V>) => void, options?: WatchOptions): Cancel {
    const lastReadings = new Map<Node, NodeReading>();
    const notify = isolateCallback(`A subscriber of ${this.path || this.name}`, listener);
    const onReading = (reading: NodeReading): void => {
      const previous = lastReadings.get(reading.node);
      if (previous && isSameValue(previous.value, reading.value) && previous.error?.reason === reading.error?.reason)
        return;
      lastReadings.set(reading.node, reading);
      notify(reading as NodeReading<V>);
    };
    return this.watch([this], (readings) => readings.forEach(onReading), options);
  }

  /** Polls the hardware until the value equals `expected`, or satisfies it if it is a predicate. */
  async waitFor(expected: Value | ((value: V) => boolean), options: WaitOptions): Promise<V> {
    const { timeoutMs, periodMs = DEFAULT_WAIT_POLL_MS, signal } = options;
    if (!isReadable(this) || this.info.readChanges) throw this.createUsageError('poll');
    if (!(timeoutMs >= 0))
      throw new InputError(`timeoutMs for ${this.path} must be at least 0; received ${timeoutMs}.`);
    const { clock } = this.tree;
    const type = this.info as ValueType;
    const expectedValue = typeof expected === 'function' ? undefined : coerce(type, expected, this.path);
    using progress = new DisposableStack();
    if (clock.isSimulated) {
      progress.defer(clock.after(timeoutMs, () => {}, { description: `Waiting for ${this.path}` }));
      await clock.synchronize();
    }
    let value!: V;
    const isSatisfied = await pollUntil(
      clock,
      { timeoutMs, periodMs: clock.scaleMargin(periodMs), signal },
      async () => {
        value = await this.get();
        return Boolean(typeof expected === 'function' ? expected(value) : isSameValue(value, expectedValue));
      },
    );
    if (isSatisfied) return value;
    const description =
      expectedValue === undefined ? 'satisfy the predicate' : `become ${formatValue(type, expectedValue)}`;
    const reason = `${this.path} did not ${description} in ${timeoutMs} ms. Its last value was ${formatValue(type, value)}.`;
    throw new ExpectationError(reason, { path: this.path });
  }

  /** Reads the complete register words that contain this field. */
  words(): Promise<number[]> {
    return this.tree.words(this);
  }

  /** Runs every health check of this node and its descendants. */
  health(): Promise<Finding[]> {
    return this.tree.health(this);
  }

  /** Reads the identity and link status of the boards that this node belongs to. */
  boards(): Promise<BoardReport[]> {
    return this.tree.boards(this);
  }

  /** The confirmation prompt for this node, if any. Emulated and simulated boards need none. */
  async confirmation(): Promise<string | undefined> {
    if (this.info.confirm === undefined) return undefined;
    return (await this.boards()).every((board) => board.emulated || board.simulated) ? undefined : this.info.confirm;
  }

  /** Closes the entire tree, and releases every handle that would keep the process running. */
  close(): Promise<void> {
    return this.tree.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal Adds `child`, also as a property if its name is unused. `Lane[2]` is element 2 of the array `Lane`. */
  addChild(child: Node): void {
    const childIndex: ChildIndex = (this.childIndex ??= { list: [], byName: new Map() });
    if (childIndex.byName.has(child.name))
      throw new InputError(`${this.path || this.name} has two nodes named "${child.name}". Rename one.`);
    childIndex.list.push(child);
    childIndex.byName.set(child.name, child);
    defineChildProperty(this, child);
  }

  /** @internal Stores the result of a successful read or write in `last`. */
  recordValue(value: V, timeMs: number): void {
    this.lastValue = value;
    this.lastTimeMs = timeMs;
    this.lastError = undefined;
  }

  /** @internal Stores `error` in `last`, and keeps the previous value as stale. */
  recordFailure(error: ScampError): void {
    this.lastError = error;
  }

  /** @internal Returns the error for an operation that this node does not support. */
  createUsageError(use: 'get' | 'set' | 'exec' | 'poll'): InputError {
    return new InputError(`${this.path || this.name} ${getFailureReason(this.info, use)}.`, { path: this.path });
  }

  /** Expands `targets` into readable nodes, without duplicates. */
  select(targets: readonly (Node | string)[]): Node[] {
    const selected = targets.flatMap((target) => {
      if (typeof target !== 'string') return target.values();
      return target.includes('*') ? findMatches<Node>(this, target, isReadable, 'read') : this.node(target).values();
    });
    return [...new Set(selected)];
  }
}

interface ChildIndex {
  readonly list: Node[];
  readonly byName: Map<string, Node>;
  values?: readonly Node[];
}
