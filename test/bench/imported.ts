import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'scamp';
import { projectDirectory, roguePython, scampProgram } from '../support/paths.ts';
import { measureBestTime, measureSeconds, runInTemporaryDirectory } from './measure.ts';

const APPLICATION = join(projectDirectory, 'test/bench/imported_application.py');
const FIELD_PATH = 'Dev0.Kind0Field1';

const runProgram = (program, args) => execFileSync(program, args, { stdio: 'pipe', encoding: 'utf8' });
const runScamp = (args) => runProgram(process.execPath, [scampProgram, ...args]);

/** Imports a pyrogue application, and compares the time to its first value with Rogue's. */
export async function measureImported(fields) {
  if (!roguePython) return {};
  return runInTemporaryDirectory(async (directory) => {
    process.env.XDG_CACHE_HOME = directory;
    const board = join(directory, 'application.yml');
    const importOptions = ['--python', roguePython, '--arg', `fields=${fields}`, '--out', board];
    runScamp(['import', 'pyrogue', `${APPLICATION}:Application`, ...importOptions]);
    const getValue = () => assert.match(runScamp(['get', FIELD_PATH, '--board', board, '--sim']), /0x0/);
    const start_s = await measureBestTime(3, getValue);
    rmSync(join(directory, 'scamp'), { recursive: true });
    const uncached_s = await measureSeconds(getValue);
    let root;
    const open_s = await measureSeconds(async () => {
      root = await open({ board, sim: true });
      await root.node(FIELD_PATH).get();
    });
    assert.equal(root.find('Dev*.Kind*').length, fields);
    const rogueOpenTimes = [];
    const rogueStartTime = await measureBestTime(3, () =>
      rogueOpenTimes.push(
        Number(
          runProgram(roguePython, [APPLICATION, `${fields}`])
            .trim()
            .split('\n')
            .at(-1),
        ),
      ),
    );
    return { open_s, start_s, uncached_s, peer: { open_s: Math.min(...rogueOpenTimes), start_s: rogueStartTime } };
  });
}
