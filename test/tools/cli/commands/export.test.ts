import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import t from 'tap';
import { writeStream } from '../../../devices/daq/export/runs.ts';
import { runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';
import { scampProgram, withoutTestLoader } from '../../../support/paths.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

t.test('the summary has the counts and the emulated label, and a second export requires --overwrite', async (t) => {
  const [stream] = await writeStream(t, { damage: [0, 4] });
  const command = `export ${stream} --out ${createTemporaryDirectory(t)('run.csv')}`;
  t.match((await runCommand(command)).stdout, /^Run +1 \(EMULATED\)\nEvents +2\nDamaged +1\n/);
  t.equal((await runCommand(command)).status, 2);
  const { emulated, events, damaged } = await runJsonCommand(`${command} --overwrite`);
  t.strictSame({ emulated, events, damaged }, { emulated: true, events: 2, damaged: 1 });
});

for (const name of ['run.h5', 'run.csv']) {
  t.test(`a failed write to ${name} is reported in one line, and leaves no file`, async (t) => {
    const [stream] = await writeStream(t, { times: Array.from({ length: 5000 }, (_, index) => 100 + index) });
    const cwd = createTemporaryDirectory(t)();
    const args = [
      '-c',
      // The limit would also truncate the coverage file, and Node would report that.
      'unset NODE_V8_COVERAGE; ulimit -f 64; exec "$@"',
      'bash',
      process.execPath,
      scampProgram,
      'export',
      stream,
      '--out',
      name,
    ];
    const { status, stderr } = spawnSync(...withoutTestLoader('bash', args), { cwd, encoding: 'utf8' });
    t.equal(status, 1);
    t.equal(stderr, `Cannot write ${name}: file too large.\n`);
    t.strictSame(readdirSync(cwd), []);
  });
}
