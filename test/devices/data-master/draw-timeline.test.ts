import t from 'tap';
import { drawTimeline } from '../../../devices/data-master/draw-timeline.ts';
import { MS, buildSchedule, formatGatewayMessage } from './build-schedule.ts';

const { nodes } = buildSchedule({ '<a>': 'tmsg evtno=7', request: formatGatewayMessage(352) });
const createMessage = (name, deadlineMs, thread = 0) => ({
  node: nodes.get(name),
  deadlineNs: deadlineMs * MS,
  thread,
});
const listLabels = (svg) => svg.match(/(?<=<text[^>]*>)[^<]*/g).filter((text) => !text.endsWith(' ms'));
/** Returns "X1 X2 COLOR" for each line of `width`. */
const listLines = (svg, width) =>
  Array.from(
    svg.matchAll(new RegExp(`x1="(\\S+)" \\S+ x2="(\\S+)" \\S+ stroke="(\\w+)" stroke-width="${width}"`, 'g')),
    (match) => match.slice(1).join(' '),
  );

t.test('each thread has a row, and a label that would overlap is omitted', async (t) => {
  const messages = [0, 23, 24].map((deadlineMs) => createMessage(deadlineMs === 23 ? 'request' : '<a>', deadlineMs));
  const svg = drawTimeline([...messages, createMessage('request', 1000, 1)], []);
  t.strictSame(listLabels(svg), ['CPU 0, thread 0', 'CPU 0, thread 1', '7', '7', '352']);
  t.strictSame(listLines(svg, 2), ['130 130 black', '153 153 blue', '154 154 black', '1130 1130 blue']);
  t.equal(svg.match(/(?<=<title>)[^<]*/)[0], '&lt;a&gt;: event 7 at 0 ns');
});

t.test('an injection is a bar from its request to the beam, colored by status', async (t) => {
  const request = createMessage('request', 10);
  const svg = drawTimeline(
    [request],
    [
      { request, evtno: 352, status: 0, readyNs: 90 * MS },
      { request, evtno: 352, status: 18 },
    ],
  );
  t.strictSame(listLabels(svg), ['CPU 0, thread 0', 'UNILAC', '352']);
  t.strictSame(listLines(svg, 10), ['230 1130 green', '230 233 red']);
});
