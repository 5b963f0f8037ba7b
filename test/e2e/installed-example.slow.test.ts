// Runs examples/photodiode in a project that has only the packed package and its declared dependencies.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { projectDirectory, withoutTestLoader } from '../support/paths.ts';
import { createTemporaryDirectory, spawnProgram } from '../support/programs.ts';

const TSC = join(projectDirectory, 'node_modules/.bin/tsc');
const STREAM = 'runs/scamp-r0001-s000-c000.xtc2';
const file = createTemporaryDirectory(t);
const packageDirectory = file('node_modules/scamp');
const scampProgram = join(packageDirectory, 'dist/scamp.js');

function installPackage(): void {
  const runInProject = (program: string, args: string[]): string =>
    execFileSync(...withoutTestLoader(program, args), { cwd: projectDirectory, encoding: 'utf8' });
  const packOptions = ['--offline', '--ignore-scripts', '--silent', '--pack-destination', file()];
  const archive = runInProject('npm', ['pack', ...packOptions]).trim();
  mkdirSync(packageDirectory, { recursive: true });
  runInProject('tar', ['-xzf', file(archive), '-C', packageDirectory, '--strip-components=1']);
  // The tests use a quick build, which omits the declarations.
  runInProject(TSC, ['--emitDeclarationOnly', '--noCheck', '--outDir', join(packageDirectory, 'dist/types')]);
  const { dependencies } = JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8'));
  for (const name of [...Object.keys(dependencies), '@types/node']) {
    mkdirSync(dirname(file(`node_modules/${name}`)), { recursive: true });
    symlinkSync(join(projectDirectory, 'node_modules', name), file(`node_modules/${name}`));
  }
  cpSync(join(packageDirectory, 'examples/photodiode'), file(), { recursive: true });
  file('package.json', '{ "type": "module" }');
}

const runProgram = (program: string, args: string[]) =>
  spawnSync(...withoutTestLoader(program, args), { cwd: file(), encoding: 'utf8', maxBuffer: 2 ** 26 });
const runScamp = (args: string) => runProgram(process.execPath, [scampProgram, ...args.split(' ')]);

installPackage();

await t.test('the example type-checks against the declarations', async (t) => {
  const options = '--noEmit --strict --target esnext --module nodenext --types node --allowImportingTsExtensions';
  const { status, stdout } = runProgram(TSC, `${options} board.ts model.ts suite.ts mean-charge.ts`.split(' '));
  t.strictSame({ status, stdout }, { status: 0, stdout: '' });
});

await t.test('dump shows the columns of a recording in each format', async (t) => {
  t.match(runScamp('record --rig rig.yml --out runs --events 1000').stdout, /^Damaged +Diode 0$/m);
  t.match(runScamp(`dump ${STREAM}`).stdout, /L1Accept .* photodiode.raw: charge=7\d\d waveform=.* saturated=0$/m);
  const datagrams = runScamp(`dump --json ${STREAM}`).stdout.trim().split('\n');
  const { values } = JSON.parse(datagrams.find((line) => line.includes('"L1Accept"'))).data[0];
  t.equal(
    values.waveform.first.reduce((sum, counts) => sum + counts),
    values.charge,
  );
  const [header, firstRow] = runScamp(`dump --csv ${STREAM}`).stdout.split('\n');
  t.equal(header, 'seconds (EMULATED),nanoseconds,damage,charge,waveform,saturated');
  t.strictSame(firstRow.split(',').slice(2), ['0', `${values.charge}`, values.waveform.first.join(' '), '0']);
  const { status, stdout } = runScamp(`dump --check ${STREAM}`);
  t.equal(status, 0);
  t.match(stdout, /^L1Accept +1000$/m);
});

await t.test('saturated events fail dump --check', async (t) => {
  file('saturate.yml', 'steps:\n  - set: { Diode.Digitizer.Gain: x16 }\n');
  t.equal(runScamp('run --rig rig.yml saturate.yml step stop -p out=saturated -p events=20').status, 0);
  const { status, stdout } = runScamp('dump --check saturated/scamp-r0001-s000-c000.xtc2');
  t.equal(status, 1);
  t.match(stdout, /^damaged +20$/m);
});

await t.test('a script reads the events', async (t) => {
  t.match(runProgram(process.execPath, ['mean-charge.ts']).stdout, /^1000 events, mean charge (299|300)\d\n$/);
});

await t.test("the regression passes, and includes the board's suite", async (t) => {
  const { status, stdout } = runScamp('hil --rig rig.yml');
  t.equal(status, 0);
  t.match(
    stdout,
    /^ok \d+ - Diode: no frames are lost or damaged$[^]*^ok \d+ - Diode: gain x4 quadruples the charge$/m,
  );
});

await t.test('under scamp sim, the board records stand-alone and reports its health check', async (t) => {
  const sim = spawnProgram(t, process.execPath, [scampProgram, 'sim', '--board', 'board.ts', '--json'], {
    cwd: file(),
  });
  const { links } = JSON.parse((await sim.waitForOutput(/^\{.*\}\n/))[0]);
  const target = `--board board.ts --link ${links.Board[0]}`;
  t.equal(runScamp(`run ${target} bringup`).status, 0);
  t.match(runScamp(`record ${target} --rate 1kHz --events 50 --out served`).stdout, /^Damaged +Detector 0$/m);
  t.equal(runScamp(`set ${target} Digitizer.Bias=61`).status, 0);
  const { status, stdout } = runScamp(`status ${target}`);
  t.equal(status, 1);
  t.match(stdout, /Bias is 61 V; the diode breaks down above 60 V/);
});
