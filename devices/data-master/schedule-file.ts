import { InputError, SeveralErrors } from '../../tree/base/errors.ts';
import { readText } from '../../tree/base/files.ts';
import { escapeControlCharacters, quoteString } from '../../tree/base/text.ts';
import { type DotGraph, createLineFinder, parseDot } from './dot-file.ts';
import { checkGraph } from './graph-rules.ts';
import { DEFAULT_WORST_DELAY_MS, checkInjections } from './injection-rules.ts';
import { readNodes } from './read-nodes.ts';
import type { Dialect, Problem, Schedule } from './schedule.ts';

const SCHEDULE_LIMITS = { bytes: 32 << 20, nodes: 200_000 };

export interface CheckOptions {
  /** The schedule dialect. Required only if v8 and v9 would parse the file differently. */
  readonly dialect?: Dialect;
  readonly worstDelayMs?: number;
}

export interface LocatedProblem extends Problem {
  readonly line: number | undefined;
  /** The message, prefixed with the file, line and node. */
  readonly text: string;
}

export interface CheckResult {
  readonly schedule: Schedule;
  readonly problems: readonly LocatedProblem[];
}

function readWithDialect(graph: DotGraph, dialect: Dialect): { schedule: Schedule; problems: Problem[] } {
  const problems: Problem[] = [];
  const schedule = readNodes(graph, dialect, problems);
  checkGraph(schedule, problems);
  return { schedule, problems };
}

function readWithoutDialect(graph: DotGraph, file: string): ReturnType<typeof readWithDialect> {
  const throwAmbiguousDialectError = (node: string, reason: string): never => {
    throw new InputError(
      `${escapeControlCharacters(file)}: v8 and v9 read ${quoteString(node)} differently. ${reason} Add --dialect v8 or --dialect v9.`,
    );
  };
  for (const { name, attributes } of graph.nodes) {
    if (attributes.type === 'startthread')
      throwAmbiguousDialectError(name, 'The thread attribute is an index in v8, and a bit mask in v9.');
    if (Number(attributes.eventIdAttributes)) throwAmbiguousDialectError(name, 'Only v9 has eventIdAttributes.');
  }
  const v8 = readWithDialect(graph, 'v8');
  const v9 = readWithDialect(graph, 'v9');
  const errors = [v8, v9].map(({ problems }) => problems.find(({ severity }) => severity === 'error'));
  const firstError = errors[0] ?? errors[1];
  if (firstError && !(errors[0] && errors[1]))
    throwAmbiguousDialectError(
      firstError.node,
      `Only ${errors[0] ? 'v8' : 'v9'} rejects the node: ${firstError.message}`,
    );
  return v8;
}

/** Returns every problem. Throws only if `file` is not a schedule, or its dialect is ambiguous. */
export async function checkSchedule(
  file: string,
  { dialect, worstDelayMs = DEFAULT_WORST_DELAY_MS }: CheckOptions = {},
): Promise<CheckResult> {
  const text = readText(file, SCHEDULE_LIMITS.bytes);
  const graph = await parseDot(text, file);
  const throwInputError = (reason: string): never => {
    throw new InputError(`${escapeControlCharacters(file)} ${reason}.`);
  };
  if (graph.name.includes('!CMD!')) throwInputError('is a list of host commands, not a schedule');
  if (graph.nodes.length === 0) throwInputError('has no nodes');
  if (graph.nodes.length > SCHEDULE_LIMITS.nodes) throwInputError(`has more than ${SCHEDULE_LIMITS.nodes} nodes`);
  const { schedule, problems } = dialect ? readWithDialect(graph, dialect) : readWithoutDialect(graph, file);
  checkInjections(schedule, worstDelayMs, problems);
  const findLine = problems.length > 0 ? await createLineFinder(text) : undefined;
  const locatedProblems = problems.map((problem) => {
    const line = findLine!(problem);
    const kind = problem.severity === 'warning' ? 'warning: ' : '';
    return {
      ...problem,
      line,
      text: escapeControlCharacters(`${file}${line ? `:${line}` : ''}: ${kind}${problem.node}: ${problem.message}`),
    };
  });
  return { schedule, problems: locatedProblems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)) };
}

export function assertScheduleValid({ problems }: CheckResult): void {
  if (problems.every(({ severity }) => severity === 'warning')) return;
  throw new SeveralErrors(
    problems.map(({ text }) => new InputError(text)),
    'The schedule is refused.',
  );
}

export async function loadSchedule(file: string, options?: CheckOptions): Promise<CheckResult> {
  const result = await checkSchedule(file, options);
  assertScheduleValid(result);
  return result;
}
