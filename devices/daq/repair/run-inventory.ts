// Finds the files of a run from the name of any one of them.
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { IN_PROGRESS, pathExists } from '../recorder/output-file.ts';
import {
  SMALLDATA,
  type StreamName,
  getChunkPath,
  getJournalPath,
  getRunStem,
  getSmalldataPath,
  listRecordings,
} from '../recorder/run-files.ts';

export type RunName = Omit<StreamName, 'stream'>;

export interface RunFile {
  readonly finalPath: string;
  /** The current path. A file that does not exist has the in-progress path. */
  readonly path: string;
  readonly state: 'finished' | 'unfinished' | 'missing';
}

export interface StreamFiles {
  readonly name: StreamName;
  /** The chunks up to the last that exists, followed by one missing chunk. */
  readonly chunks: readonly RunFile[];
  readonly smalldata: RunFile;
  /** Path of the damage journal, if it exists. */
  readonly journal: string | undefined;
}

export interface RunInventory {
  readonly streams: readonly StreamFiles[];
  readonly dat: RunFile;
  /** Paths of the files that have the in-progress suffix. */
  readonly unfinishedPaths: readonly string[];
}

const FILE_NAME =
  /^(?<experiment>\w+)-r(?<run>\d{4,10})(?:\.dat|-s(?<stream>\d{3})-c(?<chunk>\d{3,5})\.(?<kind>xtc2|smd\.xtc2|journal))(?:\.inprogress)?$/;

export function parseRunName(path: string): RunName {
  const groups = FILE_NAME.exec(basename(path))?.groups;
  if (!groups) {
    throw new InputError(
      `${escapeControlCharacters(path)} is not named like a recording: expected EXPERIMENT-rRUN-sSTREAM-cCHUNK.xtc2${IN_PROGRESS} or EXPERIMENT-rRUN.dat${IN_PROGRESS}.`,
    );
  }
  const isInSmalldata = groups.kind && groups.kind !== 'xtc2' && basename(resolve(dirname(path))) === SMALLDATA;
  const directory = join(dirname(path), isInSmalldata ? '..' : '.');
  return { directory, experiment: groups.experiment, run: Number(groups.run) };
}

async function locateFile(finalPath: string): Promise<RunFile> {
  const path = finalPath + IN_PROGRESS;
  const isUnfinished = await pathExists(path);
  if (!(await pathExists(finalPath))) return { finalPath, path, state: isUnfinished ? 'unfinished' : 'missing' };
  if (!isUnfinished) return { finalPath, path: finalPath, state: 'finished' };
  throw new InputError(
    escapeControlCharacters(
      `Both ${finalPath} and ${path} exist, and recordings are never overwritten. Move one away.`,
    ),
  );
}

async function locateStream(name: StreamName, chunkCount: number): Promise<StreamFiles> {
  const chunks: RunFile[] = [];
  for (let chunk = 0; chunk <= chunkCount; chunk++) chunks.push(await locateFile(getChunkPath(name, chunk)));
  const journal = (await pathExists(getJournalPath(name))) ? getJournalPath(name) : undefined;
  return { name, chunks, smalldata: await locateFile(getSmalldataPath(name)), journal };
}

export async function listRunFiles(name: RunName): Promise<RunInventory> {
  const chunkCounts = new Map<number, number>();
  for (const file of (await listRecordings(name.directory)).toSorted()) {
    const groups = FILE_NAME.exec(file)?.groups;
    if (!groups?.stream || groups.experiment !== name.experiment || Number(groups.run) !== name.run) continue;
    const stream = Number(groups.stream);
    chunkCounts.set(stream, Math.max(chunkCounts.get(stream) ?? 0, Number(groups.chunk) + 1));
  }
  const streams = await Promise.all(
    chunkCounts.entries().map(([stream, chunkCount]) => locateStream({ ...name, stream }, chunkCount)),
  );
  const dat = await locateFile(join(name.directory, `${getRunStem(name)}.dat`));
  if (streams.length === 0 && dat.state === 'missing')
    throw new InputError(`${escapeControlCharacters(name.directory)} has no file of the run ${getRunStem(name)}.`);
  const files = [...streams.flatMap(({ chunks, smalldata }) => [...chunks, smalldata]), dat];
  return { streams, dat, unfinishedPaths: files.filter(({ state }) => state === 'unfinished').map(({ path }) => path) };
}
