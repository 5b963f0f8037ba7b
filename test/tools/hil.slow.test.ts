import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { listSettings } from '../../tree/config/index.ts';
import { openPseudoTerminal } from '../../tree/transport/serial/pty-server.ts';
import { runScamp, runScampJson } from '../support/cli.ts';
import { projectDirectory } from '../support/paths.ts';
import { spawnScamp, createTemporaryDirectory, startService } from '../support/programs.ts';
import { openTree, readValues } from '../support/trees.ts';

const listTestNames = ({ results }, outcome) =>
  results.filter((result) => result.outcome === outcome).map(({ name }) => name);
const getExamplePath = (name) => join(projectDirectory, 'examples', name);

async function startBench(t, extraArgs = '') {
  const file = createTemporaryDirectory(t);
  const sim = await startService(t, `sim --out ${file('rig.yml')}${extraArgs}`);
  const root = await openTree(t, { rig: file('rig.yml') });
  const options = { env: { ...process.env, XDG_STATE_HOME: file() } };
  return {
    ...sim,
    file,
    root,
    options,
    hil: `hil --rig ${file('rig.yml')}`,
    readSettings: () => readValues(root, listSettings(root)),
  };
}

t.test('it passes over real sockets with the same results as in process, and restores the configuration', async (t) => {
  const { hil, options, readSettings, links } = await startBench(t);
  const before = await readSettings();
  const local = await runScampJson('hil --sim');
  const remote = JSON.parse((await runScamp(`${hil} --json`, options)).stdout);
  t.strictSame(
    remote.results.filter(({ outcome }) => outcome === 'failed'),
    [],
  );
  t.strictSame(listTestNames(remote, 'passed'), listTestNames(local, 'passed'));
  t.match(remote.properties, {
    emulated: 'true',
    needsHoming: 'true',
    'Encoder.gitHash': /./,
    'Encoder.deviceDna': /./,
  });
  t.strictSame(await readSettings(), before);
  const serial = links.Encoder.find((url) => url.startsWith('serial:'));
  t.equal(
    listTestNames(
      await runScampJson(`hil --suite registers --board encoder-kcu105 --link ${serial}`, options),
      'passed',
    ).length,
    6,
  );
});

t.test('a failure is reported in full, and the configuration is restored', async (t) => {
  const { hil, options, readSettings, file, root } = await startBench(t, ' --fault stuck-bit');
  await root.Encoder.Core.AxiVersion.ScratchPad.set(5);
  const before = await readSettings();
  const { status, stdout } = await runScamp(`${hil} --suite registers --junit ${file('bad.xml')}`, options);
  t.match(
    [status, stdout],
    [
      1,
      /not ok \d+ - Encoder: no bit is stuck[^]*path: Encoder.Core.AxiVersion.ScratchPad\n +expected: "0x0*80"\n +seen: "0x0+"\n +seed: 1\n +lastOperations:/,
    ],
  );
  t.strictSame(await readSettings(), before);
  await runScamp(`hil --sim --suite registers --junit ${file('good.xml')}`);
  t.match(await runScamp(`hil --compare ${file('good.xml')} ${file('bad.xml')}`), {
    status: 1,
    stdout: /no bit is stuck.* passed +-> +failed/,
  });
  t.equal((await runScamp(`hil --compare ${file('bad.xml')} ${file('good.xml')}`)).status, 0);
});

t.test('it acquires a lock, restores on Ctrl-C, and offers its copy after a kill', async (t) => {
  const { hil, options, root, file } = await startBench(t);
  const pad = root.Encoder.Core.AxiVersion.ScratchPad;
  const slow = file('slow.yml', `steps:\n  - set: { ${pad.path}: 9 }\n  - sleep: 100s`);
  for (const signal of ['SIGINT', 'SIGKILL']) {
    const running = spawnScamp(t, `${hil} ${slow}`, options);
    await pad.waitFor(9, { timeoutMs: 60_000 });
    t.match(await runScamp(hil, options), { status: 1, stderr: /Another regression/ });
    await running.stop(signal);
    t.equal(await pad.get(), signal === 'SIGINT' ? 0 : 9);
  }
  t.match(await runScamp(hil, options), { status: 2, stderr: /--restore/ });
  t.equal((await runScamp(`${hil} --restore --suite boards`, options)).status, 0);
  t.strictSame([await pad.get(), readdirSync(file('scamp'))], [0, []]);
});

t.test('it refuses a rig that is acquiring data', async (t) => {
  const { hil, options, root, file } = await startBench(t);
  await root.Xpm.XPM.XpmApp.groupL0Enable.set(1);
  t.match(await runScamp(hil, options), { status: 1, stderr: /acquiring data/ });
  t.notOk(existsSync(file('scamp')));
});

t.test('a traced run replays without its bench, with the same results', async (t) => {
  const trace = createTemporaryDirectory(t)('trace.jsonl');
  const runHil = async (extraArgs) => JSON.parse((await runScamp(`hil --sim --json ${extraArgs}`)).stdout);
  const traced = await runHil(`--fault limit-latch-dead --trace ${trace}`);
  const replayed = await runHil(`--replay ${trace}`);
  t.strictSame(listTestNames(replayed, 'failed'), listTestNames(traced, 'failed'));
  t.ok(listTestNames(replayed, 'failed').length === 2 && listTestNames(replayed, 'passed').length > 50);
});

t.test('custom tests run, an empty selection fails, and --repeat detects a flaky test', async (t) => {
  const report = await runScampJson(
    `hil --sim ${getExamplePath('scratch-pad.yml')} ${getExamplePath('counter.test.js')}`,
  );
  t.match(report.results, [{ outcome: 'passed', measurements: { 1: { min: 900_000 } } }, { outcome: 'passed' }]);
  t.equal((await runScamp(`hil --sim --fault counts-lost ${getExamplePath('counter.test.js')}`)).status, 1);
  t.match(await runScamp('hil --sim --only nothing-is-called-this'), { status: 1, stderr: /No test was executed/ });
  const flakySequence = createTemporaryDirectory(t)(
    'a.yml',
    'steps:\n  - sleep: 30ms\n  - { expect: Encoder.Core.Pgp4AxiL.RxStatus.LinkDownCnt, changes: false, over: 30ms }',
  );
  t.match(
    (await runScamp(`hil --sim --fault pgp-link-flaps --repeat 10 ${flakySequence}`)).stdout,
    /flaky: failed \d of 10 times/,
  );
});

t.test('the example stimulus drives a generator on a serial port', async (t) => {
  const { root, file, options } = await startBench(t);
  const axis = root.Sim.Encoder;
  await axis.Motion.set('Still');
  const generator = await openPseudoTerminal((line) => {
    const [command, first, second] = line.trim().split(' ');
    const [name, value] =
      command === 'HOLD'
        ? [{ E: 'Alarm', P: 'LimitP', Q: 'LimitQ' }[first], second]
        : [command === 'STEP' ? 'Step' : 'Glitch', first];
    axis[name].set(value).then(() => generator.send('OK\n'));
  });
  t.after(() => generator.close());
  const rig = file(
    'serial.yml',
    readFileSync(file('rig.yml'), 'utf8').replace('stimulus: sim', `stimulus: ${getExamplePath('serial-stimulus.js')}`),
  );
  const report = await runScampJson(`hil --rig ${rig} --suite counter`, {
    env: { ...options.env, STIMULUS_PORT: generator.path },
  });
  t.strictSame(
    [listTestNames(report, 'passed').length, listTestNames(report, 'skipped')],
    [15, ['Encoder.App.Fmc: the position wraps at the end of its range']],
  );
});
