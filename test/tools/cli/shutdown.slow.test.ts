// The real programs, with their signals, pipes and terminals.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import t from 'tap';
import { runScamp } from '../../support/cli.ts';
import { scampProgram } from '../../support/paths.ts';
import { spawnProgram, spawnScamp, createTemporaryDirectory, startService } from '../../support/programs.ts';
import { startDevGui } from '../../support/terminal.ts';

const SCRATCH_PAD = 'Encoder.Core.AxiVersion.ScratchPad';
const TRIGGERS_ENABLED = 'Xpm.XPM.XpmApp.Group[0].l0En';
const FINALLY_VALUE = 77;

/** Runs a shell command line in which `scamp` is the real program. */
async function runShell(t, commandLine) {
  const script = `scamp() { "${process.execPath}" "${scampProgram}" "$@"; }; ${commandLine}`;
  const shell = spawnProgram(t, 'bash', ['-o', 'pipefail', '-c', script]);
  const [status] = await shell.exited;
  return { status, stdout: shell.stdout, stderr: shell.stderr };
}

/** A sequence that records on a `scamp sim` until it is interrupted, and prints a line for each step. */
async function createRecordingSequence(t) {
  const getPath = createTemporaryDirectory(t);
  const rigFile = getPath('rig.yml');
  await startService(t, `sim --out ${rigFile}`);
  const sequence = {
    steps: [
      { call: 'start', with: { out: getPath('runs') } },
      { repeat: 10_000, steps: [{ sleep: '21ms' }] },
    ],
    finally: [{ call: 'stop' }, { set: { [SCRATCH_PAD]: FINALLY_VALUE } }],
  };
  async function assertCleanedUp() {
    const values = JSON.parse(
      (await runScamp(`get ${SCRATCH_PAD} ${TRIGGERS_ENABLED} --rig ${rigFile} --json`)).stdout,
    );
    t.strictSame([values[SCRATCH_PAD].value, values[TRIGGERS_ENABLED].value], [FINALLY_VALUE, 0]);
    const streams = readdirSync(getPath('runs')).filter((name) => name.includes('.xtc2'));
    t.strictSame(new Set(streams.map((name) => name.split('.').at(-1))), new Set(['xtc2']));
  }
  return { rigFile, sequenceFile: getPath('sequence.yml', JSON.stringify(sequence)), assertCleanedUp };
}

const INTERRUPTIONS = {
  SIGHUP: [(child) => child.kill('SIGHUP'), true],
  SIGTERM: [(child) => child.kill('SIGTERM'), true],
  'a closed standard output': [(child) => child.stdout.destroy(), false],
};
for (const [name, [interrupt, printsMessage]] of Object.entries(INTERRUPTIONS)) {
  t.test(`${name} runs finally, stops triggers and finishes files`, async (t) => {
    const { rigFile, sequenceFile, assertCleanedUp } = await createRecordingSequence(t);
    const program = spawnScamp(t, `run ${sequenceFile} --rig ${rigFile}`);
    await program.waitForOutput(/sleep/);
    interrupt(program.child);
    t.strictSame(await program.exited, [130, null]);
    t.equal(program.stderr.includes('Interrupted.'), printsMessage);
    t.notMatch(program.stderr, /^ +at /m);
    await assertCleanedUp();
  });
}

t.test('a terminal that closes without SIGHUP ends a sequence in order', async (t) => {
  const { rigFile, sequenceFile, assertCleanedUp } = await createRecordingSequence(t);
  const terminal = await startDevGui(['run', sequenceFile, '--rig', rigFile], { program: scampProgram });
  t.after(() => terminal.close());
  await terminal.waitForScreen(/sleep/);
  await terminal.closeTerminal();
  t.strictSame(await terminal.exited, [130, null]);
  await assertCleanedUp();
});

for (const [name, interrupt] of Object.entries({
  'its terminal closes': (gui) => gui.closeTerminal(),
  'it receives SIGHUP': (gui) => gui.child.kill('SIGHUP'),
})) {
  t.test(`devGui completes a sequence's finally steps when ${name}`, async (t) => {
    const { rigFile, sequenceFile, assertCleanedUp } = await createRecordingSequence(t);
    const gui = await startDevGui(['--rig', rigFile]);
    t.after(() => gui.close());
    await gui.waitForScreen(/Overview/);
    gui.type(`:run ${sequenceFile}\r`);
    await gui.waitForScreen(/sleep/);
    await interrupt(gui);
    t.strictSame(await gui.exited, [0, null]);
    await assertCleanedUp();
  });
}

t.test('under nohup, a recording ignores SIGHUP and reaches its limit', async (t) => {
  const args =
    `record --sim --real-time --rate 1kHz --events 300 --json --out ${createTemporaryDirectory(t)('runs')}`.split(' ');
  const program = spawnProgram(t, 'nohup', [process.execPath, scampProgram, ...args]);
  await program.waitForOutput(/EMULATED/);
  t.strictSame(await program.stop('SIGHUP'), [0, null]);
  t.equal(JSON.parse(program.stdout).events, 300);
});

t.test('a command whose reader exits is silent', async (t) => {
  const directory = createTemporaryDirectory(t)('runs');
  await runScamp(`record --sim --rate 929kHz --events 50000 --out ${directory}`);
  const { status, stderr } = await runShell(t, `scamp dump --csv ${directory}/*s000* | head -1`);
  t.strictSame({ status, stderr }, { status: 0, stderr: '' });
});

t.test('a full standard output is reported once, with exit status 1', async (t) => {
  for (const args of ['--help', 'sim --list-faults', `watch ${SCRATCH_PAD} --period 1 --sim`]) {
    const { status, stderr } = await runShell(t, `scamp ${args} > /dev/full`);
    const expected = { status: 1, message: 'Cannot write to standard output: no space left on device.\n' };
    t.strictSame({ status, message: stderr.replace(/^EMULATED.*\n/, '') }, expected, args);
  }
});

t.test('a full standard error gives exit status 1', async (t) => {
  t.equal((await runShell(t, `scamp get ${SCRATCH_PAD} --sim 2> /dev/full`)).status, 1);
});

t.test('serve outlives the reader of its log', async (t) => {
  const service = await startService(t, 'serve --sim --listen tcp://127.0.0.1:0');
  await Promise.all([service.child.stdout, service.child.stderr].map((stream) => once(stream.destroy(), 'close')));
  for (const value of [1, 2])
    t.equal((await runScamp(`set ${SCRATCH_PAD}=${value} --server ${service.server}`)).status, 0);
  t.strictSame(await service.stop(), [0, null]);
});

t.test('sim keeps serving with a full standard output, and exits 1', async (t) => {
  const rigFile = createTemporaryDirectory(t)('rig.yml');
  const args = ['-c', 'exec "$@" > /dev/full', 'sh', process.execPath, scampProgram, 'sim', '--out', rigFile];
  const service = spawnProgram(t, 'sh', args);
  await service.waitForOutput(/Cannot write to standard output/);
  t.equal((await runScamp(`get ${SCRATCH_PAD} --rig ${rigFile}`)).status, 0);
  t.strictSame(await service.stop(), [1, null]);
});
