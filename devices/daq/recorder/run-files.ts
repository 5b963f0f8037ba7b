// The paths that psana requires: DIRECTORY/EXPERIMENT-r0014-s000-c000.xtc2, and its index under DIRECTORY/smalldata.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../tree/base/errors.ts';
import { quoteString } from '../../../tree/base/text.ts';
import { IN_PROGRESS, createExistsError } from './output-file.ts';

export interface StreamName {
  /** Output directory. psana opens a run by number only from `INSTRUMENT/EXPERIMENT/xtc` under its data directory. */
  readonly directory: string;
  readonly experiment: string;
  readonly run: number;
  /** The source index, which is also the node id in the file. */
  readonly stream: number;
}

export const SMALLDATA = 'smalldata';
const MAX_NUMBER = { run: 2 ** 32 - 1, stream: 999 };
const padNumber = (value: number, digits: number): string => String(value).padStart(digits, '0');
export const getRunStem = ({ experiment, run }: Pick<StreamName, 'experiment' | 'run'>): string =>
  `${experiment}-r${padNumber(run, 4)}`;
const getChunkPrefix = (name: StreamName): string => `${getRunStem(name)}-s${padNumber(name.stream, 3)}-c`;

export const getChunkPath = (name: StreamName, chunk: number): string =>
  join(name.directory, `${getChunkPrefix(name)}${padNumber(chunk, 3)}.xtc2`);

export const getSmalldataPath = (name: StreamName): string =>
  join(name.directory, SMALLDATA, `${getChunkPrefix(name)}000.smd.xtc2`);

export const getJournalPath = (name: StreamName): string =>
  join(name.directory, SMALLDATA, `${getChunkPrefix(name)}000.journal${IN_PROGRESS}`);

/** Lists a directory, ignoring errors: they are reported when a file is created in it. */
const listDirectory = (directory: string): Promise<string[]> => readdir(directory).catch(() => []);

export async function listRecordings(directory: string): Promise<string[]> {
  return [...(await listDirectory(directory)), ...(await listDirectory(join(directory, SMALLDATA)))];
}

export function checkExperimentName(experiment: string): void {
  if (/^\w{1,64}$/.test(experiment)) return;
  throw new InputError(
    `The experiment name must be 1 to 64 letters, digits or "_"; received ${quoteString(experiment)}.`,
  );
}

/** Throws if `name` is invalid or any chunk of the stream exists, since a later chunk would collide during the run. */
export async function checkNewStream(name: StreamName): Promise<void> {
  checkExperimentName(name.experiment);
  for (const key of ['run', 'stream'] as const) {
    if (!Number.isInteger(name[key]) || name[key] < 0 || name[key] > MAX_NUMBER[key]) {
      throw new InputError(`The ${key} number must be an integer from 0 to ${MAX_NUMBER[key]}; received ${name[key]}.`);
    }
  }
  const existingFile = (await listDirectory(name.directory)).find((file) => file.startsWith(getChunkPrefix(name)));
  if (existingFile) throw createExistsError(join(name.directory, existingFile));
}

/** Returns the numbers of all runs in `directory`, finished or not. psana selects files by run number alone. */
export async function listRunNumbers(directory: string): Promise<Set<number>> {
  const matches = (await listRecordings(directory)).map((file) => /^\w+-r(\d+)[-.]/.exec(file));
  return new Set(matches.flatMap((match) => (match ? Number(match[1]) : [])));
}
