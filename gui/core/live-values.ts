import type { Cancel } from '../../tree/base/clock.ts';
import { appendUnits, formatValue } from '../../tree/model/display.ts';
import type { Node, NodeReading, Value } from '../../tree/model/index.ts';
import { isExcludedFromBulk } from '../../tree/model/paths.ts';
import { getCountDelta, isSaturated, computeRate, formatCounterRate } from '../../tree/model/rate.ts';
import { isReadable } from '../../tree/model/uses.ts';
import { type ValueType, isSameValue } from '../../tree/model/value.ts';
import type { Span } from '../widgets/text.ts';

export const POLL_MS = 500;
const DEBOUNCE_MS = 30;
const HIGHLIGHT_MS = 1500;
/** Maximum age of a reading that is displayed without an age annotation. */
const MAX_CURRENT_AGE_MS = 1500;
const MAX_HISTORY_LENGTH = 240;
/** Minimum interval for computing a rate. Shorter intervals, which occur when polling restarts, are imprecise. */
const MIN_RATE_INTERVAL_MS = POLL_MS / 5;
/** Maximum interval for computing a rate. A counter may wrap within a longer interval. */
const MAX_RATE_INTERVAL_MS = 4000;
const INTEGER_FORMATS = { default: undefined, hex: 'x', decimal: 'd' } as const;
const INTEGER_BASES = ['default', 'hex', 'decimal'] as const;

interface ValueState {
  reading: NodeReading;
  /** Host clock time at which the value was read. */
  hostTimeMs: number;
  rate: number | undefined;
  changedMs: number;
  readonly history: [seconds: number, value: number][];
}

/** True if `node` can be read with no write and no side effect, and its map allows bulk reads. */
export const isPollable = (node: Node): boolean =>
  isReadable(node) &&
  !node.info.readChanges &&
  !node.info.viaProxy &&
  !node.info.unavailable &&
  !isExcludedFromBulk(node);

/** Polls the visible nodes, and stores their readings, rates and plot history. */
export class LiveValues {
  integerBase: (typeof INTEGER_BASES)[number] = 'default';
  isPaused = false;
  private readonly root: Node;
  private readonly onChange: () => void;
  private readonly states = new Map<Node, ValueState>();
  private readonly baselines = new Map<Node, Value>();
  private polledNodes = new Set<Node>();
  private periodMs = POLL_MS;
  private cancelPoll: Cancel | undefined;
  private debounceTimer: NodeJS.Timeout | undefined;

  constructor(root: Node, onChange: () => void) {
    this.root = root;
    this.onChange = onChange;
  }

  /**
   * Sets the nodes to poll. The polling restart is debounced, because scrolling changes `nodes` many times per second.
   */
  setVisibleNodes(nodes: readonly Node[], periodMs = POLL_MS): void {
    const pollableNodes = new Set(this.isPaused ? [] : nodes.filter(isPollable));
    if (pollableNodes.symmetricDifference(this.polledNodes).size === 0) return;
    this.polledNodes = pollableNodes;
    this.periodMs = periodMs;
    this.debounceTimer ??= setTimeout(() => this.restartPolling(), DEBOUNCE_MS);
  }

  stopPolling(): void {
    clearTimeout(this.debounceTimer);
    this.cancelPoll?.();
    this.debounceTimer = undefined;
    this.cancelPoll = undefined;
  }

  receiveReadings(readings: readonly NodeReading[]): void {
    for (const reading of readings) this.storeReading(reading);
    this.onChange();
  }

  getReading(node: Node): NodeReading | undefined {
    return this.states.get(node)?.reading;
  }

  /** Returns the latest value of `node`, or undefined if it is stale or has not been read. */
  getValue(node: Node): Value | undefined {
    const reading = this.getReading(node);
    return reading?.error ? undefined : reading?.value;
  }

  getRate(node: Node): number | undefined {
    return this.states.get(node)?.rate;
  }

  getHistory(node: Node): readonly (readonly [number, number])[] {
    return this.states.get(node)?.history ?? [];
  }

  selectNextBase(): void {
    this.integerBase = INTEGER_BASES[(INTEGER_BASES.indexOf(this.integerBase) + 1) % INTEGER_BASES.length];
  }

  /** Sets a counter's display baseline to its current value, or removes the baseline. No register is written. */
  toggleBaseline(node: Node): void {
    const value = this.getValue(node);
    if (!this.baselines.delete(node) && value !== undefined) this.baselines.set(node, value);
  }

