import { randomUUID } from 'node:crypto';
import { type Command, Option } from 'commander';
import { parseSlowUpdate } from '../../../devices/daq/layout.ts';
import { formatDeadTime } from '../../../devices/daq/format-dead-time.ts';
import type { RecordingSummary } from '../../../devices/daq/recorder/recorder.ts';
import { formatHoming } from '../../../devices/blocks/quadrature-counter/homing-summary.ts';
import type { RunSettings } from '../../../devices/daq/request.ts';
import { formatSubmission } from '../../../devices/daq/submission.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { renderPlot, isAsciiTerminal } from '../../../tree/base/plot.ts';
import { appendOrigin, getOrigin } from '../../../tree/model/boards.ts';
import type { Node, Value } from '../../../tree/model/index.ts';
import { formatRate } from '../../../tree/model/rate.ts';
import { print, printJson, createProgressReporter, formatTable } from '../output.ts';
import { appendOptionValue, createDurationParser, createIntegerParser } from '../program.ts';
import { Interrupted, runInterruptibleOperation } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithTarget, addTargetOptions } from '../target.ts';

interface Options extends Target {
  readonly out?: string;
  readonly rate?: string;
  readonly events?: number;
  readonly seconds?: number;
  readonly slowUpdate?: string;
  readonly collision?: string;
  readonly value?: string[];
  readonly experiment?: string;
  readonly run?: number;
  readonly format?: string;
  readonly chunkBytes?: number;
  readonly exposures?: boolean;
  readonly order?: number;
  readonly points?: number;
  readonly onAlarm?: string;
  readonly realTime?: boolean;
}

function getSettings(options: Options): RunSettings {
  const { order, points = order === undefined ? undefined : order + 1, slowUpdate } = options;
  return {
    'RunControl.Group[*].Rate': options.rate,
    'Recorder.Folder': options.out,
    'Recorder.Events': options.events ?? 0,
    'Recorder.Seconds': options.seconds ?? 0,
    'Recorder.Experiment': options.experiment,
    'Recorder.NextRun': options.run,
    'Recorder.Format': options.format,
    'Recorder.ChunkBytes': options.chunkBytes,
    'Recorder.Exposures': options.exposures,
    'RunControl.SlowUpdate': slowUpdate === undefined ? undefined : parseSlowUpdate(slowUpdate),
    'RunControl.Collision': options.collision,
    'RunControl.SlowValues': options.value?.join(' '),
    'RunControl.OnAlarm': options.onAlarm,
    'AbsoluteEncoder.Order': order,
    'AbsoluteEncoder.Points': points,
  };
}

function printSummary(summary: RecordingSummary): void {
  const { interpolationError: error, exposures } = summary;
  const sources = Object.entries(summary.sources);
  const rows = [
    ['Run', appendOrigin(`${summary.run}`, getOrigin([summary]))],
    ['Events', `${summary.events} in ${summary.seconds.toFixed(3)} s: ${formatRate(summary.rateHz)}`],
    ['Dead time', formatDeadTime(summary.deadTime, 2)],
    ['Damaged', sources.map(([name, { damaged }]) => `${name} ${damaged}`).join(', ')],
    ...Object.entries(summary.homing).map(([name, homing]) => ['Homing', `${name} ${formatHoming(homing)}`]),
    [
      'SlowUpdates',
      `${summary.slowUpdates}, policy ${summary.policy}: ${summary.mergedSlowUpdates} merged, ${summary.shotsLostToSlowUpdates} shots lost`,
    ],
    exposures.count > 0 && ['Exposures', `${exposures.count}, with ${exposures.lostShots} shots missing in total`],
    summary.incompleteEvents > 0 && ['Incomplete', `${summary.incompleteEvents} events are missing a source`],
    error && [
      'Interpolation',
      `within ${error.largest.toFixed(4)} urad of the quadrature encoder, rms ${error.rms.toFixed(4)}`,
    ],
    ...summary.files.map((file, index) => [index === 0 ? 'Files' : '', file]),
    ...summary.warnings.map((warning) => ['Warning', warning]),
  ];
  print(formatTable(rows.filter((row) => Array.isArray(row))));
  const lines = renderPlot(summary.positions, {
    columns: Math.min(process.stdout.columns || 80, 120),
    rows: 8,
    ascii: isAsciiTerminal(),
  });
  if (lines.length > 0)
    print([`\nPosition in counts, over ${summary.positions.at(-1)![0].toFixed(3)} s`, ...lines].join('\n'));
}

