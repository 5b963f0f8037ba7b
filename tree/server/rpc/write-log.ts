import { runForClient } from '../../base/call-context.ts';

export interface WriteEntry {
  readonly time: string;
  readonly who: string;
  readonly op: 'set' | 'exec' | 'poke';
  readonly what: string;
  readonly error?: string;
}

/** Logs a client's operation before it runs, and again with the error if it fails. */
export async function runLoggedOperation<T>(
  log: (entry: WriteEntry) => void,
  request: Pick<WriteEntry, 'who' | 'op' | 'what'>,
  operation: () => Promise<T>,
): Promise<T> {
  const entry = { time: new Date().toISOString(), ...request };
  log(entry);
  try {
    return await runForClient(request.who, operation);
  } catch (error) {
    log({ ...entry, error: error instanceof Error ? error.message : String(error) });
    throw error;
  }
}
