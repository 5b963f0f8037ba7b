// The `wait` and `expect` steps.
import { parseDuration } from '../base/quantity.ts';
import { ExpectationError, InputError } from '../base/errors.ts';
import { coerce } from '../model/coerce.ts';
import { formatValue } from '../model/display.ts';
import type { Node } from '../model/node.ts';
import { getCountDelta } from '../model/rate.ts';
import { isReadable } from '../model/uses.ts';
import { type Value, type ValueType, isSameValue } from '../model/value.ts';
import type { Action, Measurement } from './action.ts';

interface Limits {
  readonly min?: string;
  readonly max?: string;
}

export interface ConditionSpec extends Limits {
  readonly name?: string;
  readonly equals?: unknown;
  readonly changes?: boolean;
  readonly rate?: Limits;
  readonly over?: string;
  readonly timeout?: string;
}

interface Condition extends Pick<Measurement, 'min' | 'max'> {
  readonly description: string;
  readonly isSatisfied: (value: Value) => boolean;
}

type ConditionStep = Pick<Action, 'title' | 'run'>;

const isNumeric = ({ info: { type, length } }: Node): boolean =>
  !length && type !== 'string' && type !== 'enum' && type !== 'bool';

function createRangeCondition(node: Node, { min, max }: Limits): Condition {
  if (!isNumeric(node)) throw new InputError(`${node.path} is not numeric, so min, max and rate do not apply.`);
  const parseLimit = (text: string | undefined): number | undefined =>
    text === undefined ? undefined : (coerce({ type: 'float' }, text, 'A limit') as number);
  const lowerBound = parseLimit(min);
  const upperBound = parseLimit(max);
  if (lowerBound! > upperBound!) throw new InputError(`min (${min}) must not exceed max (${max}).`);
  const description =
    lowerBound === undefined
      ? `at most ${upperBound}`
      : upperBound === undefined
        ? `at least ${lowerBound}`
        : `from ${lowerBound} to ${upperBound}`;
  return {
    min: lowerBound,
    max: upperBound,
    description,
    isSatisfied: (value) => Number(value) >= (lowerBound ?? -Infinity) && Number(value) <= (upperBound ?? Infinity),
  };
}

function createCondition(node: Node, spec: ConditionSpec, choices: string): Condition {
  const hasRange = spec.min !== undefined || spec.max !== undefined;
  if (hasRange === (spec.equals !== undefined)) throw new InputError(`Specify exactly one of ${choices}.`);
  if (hasRange) return createRangeCondition(node, spec);
  const expected = coerce(node.info as ValueType, spec.equals, node.path);
  return {
    description: formatValue(node.info as ValueType, expected),
    isSatisfied: (value) => isSameValue(value, expected),
  };
}

function assertNodeReadable(node: Node): void {
  if (!isReadable(node)) throw node.createUsageError('get');
  if (node.info.unavailable) throw new InputError(node.info.unavailable, { path: node.path });
}

export function createWaitStep(node: Node, spec: ConditionSpec): ConditionStep {
  assertNodeReadable(node);
  if (node.info.readChanges) throw node.createUsageError('poll');
  if (spec.timeout === undefined) throw new InputError('A wait step requires "timeout", such as 5s.');
  const { description, isSatisfied } = createCondition(node, spec, 'equals, or min and max');
  const timeoutMs = parseDuration(spec.timeout);
  return {
    title: `wait for ${node.path} to be ${description}`,
    run: ({ signal }) => node.waitFor(isSatisfied, { timeoutMs, signal }),
  };
}

export function createExpectStep(node: Node, spec: ConditionSpec): ConditionStep {
  assertNodeReadable(node);
  const { path, info } = node;
  const name = spec.name ?? path;
  const formatNodeValue = (value: Value): string => formatValue(info as ValueType, value);
  const { changes, rate } = spec;
  const choices = 'equals; min and max; changes; or rate';
  if (changes === undefined && !rate) {
    if (spec.over) throw new InputError('"over" requires "changes" or "rate".');
    const { description, isSatisfied, min, max } = createCondition(node, spec, choices);
    const checkValue: Action['run'] = async ({ measure }) => {
      const value = await node.get();
      measure({ name, value, units: info.units, min, max });
      if (!isSatisfied(value))
        throw new ExpectationError(`Expected ${description}, but read ${formatNodeValue(value)}.`, { path });
    };
    return { title: `expect ${path} to be ${description}`, run: checkValue };
  }
  if ((spec.equals ?? spec.min ?? spec.max) !== undefined || (rate && changes !== undefined))
    throw new InputError(`Specify exactly one of ${choices}.`);
  const overMs = parseDuration(spec.over ?? '1s');
  if (overMs === 0) throw new InputError(`"over" must be greater than 0; received ${spec.over}.`);
  const range = rate && createRangeCondition(node, rate);
  const checkChange: Action['run'] = async ({ clock, signal, measure }) => {
    await clock.synchronize();
    const initialValue = await node.get();
    const initialTimeMs = node.last.timeMs;
    await clock.sleep(overMs, signal);
    const finalValue = await node.get();
    const finalTimeMs = node.last.timeMs;
    if (!range && isSameValue(initialValue, finalValue) === changes) {
      throw new ExpectationError(
        changes
          ? `The value remained at ${formatNodeValue(finalValue)}.`
          : `The value changed from ${formatNodeValue(initialValue)} to ${formatNodeValue(finalValue)}.`,
        { path },
      );
    }
    if (!range) return;
    const delta = info.counter
      ? getCountDelta(info, initialValue, finalValue)
      : Number(finalValue) - Number(initialValue);
    const value = (1000 * (delta ?? NaN)) / (finalTimeMs - initialTimeMs);
    measure({ name, value, units: info.counter ? 'Hz' : `${info.units ?? ''}/s`, min: range.min, max: range.max });
    if (!range.isSatisfied(value))
      throw new ExpectationError(`Expected ${range.description} per second, but measured ${value.toPrecision(6)}.`, {
        path,
      });
  };
  return {
    title: `expect ${path} to ${range ? `change by ${range.description} per second` : changes ? 'change' : 'remain constant'}`,
    run: checkChange,
  };
}
