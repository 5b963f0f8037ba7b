// Resolves the arguments of `config load` to files, on disk or in an archive.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { decodeText, readText, formatSystemError } from '../base/files.ts';
import { escapeControlCharacters } from '../base/text.ts';
import { YAML_LIMITS } from './yaml-limits.ts';
import { ZipArchive, splitArchivePath } from './zip-archive.ts';

const MAX_CONFIG_FILES = 1000;

function selectYamlFiles(directory: string, fileNames: readonly string[]): string[] {
  const yamlNames = fileNames.filter((name) => /^[^.].*\.ya?ml$/i.test(name));
  if (yamlNames.length === 0)
    throw new InputError(`${escapeControlCharacters(directory)} contains no .yml or .yaml file.`);
  if (yamlNames.length > MAX_CONFIG_FILES)
    throw new InputError(`${escapeControlCharacters(directory)} contains more than ${MAX_CONFIG_FILES} YAML files.`);
  return yamlNames.toSorted().map((name) => join(directory, name));
}

/** Returns the entry names of the directory at `path`, or undefined if `path` is not a directory. */
function listDirectory(path: string): string[] | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(path) : undefined;
  } catch (error) {
    throw new InputError(`Cannot read ${escapeControlCharacters(path)}: ${formatSystemError(error)}.`);
  }
}

/** Caching reader for configuration files: each file and each archive is read once. */
export class ConfigFiles {
  private readonly archives = new Map<string, ZipArchive>();
  private readonly texts = new Map<string, string>();

  /** Expands a directory or an archive to its YAML files, sorted by name, and splits `a.yml,b.yml` at the commas. */
  listFiles(name: string): string[] {
    const location = splitArchivePath(name);
    if (name.includes(',') && !existsSync(name) && (!location || location.memberPath.includes(',')))
      return name.split(',').flatMap((part) => this.listFiles(part.trim()));
    if (location) return this.listArchive(location.archivePath, location.memberPath);
    const fileNames = listDirectory(name);
    return fileNames ? selectYamlFiles(name, fileNames) : [name];
  }

  readText(file: string): string {
    return this.texts.getOrInsertComputed(file, () => {
      if (this.texts.size >= MAX_CONFIG_FILES)
        throw new InputError(
          `Cannot read ${escapeControlCharacters(file)}: a load reads at most ${MAX_CONFIG_FILES} files.`,
        );
      const location = splitArchivePath(file);
      if (!location) return readText(file, YAML_LIMITS.bytes);
      return decodeText(
        this.openArchive(location.archivePath).readMember(location.memberPath, YAML_LIMITS.bytes),
        file,
      );
    });
  }

  private listArchive(archivePath: string, memberPath: string): string[] {
    const { memberPaths } = this.openArchive(archivePath);
    if (memberPaths.includes(memberPath)) return [join(archivePath, memberPath)];
    // Rogue saves `state.zip` with the single member `state`, which has no extension.
    if (memberPath === '' && memberPaths.length === 1) return [join(archivePath, memberPaths[0])];
    const fileNames = memberPaths.filter((path) => dirname(path) === (memberPath || '.')).map((path) => basename(path));
    if (fileNames.length > 0) return selectYamlFiles(join(archivePath, memberPath), fileNames);
    const contents =
      escapeControlCharacters(memberPaths.slice(0, 5).join(', ')) + (memberPaths.length > 5 ? ', ...' : '');
    const missing = memberPath ? `file or directory ${escapeControlCharacters(memberPath)}` : 'file at its top level';
    throw new InputError(
      `${escapeControlCharacters(archivePath)} has no ${missing}. It contains ${contents || 'no file'}.`,
    );
  }

  private openArchive(path: string): ZipArchive {
    return this.archives.getOrInsertComputed(path, () => new ZipArchive(path));
  }
}
