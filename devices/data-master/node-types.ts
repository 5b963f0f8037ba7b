// The attributes and edges that each node type allows.
import type { Dialect } from './schedule.ts';

export interface NodeType {
  readonly required: readonly string[];
  readonly optional: readonly string[];
  readonly edges: readonly string[];
}

const splitWords = (text: string): string[] => text.split(' ').filter(Boolean);
const defineNodeType = (required: string, optional: string, edges: string): NodeType => ({
  required: splitWords(`cpu ${required}`),
  optional: splitWords(`patentry patexit bpentry bpexit ${optional}`),
  edges: splitWords(edges),
});

const COMMAND = 'prio tvalid vabs';
const block = defineNodeType('tperiod', 'qlo qhi qil', 'defdst altdst priolo priohi prioil listdst');
const metadata = defineNodeType('', '', 'meta defdst altdst listdst');

const V8: Record<string, NodeType> = {
  tmsg: defineNodeType('toffs par', 'id tef fid', 'defdst dynpar0 dynpar1'),
  block,
  blockalign: block,
  flow: defineNodeType('toffs', `${COMMAND} qty permanent`, 'defdst target flowdst'),
  flush: defineNodeType('toffs', `${COMMAND} qlo qhi qil permanent`, 'defdst target flushovr'),
  wait: defineNodeType('toffs twait', COMMAND, 'defdst target'),
  noop: defineNodeType('toffs', `${COMMAND} qty`, 'defdst target'),
  switch: defineNodeType('toffs', '', 'defdst target switchdst'),
  origin: defineNodeType('toffs thread', '', 'defdst origindst'),
  startthread: defineNodeType('toffs thread', 'startoffs', 'defdst'),
  qinfo: metadata,
  qbuf: metadata,
  listdst: metadata,
};

/** v9's edges that read or write memory. These edges pass the check, but cannot be simulated. */
export const MEMORY_EDGES = splitWords('reference reference2 address write');

const V9 = Object.fromEntries(
  Object.entries({ ...V8, global: defineNodeType('', '', '') }).map(([name, nodeType]) => [
    name,
    { ...nodeType, edges: [...nodeType.edges, ...MEMORY_EDGES] },
  ]),
);

export const NODE_TYPES: Record<Dialect, Record<string, NodeType>> = { v8: V8, v9: V9 };

export const isEvent = (name: string): boolean => Object.hasOwn(V8, name) && V8[name].required.includes('toffs');
export const isMetadata = (name: string): boolean => V8[name] === metadata;

type IdLayout = Record<string, readonly [shift: number, bits: number]>;

/** The bit fields of a message id, indexed by `fid`. */
export const ID_LAYOUTS: readonly IdLayout[] = [
  { gid: [48, 12], evtno: [36, 12], sid: [24, 12], bpid: [10, 14] },
  {
    gid: [48, 12],
    evtno: [36, 12],
    beamin: [35, 1],
    bpcstart: [34, 1],
    sid: [20, 12],
    bpid: [6, 14],
    reqnobeam: [4, 1],
    vacc: [0, 4],
  },
];
export const V9_ID_FIELDS: IdLayout = { eventIdAttributes: [0, 6] };

const FLAGS = splitWords('patentry patexit bpentry bpexit qlo qhi qil vabs permanent fid');
const MAX_VALUES = new Map<string, bigint>([
  ['qty', 0xf_ffffn],
  ['prio', 2n],
  ['cpu', 255n],
  ['tef', 0xffff_ffffn],
  ...FLAGS.map((name) => [name, 1n] as const),
]);

export const getMaxValue = (attribute: string): bigint => MAX_VALUES.get(attribute) ?? 0xffff_ffff_ffff_ffffn;
