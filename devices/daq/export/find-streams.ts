// Finds all streams and chunks of a run from the path of any one of its files.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { IN_PROGRESS } from '../recorder/output-file.ts';

const CHUNK_NAME = /^(?<stem>.+-r\d+)-s(?<stream>\d{3})-c(?<chunk>\d{3,})(?<smalldata>\.smd)?\.xtc2(?:\.inprogress)?$/;

export const createFileError = (file: string, reason: string): InputError =>
  new InputError(`${escapeControlCharacters(file)}: ${reason}`);

export const createUnfinishedError = (file: string, cause: string): InputError =>
  createFileError(file, `the recording is unfinished: ${cause}. If it was killed, finish it with "scamp repair".`);

function parseChunkName(file: string) {
  const groups = CHUNK_NAME.exec(basename(file))?.groups;
  return groups && { file, stem: groups.stem, stream: Number(groups.stream), chunk: Number(groups.chunk) };
}

function checkInputFile(file: string): void {
  if (/\.dat(\.\d+|\.inprogress)?$/i.test(file)) {
    const hint = 'Record with --format xtc2 or both, or use "scamp dump --csv".';
    throw createFileError(file, `export reads XTC2 streams, and a .dat file contains raw frames. ${hint}`);
  }
  if (/\.smd\.xtc2(\.inprogress)?$/i.test(file))
    throw createFileError(file, 'a smalldata file is only an index. Specify a stream in its parent directory.');
  if (file.endsWith(IN_PROGRESS)) throw createUnfinishedError(file, `its name ends in ${IN_PROGRESS}`);
  if (!statSync(file, { throwIfNoEntry: false }) && statSync(file + IN_PROGRESS, { throwIfNoEntry: false }))
    checkInputFile(file + IN_PROGRESS);
  if (!statSync(file).isFile()) throw createFileError(file, 'not a regular file. Specify an .xtc2 file of the run.');
}

function listChunks(directory: string, stem: string) {
  const names = statSync(directory, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(directory) : [];
  return names.flatMap((name) => parseChunkName(join(directory, name)) ?? []).filter((entry) => entry.stem === stem);
}

/** Returns the chunk paths of each stream of run `stem`. Throws if the numbering or the smalldata shows a missing file. */
function findRunStreams(directories: readonly string[], stem: string): string[][] {
  const chunks = directories
    .flatMap((path) => listChunks(path, stem))
    .filter(({ file }) => !/\.smd\.xtc2(\.inprogress)?$/.test(file));
  const indexes = directories.flatMap((path) => listChunks(join(path, 'smalldata'), stem));
  for (const { file } of chunks) checkInputFile(file);
  const streamCount = 1 + Math.max(...[...chunks, ...indexes].map(({ stream }) => stream));
  return Array.from({ length: streamCount }, (_, stream) => {
    const streamChunks = chunks.filter((entry) => entry.stream === stream).toSorted((a, b) => a.chunk - b.chunk);
    const createMissingError = (chunk: number): InputError => {
      const name = `${stem}-s${String(stream).padStart(3, '0')}-c${String(chunk).padStart(3, '0')}.xtc2`;
      const subject = streamChunks.length > 0 ? `chunk ${chunk} of stream ${stream}` : `stream ${stream} of the run`;
      return createFileError(join(directories[0], name), `${subject} is missing.`);
    };
    if (streamChunks.length === 0) throw createMissingError(0);
    return streamChunks.map(({ file, chunk }, index) => {
      if (chunk < index) throw createDifferentRunsError(streamChunks[index - 1].file, file, 'they have the same name');
      if (chunk > index) throw createMissingError(index);
      return file;
    });
  });
}

export const createDifferentRunsError = (first: string, second: string, cause: string): InputError =>
  new InputError(escapeControlCharacters(`${first} and ${second} are not streams of one run: ${cause}.`));

const removeDuplicatePaths = (paths: readonly string[]): string[] =>
  Array.from(Map.groupBy(paths, (path) => realpathSync(path)).values(), ([first]) => first);

/** Returns the chunk paths of each stream. A file that has been renamed is one stream, and implies no other files. */
export function findStreams(files: readonly string[]): string[][] {
  try {
    files.forEach(checkInputFile);
    const chunks = files.flatMap((file) => parseChunkName(file) ?? []);
    const renamedStreams = removeDuplicatePaths(files.filter((file) => !parseChunkName(file))).map((file) => [file]);
    if (chunks.length === 0) return renamedStreams;
    const [{ file: firstFile, stem }] = chunks;
    const otherRun = chunks.find((entry) => entry.stem !== stem);
    if (otherRun) throw createDifferentRunsError(firstFile, otherRun.file, 'the experiment or run number differs');
    return [...findRunStreams(removeDuplicatePaths(chunks.map(({ file }) => dirname(file))), stem), ...renamedStreams];
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    throw path ? new InputError(`Cannot read ${escapeControlCharacters(path)}: ${formatSystemError(error)}.`) : error;
  }
}
