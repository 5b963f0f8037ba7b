// Serializes readings as Rogue's YAML. String concatenation is many times faster than a YAML library.
import { getBoardRoot } from '../model/boards.ts';
import { formatValueExactly } from '../model/display.ts';
import { toRogueEnumInput } from '../model/enum-labels.ts';
import type { Node, NodeReading } from '../model/node.ts';
import type { Scalar, Value, ValueType } from '../model/value.ts';

const PLAIN_SCALAR = /^[A-Za-z][\w[\]]*(?:[ -]+[\w[\]]+)*$/;
const TYPED_BY_YAML = /^(y|n|yes|no|true|false|on|off|null)$/i;

function formatString(text: string): string {
  if (PLAIN_SCALAR.test(text) && !TYPED_BY_YAML.test(text)) return text;
  const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|\p{Bidi_Control}/gu, escapeCharacter);
}

function formatYamlScalar(type: ValueType, value: Scalar, formatText = formatString): string {
  if (typeof value !== 'string') return formatValueExactly(type, value);
  const input = type.enumAliases ? toRogueEnumInput(type, value) : value;
  return typeof input === 'string' ? formatText(input) : `0x${input.toString(16)}`;
}

function formatYamlValue(type: ValueType, value: Value): string {
  if (typeof value !== 'object') return formatYamlScalar(type, value);
  const elements = value.map((element) => formatYamlScalar(type, element, JSON.stringify));
  return typeof value[0] === 'string' ? `[${elements.join(', ')}]` : `'[${elements.join(', ')}]'`;
}

/** Formats `readings` in tree order. The nodes in `commentedNodes` are written as comments. */
export function formatConfig(root: Node, readings: readonly NodeReading[], commentedNodes: ReadonlySet<Node>): string {
  const byNode = new Map<Node, NodeReading>();
  for (const reading of readings) byNode.set(reading.node, reading);
  const formatDevice = (device: Node, name: string, indent: string): string => {
    const childIndent = `${indent}  `;
    const values: string[] = [];
    const comments: string[] = [];
    const devices: string[] = [];
    for (const child of device.children) {
      const reading = byNode.get(child);
      if (reading) {
        const line = `${formatString(child.name)}: ${formatYamlValue(child.info as ValueType, reading.value!)}\n`;
        if (commentedNodes.has(child)) comments.push(`${childIndent}# ${line}`);
        else values.push(childIndent + line);
      } else if (child.children.length > 0) devices.push(formatDevice(child, child.name, childIndent));
    }
    if (values.length === 0 && !devices.some(Boolean)) return '';
    return [`${indent}${formatString(name)}:\n`].concat(values, comments, devices).join('');
  };
  const boardRoot = getBoardRoot(root);
  const relativePath = boardRoot.path ? root.path.slice(boardRoot.path.length + 1) : root.path;
  const name = `${boardRoot.info.rootName ?? boardRoot.name}${root === boardRoot ? '' : `.${relativePath}`}`;
  return formatDevice(root, name, '') || `${formatString(name)}: {}\n`;
}
