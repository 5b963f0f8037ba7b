// Output files that are written under temporary names, and renamed only when all of them are complete.
import {
  closeSync,
  fdatasync,
  fsyncSync,
  linkSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { InputError } from '../../../tree/base/errors.ts';
import { assertFileDoesNotExist } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';

export interface StagedFile {
  readonly temporaryPath: string;
  readonly descriptor: number;
}

export class StagedFiles {
  private readonly files: (StagedFile & { readonly path: string })[] = [];
  private readonly overwrite: boolean;
  private backgroundSync: Promise<void> | undefined;
  /** The kernel reports a write-back error only once, so the final sync would not detect it. */
  private syncError: Error | undefined;

  constructor(overwrite: boolean) {
    this.overwrite = overwrite;
    // A second Ctrl-C exits without unwinding the stack.
    process.on('exit', this.removeTemporaryFiles);
  }

  createFile(file: string): StagedFile {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile())
      throw new InputError(`Cannot write ${escapeControlCharacters(file)}: it is not a regular file.`);
    if (!this.overwrite) assertFileDoesNotExist(file);
    // Resolve a symbolic link, so that the rename replaces its target.
    const path = stats ? realpathSync(file) : file;
    const temporaryPath = `${path}.${process.pid}.part`;
    const stagedFile = { path, temporaryPath, descriptor: openSync(temporaryPath, 'wx', stats?.mode) };
    this.files.push(stagedFile);
    return stagedFile;
  }

  /** Starts writing the first file's data to the disk, unless that is in progress, which shortens the final sync. */
  startBackgroundSync(): void {
    this.backgroundSync ??= promisify(fdatasync)(this.files[0].descriptor)
      .catch((error: Error) => void (this.syncError ??= error))
      .finally(() => (this.backgroundSync = undefined));
  }

  /** Syncs the files and gives them their final names. The first file appears last. */
  async commitFiles(): Promise<void> {
    await this.backgroundSync;
    if (this.syncError) throw this.syncError;
    for (const { descriptor } of this.files) fsyncSync(descriptor);
    if (!this.overwrite) for (const { path } of this.files) assertFileDoesNotExist(path);
    for (const { path, temporaryPath } of this.files.toReversed()) {
      if (this.overwrite) renameSync(temporaryPath, path);
      else createLinkOrRename(temporaryPath, path);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.backgroundSync;
    process.off('exit', this.removeTemporaryFiles);
    this.removeTemporaryFiles();
    for (const { descriptor } of this.files) closeSync(descriptor);
  }

  private readonly removeTemporaryFiles = (): void => {
    for (const { temporaryPath } of this.files) rmSync(temporaryPath, { force: true });
  };
}

/** A hard link cannot replace a file that another process has just created. Some file systems support only rename. */
function createLinkOrRename(temporaryPath: string, path: string): void {
  try {
    linkSync(temporaryPath, path);
  } catch {
    assertFileDoesNotExist(path);
    renameSync(temporaryPath, path);
  }
}
