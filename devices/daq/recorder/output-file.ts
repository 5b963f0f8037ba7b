import { lstat, mkdir, open, rename, unlink, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, UnavailableError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { toDataView, type Framing } from '../../../tree/protocol/framing.ts';

/** The suffix of an unfinished file's name. psana uses the same suffix. */
export const IN_PROGRESS = '.inprogress';

/** Periodic syncs shorten the final sync in `finish`. */
const SYNC_INTERVAL_BYTES = 8 * 2 ** 20;

export const pathExists = (path: string): Promise<boolean> =>
  lstat(path).then(
    () => true,
    () => false,
  );

export const createExistsError = (path: string): InputError =>
  new InputError(
    `${escapeControlCharacters(path)} exists, and recordings are never overwritten. Choose another run or directory.`,
  );

export async function syncDirectory(path: string): Promise<void> {
  try {
    await using directory = await open(path, 'r');
    await directory.sync();
  } catch (error) {
    // Some network file systems cannot sync a directory.
    if ((error as NodeJS.ErrnoException).code === 'EINVAL') return;
    throw new UnavailableError(
      escapeControlCharacters(`Cannot sync the directory ${path}: ${(error as Error).message}.`),
    );
  }
}

/** An output file of records. Its name has the IN_PROGRESS suffix until it is finalized. */
export class OutputFile {
  private readonly path: string;
  private readonly handle: FileHandle;
  private readonly framing: Framing;
  private size = 0;
  private syncedSize = 0;
  /** The background sync. It is retained after a failure, since the kernel reports a failed sync only once. */
  private backgroundSync: Promise<void> | undefined;

  private constructor(path: string, handle: FileHandle, framing: Framing) {
    this.path = path;
    this.handle = handle;
    this.framing = framing;
  }

  static async create(path: string, framing: Framing): Promise<OutputFile> {
    let file: OutputFile;
    try {
      await mkdir(dirname(path), { recursive: true });
      file = new OutputFile(path, await open(path + IN_PROGRESS, 'wx+'), framing);
    } catch (error) {
      if (await pathExists(path + IN_PROGRESS)) throw createExistsError(path + IN_PROGRESS);
      throw new InputError(escapeControlCharacters(`Cannot create ${path}: ${(error as Error).message}.`));
    }
    // Check the final name only after creating the in-progress file, so that no other writer can create it in between.
    if (!(await pathExists(path))) return file;
    await file.discard();
    throw createExistsError(path);
  }

  /**
   * Appends `pages`, which must hold complete records. After a partial write, truncates the file to the last complete
   * record.
   */
  async append(pages: readonly Uint8Array[]): Promise<void> {
    const length = pages.reduce((sum, page) => sum + page.length, 0);
    let writtenBytes = 0;
    try {
      writtenBytes = (await this.handle.writev(pages)).bytesWritten;
      // A short write reports no error; the next write does.
      while (writtenBytes < length)
        writtenBytes += (await this.handle.write(Buffer.concat(pages), writtenBytes)).bytesWritten;
      this.size += writtenBytes;
      this.startBackgroundSync();
    } catch (error) {
      const view = toDataView(Buffer.concat(pages));
      let completeBytes = 0;
      while (completeBytes + this.framing.getRecordSize(view, completeBytes) <= writtenBytes)
        completeBytes += this.framing.getRecordSize(view, completeBytes);
      this.size += completeBytes;
      // If truncation also fails, readers report the partial record. The original write error is thrown.
      await this.handle.truncate(this.size).catch(() => {});
      throw this.createWriteError(
        error,
        `The file is unfinished, with ${this.size} bytes of complete ${this.framing.noun}s. \`scamp repair\` finishes it.`,
      );
    }
  }

  /** Calls `operation`, which may modify the written bytes. Syncs them, so that no later record persists without them. */
  async editContents(operation: (handle: FileHandle) => Promise<void>): Promise<void> {
    try {
      await operation(this.handle);
      await this.handle.datasync();
    } catch (error) {
      throw this.createWriteError(error, 'The file was not renamed.');
    }
  }

  /** Syncs the contents before the rename, so that a power failure cannot leave an incomplete file with a final name. */
  async finish(): Promise<void> {
    try {
      await this.backgroundSync;
      await this.handle.datasync();
      await this.handle.close();
      if (await pathExists(this.path)) throw new Error('a file with the final name already exists');
      await rename(this.path + IN_PROGRESS, this.path);
    } catch (error) {
      throw this.createWriteError(error, 'The file was not renamed.');
    }
    await syncDirectory(dirname(this.path));
  }

  /** Closes the file, and leaves it marked as unfinished. */
  abandon(): Promise<void> {
    return this.handle.close();
  }

  /** Closes and removes an empty file. */
  async discard(): Promise<void> {
    await this.handle.close();
    await unlink(this.path + IN_PROGRESS);
  }

  private startBackgroundSync(): void {
    if (this.backgroundSync || this.size - this.syncedSize < SYNC_INTERVAL_BYTES) return;
    this.syncedSize = this.size;
    this.backgroundSync = this.handle.datasync().then(() => (this.backgroundSync = undefined));
    this.backgroundSync.catch(() => {});
  }

  private createWriteError(error: unknown, outcome: string): UnavailableError {
    const cause = (error as Error).message;
    return new UnavailableError(
      escapeControlCharacters(`Cannot write ${this.path}${IN_PROGRESS}: ${cause}. ${outcome}`),
    );
  }
}
