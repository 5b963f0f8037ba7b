import { ExpectationError, InputError, aggregateErrors } from '../../tree/base/errors.ts';
import { formatValue } from '../../tree/model/display.ts';
import type { Node, Value } from '../../tree/model/index.ts';
import { type ValueType, isSameValue } from '../../tree/model/value.ts';
import type { Measurement } from '../../tree/sequence/action.ts';
import { readNodesOrThrow } from '../../tree/config/index.ts';
import type { AbsentBlocks } from './absent-blocks.ts';
import { Skipped } from './test.ts';

export class AssertionFailure extends ExpectationError {
  readonly expected: string;
  readonly seen: string;

  constructor(path: string, expected: string, seen: string) {
    super(`expected ${expected}; received ${seen}.`, { path });
    this.expected = expected;
    this.seen = seen;
  }
}

export type Limits = Pick<Measurement, 'min' | 'max' | 'units'>;

export const createTolerance = (value: number, fraction: number, units?: string): Limits => ({
  min: value * (1 - fraction),
  max: value * (1 + fraction),
  units,
});

/** The assertions and measurements of one test. */
export class Checks {
  readonly measurements: Measurement[] = [];
  readonly root: Node;
  readonly absent: AbsentBlocks;
  readonly transitionTimeoutMs: number | undefined;
  readonly signal: AbortSignal | undefined;

  constructor(
    { root, absent, transitionTimeoutMs }: Pick<Checks, 'root' | 'absent' | 'transitionTimeoutMs'>,
    signal?: AbortSignal,
  ) {
    this.root = root;
    this.absent = absent;
    this.transitionTimeoutMs = transitionTimeoutMs;
    this.signal = signal;
  }

  sleep(delayMs: number): Promise<void> {
    return this.root.tree.clock.sleep(delayMs, this.signal);
  }

  /** Reads `node` and compares it with `expected`. `when` is appended to the expected value in the message. */
  async assertNodeValue(node: Node, expected: Value, when = ''): Promise<void> {
    this.assertSameValue(node, await node.get(), expected, when);
  }

  assertSameValue(node: Node, actual: Value, expected: Value, when = ''): void {
    if (isSameValue(actual, expected)) return;
    const formatNodeValue = (value: Value): string => formatValue(node.info as ValueType, value);
    throw new AssertionFailure(node.path, `${formatNodeValue(expected)} ${when}`.trim(), formatNodeValue(actual));
  }

  /** Records `value` in the report, and throws if it is outside `min` to `max`. */
  measure(name: string, value: number, { min, max, units }: Limits = {}): void {
    this.measurements.push({ name, value, units, min, max });
    if (value >= (min ?? -Infinity) && value <= (max ?? Infinity)) return;
    const range =
      min === max
        ? min
        : min === undefined
          ? `at most ${max}`
          : max === undefined
            ? `at least ${min}`
            : `${min} to ${max}`;
    throw new AssertionFailure(name, `${range} ${units ?? ''}`.trim(), `${value} ${units ?? ''}`.trim());
  }

  async measureRate(counter: Node<number>, durationMs: number, limits: Limits): Promise<void> {
    const first = await this.sampleCounter(counter);
    await this.sleep(durationMs);
    const last = await this.sampleCounter(counter);
    const modulus = 2 ** counter.info.bits!;
    const countDelta = (last.count - first.count + modulus) % modulus;
    this.measure(`${counter.path} rate`, Math.round((1000 * countDelta) / (last.timeMs - first.timeMs)), {
      units: 'Hz',
      ...limits,
    });
  }

  private async sampleCounter(counter: Node<number>): Promise<{ count: number; timeMs: number }> {
    const { clock } = this.root.tree;
    const count = await counter.get();
    await clock.synchronize();
    return { count, timeMs: clock.nowMs() };
  }

  /** Throws if a value of `nodes` changes during `operation`. */
  async assertUnchanged(nodes: readonly Node[], when: string, operation: () => Promise<unknown>): Promise<void> {
    const before = await readNodesOrThrow(this.root, nodes);
    await operation();
    const after = await readNodesOrThrow(this.root, nodes);
    for (const [index, { node, value }] of after.entries()) {
      const isSaturated = node.info.counter === 'saturates' && value === 2 ** node.info.bits! - 1;
      if (isSaturated)
        throw new AssertionFailure(
          node.path,
          'an unsaturated counter (run CountReset)',
          `the saturation value ${value}`,
        );
      this.assertSameValue(node, value!, before[index].value!, when);
    }
  }

  /** Runs the health checks named `name` in the subtree of `node`. Throws Skipped if all are in absent blocks. */
  async assertHealthy(node: Node, name: string): Promise<void> {
    const findings = (await node.health()).filter((finding) => finding.name === name);
    if (findings.length === 0) throw new InputError(`${node.path || node.name} has no health check named ${name}.`);
    const skipReasons = findings.map(({ path, unread }) => {
      const device = this.root.node(path);
      return this.absent.getSkipReason([device, ...(unread ? this.absent.findBlocksUnder(device) : [])]);
    });
    if (skipReasons.every(Boolean)) throw new Skipped(skipReasons[0]);
    const failed = findings.filter(({ severity }, index) => severity === 'error' && !skipReasons[index]);
    if (failed.length > 0)
      throw aggregateErrors(failed.map(({ path, message }) => new ExpectationError(message, { path })));
  }
}
