// Values of Rogue's configuration files. Rogue types an unquoted scalar by YAML 1.1, and parses a remaining string as
// a Python literal.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { listEnumEntries } from '../model/enum-labels.ts';
import type { Node } from '../model/node.ts';
import { SIMPLE_INTEGER, isGroupedInteger, parseNumber } from '../model/number-text.ts';
import type { Value } from '../model/value.ts';
import { type Item, type TextItem, isNullItem } from './yaml-file.ts';

const YAML_TRUE = /^(yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const YAML_FALSE = /^(no|No|NO|false|False|FALSE|off|Off|OFF)$/;
/** Matches a YAML 1.1 float. An exponent requires a decimal point and a sign, so `1e3` is a string. */
const YAML_FLOAT = /^[+-]?[\d_]*\.[\d_]*(e[+-]\d+)?$/i;
/** Enum labels that denote false (index 0) and true (index 1). */
const BOOLEAN_LABELS = [/^(disabled?|off|false|no)$/i, /^(enabled?|on|true|yes)$/i];

const isInteger = ({ info }: Node): boolean => info.type === 'uint' || info.type === 'int';

export function createAmbiguityError(subject: string, text: string, readings: Readings): InputError {
  const { apparent, rogue, remedy } = readings;
  return new InputError(
    `${subject} received ${text}, which is ${apparent} as written and ${rogue} in Rogue. ${remedy}.`,
  );
}

interface Readings {
  readonly apparent: string;
  readonly rogue: string;
  readonly remedy: string;
}

/** Parses `text` as 0 or 1. As in Python, the booleans are equivalent to these integers. */
const parseBit = (text: string): number | undefined =>
  YAML_TRUE.test(text) ? 1 : YAML_FALSE.test(text) ? 0 : undefined;

/** Converts an item to an enum input. Rogue reads unquoted `On` and `2` as raw values, regardless of the labels. */
function toEnumInput({ info, path }: Node, { text, plain }: TextItem): string | number {
  if (!plain) return text;
  const bit = parseBit(text);
  const labels = listEnumEntries(info);
  const match =
    labels.find(([, label]) => label.toLowerCase() === text.toLowerCase()) ??
    (bit === undefined ? undefined : labels.find(([, label]) => BOOLEAN_LABELS[bit].test(label)));
  if (!match) return bit ?? text;
  const [code, label] = match;
  const raw = bit ?? parseNumber(text, path);
  if (raw === undefined || Number(raw) === code) return bit ?? text;
  throw createAmbiguityError(path, text, {
    apparent: `the label ${quoteString(label)} (raw ${code})`,
    rogue: `raw ${raw}`,
    remedy: 'Quote the value to select the label',
  });
}

function toBooleanInput({ path }: Node, { text, plain }: TextItem): string | bigint {
  const number = parseNumber(text, path);
  if (typeof number !== 'bigint') return text;
  if (number === 0n || number === 1n || !plain) return number;
  throw new InputError(`${path} must be true or false; received ${text}. Rogue reads every nonzero integer as true.`);
}

function toNumericInput(node: Node, item: TextItem): string | number {
  // A Python literal may have a comment, parentheses, and a space after its sign.
  const text = item.text
    .replace(/#.*/, '')
    .trim()
    .replace(/^\(([^,]*)\)$/, '$1')
    .replace(/^([+-]) +/, '$1');
  const bit = parseBit(text);
  if (bit !== undefined) return bit;
  const isTruncated = isInteger(node) && !(item.plain && YAML_FLOAT.test(item.text));
  const number = isTruncated ? parseNumber(text, node.path) : undefined;
  if (typeof number !== 'number' || !Number.isFinite(number)) return text || item.text;
  if (Number.isInteger(number)) return text.replace(/(?<=\d)\.0*$/, '');
  throw createAmbiguityError(node.path, text, {
    apparent: String(number),
    rogue: String(Math.trunc(number)),
    remedy: 'Write an integer',
  });
}

export function parseValue(node: Node, item: Item): Value {
  if (item.kind !== 'text') return node.check(item.kind === 'list' ? [] : {});
  if (isInteger(node) && SIMPLE_INTEGER.test(item.text)) return node.check(item.text);
  if (isNullItem(item)) return node.check(undefined);
  switch (node.info.type) {
    case 'string':
      return node.check(item.text);
    case 'enum':
      return node.check(toEnumInput(node, item));
    case 'bool':
      return node.check(toBooleanInput(node, item));
    default:
      return node.check(toNumericInput(node, item));
  }
}

/** Matches the marker that Rogue saves for an enum code without a label, or for a NaN float. */
export function isInvalidMarker({ info }: Node, item: Item): boolean {
  if (item.kind !== 'text') return false;
  return info.enum ? /^INVALID: \d+$/.test(item.text) : info.type === 'float' && /^\.nan$/i.test(item.text);
}

/** Whether the value is a comma-grouped integer such as `1,234`, which can be either one number or a list. */
export const isGroupedValue = (node: Node, item: Item): item is TextItem =>
  item.kind === 'text' && isInteger(node) && isGroupedInteger(item.text);

/** Returns the elements of a list, or undefined for a scalar. Rogue also accepts a list that is one string. */
export function parseList({ info }: Node, item: Item): readonly Item[] | undefined {
  if (item.kind === 'list') return item.items;
  if (item.kind === 'map' || !/^\s*\[|,/.test(item.text)) return undefined;
  if (listEnumEntries(info).some(([, label]) => label === item.text)) return undefined;
  const texts = item.text
    .trim()
    .replace(/^\[(.*)\]$|^\((.*)\)$/s, '$1$2')
    .split(',')
    .map((text) => text.trim().replace(/^(['"])(.*)\1$/s, '$2'));
  if (texts.at(-1) === '') texts.pop();
  return texts.map((text) => ({ ...item, plain: false, text }));
}
