import t from 'tap';
import { checkInjections } from '../../../devices/data-master/injection-rules.ts';
import { GatewayEvent } from '../../../devices/data-master/schedule.ts';
import { MS, buildSchedule, formatGatewayMessage, listPathEdges } from './build-schedule.ts';

const WORST_DELAY_MS = 10;
/** The injection thread takes 1 ms, and so does InjectionEnd. */
const NODES = {
  reserve: formatGatewayMessage(GatewayEvent.tcReq, 'patentry=1'),
  origin: 'origin thread=1',
  request: formatGatewayMessage(GatewayEvent.bReq, 'par=1'),
  loop: 'block',
  InjectionEnd: 'block',
  thread: 'block',
};
const EDGES = [
  ...listPathEdges('reserve origin request loop InjectionEnd'),
  'reserve dynpar0 loop',
  'origin origindst thread',
  'request dynpar1 thread',
];

function listWarnings({ nodes = {}, removedEdge = '', addedEdges = [] }) {
  const edges = [...EDGES.filter((edge) => edge !== removedEdge), ...addedEdges];
  const problems = [];
  checkInjections(buildSchedule({ ...NODES, ...nodes }, edges), WORST_DELAY_MS, problems);
  return problems.map(({ severity, node, message }) => `${severity} ${node}: ${message}`);
}

const BOOSTER_REQUEST = formatGatewayMessage(GatewayEvent.bReqNoWait, `par=1 toffs=${MS / 2}`);
const insertAfterLoop = (next) => ({
  nodes: { next },
  removedEdge: 'loop defdst InjectionEnd',
  addedEdges: listPathEdges('loop next InjectionEnd'),
});

for (const [title, changes] of Object.entries({
  'exactly the time of the thread': {},
  'exactly the time of a booster injection': {
    nodes: { request: BOOSTER_REQUEST, InjectionEnd: `block tperiod=${12 * MS}` },
  },
  'no end of the injection': { removedEdge: 'loop defdst InjectionEnd' },
  'a cycle of blocks after the wait loop': {
    removedEdge: 'loop defdst InjectionEnd',
    addedEdges: ['loop defdst loop'],
  },
  'an MB_TRIGGER in the ring': insertAfterLoop(formatGatewayMessage(GatewayEvent.mbTrigger)),
  'another message in the ring': insertAfterLoop('tmsg'),
})) {
  t.test(`${title} is no warning`, async (t) => t.strictSame(listWarnings(changes), []));
}

const NO_ORIGIN = /starts thread 1 of CPU 0, which no origin has set/;

for (const [title, changes, expected] of [
  ['an origin of another thread', { nodes: { origin: 'origin thread=2' } }, NO_ORIGIN],
  ['an origin on another CPU', { nodes: { origin: 'origin thread=1 cpu=1' } }, NO_ORIGIN],
  ['an origin without a destination', { removedEdge: 'origin origindst thread' }, NO_ORIGIN],
  ['a path that bypasses the origin', { nodes: { entry: 'block' }, addedEdges: ['entry altdst request'] }, NO_ORIGIN],
  ['a pattern entry after the origin', { nodes: { request: `${NODES.request} patentry=1` } }, NO_ORIGIN],
  ['a request without dynpar1', { removedEdge: 'request dynpar1 thread' }, /has no dynpar1 edge/],
  ['the FlexWait form', { removedEdge: 'request dynpar1 thread', addedEdges: ['reserve dynpar1 loop'] }, /older form/],
  ['no wait loop', { removedEdge: 'reserve dynpar0 loop' }, /No wait loop/],
  [
    'an InjectionEnd that is 1 ns too short',
    { nodes: { InjectionEnd: `block tperiod=${MS - 1}` } },
    /The injection thread takes 1 ms, but "InjectionEnd" leaves 0.999999 ms/,
  ],
  [
    'a booster injection that is too long',
    { nodes: { request: BOOSTER_REQUEST } },
    /delay of 10 ms, the injection takes 12.5 ms, but "InjectionEnd" leaves 1.5 ms/,
  ],
  ['an early TcRel', insertAfterLoop(formatGatewayMessage(GatewayEvent.tcRel, 'toffs=500000')), /"next" leaves 0.5 ms/],
]) {
  t.test(`${title} is one warning`, async (t) => {
    const warnings = listWarnings(changes);
    t.equal(warnings.length, 1);
    t.match(warnings[0], new RegExp(`^warning request: .*${expected.source}`));
  });
}

t.test("a blocking request's offset does not reduce the time after its wait loop", async (t) => {
  t.strictSame(listWarnings({ nodes: { request: `${NODES.request} toffs=${MS / 2}` } }), []);
});
