// Upload validation rules that involve more than one node.
import { quoteString } from '../../tree/base/text.ts';
import { isMetadata, isEvent } from './node-types.ts';
import {
  type Dialect,
  type Problem,
  QUEUE_NAMES,
  type Schedule,
  type ScheduleNode,
  followEdge,
  isBlock,
} from './schedule.ts';

const MAX_ALTERNATIVES = { v8: 9, v9: 110 };
const MAX_STEPS_TO_BLOCK = 1000;
const SAME_CPU_EDGES = { v8: ['defdst', 'altdst'], v9: ['defdst', 'altdst', 'origindst', 'dynpar0', 'dynpar1'] };
const TARGET_CPU_EDGES = ['flowdst', 'switchdst', 'flushovr'];
const LIMITED_EDGES = /^(defdst|target|dynpar.|flowdst|flushovr|switchdst|origindst|altdst)$/;

type ReportProblem = (node: ScheduleNode, message: string, to?: ScheduleNode) => void;

function checkEdges(node: ScheduleNode, dialect: Dialect, reportProblem: ReportProblem): void {
  const target = followEdge(node, 'target');
  for (const [type, destinations = []] of Object.entries(node.edges)) {
    const max = type === 'altdst' ? MAX_ALTERNATIVES[dialect] : 1;
    if (LIMITED_EDGES.test(type) && destinations.length > max)
      reportProblem(
        node,
        `The node has ${destinations.length} ${type} edges; the maximum is ${max}.`,
        destinations[max],
      );
    else if (new Set(destinations).size < destinations.length)
      reportProblem(node, `The node has the same ${type} edge twice.`);
    const cpuOwner = SAME_CPU_EDGES[dialect].includes(type)
      ? node
      : TARGET_CPU_EDGES.includes(type)
        ? target
        : undefined;
    for (const destination of destinations) {
      if (!destination.type || !cpuOwner?.type || destination.cpu === cpuOwner.cpu) continue;
      reportProblem(
        node,
        `The ${type} ${quoteString(destination.name)} is on CPU ${destination.cpu}, and must be on CPU ${cpuOwner.cpu}.`,
        destination,
      );
    }
  }
  if (isEvent(node.type) && !followEdge(node, 'defdst'))
    reportProblem(node, 'An event requires a defdst. Only a block can end a thread.');
  if (!target?.type) return;
  const queue = QUEUE_NAMES[Number(node.values.prio)];
  if (!isBlock(target)) reportProblem(node, `The target ${quoteString(target.name)} is not a block.`, target);
  else if (queue && !target.values[queue])
    reportProblem(
      node,
      `prio is ${node.values.prio}, but the target ${quoteString(target.name)} has no ${queue}.`,
      target,
    );
}

function checkTimes(event: ScheduleNode, reportProblem: ReportProblem): void {
  const next = followEdge(event, 'defdst');
  if (!next?.type) return;
  if (isEvent(next.type)) {
    if (next.values.toffs < event.values.toffs)
      reportProblem(
        next,
        `toffs ${next.values.toffs} is before the ${event.values.toffs} of ${quoteString(event.name)}.`,
      );
  } else if (!isBlock(next))
    reportProblem(event, `The defdst ${quoteString(next.name)} is neither an event nor a block.`, next);
  else if (event.values.toffs >= next.values.tperiod) {
    reportProblem(
      event,
      `toffs ${event.values.toffs} must be less than the tperiod ${next.values.tperiod} of ${quoteString(next.name)}.`,
    );
  }
}

/** Checks that each event chain reaches a block. Visits each event once, even if several chains contain it. */
function checkChains(events: readonly ScheduleNode[], reportProblem: ReportProblem): void {
  const stepsToBlock = new Map<ScheduleNode, number>();
  for (const first of events) {
    const chain: ScheduleNode[] = [];
    let node: ScheduleNode | undefined = first;
    for (; node && isEvent(node.type) && !stepsToBlock.has(node); node = followEdge(node, 'defdst')) {
      stepsToBlock.set(node, Infinity);
      chain.push(node);
    }
    if (node && chain.includes(node)) reportProblem(node, 'The node is on a loop of events with no block.');
    let steps = (node && stepsToBlock.get(node)) ?? 0;
    for (const event of chain.toReversed()) {
      stepsToBlock.set(event, ++steps);
      if (steps === MAX_STEPS_TO_BLOCK + 1)
        reportProblem(event, `No block follows the node within ${MAX_STEPS_TO_BLOCK} steps.`);
    }
  }
}

export function checkGraph({ nodes, dialect }: Schedule, problems: Problem[]): void {
  const reportProblem: ReportProblem = (node, message, to) =>
    problems.push({ node: node.name, to: to?.name, severity: 'error', message });
  const events = [...nodes.values()].filter(({ type }) => isEvent(type));
  for (const node of nodes.values()) if (!isMetadata(node.type)) checkEdges(node, dialect, reportProblem);
  for (const event of events) checkTimes(event, reportProblem);
  checkChains(events, reportProblem);
}
