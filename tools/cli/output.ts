import { formatSystemError } from '../../tree/base/files.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import { appendUnits } from '../../tree/model/display.ts';
import type { NodeReading, ReportCallback } from '../../tree/model/node.ts';
import { type JsonValue, toJsonValue } from '../../tree/model/value.ts';

const escapeLines = (text: string): string => text.split('\n').map(escapeControlCharacters).join('\n');

type StandardStream = typeof process.stdout | typeof process.stderr;

/** Returns true if the error indicates that the pipe's reader has exited or the terminal has closed. */
const isDisconnectError = (stream: StandardStream, { code }: NodeJS.ErrnoException): boolean =>
  code === 'EPIPE' || code === 'ECONNRESET' || (code === 'EIO' && stream.isTTY);

const watchedStreams = new Set<StandardStream>();
const failedStreams = new Set<StandardStream>();
let handleOutputError = (): void => {};

/** Calls `listener` at the first write error of standard output, and of standard error. */
export function onOutputError(listener: () => void): void {
  handleOutputError = listener;
}

/** Handles the stream's write errors. Errors other than a disconnect (e.g. ENOSPC) are reported and fail the command. */
export function watchOutputErrors(stream: StandardStream): void {
  if (watchedStreams.has(stream)) return;
  watchedStreams.add(stream);
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (failedStreams.has(stream)) return;
    failedStreams.add(stream);
    if (!isDisconnectError(stream, error)) {
      process.exitCode ||= 1;
      if (stream.fd === 1) printDiagnostic(`Cannot write to standard output: ${formatSystemError(error)}.`);
    }
    handleOutputError();
  });
}

export function writeOutput(stream: StandardStream, text: string): void {
  watchOutputErrors(stream);
  stream.write(text);
}

/** Prints a result on standard output. */
export function print(text: string): void {
  writeOutput(process.stdout, `${text}\n`);
}

/** Waits until standard output has drained and its write errors are delivered. Rejects once `signal` has aborted. */
export async function drainOutput(signal: AbortSignal): Promise<void> {
  const { once } = process.getBuiltinModule('node:events');
  if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain', { signal }).catch(() => {});
  else await new Promise(setImmediate);
  signal.throwIfAborted();
}

export function printJson(value: unknown, indent?: number): void {
  const replaceBigInt = (_: string, member: unknown): unknown =>
    typeof member === 'bigint' ? toJsonValue(member) : member;
  print(JSON.stringify(value, replaceBigInt, indent));
}

/** Prints an error or a progress message on standard error. */
export function printDiagnostic(text: string): void {
  writeOutput(process.stderr, `${escapeLines(text)}\n`);
}

const PROGRESS_INTERVAL_MS = { terminal: 100, log: 5000 };

/** Prints a command's reports. Progress messages are rate-limited, and overwrite each other on a terminal. */
export function createProgressReporter(): { report: ReportCallback; end: () => void } {
  const { isTTY, columns } = process.stderr;
  let lastPrintMs = performance.now();
  const clearLine = (): void => void (isTTY && writeOutput(process.stderr, '\r\x1b[K'));
  const printReport: ReportCallback = (text, kind) => {
    const isOngoing = kind === 'progress';
    if (isOngoing && performance.now() - lastPrintMs < PROGRESS_INTERVAL_MS[isTTY ? 'terminal' : 'log']) return;
    lastPrintMs = performance.now();
    clearLine();
    if (isOngoing && isTTY) writeOutput(process.stderr, escapeControlCharacters(text).slice(0, columns - 1));
    else printDiagnostic(text);
  };
  return { report: printReport, end: clearLine };
}

export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const formatRow = (row: readonly string[]): string =>
    row.map((cell, column) => cell.padEnd(widths[column])).join('  ');
  return rows.map((row) => escapeControlCharacters(formatRow(row).trimEnd())).join('\n');
}

export const formatWithUnits = ({ display, node, value }: NodeReading): string =>
  appendUnits(display, node.info, value);

/** Converts a reading for JSON output. A stale value is omitted, so that a consumer cannot treat it as current. */
export function convertReadingToJson(reading: NodeReading): { value: JsonValue; display: string } | { error: string } {
  const { error, value } = reading;
  return error ? { error: error.message } : { value: toJsonValue(value!), display: reading.display };
}
