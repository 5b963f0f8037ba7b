// A screen is a list of rows. Each row lists the nodes that it displays, so that only visible nodes are polled.
import { renderPlot } from '../../tree/base/plot.ts';
import type { Node } from '../../tree/model/index.ts';
import { type Line, type Span, type Style, padToWidth, wrapText } from '../widgets/text.ts';
import type { LiveValues } from './live-values.ts';

export interface Row {
  readonly render: () => Line;
  readonly displayedNodes?: readonly Node[];
  /** Node that key commands operate on. A row with neither `node` nor `activate` cannot be selected. */
  readonly node?: Node;
  readonly activate?: () => void;
}

export interface Rows {
  readonly length: number;
  at(index: number): Row | undefined;
}

export interface Screen {
  readonly title: string;
  getRows(width: number, height: number): Rows;
  /** Polling interval in milliseconds. The default is POLL_MS. */
  readonly pollMs?: number;
  /** Footer text that lists the screen-specific key bindings. */
  readonly keyHints?: string;
  /** True if the screen displays the status, which is then polled. */
  readonly needsStatus?: boolean;
  /** Returns true if the screen has handled the key. */
  handleKey?(name: string, node: Node | undefined): boolean;
}

export const BLANK_ROW: Row = { render: () => [] };
export const createTextRow = (...line: Span[]): Row => ({ render: () => line });
export const createHeading = (text: string): Row => createTextRow([text, 'bold']);
export const createParagraph = (text: string, width: number, style?: Style, indent = ''): Row[] =>
  wrapText(text, width - indent.length).map((line) => createTextRow([indent + line, style]));

const VALUE_WIDTH = 22;
const NOTE_WIDTH = 17;
const MIN_DESCRIPTION_WIDTH = 16;

/** Creates a row with the node's label, value, and rate or age. The description is included if it fits in `width`. */
export function createNodeRow(live: LiveValues, node: Node, label: string, width: number, isPinned = false): Row {
  const { kind, description, type } = node.info;
  const flexibleWidth = width - VALUE_WIDTH - NOTE_WIDTH - 3;
  const labelWidth = Math.min(56, Math.max(12, flexibleWidth), Math.max(38, Math.floor(width / 3)));
  const labelText = `${padToWidth(label, labelWidth, 'path')}${isPinned ? '*' : ' '}`;
  const render = (): Line => {
    if (kind === 'device')
      return [
        [labelText, 'bold'],
        [description, 'dim'],
      ];
    if (kind === 'command')
      return [
        [labelText, 'accent'],
        [`[run] ${description}`, 'dim'],
      ];
    const [text, style] = live.formatSpan(node);
    const [note, noteStyle] = live.formatAnnotation(node);
    if (type === 'string' && text.length > VALUE_WIDTH)
      return [[labelText], [note && `${note} `, noteStyle], [text, style]];
    const valueText = padToWidth(live.formatDelta(node) ?? text, VALUE_WIDTH).trimEnd();
    return [
      [labelText],
      [' '.repeat(VALUE_WIDTH - valueText.length)],
      [valueText, style],
      [` ${padToWidth(note, NOTE_WIDTH)} `, noteStyle],
      [flexibleWidth - labelWidth > MIN_DESCRIPTION_WIDTH ? description : '', 'dim'],
    ];
  };
  return { node, displayedNodes: [node], render };
}

/** Creates one row per node, labeled with the node's name. */
export const createNodeRows = (live: LiveValues, nodes: readonly Node[], width: number): Row[] =>
  nodes.map((node) => createNodeRow(live, node, ` ${node.name}`, width));

/** Plots a value, or a counter's rate, against time. */
export function createPlotRows(live: LiveValues, node: Node, columns: number, rows: number, ascii: boolean): Row[] {
  const lines = renderPlot(live.getHistory(node), { columns, rows, ascii });
  return Array.from({ length: rows }, (_, row) => ({
    displayedNodes: [node],
    render: () => [[lines[row] ?? '', 'accent']],
  }));
}

/** Formats a value as a table cell. The units are omitted if the text would exceed `width`. */
function formatCell(live: LiveValues, node: Node | undefined, width: number): Span {
  if (!node) return ['-', 'dim'];
  const [text, style] = live.formatSpan(node);
  if (live.getReading(node)?.error) return ['STALE', style];
  return [text.length >= width && node.info.units ? text.split(' ')[0] : text, style === 'changed' ? 'accent' : style];
}

/** Creates a table row with one cell per node. `widths` contains the label width, followed by the cell widths. */
export function createTableRow(
  live: LiveValues,
  label: string,
  cells: readonly (Node | undefined)[],
  [labelWidth, ...cellWidths]: readonly number[],
): Row {
  const renderCell = (node: Node | undefined, column: number): Span => {
    const width = cellWidths[column];
    const [text, style] = formatCell(live, node, width);
    return [padToWidth(text, width - 1, 'right').padStart(width), style];
  };
  const displayedNodes = cells.filter((node) => node !== undefined);
  return {
    displayedNodes,
    node: displayedNodes[0],
    render: () => [[padToWidth(label, labelWidth)], ...cells.map(renderCell)],
  };
}
