// Groups a tree's findings by stage and selects the root cause, for devGui's overview and `scamp status`.
import type { BoardReport, Finding, Node, StageName } from '../../../tree/model/index.ts';

/** The stages of the data path, from the trigger to the event on the host. */
export const CHAIN: readonly StageName[] = ['Timing', 'XPM', 'Trigger buffer', 'Event builder', 'PGP link', 'DMA'];
const STAGES: readonly StageName[] = ['Boards', ...CHAIN, 'Encoder', 'Run', 'Other'];

/** Rank of start-up faults: between the Boards and Timing stages, since an uninitialized XPM sends no timing. */
const START_UP_RANK = 0.5;
const WARNING_RANK_OFFSET = 100;

export interface StagedFinding extends Finding {
  readonly stage: StageName;
}

export interface Stage {
  readonly name: StageName;
  /** Severity of the stage; `unknown` if it has no problem and one of its checks could not be read. */
  readonly state: Finding['severity'] | 'unknown';
  /** The stage's findings, sorted by rank with errors first. */
  readonly problems: readonly StagedFinding[];
}

export interface Status {
  readonly boards: readonly BoardReport[];
  readonly stages: readonly Stage[];
  readonly problems: readonly StagedFinding[];
  /** The highest-ranked problem, which is the most likely root cause. */
  readonly cause: StagedFinding | undefined;
  /** Past faults, such as the failure of the last run. They are not counted as problems. */
  readonly history: readonly string[];
}

export interface PartStatus {
  readonly boards: readonly BoardReport[];
  readonly findings: readonly Finding[];
}

const isBoard = ({ info }: Node): boolean => info.rootName !== undefined;

/** Lists a tree's boards and software devices. Each is queried separately, so that one timeout delays no other. */
export function listParts(node: Node): Node[] {
  if (isBoard(node) || (node.parent && !node.children.some(isBoard))) return [node];
  return node.children.filter(({ info }) => info.kind === 'device').flatMap(listParts);
}

export async function readPartStatus(part: Node): Promise<PartStatus> {
  const boards = isBoard(part) ? await part.boards() : [];
  return { boards, findings: await part.health() };
}

/**
 * Returns a finding's rank; lower is a more likely root cause. Back-pressure propagates upstream, so its stages rank in
 * reverse.
 */
function computeRank({ stage, category, severity }: StagedFinding): number {
  const offset = severity === 'error' ? 0 : WARNING_RANK_OFFSET;
  if (category === 'start-up') return offset + START_UP_RANK;
  const stageIndex = STAGES.indexOf(stage);
  return offset + (category === 'back-pressure' ? -stageIndex / STAGES.length : stageIndex);
}

/**
 * Assigns a stage to each finding. The first failed read becomes a Boards problem, unless the board already reports an
 * error.
 */
function assignStages({ boards, findings }: PartStatus): StagedFinding[] {
  const boardFindings = boards.flatMap((board) => board.findings);
  const firstUnread = findings.find(({ unread }) => unread);
  if (firstUnread && !boardFindings.some(({ severity }) => severity === 'error'))
    boardFindings.push({ ...firstUnread, category: undefined, history: undefined, unread: false });
  return [
    ...boardFindings.map((finding) => ({ ...finding, stage: 'Boards' as const })),
    ...findings.map((finding) => ({ ...finding, stage: STAGES.find((name) => name === finding.stage) ?? 'Other' })),
  ];
}

export function combineStatuses(parts: readonly PartStatus[]): Status {
  const findings = parts.flatMap(assignStages);
  const problems = findings
    .filter(({ severity, unread }) => severity !== 'ok' && !unread)
    .sort((left, right) => computeRank(left) - computeRank(right));
  const stages = STAGES.flatMap((name): Stage[] => {
    const stageFindings = findings.filter(({ stage }) => stage === name);
    if (stageFindings.length === 0) return [];
    const stageProblems = problems.filter(({ stage }) => stage === name);
    const state = stageProblems[0]?.severity ?? (stageFindings.some(({ unread }) => unread) ? 'unknown' : 'ok');
    return [{ name, problems: stageProblems, state }];
  });
  const history = findings.flatMap((finding) => finding.history ?? []);
  return { boards: parts.flatMap((part) => part.boards), stages, problems, cause: problems[0], history };
}

export async function readStatus(root: Node): Promise<Status> {
  return combineStatuses(await Promise.all(listParts(root).map(readPartStatus)));
}

/** Returns the headline of a status that has no problem. */
export function formatHealthySummary({ history, stages }: Status): string {
  if (stages.some(({ state }) => state === 'unknown')) return 'No fault was found, but some checks have not run.';
  return history.length > 0 ? 'Nothing is wrong now.' : 'Nothing is wrong.';
}

/** Prefixes the message with the device's path, unless a failed access has already prefixed it. */
export const formatFinding = ({ path, message, failure }: Finding): string =>
  path && !failure?.path ? `${path}: ${message}` : message;
