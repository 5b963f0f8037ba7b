// Orderly exit. A termination signal, a closed terminal and a failed standard stream all abort one AbortSignal.
import { wasHangupIgnored } from './nohup.ts';
import { onOutputError, watchOutputErrors } from './output.ts';

export const INTERRUPTED_STATUS = 130;
const OUTPUT_DRAIN_TIMEOUT_MS = 1000;

/** The abort reason of `shutdownSignal`. */
export class Interrupted extends Error {
  /** True if a standard stream failed. The error is already reported, or is expected, as in `scamp dump | head`. */
  readonly isOutputError: boolean;

  constructor({ isOutputError = false } = {}) {
    super('Interrupted.');
    this.isOutputError = isOutputError;
  }
}

const controller = new AbortController();
let terminationSignals: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];
let interruptCount = 0;
let isServer = false;

/** Aborts when the program must exit. Termination signals abort it only inside `runInterruptibleOperation`. */
export const shutdownSignal: AbortSignal = controller.signal;

/** Installs the shutdown handlers. Must be called once, before the command runs. */
export function initializeShutdown(): void {
  if (wasHangupIgnored()) {
    terminationSignals = terminationSignals.filter((name) => name !== 'SIGHUP');
    process.on('SIGHUP', () => {});
  }
  onOutputError(() => {
    if (!isServer) controller.abort(new Interrupted({ isOutputError: true }));
  });
}

/** Limits the time spent draining output after an abort, so that a stalled reader cannot prevent process exit. */
export function limitOutputDrain(): void {
  if (shutdownSignal.aborted && process.stdout.writableLength + process.stderr.writableLength > 0)
    setTimeout(() => process.exit(), OUTPUT_DRAIN_TIMEOUT_MS).unref();
}

function handleSignal(name: NodeJS.Signals): void {
  if (name === 'SIGINT' && ++interruptCount > 1) process.exit(INTERRUPTED_STATUS);
  controller.abort(new Interrupted());
}

export const isInterruptible = (): boolean => process.listenerCount('SIGTERM', handleSignal) > 0;

/**
 * Runs an operation that requires cleanup. Until it settles, a termination signal aborts `signal` and does
 * not end the process; a second Ctrl-C does.
 */
export async function runInterruptibleOperation<T>(operation: (signal: AbortSignal) => Promise<T>): Promise<T> {
  if (isInterruptible()) return operation(shutdownSignal);
  // terminal-kit and users' scripts write to the streams directly.
  for (const stream of [process.stdout, process.stderr]) watchOutputErrors(stream);
  for (const name of terminationSignals) process.on(name, handleSignal);
  try {
    return await operation(shutdownSignal);
  } finally {
    for (const name of terminationSignals) process.off(name, handleSignal);
  }
}

/** Like `runInterruptibleOperation`, but a stream error (e.g. the log reader exiting) does not abort `signal`. */
export function runServer(serve: (signal: AbortSignal) => Promise<void>): Promise<void> {
  isServer = true;
  return runInterruptibleOperation(serve);
}

export function waitForAbort(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
