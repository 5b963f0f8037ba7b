import { InputError, UnavailableError } from './errors.ts';
import { escapeControlCharacters } from './text.ts';

// Loaded without `import`, since the ES module form of node:fs also loads the stream modules, which most commands do
// not use.
const fs = process.getBuiltinModule('node:fs');

/** The system error's message without its code, system call and path. */
export function formatSystemError(error: unknown): string {
  return escapeControlCharacters((error as Error).message.replace(/^E[A-Z]+: /, '').replace(/, \w+(?: '.*)?$/s, ''));
}

export function readBytes(file: string, maxBytes: number): Buffer {
  try {
    const chunks: Buffer[] = [];
    const descriptor = fs.openSync(file, 'r');
    try {
      // Read in chunks, since a pipe or a device has no known size.
      for (let totalBytes = 0, readCount = 1; readCount > 0; totalBytes += readCount) {
        if (totalBytes > maxBytes) throw new Error(`the size exceeds the maximum of ${maxBytes / 2 ** 20} MiB`);
        const chunk = Buffer.allocUnsafe(1 << 18);
        readCount = fs.readSync(descriptor, chunk);
        chunks.push(chunk.subarray(0, readCount));
      }
    } finally {
      fs.closeSync(descriptor);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw new InputError(`Cannot read ${escapeControlCharacters(file)}: ${formatSystemError(error)}.`);
  }
}

/** The content of `file` as UTF-8, without its byte-order mark. */
export function decodeText(content: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch {
    throw new InputError(`Cannot read ${escapeControlCharacters(file)}: it is not UTF-8 text. Save it as UTF-8.`);
  }
}

export const readText = (file: string, maxBytes: number): string => decodeText(readBytes(file, maxBytes), file);

/** The path of a persistent per-user state file. */
export function getStatePath(name: string): string {
  return `${process.env.XDG_STATE_HOME || `${process.getBuiltinModule('node:os').homedir()}/.local/state`}/scamp/${name}`;
}

/** Shared state directory, which an administrator creates for a group of mutually trusted users. */
const HOST_STATE_DIRECTORY = '/var/lib/scamp';

/** The absolute path of the directory for the persistent state of boards and servers. */
export function getStateDirectory(): string {
  const { SCAMP_STATE_DIRECTORY: directory } = process.env;
  return process
    .getBuiltinModule('node:path')
    .resolve(directory || (fs.existsSync(HOST_STATE_DIRECTORY) ? HOST_STATE_DIRECTORY : getStatePath('')));
}

/**
 * Whether the output is a standard stream, a device or a pipe, none of which has content that a write would replace.
 */
export function isOutputStream(file: string): boolean {
  if (/^\/dev\/(stdout|stderr|fd\/\d+)$/.test(file)) return true;
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  return stats !== undefined && (stats.isCharacterDevice() || stats.isFIFO());
}

export function assertFileDoesNotExist(file: string): void {
  if (fs.existsSync(file))
    throw new InputError(`${escapeControlCharacters(file)} exists. To replace it, use --overwrite.`);
}

/** Writes through a temporary file and a rename, so that a failure leaves the existing file intact. */
export function writeFileAtomic(
  file: string,
  content: string | Uint8Array,
  { overwrite, mode }: { overwrite?: boolean; mode?: number } = {},
): void {
  if (!overwrite) assertFileDoesNotExist(file);
  const existingStats = fs.statSync(file, { throwIfNoEntry: false });
  // Resolve a symbolic link, so that the rename replaces its target.
  const target = existingStats?.isFile() ? fs.realpathSync(file) : file;
  const temporaryPath = `${target}.${process.pid}.part`;
  try {
    if (existingStats && !existingStats.isFile()) return fs.writeFileSync(file, content);
    fs.writeFileSync(temporaryPath, content, { flush: true, mode: mode ?? existingStats?.mode });
    fs.renameSync(temporaryPath, target);
  } catch (error) {
    fs.rmSync(temporaryPath, { force: true });
    const ErrorClass = (error as NodeJS.ErrnoException).code === 'ENOSPC' ? UnavailableError : InputError;
    throw new ErrorClass(`Cannot write ${escapeControlCharacters(file)}: ${formatSystemError(error)}.`);
  }
}
