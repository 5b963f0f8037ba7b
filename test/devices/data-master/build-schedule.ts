import assert from 'node:assert/strict';
import { BLOCK, readGraph } from './read-graph.ts';

export const MS = 1e6;

/** Each of `nodes` is "type key=value ...". The defaults are CPU 0, offset 0, a period of 1 ms and the pattern P. */
export function buildSchedule(nodes: Record<string, string>, edges: string[] = [], dialect: 'v8' | 'v9' = 'v8') {
  const defaults = { ...BLOCK, pattern: 'P', toffs: '0', par: '0', tperiod: String(MS), vabs: '1' };
  const attributes = Object.entries(nodes).map(([name, text]) => {
    const [type, ...assignments] = text.split(' ');
    return [name, { ...defaults, type, ...Object.fromEntries(assignments.map((pair) => pair.split('='))) }];
  });
  const { schedule, problems } = readGraph(Object.fromEntries(attributes), edges, dialect);
  assert.deepEqual(problems, []);
  return schedule;
}

/** Returns the defdst edges of a path such as "a b c". */
export function listPathEdges(path: string): string[] {
  const names = path.split(' ');
  return names.slice(1).map((name, index) => `${names[index]} defdst ${name}`);
}

/** Returns the node text of a message that the gateway handles. */
export const formatGatewayMessage = (evtno: number, attributes = ''): string =>
  `tmsg fid=1 gid=300 evtno=${evtno} ${attributes}`.trim();
