import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { getRunStem } from '../../../devices/daq/recorder/run-files.ts';
import type { RepairReport } from '../../../devices/daq/repair/repair-plan.ts';
import { type RunRepairReport, repairRun } from '../../../devices/daq/repair/repair-run.ts';
import { type RunName, parseRunName } from '../../../devices/daq/repair/run-inventory.ts';
import { type ScampError, aggregateErrors, asScampError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { print, printJson } from '../output.ts';

const STATUS_TEXT: Record<RunRepairReport['status'], string> = {
  repaired: 'repaired',
  repairable: 'dry run, so nothing was changed. A repair would give this result',
  finished: 'already finished',
};

const getRunPath = (name: RunName): string => join(name.directory, getRunStem(name));

function formatStreamReport({ files, events, unverified, rejected, addedTransitions, cuts }: RepairReport): string[] {
  const added = Object.entries(addedTransitions).map(([name, count]) => (count > 1 ? `${count} x ${name}` : name));
  return [
    `  ${files[0]}: ${events} ${files[0].endsWith('.dat') ? 'frames' : 'events'} kept`,
    ...(unverified > 0 ? [`    Marked ${unverified} events Unverified: their values could not be verified`] : []),
    ...(rejected > 0 ? [`    Marked ${rejected} events damaged: a check had rejected them`] : []),
    ...(added.length > 0 ? [`    Added ${added.join(', ')}`] : []),
    ...cuts.flatMap(({ file, offset, bytes, reason, savedTo }) => [
      `    Cut ${bytes} bytes at offset ${offset} of ${file}: ${reason}`,
      `      Saved in ${savedTo}`,
    ]),
  ];
}

function printRunReport(report: RunRepairReport): void {
  const lines = [`${getRunPath(report)}: ${STATUS_TEXT[report.status]}`, ...report.streams.flatMap(formatStreamReport)];
  print(lines.map(escapeControlCharacters).join('\n'));
}

async function repairFiles(files: string[], { dryRun, json }: { dryRun?: boolean; json?: boolean }): Promise<void> {
  const runs = new Map(files.map(parseRunName).map((name) => [resolve(getRunPath(name)), name]));
  const reports: RunRepairReport[] = [];
  const errors: ScampError[] = [];
  for (const name of runs.values()) {
    try {
      const report = await repairRun(name, { dryRun });
      reports.push(report);
      if (!json) printRunReport(report);
    } catch (error) {
      errors.push(asScampError(error));
    }
  }
  if (json) printJson({ runs: reports });
  if (errors.length > 0) throw aggregateErrors(errors);
}

export function defineCommand(command: Command): void {
  command
    .description('Finish the .inprogress files of an interrupted run')
    .argument('<file...>', 'any file of each run; its other streams and chunks are found')
    .option('--dry-run', 'report the repair, and change nothing')
    .option('--json', 'print the report as JSON')
    .action(repairFiles);
}
