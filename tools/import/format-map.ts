// Writes a map as YAML: one line for each field, hex offsets, and no key that has its default value.
import { Document, type YAMLMap, type YAMLSeq, isScalar, visit } from 'yaml';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import type { MapDocument, MapNode } from './map-node.ts';

const LEADING_KEYS =
  'name block link proxy offset ranges count stride bit bits length strideBits type access kind'.split(' ');
const TRAILING_KEYS = 'description hooks steps nodes omitted blocks'.split(' ');
const HEX_KEYS = new Set(['offset', 'stride']);
const MAX_INLINE_STEPS = 3;

function getKeyRank(key: string): number {
  const leadingIndex = LEADING_KEYS.indexOf(key);
  return leadingIndex >= 0 ? leadingIndex : LEADING_KEYS.length + 1 + TRAILING_KEYS.indexOf(key);
}

function removeDefaults(node: MapNode): MapNode {
  if (node.nodes || (node.offset === undefined && !node.ranges)) return node;
  const { bit, bits, type, strideBits, kind } = node;
  const field = { ...node };
  if (type === 'uint' || type === 'enum') delete field.type;
  if (strideBits === bits) delete field.strideBits;
  if (bits === 1 && bit !== undefined) delete field.bits;
  else if (bit === 0 && bits !== undefined) {
    delete field.bit;
    if (bits === 32 && !kind && type !== 'bool' && type !== 'string') delete field.bits;
  }
  return field;
}

/** Creates a collection that is written on one line. */
function createInlineValue(document: Document, value: unknown): unknown {
  const node = document.createNode(value, { flow: true, aliasDuplicateObjects: false });
  visit(node, {
    Pair(_, { key, value: member }) {
      if (!isScalar(key)) return;
      if (/^(0|[1-9]\d*|0x[\da-f]+)$/.test(String(key.value))) key.value = BigInt(String(key.value));
      if (HEX_KEYS.has(String(key.value)) && isScalar(member)) member.format = 'HEX';
    },
  });
  return node;
}

function createMapNode(document: Document, node: MapNode): YAMLMap {
  const { nodes, blocks, omitted, steps, ...keys } = removeDefaults(node) as Partial<MapDocument>;
  const hasStepLines = steps !== undefined && steps.length > MAX_INLINE_STEPS;
  const entries = Object.entries({ ...keys, steps }).sort(([a], [b]) => getKeyRank(a) - getKeyRank(b));
  const result = createInlineValue(document, Object.fromEntries(entries)) as YAMLMap;
  result.flow = !nodes && !hasStepLines;
  if (!result.flow) {
    const stepList = result.get('steps') as YAMLSeq<YAMLMap> | undefined;
    const collections = [...result.items.map(({ value }) => value), ...(stepList?.items ?? [])];
    for (const collection of collections) (collection as YAMLMap).flow = collection !== stepList;
  }
  const createMembers = (members: Record<string, MapNode>): Map<string, YAMLMap> =>
    new Map(Object.entries(members).map(([name, member]) => [name, createMapNode(document, member)]));
  if (nodes) result.set('nodes', document.createNode(createMembers(nodes)));
  if (omitted) result.set('omitted', document.createNode(omitted));
  if (blocks) result.set('blocks', document.createNode(createMembers(blocks)));
  return result;
}

/** Serializes `map` as YAML, with `headerLines` as a leading comment. */
export function formatMap(map: MapDocument, headerLines: readonly string[]): string {
  const document: Document = new Document();
  document.contents = createMapNode(document, map);
  document.commentBefore = headerLines.map((line) => ` ${escapeControlCharacters(line)}`).join('\n');
  return document.toString({ lineWidth: 0, singleQuote: true, blockQuote: false });
}
