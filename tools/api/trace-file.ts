import type { Tracer } from '../../tree/access/index.ts';
import { InputError } from '../../tree/base/errors.ts';
import { isOutputStream, assertFileDoesNotExist, formatSystemError } from '../../tree/base/files.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';

const fs = process.getBuiltinModule('node:fs');

export function checkTraceFile(file: string, overwrite = false): void {
  if (!overwrite && !isOutputStream(file)) assertFileDoesNotExist(file);
}

/** Opens a trace file. Each entry is written synchronously, so that it persists if the process crashes. */
export function openTraceFile(file: string, overwrite = false): { trace: Tracer; close: () => void } {
  checkTraceFile(file, overwrite);
  const createWriteError = (error: unknown): InputError =>
    new InputError(`Cannot write the trace ${escapeControlCharacters(file)}: ${formatSystemError(error)}.`);
  let descriptor: number;
  let failure: unknown;
  try {
    descriptor = fs.openSync(file, isOutputStream(file) ? 'a' : overwrite ? 'w' : 'wx');
  } catch (error) {
    throw createWriteError(error);
  }
  return {
    trace(entry) {
      try {
        if (!failure) fs.writeFileSync(descriptor, `${JSON.stringify(entry)}\n`);
      } catch (error) {
        // A full disk must not interrupt a command. close() reports the error.
        failure = error;
      }
    },
    close() {
      fs.closeSync(descriptor);
      if (failure) throw createWriteError(failure);
    },
  };
}
