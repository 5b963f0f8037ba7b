import type { Command } from 'commander';
import { Blocks, getFlowNodes } from '../../../devices/daq/diagnostics/blocks.ts';
import {
  type Status,
  formatFinding,
  formatHealthySummary,
  readStatus,
} from '../../../devices/daq/diagnostics/status.ts';
import { formatOrigin, getOrigin } from '../../../tree/model/boards.ts';
import type { Node } from '../../../tree/model/index.ts';
import { computeRate, formatRate } from '../../../tree/model/rate.ts';
import { print, printJson, formatTable } from '../output.ts';
import { type Target, runWithTarget, addTargetOptions } from '../target.ts';

const MEASURE_MS = 250;

/** Returns the rate of each data-flow stage in hertz. A stage with no valid reading is omitted. */
async function measureRates(root: Node, { boards }: Status): Promise<Record<string, number>> {
  const { clock } = root.tree;
  const flowEntries = Object.entries(getFlowNodes(new Blocks(root), boards));
  const nodes = flowEntries.flatMap(([, stageNodes]) => stageNodes);
  if (nodes.length === 0) return {};
  await clock.synchronize();
  const previousReadings = await root.tree.read(nodes);
  await clock.sleep(clock.scaleMargin(MEASURE_MS));
  const ratesByNode = new Map<Node, number | undefined>();
  for (const [index, reading] of (await root.tree.read(nodes)).entries()) {
    const { node, error, value } = reading;
    if (!error)
      ratesByNode.set(
        node,
        node.info.counter ? computeRate(node.info, previousReadings[index], reading) : Number(value),
      );
  }
  const ratesByStage: Record<string, number> = {};
  for (const [stage, stageNodes] of flowEntries) {
    const rates = stageNodes.flatMap((node) => ratesByNode.get(node) ?? []);
    if (rates.length > 0) ratesByStage[stage] = Math.max(...rates);
  }
  return ratesByStage;
}

async function printStatus(root: Node, { json }: Target): Promise<void> {
  const status = await readStatus(root);
  const { boards, stages, problems, cause, history } = status;
  const rates = await measureRates(root, status);
  if (cause) process.exitCode = 1;
  if (json) {
    const stageRows = stages.map(({ name, state }) => ({ name, state, rateHz: rates[name] }));
    return printJson({
      ok: !cause,
      cause,
      stages: stageRows,
      problems,
      history,
      boards: boards.map((board) => ({ ...board, findings: undefined })),
    });
  }
  const boardRows = boards.map(({ path, type, link, identity, ...flags }) => [
    path || type,
    identity?.image ?? '',
    link,
    formatOrigin(getOrigin([flags])),
  ]);
  const stageRows = stages.map(({ name, state }) => [name, state, name in rates ? formatRate(rates[name]) : '']);
  const problemRows = cause
    ? problems.map((problem) => [problem === cause ? 'CAUSE' : problem.severity, formatFinding(problem)])
    : [[formatHealthySummary(status)]];
  const historyTables = history.length > 0 ? [history.map((message) => ['history', message])] : [];
  return print([boardRows, stageRows, problemRows, ...historyTables].map(formatTable).join('\n\n'));
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Report faults and rates from timing to DMA. The exit status is 1 if there is a fault')
    .action((target: Target) => runWithTarget(target, (root) => printStatus(root, target), { keepGoing: true }));
}
