import { type Command, Option } from 'commander';
import type { Message } from '../../../devices/data-master/data-master.ts';
import { type SimulationResult, formatInjection, simulateSchedule } from '../../../devices/data-master/dry-run.ts';
import { type GenerateOptions, MAX_INJECTIONS, generateSchedule } from '../../../devices/data-master/generate.ts';
import { DEFAULT_WORST_DELAY_MS } from '../../../devices/data-master/injection-rules.ts';
import type { CheckResult } from '../../../devices/data-master/schedule-file.ts';
import { type Dialect, type Schedule, getEventNumber, listPatterns } from '../../../devices/data-master/schedule.ts';
import { UNILAC_FAULTS, type UnilacFault } from '../../../devices/data-master/unilac.ts';
import { ExpectationError, InputError } from '../../../tree/base/errors.ts';
import { writeFileAtomic } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { drainOutput, printDiagnostic, print, printJson } from '../output.ts';
import { createDurationParser, createNumberParser, createIntegerParser } from '../program.ts';
import { runInterruptibleOperation } from '../shutdown.ts';

interface Options {
  readonly dialect?: Dialect;
  readonly worstDelay?: number;
  readonly strict?: boolean;
  readonly json?: boolean;
  readonly pattern?: string;
  readonly seconds: number;
  readonly gateway: boolean;
  readonly delay: number;
  readonly jitter: number;
  readonly seed: number;
  readonly fault: UnilacFault;
  readonly faultAt: number;
  readonly timeline?: boolean;
  readonly out?: string;
  readonly overwrite?: boolean;
}

async function loadValidSchedule(
  file: string,
  { dialect, worstDelay }: Options,
  onChecked?: (checked: CheckResult) => void,
): Promise<CheckResult> {
  const { checkSchedule, assertScheduleValid } = await import('../../../devices/data-master/schedule-file.ts');
  const checked = await checkSchedule(file, { dialect, worstDelayMs: worstDelay });
  onChecked?.(checked);
  assertScheduleValid(checked);
  for (const { text } of checked.problems) printDiagnostic(text);
  return checked;
}

async function checkScheduleFile(file: string, options: Options): Promise<void> {
  const printResultJson = ({ schedule, problems }: CheckResult): void =>
    printJson({
      accepted: problems.every(({ severity }) => severity === 'warning' && !options.strict),
      nodes: schedule.nodes.size,
      edges: schedule.edgeCount,
      patterns: listPatterns(schedule),
      problems: problems.map(({ severity, node, line, message }) => ({ severity, node, line, message })),
    });
  const { schedule, problems } = await loadValidSchedule(file, options, options.json ? printResultJson : undefined);
  if (options.strict && problems.length > 0) throw new ExpectationError('With --strict, a warning fails the check.');
  if (!options.json)
    print(
      escapeControlCharacters(
        `${file} is accepted: ${schedule.nodes.size} nodes, ${schedule.edgeCount} edges, ${problems.length} warnings.`,
      ),
    );
}

function executeDryRun(
  schedule: Schedule,
  options: Options,
  onMessage: (message: Message) => void,
  flushLines = (): void => {},
): Promise<SimulationResult> {
  const { delay: delayMs, jitter: jitterMs, seed, fault, faultAt } = options;
  return runInterruptibleOperation((signal) => {
    const flushAndDrainOutput = async (): Promise<void> => {
      flushLines();
      await drainOutput(signal);
    };
    return simulateSchedule(schedule, {
      ...options,
      unilac: { delayMs, jitterMs, seed, fault, faultAt },
      onMessage,
      pause: flushAndDrainOutput,
    });
  }).finally(flushLines);
}

function formatMessage({ deadlineNs, thread, node, late }: Message, json: boolean | undefined): string {
  const [id, par] = [node.values.id, node.values.par].map((value) => `0x${value.toString(16).padStart(16, '0')}`);
  const evtno = getEventNumber(node.values.id);
  if (json)
    return JSON.stringify({
      deadline: deadlineNs,
      thread,
      node: node.name,
      evtno,
      id,
      par,
      cpu: node.cpu,
      late: late || undefined,
    });
  const time = `${Math.floor(deadlineNs / 1e9)}.${String(deadlineNs % 1e9).padStart(9, '0')}`.padStart(14);
  return `${time} s  thread ${node.cpu}.${thread}  event ${String(evtno).padStart(4)}  ${id}  ${par}  ${escapeControlCharacters(node.name)}${late ? '  LATE' : ''}`;
}

