// Types and accessors for a parsed and validated carpeDM schedule. Times are in nanoseconds.
export type Dialect = 'v8' | 'v9';

export const THREAD_COUNTS: Record<Dialect, number> = { v8: 8, v9: 32 };
export const QUEUE_NAMES = ['qlo', 'qhi', 'qil'] as const;

/** The absolute time at which emulated time starts: 2026-01-01, TAI. It lies on the 10 us grid. */
export const EPOCH_NS = 1_767_225_600_000_000_000n;

export interface ScheduleNode {
  readonly name: string;
  readonly type: string;
  readonly cpu: number;
  readonly pattern: string | undefined;
  /** The attributes of the node's type, with their defaults. A message's `id` and `par` are as uploaded. */
  readonly values: Record<string, bigint>;
  readonly toffs: number;
  readonly tperiod: number;
  /** A synthetic node address; upstream's addresses depend on memory allocation. */
  readonly address: number;
  /** Destination nodes, by edge type. */
  readonly edges: Record<string, ScheduleNode[] | undefined>;
}

export interface Problem {
  readonly node: string;
  /** The name of the edge's destination node, if the problem concerns an edge. */
  readonly to?: string;
  readonly attribute?: string;
  readonly severity: 'error' | 'warning';
  readonly message: string;
}

export interface Schedule {
  readonly dialect: Dialect;
  readonly nodes: ReadonlyMap<string, ScheduleNode>;
  readonly edgeCount: number;
}

export const isBlock = ({ type }: ScheduleNode): boolean => type === 'block' || type === 'blockalign';
export const followEdge = (node: ScheduleNode, edge: string): ScheduleNode | undefined => node.edges[edge]?.[0];

export const getEventNumber = (id: bigint): number => Number((id >> 36n) & 0xfffn);

export const GatewayEvent = { tcReq: 350, tcRel: 351, bReq: 352, bPrep: 353, bReqNoWait: 354, mbTrigger: 40 } as const;
const GATEWAY_EVENTS: readonly number[] = Object.values(GatewayEvent);

/** Returns the event number if the gateway handles the event, which requires fid 1 and SIS18's group. */
export function getGatewayEvent({ values: { id } }: ScheduleNode): number | undefined {
  return id !== undefined && id >> 48n === 0x112cn && GATEWAY_EVENTS.includes(getEventNumber(id))
    ? getEventNumber(id)
    : undefined;
}

export const isBeamRequest = (node: ScheduleNode): boolean =>
  getGatewayEvent(node) === GatewayEvent.bReq || getGatewayEvent(node) === GatewayEvent.bReqNoWait;

export const getRequestedThread = (request: ScheduleNode): number => Number(request.values.par & 0xffn);

/** The threads that a startthread node starts. */
export function listStartedThreads({ values: { thread } }: ScheduleNode, dialect: Dialect): number[] {
  if (dialect === 'v8') return [Number(thread)];
  return Array.from({ length: THREAD_COUNTS.v9 }, (_, index) => index).filter(
    (index) => (thread >> BigInt(index)) & 1n,
  );
}

export function listPatterns({ nodes }: Schedule): string[] {
  return [
    ...new Set([...nodes.values()].flatMap(({ pattern, values }) => (values.patentry && pattern ? pattern : []))),
  ];
}
