import { getFlowNodes } from '../../devices/daq/diagnostics/blocks.ts';
import {
  CHAIN,
  type Stage,
  type StagedFinding,
  formatFinding,
  formatHealthySummary,
} from '../../devices/daq/diagnostics/status.ts';
import { getBoardRoot } from '../../tree/model/boards.ts';
import type { Node, StageName } from '../../tree/model/index.ts';
import { formatRate } from '../../tree/model/rate.ts';
import {
  BLANK_ROW,
  type Row,
  type Screen,
  createHeading,
  createNodeRow,
  createParagraph,
  createTextRow,
} from '../core/rows.ts';
import type { Session } from '../core/session.ts';
import { getStateStyle, padToWidth } from '../widgets/text.ts';

const INDENT = '   ';

function createCauseRows({ stage, message, severity, path }: StagedFinding, width: number): Row[] {
  const text = stage === 'Boards' || stage === 'Other' ? message : `${stage}: ${message}`;
  return [
    ...createParagraph(text, width, getStateStyle(severity)),
    ...createParagraph(path && `at ${path}`, width, 'dim'),
  ];
}

function createSummaryRows({ statusWatcher, blocks, live }: Session, width: number): Row[] {
  const { status, pendingParts } = statusWatcher;
  if (status.cause) return createCauseRows(status.cause, width);
  if (pendingParts.length > 0)
    return [createTextRow([`Querying ${pendingParts.map(({ name }) => name).join(', ')}...`, 'dim']), BLANK_ROW];
  const enables = blocks.findNodes('trigger-buffer', ['MasterEnable']);
  const counters = blocks.findNodes('trigger-buffer', ['TriggerCount']);
  const formatIdleReason = (): string => {
    if (counters.length === 0 || counters.some((counter) => live.getRate(counter) !== 0)) return '';
    return enables.some((enable) => live.getValue(enable))
      ? ' No triggers: the readout group is disabled.'
      : ' No triggers: no run is configured.';
  };
  return [
    {
      displayedNodes: [...enables, ...counters],
      render: () => [[formatHealthySummary(status), 'good'], [formatIdleReason()]],
    },
    BLANK_ROW,
  ];
}

function createStageRow(
  session: Session,
  { name, state, problems }: Stage,
  flowNodes: readonly Node[],
  width: number,
): Row {
  const { live, display, statusWatcher } = session;
  // A stage is not displayed as ok until every board has responded.
  const isPending = state === 'ok' && statusWatcher.pendingParts.length > 0;
  const formatStageRate = (): string => {
    const rates = flowNodes.flatMap((node) => (node.info.counter ? live.getRate(node) : live.getValue(node)) ?? []);
    return rates.length > 0 ? formatRate(Math.max(...rates.map(Number))) : '';
  };
  const arrow = display.theme.ascii ? 'v' : '▼';
  const target = problems.at(0) ?? flowNodes.at(0);
  return {
    displayedNodes: flowNodes,
    activate: target && (() => session.revealNode(session.root.node(target.path))),
    render: () => [
      [` ${CHAIN.includes(name) ? arrow : ' '} ${padToWidth(name, 15)}`],
      isPending
        ? [padToWidth('...', 8), 'dim']
        : [padToWidth(state === 'ok' ? state : state.toUpperCase(), 8), getStateStyle(state)],
      [`${padToWidth(formatStageRate(), 10, 'right')}  `, 'accent'],
      [padToWidth(problems.at(0)?.message ?? '', width - 38), 'dim'],
    ],
  };
}

/**
 * Lists the stages to display, data-path stages first, including those with a rate but no health check, whose state is
 * unknown. `Other` is omitted while its state is ok.
 */
function listDisplayedStages(stages: readonly Stage[], flowNodes: Partial<Record<StageName, Node[]>>): Stage[] {
  const chain = CHAIN.flatMap(
    (name): Stage | Stage[] =>
      stages.find((stage) => stage.name === name) ??
      (flowNodes[name]?.length ? { name, state: 'unknown', problems: [] } : []),
  );
  return [
    ...chain,
    ...stages.filter(({ name, state }) => !CHAIN.includes(name) && (name !== 'Other' || state !== 'ok')),
  ];
}

const createSection = (title: string, rows: readonly Row[]): Row[] =>
  rows.length > 0 ? [BLANK_ROW, createHeading(title), ...rows] : [];

/** Creates the initial screen, which displays the root cause of any fault, and the state and rate of each stage. */
export function createOverviewScreen(session: Session): Screen {
  const { root, live, blocks, pins, statusWatcher } = session;
  const summaryNodes = [
    ...blocks.findNodes('quadrature-counter', ['Position', 'Angle', 'Velocity']),
    ...blocks.findNodes('run-control', ['State', 'Events']),
  ];
  const formatLabel = (node: Node): string => {
    const board = getBoardRoot(node);
    return `${INDENT}${(board === root ? node.parent : board)?.name} ${node.name}`;
  };
  return {
    title: 'Overview',
    needsStatus: true,
    // The polling interval is long because this screen reads every board and may stay open for days.
    pollMs: 1000,
    getRows(width) {
      const { boards, stages, problems, history } = statusWatcher.status;
      const flowNodes = getFlowNodes(blocks, boards);
      const otherProblemRows = problems
        .slice(1)
        .flatMap((problem) => createParagraph(formatFinding(problem), width, getStateStyle(problem.severity), INDENT));
      return [
        ...createSummaryRows(session, width),
        ...listDisplayedStages(stages, flowNodes).map((stage) =>
          createStageRow(session, stage, flowNodes[stage.name] ?? [], width),
        ),
        BLANK_ROW,
        ...summaryNodes.map((node) => createNodeRow(live, node, formatLabel(node), width)),
        ...pins.nodes.map((node) => createNodeRow(live, node, `${INDENT}${node.path}`, width, true)),
        ...createSection('Other problems', otherProblemRows),
        ...createSection(
          'History',
          history.flatMap((message) => createParagraph(message, width, 'plain', INDENT)),
        ),
        BLANK_ROW,
        ...boards.map(({ path, type, link, identity }) =>
          createTextRow([
            `${INDENT}${padToWidth(path || type, 16)}${padToWidth(identity?.image ?? '', 30)}${link}`,
            'dim',
          ]),
        ),
      ];
    },
  };
}
