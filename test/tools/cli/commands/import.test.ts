import { chmodSync, readFileSync } from 'node:fs';
import t from 'tap';
import { readCachedMap } from '../../../../tree/config/map-cache.ts';
import { describeClass, describeDevice } from '../../../support/class-descriptions.ts';
import { runCommand } from '../../../support/in-process-cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

/** Returns the output path, and a function that imports board:Top with a Python that describes one empty device. */
function createImporter(t) {
  const getPath = createTemporaryDirectory(t);
  const reply = JSON.stringify({ result: describeClass([describeDevice('Core')]) });
  const python = getPath('python', `#!/bin/sh\nwhile read -r line; do echo '${reply}' >&3; done\n`);
  chmodSync(python, 0o755);
  const file = getPath('top.yml');
  return {
    file,
    runImport: (...args) => runCommand(['import', 'pyrogue', 'board:Top', '--out', file, '--python', python, ...args]),
  };
}

t.test('import writes a map whose header has the command, and prints a summary', async (t) => {
  const { file, runImport } = createImporter(t);
  t.match((await runImport('--arg', "name=it's")).stdout, /^Wrote .*top.yml.*\n +Devices +1 of 1\n/);
  t.match(readFileSync(file, 'utf8'), "scamp import pyrogue board:Top --arg 'name=it'\\''s'\n");
});

t.test('an existing file is replaced only with --overwrite', async (t) => {
  const { runImport } = createImporter(t);
  await runImport();
  t.match(await runImport(), { status: 2, stderr: /exists. To replace it, use --overwrite/ });
  t.strictSame(JSON.parse((await runImport('--overwrite', '--json')).stdout).counts.devices, { imported: 1, total: 1 });
});

t.test('import stores a large map in the map cache', async (t) => {
  process.env.XDG_CACHE_HOME = createTemporaryDirectory(t)('cache');
  const { file, runImport } = createImporter(t);
  await runImport('--arg', `padding=${'x'.repeat(8192)}`);
  t.equal(readCachedMap(file, readFileSync(file, 'utf8')).isValidBoard, true);
});
