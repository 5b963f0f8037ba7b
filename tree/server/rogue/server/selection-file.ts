// Stores the polled paths across restarts, since Rogue's clients reconnect without reading their values again.
import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { asScampError } from '../../../base/errors.ts';
import { formatSystemError, readText, writeFileAtomic } from '../../../base/files.ts';

const MAX_FILE_BYTES = 16 << 20;

export interface SavedSelection {
  readonly accessedPaths: readonly string[];
  readonly listedPaths: readonly string[];
  /** False if a client may display a value that is in neither list. */
  readonly isComplete: boolean;
}

const UNKNOWN_SELECTION: SavedSelection = { accessedPaths: [], listedPaths: [], isComplete: false };

const isPathList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((path) => typeof path === 'string');

export class SelectionFile {
  private readonly path: string;
  private readonly report: (message: string) => void;
  private hasReportedFailure = false;

  constructor(path: string, report: (message: string) => void) {
    this.path = path;
    this.report = report;
  }

  /** Returns an empty, incomplete selection if the file is missing, unreadable or invalid. */
  readSelection(): SavedSelection {
    try {
      const saved = JSON.parse(readText(this.path, MAX_FILE_BYTES)) as Record<keyof SavedSelection, unknown>;
      const { accessedPaths, listedPaths, isComplete } = saved;
      if (!isPathList(accessedPaths) || !isPathList(listedPaths)) return UNKNOWN_SELECTION;
      return { accessedPaths, listedPaths, isComplete: isComplete === true };
    } catch {
      return UNKNOWN_SELECTION;
    }
  }

  /** Returns false if the write fails. The outdated file is then removed, and the first failure is reported. */
  writeSelection(selection: SavedSelection): boolean {
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      writeFileAtomic(this.path, JSON.stringify(selection), { overwrite: true });
      return true;
    } catch (error) {
      const reason =
        error instanceof Error && 'syscall' in error ? formatSystemError(error) : asScampError(error).reason;
      if (!this.hasReportedFailure) this.report(`Cannot save the polled paths in ${this.path}: ${reason}`);
      this.hasReportedFailure = true;
      this.removeFile();
      return false;
    }
  }

  private removeFile(): void {
    try {
      rmSync(this.path, { force: true });
    } catch {
      // The next server cannot write the file either, so it treats the content as incomplete.
    }
  }
}
