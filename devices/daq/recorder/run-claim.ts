// Allocates run numbers that are unique in a directory, across processes and hosts.
import { access, constants, mkdir, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { OutputRequest } from '../request.ts';
import { pathExists } from './output-file.ts';
import { checkExperimentName, listRunNumbers } from './run-files.ts';

export interface RunNumberClaim extends AsyncDisposable {
  readonly runNumber: number;
}

const createRunExistsError = (directory: string, runNumber: number): InputError =>
  new InputError(
    `Run ${runNumber} exists in ${escapeControlCharacters(directory)}, and recordings are never overwritten. Choose another run or directory.`,
  );

const createWriteError = (directory: string, error: unknown): InputError =>
  new InputError(`Cannot create files in ${escapeControlCharacters(directory)}: ${formatSystemError(error)}.`);

/** Throws if the requested files cannot be created. Has no side effects. */
export async function checkOutput({ directory, experiment, runNumber }: OutputRequest): Promise<void> {
  checkExperimentName(experiment);
  let ancestor = directory;
  while (!(await pathExists(ancestor))) ancestor = dirname(ancestor);
  try {
    if (!(await stat(ancestor)).isDirectory()) throw new Error(`${ancestor} is not a directory`);
    await access(ancestor, constants.W_OK | constants.X_OK);
  } catch (error) {
    throw createWriteError(directory, error);
  }
  if (runNumber && (await listRunNumbers(directory)).has(runNumber)) throw createRunExistsError(directory, runNumber);
}

/** Claims `runNumber`. Returns undefined if it is already claimed or used. */
async function tryClaimRunNumber(directory: string, runNumber: number): Promise<RunNumberClaim | undefined> {
  const path = join(directory, `.run-${runNumber}.claim`);
  try {
    await writeFile(path, '', { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return undefined;
    throw createWriteError(directory, error);
  }
  // The directory is listed after claiming, since a previous holder creates its files before it releases the claim.
  if (!(await listRunNumbers(directory)).has(runNumber))
    return { runNumber, [Symbol.asyncDispose]: () => unlink(path) };
  await unlink(path);
  return undefined;
}

/** Claims `requested`, or the number after the directory's highest. Create the run's files before disposing of the claim. */
export async function claimRunNumber(directory: string, requested: number | undefined): Promise<RunNumberClaim> {
  await mkdir(directory, { recursive: true }).catch((error) => {
    throw createWriteError(directory, error);
  });
  const highest = (await listRunNumbers(directory)).values().reduce((max, number) => Math.max(max, number), 0);
  for (let runNumber = requested ?? highest + 1; ; runNumber++) {
    const claim = await tryClaimRunNumber(directory, runNumber);
    if (claim) return claim;
    if (requested !== undefined) throw createRunExistsError(directory, requested);
  }
}
