import type { MaybePromise } from '../base/maybe-promise.ts';
import { coerce } from './coerce.ts';
import type { Context } from './context.ts';
import type {
  CommandDefinition,
  CommonOptions,
  DerivedDefinition,
  HealthCheck,
  ValueOptions,
  VariableDefinition,
} from './definition.ts';
import { createUniqueLabels, hasRepeatedLabel, listEnumEntries } from './enum-labels.ts';
import type { Argument } from './info.ts';
import type { FaultMetadata } from './roles.ts';
import type { Value, ValueType } from './value.ts';

type SoftwareOptions = ValueOptions & Partial<ValueType>;
type Widened<V> = V extends number ? number : V extends boolean ? boolean : V extends string ? string : V;

/** Returns an enum type with unique labels if `options` repeats a label, and otherwise undefined. */
function createUniqueEnumType(options: SoftwareOptions): ValueType | undefined {
  if (!options.enum || !hasRepeatedLabel(options.enum)) return undefined;
  return { type: 'enum', ...createUniqueLabels(listEnumEntries(options)) };
}

/** A value computed from one read of its inputs. `type` defaults to float, and `write` makes it settable. */
export function derived<V extends Value>(
  description: string,
  inputs: readonly string[],
  compute: (...inputs: never[]) => V,
  options: SoftwareOptions & { write?: (value: V) => Readonly<Record<string, unknown>> } = {},
): DerivedDefinition<V, V> {
  const enumType = createUniqueEnumType(options);
  return {
    kind: 'derived',
    type: options.enum ? 'enum' : 'float',
    description,
    inputs,
    compute: enumType ? (...values: never[]) => coerce(enumType, compute(...values), 'The result') as V : compute,
    ...options,
    ...enumType,
  };
}

/** A value that is stored in the tree. For a number, `type` defaults to float. */
export function local<V extends Value>(
  description: string,
  initial: V,
  options: SoftwareOptions & Pick<VariableDefinition, 'validate' | 'set'> = {},
): VariableDefinition<Widened<V>, Widened<V>> {
  const defaultType = typeof initial === 'boolean' ? 'bool' : typeof initial === 'string' ? 'string' : 'float';
  const enumType = createUniqueEnumType(options);
  return {
    kind: 'variable',
    type: options.enum ? 'enum' : defaultType,
    description,
    access: 'rw',
    initial: enumType ? coerce(enumType, initial, 'The initial value') : initial,
    ...options,
    ...enumType,
  };
}

/** A value that is read by the `get` callback and written by the optional `set` callback. */
export function variable<V extends Value>(
  description: string,
  options: ValueOptions &
    ValueType & {
      get: (context: Context) => MaybePromise<V>;
      set?: (context: Context, value: V) => MaybePromise<unknown>;
      validate?: (value: V) => unknown;
    },
): VariableDefinition<V, V> {
  return { kind: 'variable', description, access: options.set ? 'rw' : 'ro', ...options };
}

/** `run` receives the validated argument. Its return value is displayed to the user. */
export function command(
  description: string,
  run: (context: Context, argument: never) => MaybePromise<Value | void>,
  options: CommonOptions & { argument?: Argument } = {},
): CommandDefinition {
  return { kind: 'command', description, run, ...options };
}

/** Memoizes `factory` for each device of each tree, for state that persists between calls. */
export function perDevice<T>(factory: (context: Context) => T): (context: Context) => T {
  const instances = new WeakMap<object, T>();
  return (context) => instances.getOrInsertComputed(context.device, () => factory(context));
}

export function check(
  name: string,
  inputs: readonly string[],
  evaluate: HealthCheck['judge'],
  metadata: FaultMetadata = {},
): HealthCheck {
  return { name, inputs, judge: evaluate, ...metadata };
}
