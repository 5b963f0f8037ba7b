import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

// Keeps the homing state of each test file, and of its child processes, out of the host's own directories.
if (!process.env.SCAMP_NOTICE_DIRECTORY) {
  const directory = join(tmpdir(), `scamp-test-state-${process.pid}`);
  process.env.SCAMP_STATE_DIRECTORY = join(directory, 'state');
  process.env.SCAMP_NOTICE_DIRECTORY = join(directory, 'notices');
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
}

export const projectDirectory = dirname(dirname(fileURLToPath(import.meta.resolve('scamp'))));
export const scampProgram = join(projectDirectory, 'dist/scamp.js');
export const devGuiProgram = join(projectDirectory, 'dist/devGui.js');

/** Node's arguments to run `test/NAME.program.ts`, for tests that need a second process. */
export const getTestProgramArgs = (name) => [
  '--import',
  join(projectDirectory, 'tools/build/source-loader.js'),
  join(projectDirectory, 'test', `${name}.program.ts`),
];

const referenceDirectory = resolve(projectDirectory, process.env.SCAMP_REFERENCE ?? '../shared/reference');

/** tap options for a test that reads the reference directory. */
export const needsReference = {
  skip: !existsSync(referenceDirectory) && `no reference directory at ${referenceDirectory}: set SCAMP_REFERENCE`,
};

export const roguePython = process.env.ROGUE_PYTHON;

/** tap options for a test that runs Rogue. */
export const needsRogue = { skip: !roguePython && 'ROGUE_PYTHON does not name a Python that imports pyrogue' };

export const getReferencePath = (file) => join(referenceDirectory, file);
export const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
export const readJsonLines = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Lists the files whose names start with `prefix`, so that a new recording needs no new code. */
export const listFilesWithPrefix = (directory, prefix) =>
  readdirSync(directory)
    .filter((name) => name.startsWith(prefix))
    .map((name) => join(directory, name));

/** Returns spawn arguments that unset NODE_OPTIONS: tap's loader is slow, and users do not run it. */
export const withoutTestLoader = (program, args): [string, string[]] => [
  'env',
  ['-u', 'NODE_OPTIONS', program, ...args],
];
