import { readFileSync } from 'node:fs';
import t from 'tap';
import { runScamp } from '../../support/cli.ts';
import { startMockSimulator } from '../../support/mock-simulator.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

t.test('the suites pass on a simulator link, and TAP and JUnit are labeled as simulated', async (t) => {
  const { link } = await startMockSimulator(t);
  const createFile = createTemporaryDirectory(t);
  const options = { env: { ...process.env, XDG_STATE_HOME: createFile() } };
  const rig = createFile(
    'bench.yml',
    `boards: { Encoder: { board: encoder-kcu105, link: '${link}' } }\n` +
      'bench: { timing: stand-alone, speed: 0.002, absent: [Encoder.Core.AxiSysMonUltraScale] }\n',
  );
  t.equal((await runScamp(`run bringup --rig ${rig}`, options)).status, 0);
  const junit = createFile('report.xml');
  const { status, stdout, stderr } = await runScamp(`hil --rig ${rig} --suite boards links --junit ${junit}`, options);
  t.equal(status, 0, stderr);
  t.match(stdout, /^# simulated: true$/m);
  t.match(stdout, /^ok \d+ - Encoder: timing frames come at 929 kHz$/m);
  t.match(stderr, /PASS \(SIMULATED\)/);
  t.match(readFileSync(junit, 'utf8'), /name="simulated" value="true"/);
});