async function recordRun(root: Node, options: Options, signal: AbortSignal): Promise<void> {
  if (!root.child('Recorder')) throw new InputError('Recording requires a rig with a detector board.');
  if (options.out === undefined && !(await root.node('Recorder.Folder').get()))
    throw new InputError('Recording requires --out DIRECTORY, or recorder.outputDirectory in the rig file.');
  await printBoardWarnings([root]);
  const id = randomUUID();
  const submission = formatSubmission(root, { command: 'Record', settings: getSettings(options), id });
  const progress = createProgressReporter();
  let result: Value | undefined;
  try {
    result = await root.node('RunControl.Submit').exec(submission, { signal, report: progress.report });
  } catch (error) {
    // Ctrl-C is the normal end of a recording that has no limit.
    if (!(error instanceof Interrupted) || options.events || options.seconds) throw error;
  } finally {
    progress.end();
    // Print the summary of a failed or interrupted run too, provided that the run started.
    const [{ value }] = result === undefined ? await root.readAll(['Recorder.Summary']) : [{ value: result }];
    const latest: RecordingSummary | null = JSON.parse(String(value ?? null));
    const summary = latest?.requestId === id ? latest : undefined;
    if (summary && options.json) printJson({ ...summary, requestId: undefined, positions: undefined });
    else if (summary?.events) printSummary(summary);
  }
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Record a run, and write one XTC2 stream for each source')
    .option('--out <directory>', "output directory (default: the rig's); no file is overwritten")
    .option('--rate <rate>', '929kHz, 71kHz, 10kHz, 1kHz, 100Hz, 10Hz, 1Hz, AC60Hz or code272')
    .option('--events <n>', 'stop after this many events', createIntegerParser(1, 2 ** 39))
    .option(
      '--seconds <s>',
      'stop after this duration; with no limit, Ctrl-C stops the run',
      createDurationParser('s', 0.001, 1e8),
    )
    .option('--slow-update <rate>', 'SlowUpdate rate, such as 10Hz, or off')
    .addOption(
      new Option('--collision <policy>', 'policy for a SlowUpdate and an L1Accept in the same bucket').choices([
        'auto',
        'merge',
        'preempt',
        'yield',
      ]),
    )
    .option('--value <path>', 'record this value with each SlowUpdate; may be repeated', appendOptionValue)
    .option('--experiment <name>', 'file name prefix (default: from the rig, or scamp)')
    .option(
      '--run <n>',
      'the run number (default: one more than the highest in the output directory)',
      createIntegerParser(1, 2 ** 32 - 1),
    )
    .addOption(new Option('--format <format>', "file format; dat is Rogue's format").choices(['xtc2', 'dat', 'both']))
    .option(
      '--chunk-bytes <n>',
      'begin a new chunk at this size (default: from the rig, or 500 GiB)',
      createIntegerParser(1 << 16, 2 ** 53),
    )
    .option('--exposures', "also list the shots in each of the slow group's exposures")
    .option('--order <n>', 'order of the interpolating polynomial (default: 1)', createIntegerParser(0, 5))
    .option('--points <n>', 'number of points in the polynomial fit (default: order + 1)', createIntegerParser(1, 16))
    .addOption(
      new Option('--on-alarm <action>', 'action when the read head raises its alarm E').choices(['stop', 'continue']),
    )
    .option('--real-time', 'pace an emulated rig to the wall clock')
    .action((options: Options) =>
      runInterruptibleOperation((signal) =>
        runWithTarget(options, (root) => recordRun(root, options, signal), { realTime: options.realTime }),
      ),
    );
}
