import fs, { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { StagedFiles } from '../../../../devices/daq/export/staged-files.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

async function stageFile(path, overwrite, beforeCommit) {
  await using staging = new StagedFiles(overwrite);
  writeFileSync(staging.createFile(path).descriptor, 'new');
  staging.startBackgroundSync();
  beforeCommit?.();
  await staging.commitFiles();
}

t.test('an existing file is replaced only with overwrite', async (t) => {
  const path = createTemporaryDirectory(t)('a', 'old');
  await t.rejects(stageFile(path, false), /exists. To replace it, use --overwrite/);
  await stageFile(path, true);
  t.equal(readFileSync(path, 'utf8'), 'new');
});

t.test('a file that is created during the export is not replaced', async (t) => {
  const file = createTemporaryDirectory(t);
  await t.rejects(
    stageFile(file('a'), false, () => file('a', 'old')),
    /exists/,
  );
  t.equal(readFileSync(file('a'), 'utf8'), 'old');
  t.strictSame(readdirSync(file()), ['a']);
});

t.test('a directory is rejected', (t) =>
  t.rejects(stageFile(createTemporaryDirectory(t)(), true), /not a regular file/),
);

t.test('a file system without hard links is supported', async (t) => {
  const path = createTemporaryDirectory(t)('a');
  replaceBuiltin(t, fs, 'linkSync', () => {
    throw new Error('EPERM');
  });
  await stageFile(path, false);
  t.equal(readFileSync(path, 'utf8'), 'new');
});

t.test('an error of the background sync fails the commit', async (t) => {
  const file = createTemporaryDirectory(t);
  replaceBuiltin(t, fs, 'fdatasync', (_, callback) => callback(new Error('EIO')));
  await t.rejects(stageFile(file('a'), false), /EIO/);
  t.strictSame(readdirSync(file()), []);
});
