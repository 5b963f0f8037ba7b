import type { ScampError } from '../base/errors.ts';
import { formatValue } from './display.ts';
import type { Value, ValueType } from './value.ts';

/** A node's value, with its timestamp and error state. */
export class Reading<V extends Value = Value, N extends { readonly info: object } = { readonly info: object }> {
  readonly node: N;
  /** The last successfully read value, if any. It is stale if `error` is set. */
  readonly value: V | undefined;
  /** The time at which `value` was read, on the tree's clock. */
  readonly timeMs: number;
  readonly error: ScampError | undefined;

  constructor(node: N, value: V | undefined, timeMs: number, error: ScampError | undefined) {
    this.node = node;
    this.value = value;
    this.timeMs = timeMs;
    this.error = error;
  }

  /** The formatted value, or an empty string if there is none. */
  get display(): string {
    return this.value === undefined ? '' : formatValue(this.node.info as ValueType, this.value);
  }
}
