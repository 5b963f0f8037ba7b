import type { MaybePromise } from '../../../tree/base/maybe-promise.ts';
import type { ValueOptions } from '../../../tree/model/definition.ts';
import { type Context, type Value, command, variable } from '../../../tree/model/index.ts';
import type { ValueType } from '../../../tree/model/value.ts';
import type { Daq } from '../daq.ts';
import type { DaqLoader } from '../detector.ts';

export const COUNT = { type: 'uint', counter: 'wraps' } as const;
export const TEXT = { type: 'string' } as const;

/** Returns builders of nodes that call `loadDaq` when they are read or executed. */
export function createNodeFactory(loadDaq: DaqLoader) {
  const defineStatus = <V extends Value>(
    description: string,
    type: ValueType & ValueOptions,
    getValue: (daq: Daq) => MaybePromise<V>,
  ) => variable(description, { ...type, get: async (context) => getValue(await loadDaq(context)) });
  const defineCommand = <A>(
    description: string,
    runCommand: (daq: Daq, context: Context, argument: A) => MaybePromise<Value | void>,
    options?: Parameters<typeof command>[2],
  ) =>
    command(description, async (context, argument) => runCommand(await loadDaq(context), context, argument), options);
  return { defineStatus, defineCommand };
}
