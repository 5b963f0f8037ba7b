import { chmodSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Cancel, wallClock } from '../../../tree/base/clock.ts';
import { pollUntil } from '../../../tree/base/deadline.ts';
import { UnavailableError, asScampError } from '../../../tree/base/errors.ts';
import { readText, getStateDirectory, formatSystemError, writeFileAtomic } from '../../../tree/base/files.ts';
import { describeHolder, tryHostLock } from '../../../tree/base/host-lock.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { type AxisState, INITIAL_STATE, applyLoss, formatAxisState, parseAxisState } from './axis-state.ts';
import type { AxisStore } from './axis-store.ts';
import { LossRecords } from './loss-records.ts';
import type { HomingLoss } from './losses.ts';

const MAX_FILE_BYTES = 1 << 20;
const LOCK_TIMEOUT_MS = 5000;
const LOCK_RETRY_MS = 2;

/** Replacement for an unreadable state. It requires homing, because the lost state may have recorded an alarm. */
const REPLACEMENT_STATE = applyLoss(INITIAL_STATE, { cause: 'an unreadable state file was replaced', isAlarm: true });

/** One board's state, in a file named after its DeviceDna. */
export class FileStore implements AxisStore {
  readonly isShared = true;
  readonly file: string;
  private readonly records: LossRecords;

  constructor(deviceDna: bigint) {
    const boardId = deviceDna.toString(16);
    const directory = getStateDirectory();
    this.file = join(directory, `axis-${boardId}.json`);
    this.records = new LossRecords(boardId, directory);
  }

  load(): AxisState {
    return this.applyLossRecords(this.readState());
  }

  /**
   * Updates the state file under a lock. An unreadable state is replaced by REPLACEMENT_STATE before `change` is
   * applied.
   */
  async update(change: (state: AxisState) => AxisState): Promise<void> {
    const release = await this.acquireLock();
    try {
      let state: AxisState;
      try {
        state = this.load();
      } catch (error) {
        asScampError(error);
        state = this.applyLossRecords(REPLACEMENT_STATE);
      }
      const changed = change(state);
      if (changed !== state) this.writeState(changed);
    } finally {
      release();
    }
  }

  publishLoss(loss: HomingLoss): void {
    this.records.publishLoss(loss);
  }

  removeAlarmRecord(): void {
    this.records.removeAlarmRecord();
  }

  /** Deletes the state and records of a board that no longer exists. */
  remove(): void {
    if (existsSync(this.file)) rmSync(this.file, { force: true });
    this.records.removeAllRecords();
  }

  private applyLossRecords(state: AxisState): AxisState {
    return this.records
      .listRecordsSince(state.noticeMs)
      .reduce((previous, record) => ({ ...applyLoss(previous, record), noticeMs: record.timeMs }), state);
  }

  private readState(): AxisState {
    let text: string;
    try {
      if (!statSync(this.file, { throwIfNoEntry: false })) return INITIAL_STATE;
      text = readText(this.file, MAX_FILE_BYTES);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new UnavailableError(
        code ? `Cannot read ${escapeControlCharacters(this.file)}: ${formatSystemError(error)}.` : message,
      );
    }
    return parseAxisState(text, this.file);
  }

  private writeState(state: AxisState): void {
    try {
      mkdirSync(dirname(this.file), { recursive: true });
      writeFileAtomic(this.file, formatAxisState(state), { overwrite: true });
      // The file must be readable by the directory's other users, regardless of the umask.
      chmodSync(this.file, 0o644);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new UnavailableError(
        code ? `Cannot write ${escapeControlCharacters(this.file)}: ${formatSystemError(error)}.` : message,
      );
    }
  }

  private async acquireLock(): Promise<Cancel> {
    const key = `axis state ${this.file}`;
    const release = await pollUntil(wallClock, { timeoutMs: LOCK_TIMEOUT_MS, periodMs: LOCK_RETRY_MS }, () =>
      tryHostLock(key),
    );
    if (release) return release;
    throw new UnavailableError(`${escapeControlCharacters(this.file)} is locked by ${await describeHolder(key)}.`);
  }
}
