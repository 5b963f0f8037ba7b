import type { Attributes } from '../../../devices/data-master/dot-file.ts';
import { readNodes } from '../../../devices/data-master/read-nodes.ts';
import type { Dialect, Problem } from '../../../devices/data-master/schedule.ts';

export const MESSAGE = { type: 'tmsg', cpu: '0', toffs: '0', par: '0' };
export const BLOCK = { type: 'block', cpu: '0', tperiod: '100' };

/** Each of `edges` is "from type to". */
export function readGraph(nodes: Record<string, Attributes>, edges: string[] = [], dialect: Dialect = 'v8') {
  const problems: Problem[] = [];
  const graph = {
    name: 'g',
    nodes: Object.entries(nodes).map(([name, attributes]) => ({ name, attributes })),
    edges: edges.map((edge) => edge.split(' ')).map(([from, type, to]) => ({ from, type, to })),
  };
  return { schedule: readNodes(graph, dialect, problems), problems };
}
