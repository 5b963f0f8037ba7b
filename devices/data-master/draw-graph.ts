import { instance } from '@viz-js/viz';
import { InputError } from '../../tree/base/errors.ts';
import { escapeXmlText } from '../../tree/base/text.ts';
import { findReachableNodes } from './injection-rules.ts';
import { isMetadata } from './node-types.ts';
import {
  type Schedule,
  type ScheduleNode,
  followEdge,
  getEventNumber,
  isBeamRequest,
  isBlock,
  getRequestedThread,
} from './schedule.ts';

const MAX_DRAWN_NODES = 3000;

const EDGE_COLORS: Record<string, string> = {
  defdst: 'red',
  altdst: 'black',
  target: 'blue',
  flowdst: 'deeppink',
  flushovr: 'orange',
  switchdst: 'purple',
  origindst: 'gray50',
  dynpar0: 'cyan4',
  dynpar1: 'brown',
};

/** Escapes backslashes and entities, which Graphviz would interpret in a label. */
const escapeLabel = (text: string): string => escapeXmlText(text).replaceAll('\\', '\\\\');

/** Nodes are not bound to threads, so each node is grouped with the first thread that reaches it. */
function groupNodesByThread(nodes: readonly ScheduleNode[]): Map<string, ScheduleNode[]> {
  const starts = [
    ...nodes.flatMap((node) =>
      (node.edges.origindst ?? []).map((first) => [`CPU ${node.cpu}, thread ${node.values.thread}`, first] as const),
    ),
    ...nodes
      .filter(({ values }) => values.patentry)
      .map((first) => [`CPU ${first.cpu}, the thread that starts ${first.pattern}`, first] as const),
  ];
  const groups = new Map<string, ScheduleNode[]>();
  const groupedNodes = new Set<ScheduleNode>();
  for (const [label, first] of starts) {
    const members = [...findReachableNodes([first], (node) => groupedNodes.has(node))].filter(
      (node) => !groupedNodes.has(node),
    );
    for (const node of members) groupedNodes.add(node);
    groups.set(label, [...(groups.get(label) ?? []), ...members]);
  }
  return groups;
}

function formatLabel(node: ScheduleNode): string {
  const { type, values, name } = node;
  const description =
    type === 'tmsg' ? `event ${getEventNumber(values.id)}` : values.qty > 1n ? `${type} x ${values.qty}` : type;
  return `${escapeLabel(name)}\\n${description}, ${isBlock(node) ? `lasts ${node.tperiod / 1e6}` : `at ${node.toffs / 1e6}`} ms`;
}

export async function drawGraph(schedule: Schedule): Promise<string> {
  const nodes = [...schedule.nodes.values()].filter(({ type }) => !isMetadata(type));
  if (nodes.length > MAX_DRAWN_NODES)
    throw new InputError(`At most ${MAX_DRAWN_NODES} nodes can be drawn; the schedule has ${nodes.length}.`);
  const getNodeId = ({ address }: ScheduleNode): string => `n${address}`;
  const listEdges = (node: ScheduleNode): { tail: string; head: string; attributes: Record<string, string> }[] =>
    Object.entries(EDGE_COLORS).flatMap(([type, color]) =>
      (node.edges[type] ?? []).map((destination) => {
        const startsThread = type === 'dynpar1' && isBeamRequest(node) && destination === followEdge(node, type);
        const label = startsThread ? `starts thread ${getRequestedThread(node)}` : type === 'defdst' ? '' : type;
        return {
          tail: getNodeId(node),
          head: getNodeId(destination),
          attributes: { color, fontcolor: color, label, style: startsThread ? 'bold' : 'solid' },
        };
      }),
    );
  return (await instance()).renderString(
    {
      graphAttributes: { fontname: 'Helvetica' },
      nodeAttributes: { fontname: 'Helvetica', fontsize: 11, margin: '0.2,0.06' },
      edgeAttributes: { fontname: 'Helvetica', fontsize: 10 },
      nodes: nodes.map((node) => ({
        name: getNodeId(node),
        attributes: {
          label: formatLabel(node),
          shape: isBlock(node) ? 'box' : node.type === 'tmsg' ? 'ellipse' : 'hexagon',
        },
      })),
      edges: nodes.flatMap(listEdges),
      subgraphs: Array.from(groupNodesByThread(nodes), ([label, members], index) => ({
        name: `cluster${index}`,
        graphAttributes: { label: escapeLabel(label), color: 'gray70' },
        nodes: members.map((node) => ({ name: getNodeId(node) })),
      })),
    },
    { format: 'svg' },
  );
}
