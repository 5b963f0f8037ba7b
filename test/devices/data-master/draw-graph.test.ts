import t from 'tap';
import { drawGraph } from '../../../devices/data-master/draw-graph.ts';
import { GatewayEvent } from '../../../devices/data-master/schedule.ts';
import { MS, buildSchedule, formatGatewayMessage, listPathEdges } from './build-schedule.ts';

const svg = await drawGraph(
  buildSchedule(
    {
      origin: 'origin thread=1 patentry=1',
      request: formatGatewayMessage(GatewayEvent.bReq, `par=1 toffs=${MS / 2}`),
      message: 'tmsg',
      once: 'flow',
      twice: 'flow qty=2',
      '<&\\N': 'block',
      queue: 'qinfo',
    },
    [
      ...listPathEdges('origin request message once twice <&\\N'),
      'origin origindst <&\\N',
      'request dynpar1 <&\\N',
      'message dynpar1 <&\\N',
    ],
  ),
);

/** Returns the SVG of each element of a class. */
const listGroups = (className) => svg.match(new RegExp(`class="${className}">[^]*?</g>`, 'g'));
const getText = (group) => group.match(/(?<=<text[^>]*>)[^<]*/g)?.join('|') ?? '';

t.test('a node has its name, type and time as literal text, and metadata is omitted', async (t) => {
  t.strictSame(listGroups('node').map(getText).toSorted(), [
    '&lt;&amp;\\N|block, lasts 1 ms',
    'message|event 0, at 0 ms',
    'once|flow, at 0 ms',
    'origin|origin, at 0 ms',
    'request|event 352, at 0.5 ms',
    'twice|flow x 2, at 0 ms',
  ]);
});

t.test('a message is an ellipse, a command a hexagon, and a block a rectangle', async (t) => {
  const getCornerCount = (name) =>
    (/points="([^"]*)/.exec(listGroups('node').find((group) => getText(group).startsWith(name)))?.[1].split(' ')
      .length ?? 1) - 1;
  t.strictSame(['message', 'once', '&lt;'].map(getCornerCount), [0, 6, 4]);
});

t.test("only a request's dynpar1 is labeled with a thread and bold", async (t) => {
  const edges = listGroups('edge');
  t.strictSame(edges.map(getText).filter(Boolean).toSorted(), ['dynpar1', 'origindst', 'starts thread 1']);
  t.strictSame(edges.filter((edge) => edge.includes('stroke-width="2"')).map(getText), ['starts thread 1']);
});

t.test('nodes are grouped by thread', async (t) => {
  t.strictSame(listGroups('cluster').map(getText), ['CPU 0, thread 1', 'CPU 0, the thread that starts P']);
});

t.test('more than 3000 nodes are rejected', async (t) => {
  const nodes = Object.fromEntries(Array.from({ length: 3001 }, (_, index) => [index, 'block']));
  await t.rejects(drawGraph(buildSchedule(nodes)), /At most 3000 nodes/);
});
