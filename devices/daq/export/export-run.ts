// Exports one recorded run to HDF5 or CSV.
import { statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { InputError, UnavailableError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters, quoteString } from '../../../tree/base/text.ts';
import { type Origin, getOrigin, getOriginFlags } from '../../../tree/model/boards.ts';
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import { listCsvPaths } from './csv-writer.ts';
import { EventTable } from './event-table.ts';
import { findStreams } from './find-streams.ts';
import { assertSameRunEnd, assertSameRunStart, getRunInfo, getStreamNumber } from './same-run.ts';
import { SlowTable } from './slow-table.ts';
import { StagedFiles } from './staged-files.ts';
import { StreamCursor } from './stream-cursor.ts';
import { WriterThread } from './writer-thread.ts';

export interface ExportOptions {
  /** The extension selects the format. */
  readonly outputFile: string;
  readonly overwrite?: boolean;
  readonly signal?: AbortSignal;
  /** Called after each batch, with the number of events written and the fraction of the input read. */
  readonly onProgress?: (eventCount: number, fraction: number) => void;
}

export interface ExportSummary {
  readonly experiment: string;
  readonly run: number;
  readonly origin: Origin;
  readonly events: number;
  readonly damaged: number;
  readonly steps: number;
  readonly slowUpdates: number;
  readonly columns: readonly string[];
  readonly inputs: readonly string[];
  readonly files: readonly string[];
  readonly warnings: readonly string[];
}

function listWarnings({ axis }: EventTable, isRepaired: boolean): string[] {
  const warnings: string[] = [];
  if (Number.isNaN(axis?.counts_per_microradian))
    warnings.push('The recording has no angle calibration, so angle is NaN. position is in counts.');
  else if (axis && axis.homing_state !== 'homed')
    warnings.push(`The homing state at BeginRun was "${String(axis.homing_state)}", so angle has an unknown offset.`);
  if (isRepaired) warnings.push('The run was interrupted and repaired, so its last step may be incomplete.');
  return warnings;
}

function isCsvOutput(outputFile: string): boolean {
  const extension = extname(outputFile).toLowerCase();
  if (['.csv', '.h5', '.hdf5'].includes(extension)) return extension === '.csv';
  throw new InputError(`The output file must end in .h5, .hdf5 or .csv; received ${quoteString(outputFile)}.`);
}

function getRecordingOrigin(cursors: readonly StreamCursor[]): Origin {
  const serialNumbers = cursors.flatMap(({ declarations }) => declarations.map(({ detId }) => detId));
  return getOrigin(serialNumbers.map((id) => ({ emulated: id === 'emulated', simulated: id === 'simulated' })));
}

async function writeExport(files: readonly string[], options: ExportOptions): Promise<ExportSummary> {
  const { outputFile, overwrite = false, signal, onProgress } = options;
  const isCsv = isCsvOutput(outputFile);
  await using resources = new AsyncDisposableStack();
  const cursors = findStreams(files)
    .map((chunks) => resources.use(new StreamCursor(chunks)))
    .toSorted((a, b) => getStreamNumber(a) - getStreamNumber(b));
  assertSameRunStart(cursors);
  const inputs = cursors.flatMap(({ chunks }) => chunks);
  const totalBytes = inputs.reduce((sum, file) => sum + statSync(file).size, 0);
  const origin = getRecordingOrigin(cursors);

  const staging = resources.use(new StagedFiles(overwrite));
  const outputs = isCsv ? listCsvPaths(outputFile) : [outputFile];
  const stagedFiles = outputs.map((file) => staging.createFile(file));
  const events = new EventTable(cursors);
  const slow = new SlowTable(cursors);
  const writer = resources.use(new WriterThread({ isCsv, files: stagedFiles, origin, events, slow }));
  const checkInterruption = async (): Promise<void> => {
    await setImmediate();
    signal?.throwIfAborted();
  };
  slow.collectUpdates((rowCount) => writer.appendSlowUpdates(rowCount));
  for (const rowCount of events.readBatches()) {
    await writer.appendEvents(rowCount);
    staging.startBackgroundSync();
    onProgress?.(events.eventCount, cursors.reduce((sum, { byteOffset }) => sum + byteOffset, 0) / totalBytes);
    await checkInterruption();
  }
  slow.flushRows();
  assertSameRunEnd(cursors);

  const runInfo = getRunInfo(cursors[0]);
  const { emulated, simulated } = getOriginFlags(origin);
  const sourceFiles = inputs.map((file) => basename(file));
  const isRepaired = cursors.some(({ endRun }) => (endRun?.damage ?? 0) & DAMAGE.Repaired);
  await writer.finishFiles({
    ...runInfo,
    origin,
    emulated: Number(emulated),
    simulated: Number(simulated),
    repaired: Number(isRepaired),
    ...events.axis,
    source_files: sourceFiles,
  });
  await checkInterruption();
  await staging.commitFiles();
  return {
    ...runInfo,
    origin,
    events: events.eventCount,
    damaged: events.damagedCount,
    steps: cursors[0].steps.length,
    slowUpdates: slow.updateCount,
    columns: events.columns.map(({ name }) => name),
    inputs,
    files: outputs,
    warnings: listWarnings(events, isRepaired),
  };
}

/** Exports the run that `files` belong to. After an error or an abort, no output file is created or changed. */
export async function exportRun(files: readonly string[], options: ExportOptions): Promise<ExportSummary> {
  try {
    return await writeExport(files, options);
  } catch (error) {
    // Read errors are already InputErrors, so a system error concerns the output.
    const { syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const ErrorClass = ['write', 'fsync', 'fdatasync'].includes(syscall) ? UnavailableError : InputError;
    throw new ErrorClass(`Cannot write ${escapeControlCharacters(options.outputFile)}: ${formatSystemError(error)}.`);
  }
}
