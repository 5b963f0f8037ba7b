import { findAvailableNodes } from '../../devices/daq/diagnostics/blocks.ts';
import type { Node } from '../../tree/model/index.ts';
import { BLANK_ROW, type Row, type Screen, createHeading, createNodeRows, createPlotRows } from '../core/rows.ts';
import type { Session } from '../core/session.ts';
import type { Span, Style } from '../widgets/text.ts';

const SIGNAL_INPUTS = ['A', 'B', 'Z'];
const FAULT_INPUTS = ['E', 'P', 'Q'];
const FAULT_LATCHES = ['Elatch', 'Platch', 'Qlatch'];
const COUNTER_NODES = ['Angle', 'EncErrCnt', 'MissedTrigCnt', 'LatchClear', 'CntRst', 'PositionReset'];
const HOMING_NODES = ['Home', 'Status', 'Cause', 'Uncertainty', 'Reference', 'Place'];
const ABSOLUTE_ENCODER_NODES = ['Position', 'Packets', 'Lost', 'ErrorRms'];
const NON_PLOT_ROWS = 9;

function createIndicatorRow({ live, display }: Session, counter: Node): Row {
  const renderIndicators = (names: readonly string[], activeStyle: Style): Span[] =>
    findAvailableNodes(counter, names).map((node) => {
      const value = live.getValue(node);
      const glyph = value === undefined ? '?' : (display.theme.ascii ? '.#' : '○●')[value ? 1 : 0];
      return [` ${node.name} ${glyph} `, value ? activeStyle : 'dim'];
    });
  return {
    displayedNodes: findAvailableNodes(counter, [...SIGNAL_INPUTS, ...FAULT_INPUTS, ...FAULT_LATCHES]),
    render: () => [
      ...renderIndicators(SIGNAL_INPUTS, 'good'),
      ...renderIndicators(FAULT_INPUTS, 'error'),
      ['    '],
      ...renderIndicators(FAULT_LATCHES, 'error'),
    ],
  };
}

export function createEncoderScreen(session: Session): Screen {
  const { live, blocks, display } = session;
  const counters = blocks.getDevices('quadrature-counter');
  return {
    title: 'Encoder',
    getRows(width, height) {
      const plotHeight = Math.max(2, Math.min(10, Math.floor((height - NON_PLOT_ROWS) / 2)));
      return [
        ...counters.flatMap((counter) => [
          ...(counters.length > 1 ? [createHeading(counter.path)] : []),
          createIndicatorRow(session, counter),
          ...findAvailableNodes(counter, ['Position', 'Velocity']).flatMap((node) => [
            ...createNodeRows(live, [node], width),
            ...createPlotRows(live, node, width, plotHeight, display.theme.ascii),
          ]),
          ...createNodeRows(live, findAvailableNodes(counter, COUNTER_NODES), width),
        ]),
        ...createNodeRows(live, blocks.findNodes('homing', HOMING_NODES), width),
        ...blocks
          .getDevices('absolute-encoder')
          .flatMap((encoder) => [
            BLANK_ROW,
            createHeading(encoder.path),
            ...createNodeRows(live, findAvailableNodes(encoder, ABSOLUTE_ENCODER_NODES), width),
          ]),
      ];
    },
  };
}
