// Warnings for schedules that an upload accepts but that fail in the gateway.
import { quoteString } from '../../tree/base/text.ts';
import { GATEWAY_DEFAULTS } from './gateway.ts';
import {
  GatewayEvent,
  type Problem,
  type Schedule,
  type ScheduleNode,
  followEdge,
  getGatewayEvent,
  isBeamRequest,
  isBlock,
  getRequestedThread,
} from './schedule.ts';

/** A real booster pattern has 224 ms from a request to the next BPrep, of which the injection takes 10 ms. */
export const DEFAULT_WORST_DELAY_MS = 200;

const LEGACY_MESSAGE =
  'This is the older form, in which TcReq names a FlexWait block and the ring waits there. The gateway now starts a ' +
  'thread, and responds to this request with status 38. Move the injection to a thread: set it with an origin, name its ' +
  'first node with dynpar1 here, and put its number in par.';

const listSuccessors = ({ edges }: ScheduleNode): ScheduleNode[] =>
  ['defdst', 'altdst', 'flowdst', 'switchdst', 'flushovr'].flatMap((type) => edges[type] ?? []);

/** The nodes that a thread can reach from `starts`, without passing a node that matches `isBoundary`. */
export function findReachableNodes(
  starts: readonly ScheduleNode[],
  isBoundary: (node: ScheduleNode) => boolean = () => false,
): Set<ScheduleNode> {
  const reached = new Set(starts);
  for (const node of reached) if (!isBoundary(node)) for (const next of listSuccessors(node)) reached.add(next);
  return reached;
}

/**
 * Returns the time along default edges, from offset `fromNs` in the first node's period to the first node that matches
 * `isEnd` or to the thread's end.
 */
function measurePathTime(
  first: ScheduleNode | undefined,
  fromNs: number,
  isEnd: (node: ScheduleNode) => boolean,
): { durationNs: number; end?: ScheduleNode } {
  const visited = new Set<ScheduleNode>();
  let sumNs = -fromNs;
  for (let node = first; node && !visited.has(node); node = followEdge(node, 'defdst')) {
    visited.add(node);
    sumNs += node.tperiod;
    if (isEnd(node)) return { durationNs: sumNs + node.toffs, end: node };
  }
  return { durationNs: sumNs };
}

function checkTimeBudget(
  request: ScheduleNode,
  waitLoops: ReadonlySet<ScheduleNode>,
  worstDelayMs: number,
): string | undefined {
  const isBlocking = getGatewayEvent(request) === GatewayEvent.bReq;
  const loop = isBlocking ? measurePathTime(request, 0, (node) => waitLoops.has(node)).end : undefined;
  if (isBlocking && !loop)
    return 'No wait loop that a TcReq names with dynpar0 follows the request, so the gateway has no queue to flush.';
  const isInjectionEnd = (node: ScheduleNode): boolean =>
    (isBlock(node) && /InjectionEnd/i.test(node.name)) ||
    (getGatewayEvent(node) ?? GatewayEvent.mbTrigger) !== GatewayEvent.mbTrigger;
  const { durationNs: availableNs, end } = measurePathTime(
    followEdge(loop ?? request, 'defdst'),
    loop ? 0 : request.toffs,
    isInjectionEnd,
  );
  const { durationNs: threadNs } = measurePathTime(followEdge(request, 'dynpar1'), 0, () => false);
  // After a wait loop, the ring's timing is relative to the injection thread's start time.
  const requiredNs = threadNs + (isBlocking ? 0 : 1e6 * (worstDelayMs + GATEWAY_DEFAULTS.threadOffsetMs));
  if (!end || availableNs >= requiredNs) return undefined;
  const cause = isBlocking ? 'The injection thread' : `With a UNILAC delay of ${worstDelayMs} ms, the injection`;
  return `${cause} takes ${requiredNs / 1e6} ms, but ${quoteString(end.name)} leaves ${availableNs / 1e6} ms.`;
}

export function checkInjections({ nodes }: Schedule, worstDelayMs: number, problems: Problem[]): void {
  const allNodes = [...nodes.values()];
  const requests = allNodes.filter(isBeamRequest);
  if (requests.length === 0) return;
  const transfers = allNodes.filter((node) => getGatewayEvent(node) === GatewayEvent.tcReq);
  const waitLoops = new Set(transfers.flatMap((node) => node.edges.dynpar0 ?? []));
  const isLegacy = transfers.some((node) => followEdge(node, 'dynpar1'));
  const nodesWithPredecessor = new Set(allNodes.flatMap(listSuccessors));
  const entries = allNodes.filter((node) => node.values.patentry || !nodesWithPredecessor.has(node));
  const nodesBeforeOrigin = new Map<string, Set<ScheduleNode>>();

  function checkThread(request: ScheduleNode): string | undefined {
    const thread = getRequestedThread(request);
    const first = followEdge(request, 'dynpar1');
    if (!first)
      return isLegacy ? LEGACY_MESSAGE : 'The request has no dynpar1 edge to the first node of the injection thread.';
    const key = `${first.cpu} ${thread}`;
    const isThreadOrigin = (node: ScheduleNode): boolean =>
      node.type === 'origin' &&
      node.cpu === first.cpu &&
      Number(node.values.thread) === thread &&
      'origindst' in node.edges;
    return nodesBeforeOrigin.getOrInsertComputed(key, () => findReachableNodes(entries, isThreadOrigin)).has(request)
      ? `The request starts thread ${thread} of CPU ${first.cpu}, which no origin has set by then.`
      : undefined;
  }

  for (const request of requests) {
    const messages = [
      checkThread(request),
      followEdge(request, 'dynpar1') && checkTimeBudget(request, waitLoops, worstDelayMs),
    ];
    for (const message of messages) if (message) problems.push({ node: request.name, severity: 'warning', message });
  }
}
