// Publishes homing losses to processes with another state directory, such as those of other users.
// The directory is world-writable, so a record is an empty file: it can invalidate a homing, but not set a position or scale.
import { chmodSync, lstatSync, mkdirSync, readdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HomingLoss } from './losses.ts';

const STICKY_WORLD_WRITABLE = 0o1777;

export interface LossRecord extends HomingLoss {
  readonly timeMs: number;
}

/** Loss records are optional: a host such as a container may have no directory that its users share. */
function ignoreSystemError<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return undefined;
  }
}

/** The homing-loss records of one board. Each file is named BOARD.WRITER.KIND. */
export class LossRecords {
  private readonly directory = process.env.SCAMP_NOTICE_DIRECTORY || '/var/tmp/scamp-homing';
  private readonly boardPrefix: string;
  private readonly writerPrefix: string;

  constructor(boardId: string, stateDirectory: string) {
    this.boardPrefix = `${boardId}.`;
    this.writerPrefix = `${boardId}.${process.getBuiltinModule('node:crypto').hash('sha256', stateDirectory).slice(0, 16)}-`;
  }

  publishLoss({ isAlarm }: HomingLoss): void {
    const file = this.getWriterFilePath(isAlarm ? 'alarm' : 'loss');
    ignoreSystemError(() => {
      if (mkdirSync(this.directory, { recursive: true })) chmodSync(this.directory, STICKY_WORLD_WRITABLE);
      ignoreSystemError(() => unlinkSync(file));
      // An exclusive create does not follow a symbolic link.
      writeFileSync(file, '', { flag: 'wx' });
    });
  }

  removeAlarmRecord(): void {
    ignoreSystemError(() => unlinkSync(this.getWriterFilePath('alarm')));
  }

  /** Returns the records from other state directories that are newer than `timeMs`, oldest first. */
  listRecordsSince(timeMs: number): LossRecord[] {
    const records = this.listFileNames().flatMap((name) => {
      const stats =
        !name.startsWith(this.writerPrefix) && lstatSync(join(this.directory, name), { throwIfNoEntry: false });
      if (!stats || stats.ctimeMs <= timeMs) return [];
      const isAlarm = name.endsWith('.alarm');
      const event = isAlarm ? "detected the read head's alarm" : 'reset the count or detected a homing loss';
      return {
        cause: `a process of uid ${stats.uid} with another state directory ${event}`,
        isAlarm,
        timeMs: stats.ctimeMs,
      };
    });
    return records.toSorted((first, second) => first.timeMs - second.timeMs);
  }

  /** Removes the board's records that this user has permission to remove. */
  removeAllRecords(): void {
    for (const name of this.listFileNames()) ignoreSystemError(() => unlinkSync(join(this.directory, name)));
  }

  private getWriterFilePath(kind: 'alarm' | 'loss'): string {
    return join(this.directory, `${this.writerPrefix}${process.getuid?.()}.${kind}`);
  }

  private listFileNames(): string[] {
    const names = ignoreSystemError(() => readdirSync(this.directory)) ?? [];
    return names.filter((name) => name.startsWith(this.boardPrefix));
  }
}
