// A per-plugin view of the registry: each entry is validated, and each error names the plugin.
import { InputError } from '../base/errors.ts';
import { suggestName } from '../base/text.ts';
import { describeValue, isRecord, requireBoard, requireDevice } from './definitions.ts';
import type { DeviceSelector, PluginRegistry, Registry } from './registry.ts';

/** Link schemes that `open` handles before it consults the registry. */
const RESERVED_SCHEMES = new Set(['sim', 'custom']);

const TYPE_PREDICATES = {
  'a function': (value: unknown) => typeof value === 'function',
  'a string': (value: unknown) => typeof value === 'string',
  'an array of strings': (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
};
type KeyTypes = Record<string, keyof typeof TYPE_PREDICATES>;

/** Throws unless `entry` has each of `required`, and no key outside `required` and `optionalKeys`. */
function checkKeys(entry: unknown, subject: string, required: KeyTypes, optionalKeys: readonly string[] = []): void {
  if (!isRecord(entry)) throw new InputError(`${subject} must be an object; received ${describeValue(entry)}.`);
  for (const [key, expected] of Object.entries(required)) {
    if (!TYPE_PREDICATES[expected](entry[key]))
      throw new InputError(`${subject}: "${key}" must be ${expected}; received ${describeValue(entry[key])}.`);
  }
  const knownKeys = [...Object.keys(required), ...optionalKeys];
  const unknownKey = Object.keys(entry).find((key) => !knownKeys.includes(key));
  if (unknownKey !== undefined)
    throw new InputError(`${subject} has no key ${describeValue(unknownKey)}. ${suggestName(unknownKey, knownKeys)}`);
}

function checkSelector({ board, role }: DeviceSelector, subject: string): void {
  const values = [board, role].filter((value) => value !== undefined);
  if (values.length === 0 || !values.every(TYPE_PREDICATES['a string']))
    throw new InputError(`${subject} requires "board", "role" or both, as strings.`);
}

function requireFunction<T>(value: T, subject: string): T {
  if (typeof value === 'function') return value;
  throw new InputError(`${subject} must be a function; received ${describeValue(value)}.`);
}

/** Returns a `load` function whose failures name `subject`, and whose result `validate` checks. */
function wrapLoader<T, A extends unknown[]>(
  entry: { load: (...args: A) => unknown },
  subject: string,
  validate: (value: never, subject: string) => T,
): (...args: A) => Promise<T> {
  return async (...args) => {
    const value = await Promise.try(() => entry.load(...args)).catch((error: unknown) => {
      const cause = error instanceof Error ? error.message : describeValue(error);
      throw Object.assign(new InputError(`${subject} failed to load: ${cause}`), { cause: error });
    });
    return validate(value as never, `${subject}: The result of "load"`);
  };
}

/** Returns the view of `registry` that is passed to the plugin `source`. */
export function createPluginView(registry: Registry, source: string): PluginRegistry {
  return {
    boards: registry.boards.createView(source, (entry, type, subject) => {
      checkKeys(entry, subject, { load: 'a function' });
      // The registered name is the type, since a server's clients look the board up by its type.
      return {
        load: wrapLoader(entry, subject, (value, result) => ({
          ...requireBoard(value, result, { type, reach: 'card' }),
          type,
        })),
      };
    }),
    blocks: registry.blocks.createView(source, (entry, _name, subject) => {
      checkKeys(entry, subject, { load: 'a function' }, ['parameters']);
      for (const [name, parameter] of Object.entries(entry.parameters ?? {})) {
        checkKeys(parameter, `${subject}: The parameter ${name}`, { type: 'a string', description: 'a string' }, [
          'default',
          'min',
          'max',
          'enum',
        ]);
      }
      return { ...entry, load: wrapLoader(entry, subject, requireDevice) };
    }),
    links: registry.links.createView(source, (entry, scheme, subject) => {
      if (RESERVED_SCHEMES.has(scheme)) throw new InputError(`${subject} is reserved by scamp.`);
      checkKeys(entry, subject, { usage: 'a string', load: 'a function' });
      return { ...entry, load: wrapLoader(entry, subject, requireFunction) };
    }),
    suites: registry.suites.createView(source, (entry, _name, subject) => {
      checkKeys(entry, subject, { load: 'a function' }, ['board', 'role', 'usesRuns']);
      checkSelector(entry, subject);
      return { ...entry, load: wrapLoader(entry, subject, requireFunction) };
    }),
    healthChecks: registry.healthChecks.createView(source, (entry, _name, subject) => {
      const required = { name: 'a string', inputs: 'an array of strings', judge: 'a function' } as const;
      checkKeys(entry, subject, required, ['board', 'role', 'stage', 'category']);
      checkSelector(entry, subject);
      return entry;
    }),
    panels: registry.panels.createView(source, (entry, _name, subject) => {
      checkKeys(entry, subject, { title: 'a string', role: 'a string', paths: 'an array of strings' });
      return entry;
    }),
  };
}