  formatAge(node: Node): string {
    const ageMs = this.getAgeMs(node);
    if (Number.isNaN(ageMs)) return 'never read';
    if (ageMs < MAX_CURRENT_AGE_MS) return 'now';
    return ageMs < 120_000 ? `${(ageMs / 1000).toFixed(0)} s ago` : `${(ageMs / 60_000).toFixed(0)} min ago`;
  }

  /** Returns the value with its units, in the style for a stale, alarm or changed value. */
  formatSpan(node: Node): Span {
    const { info } = node;
    const state = this.states.get(node);
    if (info.unavailable) return ['unavailable', 'dim'];
    if (!isReadable(node)) return ['write-only', 'dim'];
    if (!state) return [isPollable(node) ? '...' : 'press r to read', 'dim'];
    const { value, error } = state.reading;
    if (value === undefined) return ['no value', 'error'];
    const text = appendUnits(this.formatValueInBase(node, value), info, value);
    if (error) return [text, 'dim'];
    if (info.alarm && value) return [text, info.alarm === 'error' ? 'error' : 'warning'];
    return [text, this.root.tree.clock.host.nowMs() - state.changedMs < HIGHLIGHT_MS ? 'changed' : 'plain'];
  }

  /** Returns the annotation of a value: a stale or saturated marker, its age, or its rate. */
  formatAnnotation(node: Node): Span {
    const { reading, rate } = this.states.get(node) ?? {};
    if (reading?.error) return [`STALE ${this.formatAge(node)}`, 'error'];
    if (isSaturated(node.info, reading?.value)) return ['saturated', 'warning'];
    if (this.getAgeMs(node) >= MAX_CURRENT_AGE_MS) return [this.formatAge(node), 'dim'];
    return [rate ? formatCounterRate(node.info, rate) : '', 'accent'];
  }

  /** Returns a counter's increment since its baseline, if it has a baseline and a valid value. */
  formatDelta(node: Node): string | undefined {
    const baseline = this.baselines.get(node);
    const value = this.getValue(node);
    if (baseline === undefined || value === undefined) return undefined;
    return `+${getCountDelta(node.info, baseline, value) ?? '?'} since z`;
  }

  private restartPolling(): void {
    this.stopPolling();
    if (this.polledNodes.size === 0) return;
    const onReadings = (readings: NodeReading[]): void => this.receiveReadings(readings);
    this.cancelPoll = this.root.tree.watch([...this.polledNodes], onReadings, this.periodMs);
  }

  /** Returns the age of the latest reading of `node` in milliseconds, or NaN if it has never been read. */
  private getAgeMs(node: Node): number {
    return this.root.tree.clock.host.nowMs() - (this.states.get(node)?.hostTimeMs ?? NaN);
  }

  private formatValueInBase({ info }: Node, value: Value): string {
    const isInteger = info.type === 'uint' || info.type === 'int';
    const format = (isInteger ? INTEGER_FORMATS[this.integerBase] : undefined) ?? info.format;
    return formatValue({ ...(info as ValueType), format }, value);
  }

  private storeReading(reading: NodeReading): void {
    const { node, value, error, timeMs } = reading;
    const { clock } = this.root.tree;
    const state = this.states.getOrInsertComputed(node, () => ({
      reading,
      hostTimeMs: NaN,
      rate: undefined,
      changedMs: -Infinity,
      history: [],
    }));
    const previous = state.reading;
    state.reading = reading;
    if (error) {
      state.rate = undefined;
      if (!clock.isSimulated) state.hostTimeMs = timeMs;
      return;
    }
    const hostTimeMs = clock.isSimulated ? clock.host.nowMs() : timeMs;
    if (node.info.counter && !previous.error && hostTimeMs - state.hostTimeMs < MIN_RATE_INTERVAL_MS) {
      state.reading = previous;
      return;
    }
    if (previous.value !== undefined && !isSameValue(previous.value, value)) state.changedMs = hostTimeMs;
    state.rate =
      timeMs - previous.timeMs > MAX_RATE_INTERVAL_MS ? undefined : computeRate(node.info, previous, reading);
    state.hostTimeMs = hostTimeMs;
    const plotValue = node.info.counter ? state.rate : value;
    if (!['number', 'bigint', 'boolean'].includes(typeof plotValue)) return;
    state.history.push([timeMs / 1000, Number(plotValue)]);
    if (state.history.length > MAX_HISTORY_LENGTH) state.history.shift();
  }
}
