import type { Command } from 'commander';
import { exportRun } from '../../../devices/daq/export/export-run.ts';
import { appendOrigin, getOriginFlags } from '../../../tree/model/boards.ts';
import { createProgressReporter, formatTable, print, printDiagnostic, printJson } from '../output.ts';
import { runInterruptibleOperation } from '../shutdown.ts';

interface Options {
  readonly out: string;
  readonly overwrite?: boolean;
  readonly json?: boolean;
}

async function exportStreams(streams: string[], { out, overwrite, json }: Options): Promise<void> {
  const progress = createProgressReporter();
  const onProgress = (eventCount: number, fraction: number): void =>
    progress.report(`${eventCount} events, ${Math.floor(100 * fraction)}%...`, 'progress');
  const { origin, ...summary } = await runInterruptibleOperation((signal) =>
    exportRun(streams, { outputFile: out, overwrite, signal, onProgress }),
  ).finally(progress.end);
  for (const warning of summary.warnings) printDiagnostic(`Warning: ${warning}`);
  if (json) return printJson({ ...getOriginFlags(origin), ...summary });
  const createRows = (label: string, files: readonly string[]): string[][] =>
    files.map((file, index) => [index === 0 ? label : '', file]);
  print(
    formatTable([
      ['Run', appendOrigin(String(summary.run), origin)],
      ['Events', String(summary.events)],
      ['Damaged', String(summary.damaged)],
      ['Steps', String(summary.steps)],
      ['SlowUpdates', String(summary.slowUpdates)],
      ['Columns', summary.columns.join(' ')],
      ...createRows('Read', summary.inputs),
      ...createRows('Wrote', summary.files),
    ]),
  );
}

export function defineCommand(command: Command): void {
  command
    .description("Join a run's streams by timestamp, and write one row for each event to HDF5 or CSV")
    .argument('<stream...>', 'any XTC2 file of the run; its other streams and chunks are found by name')
    .requiredOption('-o, --out <file>', 'output file: FILE.h5 or FILE.csv')
    .option('--overwrite', 'replace output files that exist')
    .option('--json', 'print the summary as JSON')
    .action(exportStreams);
}
