import type { Command } from 'commander';
import { InputError } from '../../../tree/base/errors.ts';
import { assertFileDoesNotExist, formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { type Origin, appendOrigin, readOrigin } from '../../../tree/model/boards.ts';
import type { Node, NodeReading } from '../../../tree/model/index.ts';
import { computeRate, formatCounterRate } from '../../../tree/model/rate.ts';
import { formatCsvLine } from '../../../tree/base/csv.ts';
import { print, printJson, convertReadingToJson, formatTable, formatWithUnits } from '../output.ts';
import { createDurationParser, createIntegerParser } from '../program.ts';
import { runInterruptibleOperation, waitForAbort } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithPaths, addTargetOptions } from '../target.ts';

const fs = process.getBuiltinModule('node:fs');

interface Options extends Target {
  readonly period: number;
  readonly count?: number;
  readonly csv?: string;
}

type Row = readonly [reading: NodeReading, perSecond: number | undefined];

function printRows(time: string, rows: readonly Row[], json: boolean | undefined): void {
  if (json) {
    const values = rows.map(([reading, rate]) => [reading.node.path, { ...convertReadingToJson(reading), rate }]);
    return printJson({ time, values: Object.fromEntries(values) });
  }
  const cells = rows.map(([reading, rate]) => [
    time.slice(11, -1),
    reading.node.path,
    reading.error ? `stale: ${reading.error.message}` : formatWithUnits(reading),
    rate === undefined ? '' : formatCounterRate(reading.node.info, rate),
  ]);
  print(formatTable(cells));
}

function createCsvWriter(file: string, nodes: readonly Node[], origin: Origin): (time: string, rows: Row[]) => void {
  const writeLine = (cells: unknown[], flag: string): void => {
    try {
      fs.writeFileSync(file, formatCsvLine(cells), { flag });
    } catch (error) {
      throw new InputError(`Cannot write ${escapeControlCharacters(file)}: ${formatSystemError(error)}.`);
    }
  };
  writeLine([appendOrigin('time', origin), ...nodes.map((node) => node.path)], 'w');
  return (time, rows) => writeLine([time, ...rows.map(([{ error, value }]) => (error ? '' : value))], 'a');
}

async function watchValues(root: Node, paths: string[], options: Options, signal: AbortSignal): Promise<void> {
  const nodes = root.select(paths);
  await printBoardWarnings(nodes);
  const writeCsvRow = options.csv ? createCsvWriter(options.csv, nodes, await readOrigin(root)) : undefined;
  const latest = new Map<Node, Row>();
  const pendingNodes = new Set(nodes);
  let pollCount = 0;
  let cancelPolling = (): void => {};
  const finished = new Promise<void>((resolve, reject) => {
    const handleReadings = (readings: NodeReading[]): void => {
      for (const reading of readings) {
        pendingNodes.delete(reading.node);
        const previous = latest.get(reading.node)?.[0];
        latest.set(reading.node, [reading, previous && computeRate(reading.node.info, previous, reading)]);
      }
      // Boards reply separately. A row is printed only when every node has a reading that is newer than the previous row.
      if (pendingNodes.size > 0) return;
      for (const node of nodes) pendingNodes.add(node);
      const time = new Date().toISOString();
      const rows = nodes.map((node) => latest.get(node)!);
      try {
        printRows(time, rows, options.json);
        writeCsvRow?.(time, rows);
      } catch (error) {
        reject(error);
      }
      if (++pollCount === options.count) resolve(cancelPolling());
    };
    cancelPolling = root.watch(nodes, handleReadings, { periodMs: options.period });
  });
  await Promise.race([finished, waitForAbort(signal)]);
  if ([...latest.values()].some(([{ error }]) => error)) process.exitCode = 1;
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Poll values and counter rates until Ctrl-C')
    .argument('<path...>')
    .option('--period <ms>', 'time between reads', createDurationParser('ms', 1, 86_400_000), 1000)
    .option('-n, --count <n>', 'stop after this many reads', createIntegerParser(1, 2 ** 53))
    .option('--csv <file>', 'also log to this file; a value that could not be read is left empty')
    .action((paths: string[], options: Options) => {
      if (options.csv && !options.overwrite) assertFileDoesNotExist(options.csv);
      return runInterruptibleOperation((signal) =>
        runWithPaths(options, { paths, depth: 'descendants' }, (root) => watchValues(root, paths, options, signal), {
          realTime: true,
        }),
      );
    });
}
