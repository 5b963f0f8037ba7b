import { create } from 'xmlbuilder2';
import { escapeXmlText } from '../../tree/base/text.ts';
import type { Message } from './data-master.ts';
import { formatInjection } from './dry-run.ts';
import type { Injection } from './gateway.ts';
import { getEventNumber, getGatewayEvent } from './schedule.ts';
import { BEAM_AFTER_READY_NS } from './unilac.ts';

export const MAX_DRAWN_MESSAGES = 20_000;
const LEFT_MARGIN = 130;
const PLOT_WIDTH = 1000;
const ROW_HEIGHT = 50;
const TICK_COUNT = 10;
const LABEL_WIDTH = 24;

const getRowName = ({ node, thread }: Message): string => `CPU ${node.cpu}, thread ${thread}`;

/** Returns an SVG with a row for each thread and a row for the UNILAC. Each mark has its details as a tooltip. */
export function drawTimeline(messages: readonly Message[], injections: readonly Injection[]): string {
  const rows = [...new Set(messages.map(getRowName))].toSorted().concat(injections.length > 0 ? 'UNILAC' : []);
  const endNs = Math.max(
    1000,
    messages.at(-1)?.deadlineNs ?? 0,
    ...injections.map(({ readyNs = 0 }) => readyNs + BEAM_AFTER_READY_NS),
  );
  const getX = (ns: number): number => Math.round(10 * (LEFT_MARGIN + (PLOT_WIDTH * ns) / endNs)) / 10;
  const getY = (row: string): number => ROW_HEIGHT * (rows.indexOf(row) + 1);
  const bottom = ROW_HEIGHT * (rows.length + 1);
  const svg = create().ele('http://www.w3.org/2000/svg', 'svg', {
    width: LEFT_MARGIN + PLOT_WIDTH + 60,
    height: bottom + 20,
    'font-family': 'sans-serif',
    'font-size': 11,
  });
  const drawLine = (x1: number, y1: number, x2: number, y2: number, stroke: string, width = 1): typeof svg =>
    svg.ele('line', { x1, y1, x2, y2, stroke, 'stroke-width': width });
  const drawText = (left: number, top: number, label: string, anchor = 'middle'): unknown =>
    svg.ele('text', { x: left, y: top, 'text-anchor': anchor }).txt(label);
  svg.ele('rect', { width: '100%', height: '100%', fill: 'white' });
  for (let tick = 0; tick <= TICK_COUNT; tick++) {
    const ns = (endNs * tick) / TICK_COUNT;
    drawLine(getX(ns), ROW_HEIGHT / 2, getX(ns), bottom - 12, '#ddd');
    drawText(getX(ns), bottom, `${Number((ns / 1e6).toPrecision(4))} ms`);
  }
  for (const row of rows) drawText(5, getY(row) + 4, row, 'start');
  const labelEndByRow = new Map<string, number>();
  for (const message of messages) {
    const { node, deadlineNs } = message;
    const row = getRowName(message);
    const left = getX(deadlineNs);
    const evtno = getEventNumber(node.values.id);
    drawLine(left, getY(row) - 8, left, getY(row) + 8, getGatewayEvent(node) ? 'blue' : 'black', 2)
      .ele('title')
      .txt(escapeXmlText(`${node.name}: event ${evtno} at ${deadlineNs} ns`));
    if (left < (labelEndByRow.get(row) ?? 0)) continue;
    drawText(left, getY(row) - 12, String(evtno));
    labelEndByRow.set(row, left + LABEL_WIDTH);
  }
  for (const injection of injections) {
    const { request, readyNs, status } = injection;
    const from = getX(request.deadlineNs);
    const to = getX(readyNs === undefined ? request.deadlineNs : readyNs + BEAM_AFTER_READY_NS);
    drawLine(from, getY('UNILAC'), Math.max(to, from + 3), getY('UNILAC'), status === 0 ? 'green' : 'red', 10)
      .ele('title')
      .txt(formatInjection(injection));
  }
  return svg.end({ prettyPrint: true });
}