async function runSchedule(file: string, options: Options): Promise<void> {
  const { schedule } = await loadValidSchedule(file, options);
  const lines: string[] = [];
  const flushLines = (): void => (lines.length > 0 ? print(lines.splice(0).join('\n')) : undefined);
  const { injections, faults } = await executeDryRun(
    schedule,
    options,
    (message) => lines.push(formatMessage(message, options.json)),
    flushLines,
  );
  injections.forEach((injection, index) =>
    (options.json ? printDiagnostic : print)(`Injection ${index + 1} ${formatInjection(injection)}`),
  );
  const failed = injections.filter(({ status }) => status).length;
  const failures = [...faults, ...(failed > 0 ? [`${failed} of ${injections.length} injections failed.`] : [])];
  if (failures.length > 0) throw new ExpectationError(failures.join('\n'));
}

async function renderTimeline(schedule: Schedule, options: Options): Promise<string> {
  const { MAX_DRAWN_MESSAGES, drawTimeline } = await import('../../../devices/data-master/draw-timeline.ts');
  const messages: Message[] = [];
  const { injections, faults } = await executeDryRun(schedule, options, (message) => {
    if (messages.push(message) > MAX_DRAWN_MESSAGES)
      throw new InputError(`A timeline has at most ${MAX_DRAWN_MESSAGES} messages. Lower --seconds.`);
  });
  faults.forEach(printDiagnostic);
  return drawTimeline(messages, injections);
}

const writeOutput = (text: string, options: Pick<Options, 'out' | 'overwrite'>): void =>
  options.out ? writeFileAtomic(options.out, `${text}\n`, { overwrite: options.overwrite }) : print(text);

async function drawSchedule(file: string, options: Options): Promise<void> {
  const { schedule } = await loadValidSchedule(file, options);
  const { drawGraph } = await import('../../../devices/data-master/draw-graph.ts');
  writeOutput(await (options.timeline ? renderTimeline(schedule, options) : drawGraph(schedule)), options);
}

export function defineCommand(command: Command): void {
  const addFileCommand = (name: string): Command =>
    command
      .command(`${name} <file>`)
      .addOption(new Option('--dialect <version>', "carpeDM's version").choices(['v8', 'v9']))
      .option(
        '--worst-delay <ms>',
        'maximum UNILAC delay from a request to READY_TO_SIS',
        createNumberParser(0, 60_000),
        DEFAULT_WORST_DELAY_MS,
      );
  const addRunCommand = (name: string): Command =>
    addFileCommand(name)
      .option('--pattern <name>', 'the pattern that thread 0 starts')
      .option('--seconds <s>', 'run duration', createDurationParser('s', 0, 1e6), 20)
      .option('--no-gateway', 'disable the gateway: beam requests get no response')
      .option('--delay <ms>', 'delay from a request to READY_TO_SIS', createDurationParser('ms', 0, 60_000), 20)
      .option('--jitter <ms>', 'maximum jitter added to each delay', createDurationParser('ms', 0, 60_000), 0)
      .option('--seed <n>', 'seed of the jitter', createIntegerParser(0, 2 ** 32 - 1), 1)
      .addOption(
        new Option('--fault <name>', 'UNILAC fault to inject').choices(Object.keys(UNILAC_FAULTS)).default('none'),
      )
      .option(
        '--fault-at <n>',
        'inject the fault only at beam request n; 0 selects all',
        createIntegerParser(0, 2 ** 32),
        0,
      );
  const addOutputOptions = (subcommand: Command): Command =>
    subcommand.option('-o, --out <file>', 'output file').option('--overwrite', 'replace an existing output file');

  command.description("Check, run, draw and generate schedules of GSI's Data Master");
  addFileCommand('check')
    .description('Validate a schedule against the upload rules, and check its injections')
    .option('--strict', 'fail on a warning')
    .option('--json', 'print JSON')
    .action(checkScheduleFile);
  addRunCommand('run')
    .description('Print the messages, and the timing of each injection relative to its window')
    .option('--json', 'print one JSON object per message')
    .action(runSchedule);
  addOutputOptions(addRunCommand('draw'))
    .description('Render the graph as SVG')
    .option('--timeline', 'render the timeline of a run instead')
    .action(drawSchedule);
  addOutputOptions(command.command('generate'))
    .description('Write a schedule for a number of injections')
    .addOption(
      new Option('--mode <mode>', 'whether the ring waits for every injection, or only the first')
        .choices(['multimulti', 'booster'])
        .makeOptionMandatory(),
    )
    .requiredOption('--injections <n>', 'number of injections', createIntegerParser(1, MAX_INJECTIONS))
    .option('--pattern <name>', "the pattern's name", 'SIS18')
    .option('--vacc <n>', "the UNILAC's virtual accelerator", createIntegerParser(0, 15), 0)
    .option('--spacing <ms>', 'booster mode: interval between requests', createDurationParser('ms', 120, 60_000), 324)
    .action((options: GenerateOptions & Options & { spacing: number }) =>
      writeOutput(generateSchedule({ ...options, spacingMs: options.spacing }), options),
    );
}
