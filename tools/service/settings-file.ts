// The file in which a server stores the settings that its clients changed.
import { constants, copyFileSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, ScampError, UnavailableError } from '../../tree/base/errors.ts';
import { decodeText, formatSystemError, readBytes, writeFileAtomic } from '../../tree/base/files.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';

const FORMAT_VERSION = 1;
const MAX_FILE_BYTES = 1 << 20;

/** One changed setting. Values are encoded by `packValue`. */
export interface SavedSetting {
  readonly value: unknown;
  /** The setting's default at the time of the change. A different default at start means that the rig was edited. */
  readonly default: unknown;
  /** The client that made the change, and the time in ISO 8601 format. */
  readonly client: string;
  readonly time: string;
}

/** Saved settings, indexed by node path. */
export type SavedSettings = Map<string, SavedSetting>;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isSavedSetting = (entry: unknown): entry is SavedSetting =>
  isObject(entry) &&
  'value' in entry &&
  'default' in entry &&
  typeof entry.client === 'string' &&
  typeof entry.time === 'string';

function parseSettings(text: string): SavedSettings {
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch {
    throw new InputError('The content is not valid JSON.');
  }
  const { version, settings } = isObject(content) ? content : ({} as Record<string, unknown>);
  if (version !== FORMAT_VERSION)
    throw new InputError(`"version" must be ${FORMAT_VERSION}; received ${JSON.stringify(version)}.`);
  if (!isObject(settings) || !Object.values(settings).every(isSavedSetting))
    throw new InputError('"settings" must map each path to an object with "value", "default", "client" and "time".');
  return new Map(Object.entries(settings as Record<string, SavedSetting>));
}

export class SettingsFile {
  readonly path: string;
  private readonly server: object;

  /** `server` identifies the server to a person who reads the file. */
  constructor(path: string, server: object) {
    this.path = path;
    this.server = server;
  }

  /** Returns no settings if the file is absent. Throws an InputError for invalid content, and an UnavailableError for an I/O error. */
  readSettings(): SavedSettings {
    const stats = this.runFileOperation('read', () => statSync(this.path, { throwIfNoEntry: false }));
    if (!stats) return new Map();
    if (stats.size > MAX_FILE_BYTES)
      throw new InputError(`The size must be at most ${MAX_FILE_BYTES} bytes; received ${stats.size}.`);
    const content = this.runFileOperation('read', () => readBytes(this.path, MAX_FILE_BYTES));
    return parseSettings(decodeText(content, this.path));
  }

  /** Replaces the file atomically, or deletes it if `settings` is empty. */
  writeSettings(settings: SavedSettings): void {
    const content = { version: FORMAT_VERSION, server: this.server, settings: Object.fromEntries(settings) };
    const text = `${JSON.stringify(content, undefined, 2)}\n`;
    this.runFileOperation('write', () => {
      if (settings.size === 0) return rmSync(this.path, { force: true });
      if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new Error(`the size would exceed ${MAX_FILE_BYTES} bytes`);
      mkdirSync(dirname(this.path), { recursive: true });
      writeFileAtomic(this.path, text, { overwrite: true });
    });
  }

  /** Copies the file to a new name, which it returns. */
  createBackup(): string {
    const backupPath = `${this.path}.${new Date().toISOString().replaceAll(':', '')}.bak`;
    this.runFileOperation('back up', () => copyFileSync(this.path, backupPath, constants.COPYFILE_EXCL));
    return backupPath;
  }

  private runFileOperation<T>(verb: string, operation: () => T): T {
    try {
      return operation();
    } catch (error) {
      throw new UnavailableError(
        error instanceof ScampError
          ? error.message
          : `Cannot ${verb} ${escapeControlCharacters(this.path)}: ${formatSystemError(error)}.`,
      );
    }
  }
}
