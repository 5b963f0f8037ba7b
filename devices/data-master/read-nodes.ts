// Parses a DOT graph's attributes into nodes, and applies the single-node rules.
import { quoteString, suggestName } from '../../tree/base/text.ts';
import type { Attributes, DotGraph } from './dot-file.ts';
import { ID_LAYOUTS, NODE_TYPES, V9_ID_FIELDS, getMaxValue } from './node-types.ts';
import {
  type Dialect,
  type Problem,
  QUEUE_NAMES,
  type Schedule,
  type ScheduleNode,
  THREAD_COUNTS,
  followEdge,
} from './schedule.ts';

const FIRST_ADDRESS = 0x1000_0000;
const NODE_BYTES = 52;
const QUEUE_EDGES = ['priolo', 'priohi', 'prioil'];

const createIdFields = (extraFields = {}): Map<string, { shift: bigint; max: bigint }>[] =>
  ID_LAYOUTS.map((layout) => {
    const fields = Object.entries<readonly number[]>({ ...layout, ...extraFields });
    return new Map(fields.map(([name, [shift, bits]]) => [name, { shift: BigInt(shift), max: BigInt(2 ** bits - 1) }]));
  });
/** The id fields, indexed by dialect and `fid`. */
const ID_FIELDS = { v8: createIdFields(), v9: createIdFields(V9_ID_FIELDS) };

class NodeReader {
  private readonly node: string;
  private readonly attributes: Attributes;
  private readonly problems: Problem[];

  constructor(node: string, attributes: Attributes, problems: Problem[]) {
    this.node = node;
    this.attributes = attributes;
    this.problems = problems;
  }

  reportProblem(attribute: string, message: string, severity: Problem['severity'] = 'error'): void {
    this.problems.push({ node: this.node, attribute, severity, message });
  }

  /** Reports trailing text, a negative value and an overflow, which upstream silently drops, wraps and masks. */
  readNumber(attribute: string, max = getMaxValue(attribute), defaultValue = 0n): bigint {
    const text = this.attributes[attribute]?.trim();
    if (!text) return defaultValue;
    if (text === 'true' || text === 'false') return BigInt(text === 'true');
    if (!/^(0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)$/.test(text)) {
      this.reportProblem(
        attribute,
        `${attribute} is ${quoteString(text)}, which is not a non-negative integer, true or false.`,
      );
      return defaultValue;
    }
    const isOctal = /^0\d/.test(text);
    const value = BigInt(isOctal ? `0o${text}` : text);
    if (isOctal && value > 7n)
      this.reportProblem(attribute, `${attribute} starts with 0, so it is octal: ${value}.`, 'warning');
    if (value > max) this.reportProblem(attribute, `${attribute} must be at most ${max}; received ${value}.`);
    else if (value >= 0xdead_beefn && /deadbeef(..)*$/.test(value.toString(16))) {
      this.reportProblem(attribute, `${attribute} contains 0xDEADBEEF, which upstream interprets as a missing value.`);
    }
    return value > max ? defaultValue : value;
  }

  readMessageId(fid: bigint, dialect: Dialect): bigint {
    const layout = ID_FIELDS[dialect][Number(fid)];
    let id = fid << 60n;
    for (const [name, { shift, max }] of layout) if (this.attributes[name]) id |= this.readNumber(name, max) << shift;
    for (const name of fid ? [] : Object.keys(ID_LAYOUTS[1])) {
      if (!layout.has(name) && this.readNumber(name))
        this.reportProblem(name, `${name} is dropped, since fid 0 has no such field.`, 'warning');
    }
    return id;
  }

  readValues(type: string, dialect: Dialect): Record<string, bigint> {
    const { required, optional } = NODE_TYPES[dialect][type];
    const values: Record<string, bigint> = {};
    const maxThread =
      type === 'startthread' && dialect === 'v9' ? 2 ** THREAD_COUNTS.v9 - 1 : THREAD_COUNTS[dialect] - 1;
    for (const name of required) {
      if (!this.attributes[name]) this.reportProblem(name, `A ${type} requires ${name}.`);
      values[name] = this.readNumber(name, name === 'thread' ? BigInt(maxThread) : undefined);
    }
    for (const name of optional) values[name] = this.readNumber(name, undefined, name === 'qty' ? 1n : 0n);
    if (type === 'tmsg' && !this.attributes.id) values.id = this.readMessageId(values.fid, dialect);
    for (const name in this.attributes) {
      const lowerCaseName = name.toLowerCase();
      if (
        lowerCaseName !== name &&
        (Object.hasOwn(values, lowerCaseName) || Object.hasOwn(ID_LAYOUTS[1], lowerCaseName))
      ) {
        this.reportProblem(name, `${name} has no effect. The attribute is ${lowerCaseName}.`, 'warning');
      }
    }
    return values;
  }
}

/** As an upload does, infers queues from a dump's edges, and writes node addresses into `par`. */
function linkNode(node: ScheduleNode): void {
  const { values, edges } = node;
  for (const [priority, edge] of QUEUE_EDGES.entries()) if (edges[edge]) values[QUEUE_NAMES[priority]] = 1n;
  const low = followEdge(node, 'dynpar0');
  const high = followEdge(node, 'dynpar1');
  if (low) values.par = (values.par & ~0xffff_ffffn) | BigInt(low.address);
  if (high) values.par = (values.par & 0xffff_ffffn) | (BigInt(high.address) << 32n);
}

export function readNodes(graph: DotGraph, dialect: Dialect, problems: Problem[]): Schedule {
  const types = NODE_TYPES[dialect];
  const nodes = new Map<string, ScheduleNode>();
  for (const { name, attributes } of graph.nodes) {
    const reader = new NodeReader(name, attributes, problems);
    const { type = '', pattern } = attributes;
    const isKnown = Object.hasOwn(types, type);
    if (!type)
      reader.reportProblem(
        'type',
        'The node has no type. If it appears only in an edge, check the spelling of its name.',
      );
    else if (!isKnown)
      reader.reportProblem('type', `Unknown type ${quoteString(type)}. ${suggestName(type, Object.keys(types))}`);
    const values = isKnown ? reader.readValues(type, dialect) : {};
    nodes.set(name, {
      name,
      type: isKnown ? type : '',
      cpu: Number(values.cpu ?? 0),
      pattern: pattern === 'undefined' ? undefined : pattern || undefined,
      values,
      toffs: Number(values.toffs ?? 0),
      tperiod: Number(values.tperiod ?? 0),
      address: FIRST_ADDRESS + NODE_BYTES * nodes.size,
      edges: {},
    });
  }
  for (const { from, to, type } of graph.edges) {
    const node = nodes.get(from)!;
    if (!node.type) continue;
    if (types[node.type].edges.includes(type)) (node.edges[type] ??= []).push(nodes.get(to)!);
    else {
      const description = type
        ? `A ${node.type} cannot have an edge of type ${quoteString(type)}`
        : `The edge to ${quoteString(to)} has no type`;
      problems.push({ node: from, to, severity: 'error', message: `${description}.` });
    }
  }
  for (const node of nodes.values()) linkNode(node);
  return { dialect, nodes, edgeCount: graph.edges.length };
}
