// Reads a YAML file against a JSON Schema. The schema determines the type of each scalar, and ajv validates.
import type { ErrorObject, ValidateFunction } from 'ajv';
import { formatList, quoteString, suggestName } from '../base/text.ts';
import { parseBoolean } from '../model/coerce.ts';
import { parseNumber } from '../model/number-text.ts';
import { recordKeyOrder } from './key-order.ts';
import { type Item, Problems, type ReadOptions, type TextItem, isNullItem, readYaml } from './yaml-file.ts';

interface Schema {
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, Schema>>;
  readonly type?: string | readonly string[];
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly 'x-text'?: boolean;
}

const TYPE_DESCRIPTIONS: Record<string, string> = {
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  string: 'a string',
  object: 'a map of names and values',
  array: 'a list',
  null: 'null',
};

/**
 * Source locations of each map and list in any file's `data`, and of its keys and values. A file can therefore report
 * a problem in a file that it includes.
 */
const locations = new WeakMap<object, { container: Item; members: Map<string, readonly [Item, Item]> }>();

export class CheckedFile<T> {
  readonly path: string;
  readonly data: T;
  readonly problems = new Problems();
  private readonly root: Item;
  private readonly schema: Schema;

  /** Throws one error that lists every schema violation. */
  constructor(file: string, validate: ValidateFunction, options?: ReadOptions) {
    this.path = file;
    this.schema = validate.schema as Schema;
    this.root = readYaml(file, this.problems, options);
    this.data = this.convertItem(this.root, this.schema, 'The file') as T;
    this.problems.assertNoProblems();
    if (!validate(this.data)) for (const error of validate.errors!) this.reportSchemaError(error);
    this.problems.assertNoProblems();
  }

  /** Returns the location of `owner[key]`, or of `owner` if the key is missing. */
  getLocation(owner: object, key?: string | number, part: 'key' | 'value' = 'value'): Item {
    const location = locations.get(owner);
    return location?.members.get(String(key))?.[part === 'key' ? 0 : 1] ?? location?.container ?? this.root;
  }

  reportProblem(owner: object, key: string | number | undefined, message: string): void {
    this.problems.add(this.getLocation(owner, key), message);
  }

  /** Records an InputError thrown by `operation` as a problem at `owner[key]`. */
  captureProblem<R>(owner: object, key: string | undefined, operation: () => R): R | undefined {
    return this.problems.captureProblem(this.getLocation(owner, key), operation);
  }

  assertNoProblems(): void {
    this.problems.assertNoProblems();
  }

  private convertItem(item: Item, declared: Schema | boolean | undefined, name: string): unknown {
    const localSchema = typeof declared === 'object' ? declared : {};
    const schema = localSchema.$ref
      ? { ...this.schema.$defs![localSchema.$ref.split('/').at(-1)!], ...localSchema }
      : localSchema;
    if (item.kind === 'text') return this.problems.captureProblem(item, () => parseScalar(item, schema, name));
    const members = new Map<string, readonly [Item, Item]>();
    const result: object =
      item.kind === 'list'
        ? item.items.map((element, index) => {
            members.set(`${index}`, [element, element]);
            return this.convertItem(element, schema.items, name);
          })
        : Object.fromEntries(
            item.entries.map(([key, value]) => {
              const lowerCaseKey = key.text.toLowerCase();
              const propertyName = Object.keys(schema.properties ?? {}).find(
                (candidate) => candidate.toLowerCase() === lowerCaseKey,
              );
              const member = propertyName ?? key.text;
              if (members.has(member)) this.problems.add(key, `Duplicate key ${quoteString(member)}.`);
              members.set(member, [key, value]);
              return [
                member,
                this.convertItem(
                  value,
                  propertyName ? schema.properties![propertyName] : schema.additionalProperties,
                  member,
                ),
              ];
            }),
          );
    locations.set(result, { container: item, members });
    if (item.kind === 'map') recordKeyOrder(result, members);
    return result;
  }

  private reportSchemaError(error: ErrorObject): void {
    const { keyword, params, data, parentSchema } = error;
    // These keywords only summarize errors that are reported separately.
    if (keyword === 'if' || keyword === 'propertyNames') return;
    const segments = error.instancePath
      .split('/')
      .slice(1)
      .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
    const owner = segments
      .slice(0, -1)
      .reduce((container: object, segment) => (container as Record<string, object>)[segment], this.data as object);
    const name = segments.findLast((segment) => !/^\d+$/.test(segment));
    const subject = name === undefined ? 'The file' : quoteString(name);
    const invalidKey = (params.additionalProperty ?? error.propertyName) as string | undefined;
    const parent = segments.length > 0 ? (owner as Record<string, object>)[segments.at(-1)!] : owner;
    const location =
      invalidKey === undefined ? this.getLocation(owner, segments.at(-1)) : this.getLocation(parent, invalidKey, 'key');
    const actual =
      data === null
        ? 'no value'
        : typeof data === 'object'
          ? TYPE_DESCRIPTIONS[Array.isArray(data) ? 'array' : 'object']
          : quoteString(`${data as string}`);
    const messages: Record<string, () => string> = {
      additionalProperties: () =>
        `${subject} has no ${quoteString(invalidKey!)}. ${suggestName(invalidKey!, Object.keys(parentSchema!.properties))}`,
      required: () => `${subject} requires ${quoteString(params.missingProperty)}.`,
      type: () =>
        `${subject} must be ${formatList([params.type].flat().map((type: string) => TYPE_DESCRIPTIONS[type]))}; received ${actual}.`,
      enum: () => `${subject} must be ${formatList(params.allowedValues.map(String))}; received ${actual}.`,
      pattern: () => `${actual} must be ${parentSchema!.description}.`,
      multipleOf: () => `${subject} must be a multiple of ${params.multipleOf}; received ${actual}.`,
    };
    this.problems.add(location, messages[keyword]?.() ?? `${subject} ${error.message}.`);
  }
}

function parseScalar(item: TextItem, schema: Schema, name: string): unknown {
  if (isNullItem(item)) return null;
  const { text } = item;
  // An `x-text` value remains a string, because the target node parses it.
  if (schema['x-text']) return text;
  const types = [schema.type].flat();
  if (types.includes('integer') || types.includes('number')) {
    const number = parseNumber(text, quoteString(name));
    if (number !== undefined && (typeof number === 'number' || Number.isSafeInteger(Number(number))))
      return Number(number);
  }
  const flag = types.includes('boolean') ? parseBoolean(text) : undefined;
  return flag ?? schema.enum?.find((choice) => String(choice).toLowerCase() === text.toLowerCase()) ?? text;
}
