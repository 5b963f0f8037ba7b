// Isolates exceptions in user callbacks from shared callers, such as a poller with several listeners.
import { ScampError, UnavailableError } from './errors.ts';

const formatError = (error: unknown): string => process.getBuiltinModule('node:util').inspect(error);

/** Returns a function that emits a process warning for the 1st, 10th, 100th, … error passed to it. */
export function createFailureReporter(description: string): (error: unknown) => void {
  let failureCount = 0;
  let nextReportedCount = 1;
  return (error) => {
    if (++failureCount < nextReportedCount) return;
    nextReportedCount *= 10;
    const message = `${description} failed${failureCount > 1 ? ` ${failureCount} times` : ''}.`;
    const details = { name: 'ScampWarning', code: 'SCAMP_CALLBACK_FAILED', detail: formatError(error) };
    process.emitWarning(Object.assign(new Error(message, { cause: error }), details));
  };
}

export function callIsolated<T>(
  callback: (argument: T) => unknown,
  argument: T,
  onFailure: (error: unknown) => void,
): void {
  try {
    const result = callback(argument);
    if (result instanceof Promise) result.catch(onFailure);
  } catch (error) {
    onFailure(error);
  }
}

/** Wraps `callback`, so that an exception or a rejected promise becomes a process warning. Later calls still run. */
export function isolateCallback<A extends unknown[]>(
  description: string,
  callback: (...args: A) => unknown,
): (...args: A) => void {
  const reportFailure = createFailureReporter(description);
  const applyCallback = (args: A): unknown => callback(...args);
  return (...args) => callIsolated(applyCallback, args, reportFailure);
}

/** Converts an exception from a callback into a ScampError for the one value or finding that the callback computes. */
export function convertCallbackError(description: string, error: unknown): ScampError {
  if (error instanceof ScampError) return error;
  const text = error instanceof Error ? `${error.name}: ${error.message}` : formatError(error);
  return Object.assign(new UnavailableError(`${description} threw ${text}`), { cause: error });
}
