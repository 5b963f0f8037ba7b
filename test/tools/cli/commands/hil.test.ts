import { readFileSync } from 'node:fs';
import t from 'tap';
import { createBlinker } from '../../../support/blinker.ts';
import { runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';

const { file, target } = createBlinker(t);
const writeSequence = (max) => file('period.yml', `steps:\n  - { expect: Period, max: ${max} }`);

t.test('the output is TAP, with the properties and a plan', async (t) => {
  const { status, stdout, stderr } = await runCommand(`hil ${target} --suite boards`);
  t.equal(status, 0);
  t.match(stdout, /^TAP version 14\n(# .*\n)+ok 1 - Blinker: the board answers\nok 2 .* # SKIP .*\n1\.\.2\n$/);
  t.equal(stderr, 'PASS (EMULATED): 1 passed, 0 failed, 1 skipped.\n');
});

t.test('a file replaces the default suites, and --json replaces TAP', async (t) => {
  const { passed, results } = await runJsonCommand(`hil ${writeSequence(5)} ${target}`);
  t.equal(passed, true);
  t.strictSame(
    results.map(({ name }) => name),
    ['period.yml'],
  );
});

t.test('a regression that executes no test fails', async (t) => {
  t.equal((await runCommand(`hil ${target} --only unmatched`)).status, 1);
});

t.test('an unknown suite is an input error, with no TAP', async (t) => {
  t.hasStrict(await runCommand(`hil ${target} --suite unknown`), { status: 2, stdout: '' });
});

t.test('an existing report is rejected before the first test, unless --overwrite is given', async (t) => {
  const command = `hil ${target} --suite boards --junit ${file('old.xml', 'old')}`;
  t.hasStrict(await runCommand(command), { status: 2, stdout: '' });
  await runCommand(`${command} --overwrite`);
  t.match(readFileSync(file('old.xml'), 'utf8'), /tests="2" failures="0"/);
});

t.test('a lost home position is reported on both streams', async (t) => {
  const sequence = file('reset.yml', 'steps:\n  - exec: App.Fmc.PositionReset');
  const { stdout, stderr } = await runCommand(`hil ${sequence} --sim --board encoder-kcu105`);
  t.match(stdout, /^# The encoder needs homing/m);
  t.match(stderr, /^The encoder needs homing/);
});

t.test('--compare fails only if the newer report is worse', async (t) => {
  await runCommand(`hil ${writeSequence(5)} ${target} --junit ${file('good.xml')}`);
  t.equal((await runCommand(`hil ${writeSequence(4)} ${target} --junit ${file('bad.xml')}`)).status, 1);
  const compareReports = (older, newer) => runCommand(`hil --compare ${file(older)} ${file(newer)}`);
  t.hasStrict(await compareReports('good.xml', 'bad.xml'), { status: 1, stdout: 'period.yml  passed  ->  failed\n' });
  t.hasStrict(await compareReports('bad.xml', 'good.xml'), { status: 0, stdout: 'period.yml  failed  ->  passed\n' });
  t.hasStrict(await compareReports('bad.xml', 'bad.xml'), { status: 0, stdout: 'No differences.\n' });
  t.strictSame(await runJsonCommand(`hil --compare ${file('good.xml')} ${file('bad.xml')}`), [
    { name: 'period.yml', before: 'passed', after: 'failed' },
  ]);
});

t.test('--compare requires two reports', async (t) => {
  t.match((await runCommand('hil --compare a.xml')).stderr, /requires two JUnit reports.*received 1/);
});

t.test('without a file, the default suites run', async (t) => {
  const { results } = await runJsonCommand(`hil ${target} --only answers`);
  t.strictSame(
    results.map(({ name }) => name),
    ['Blinker: the board answers', 'Blinker: every register answers'],
  );
});
