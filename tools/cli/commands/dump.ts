import { type Command, Option } from 'commander';
import { IN_PROGRESS } from '../../../devices/daq/recorder/output-file.ts';
import { ExpectationError, InputError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { createDatListing } from '../dump/dat-listing.ts';
import { createXtc2Listing } from '../dump/xtc2-listing.ts';
import { drainOutput, printDiagnostic, print, printJson, formatTable } from '../output.ts';
import { Interrupted, shutdownSignal } from '../shutdown.ts';

interface Options {
  readonly json?: boolean;
  readonly csv?: boolean;
  readonly check?: boolean;
  readonly all?: boolean;
  readonly format?: 'xtc2' | 'dat';
}

async function dumpFile(file: string, { json, csv, check, all = false, format }: Options): Promise<void> {
  const kind = format ?? /\.(xtc2|dat)(\.\d+|\.inprogress)?$/i.exec(file)?.[1].toLowerCase();
  if (!kind)
    throw new InputError(
      `${escapeControlCharacters(file)} does not end in .xtc2 or .dat. Specify the format with --format.`,
    );
  let lines: string[] = [];
  const flushLines = (): void => {
    if (lines.length > 0) print(lines.join('\n'));
    lines = [];
  };
  const mode = check ? 'check' : csv ? 'csv' : json ? 'json' : 'list';
  const listing = (kind === 'dat' ? createDatListing : createXtc2Listing)(file, {
    mode,
    all,
    emit: (line) => lines.push(line),
  });
  try {
    for (const _ of listing.chunks) {
      flushLines();
      await drainOutput(shutdownSignal);
    }
  } catch (error) {
    // The reader closed the pipe, as in `scamp dump FILE | head`.
    if (error instanceof Interrupted) return;
    throw error;
  } finally {
    flushLines();
  }
  const { summary, faults } = listing.getResult();
  if (file.endsWith(IN_PROGRESS))
    faults.push('The file name ends in .inprogress, so the recording never finished. `scamp repair` finishes it.');
  if (check && json) printJson({ ...summary, faults });
  else if (check) print(formatTable(Object.entries(summary).map(([name, value]) => [name, String(value)])));
  else if (summary.emulated) printDiagnostic('EMULATED: this was recorded from an emulated rig.');
  else if (summary.simulated) printDiagnostic('SIMULATED: this was recorded from an HDL simulator.');
  if (summary.unverified)
    printDiagnostic(`This file was repaired, and ${Number(summary.unverified)} events are marked Unverified.`);
  if (faults.length > 0) throw new ExpectationError(`${escapeControlCharacters(file)}: ${faults.join(' ')}`);
}

export function defineCommand(command: Command): void {
  command
    .description("List or check an XTC2 file, or one of Rogue's .dat files")
    .argument('<file>')
    .option('--json', 'print one JSON object per datagram or record')
    .addOption(
      new Option(
        '--csv',
        "print the events as CSV: an encoder's positions in counts, or a detector's columns",
      ).conflicts(['json', 'check']),
    )
    .option(
      '--check',
      'print a summary, and exit with status 1 if the file is unfinished or has damage other than the marks of a repair',
    )
    .option('--all', 'print all array elements instead of a preview')
    .addOption(
      new Option('--format <format>', 'the file format (default: from the file extension)').choices(['xtc2', 'dat']),
    )
    .action(dumpFile);
}
