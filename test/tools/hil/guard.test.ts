// A bench on a loopback socket, which other processes could share.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import t from 'tap';
import { Scale } from '../../../devices/regression/scale.ts';
import { Bench } from '../../../tools/hil/bench.ts';
import { benchFixture } from '../../../tools/hil/fixture.ts';
import { acquireBench } from '../../../tools/hil/guard.ts';
import { BENCH_VARIABLE } from '../../../tools/hil/tap-file.ts';
import { serveTcpMemory } from '../../../tree/transport/tcp/tcp-server.ts';
import { createBlinker } from '../../support/blinker.ts';
import { runCommand } from '../../support/in-process-cli.ts';

const INITIAL_PERIOD = 5;
const MODIFIED_PERIOD = 9;

async function startBoard(t) {
  const { file, map } = createBlinker(t);
  process.env.XDG_STATE_HOME = file();
  const words = new Uint32Array(0x100);
  words[0] = INITIAL_PERIOD;
  const bus = {
    maxWords: 1024,
    depth: 1,
    read: (address, count) => words.slice(address / 4, address / 4 + count),
    write: (address, data) => words.set(data, address / 4),
  };
  const server = await serveTcpMemory({ bus });
  t.after(() => server.close());
  const target = { board: map, link: server.url };
  const openBench = async () => {
    const bench = await Bench.open({ target });
    t.after(() => bench.close());
    return bench;
  };
  const listRecoveryFiles = () => readdirSync(file('scamp'));
  /** Leaves the recovery file and the modified register of a killed regression. */
  async function simulateKill() {
    const bench = await openBench();
    await acquireBench(bench, {});
    const name = `scamp/${listRecoveryFiles()[0]}`;
    const text = readFileSync(file(name), 'utf8');
    await bench.close();
    words[0] = MODIFIED_PERIOD;
    return file(name, text);
  }
  return {
    words,
    target,
    openBench,
    listRecoveryFiles,
    simulateKill,
    hil: `hil --suite boards --board ${map} --link ${server.url}`,
  };
}

t.test('a recovery file exists only while the bench is acquired', async (t) => {
  const { openBench, listRecoveryFiles } = await startBoard(t);
  const bench = await openBench();
  await acquireBench(bench, {});
  t.equal(listRecoveryFiles().length, 1);
  await bench.release();
  t.strictSame(listRecoveryFiles(), []);
});

t.test('a second regression is rejected until the first releases the bench', async (t) => {
  const { openBench } = await startBoard(t);
  const first = await openBench();
  const second = await openBench();
  await acquireBench(first, {});
  await t.rejects(acquireBench(second, {}), /Another regression is using tcp\+mem:/);
  await first.release();
  await t.resolves(acquireBench(second, {}));
  await second.release();
});

t.test('a recovery file is rejected by default, and is kept', async (t) => {
  const { hil, simulateKill, words } = await startBoard(t);
  const recoveryFile = await simulateKill();
  const { status, stderr } = await runCommand(hil);
  t.equal(status, 2);
  t.match(stderr, /Add --restore/);
  t.equal(existsSync(recoveryFile), true);
  t.equal(words[0], MODIFIED_PERIOD);
  t.equal((await runCommand(`${hil} --discard`)).status, 0, 'the lock was released');
});

for (const [option, period] of Object.entries({ '--restore': INITIAL_PERIOD, '--discard': MODIFIED_PERIOD })) {
  t.test(`${option} leaves the period at ${period}, and deletes the recovery file`, async (t) => {
    const { hil, simulateKill, words, listRecoveryFiles } = await startBoard(t);
    await simulateKill();
    t.equal((await runCommand(`${hil} ${option}`)).status, 0);
    t.equal(words[0], period);
    t.strictSame(listRecoveryFiles(), []);
  });
}

t.test('the teardown of a fixture restores the board and removes its signal handlers', async (t) => {
  const { target, words } = await startBoard(t);
  const listenerCount = process.listenerCount('SIGTERM');
  let tearDown;
  const { root } = await benchFixture({ after: (action) => (tearDown = action) }, target);
  await root.Period.set(MODIFIED_PERIOD);
  t.equal(process.listenerCount('SIGTERM'), listenerCount + 1);
  await tearDown();
  t.equal(words[0], INITIAL_PERIOD);
  t.equal(process.listenerCount('SIGTERM'), listenerCount);
});

t.test('a fixture reports its first unmet requirement, and rejects an unknown one', async (t) => {
  const { lacks } = await benchFixture(t, { board: createBlinker(t).map, sim: true });
  t.equal(lacks('destructive'), undefined);
  t.match(lacks('destructive', 'move', 'xpm'), /^no stimulus/);
  t.throws(() => lacks('mov'), /Unknown test requirement "mov"/);
});

t.test('a fixture requires a target, and prefers the one of `scamp hil`', async (t) => {
  await t.rejects(benchFixture(t), /pass a target to benchFixture/);
  process.env[BENCH_VARIABLE] = JSON.stringify({ target: { board: createBlinker(t).map, sim: true } });
  t.after(() => delete process.env[BENCH_VARIABLE]);
  t.equal((await benchFixture(t, { sim: true })).root.name, 'Blinker');
});

async function openEmulatedEncoder(t) {
  const bench = await Bench.open({ target: { sim: true, board: 'encoder-kcu105' } });
  t.after(() => bench.close());
  return bench;
}

for (const [speed, timing, isEnabled, isRejected] of [
  [0.5, 'stand-alone', true, true],
  [0.5, 'stand-alone', false, false],
  [1, 'stand-alone', true, false],
  [0.5, 'fibre', true, false],
]) {
  t.test(
    `at speed ${speed} with ${timing} timing, a trigger enable of ${isEnabled} is ${isRejected ? 'rejected' : 'accepted'}`,
    async (t) => {
      const bench = await openEmulatedEncoder(t);
      Object.assign(bench, { scale: new Scale(speed), rig: { bench: { timing } } });
      await bench.root.find('**.Config_L0Select_Enabled')[0].set(isEnabled);
      const acquisition = acquireBench(bench, {});
      await (isRejected ? t.rejects(acquisition, /Config_L0Select_Enabled is set/) : t.resolves(acquisition));
    },
  );
}

for (const [resetsRunControl, expected] of [
  [true, 'reset'],
  [false, 'unallocated'],
]) {
  t.test(`with resetsRunControl ${resetsRunControl}, the state after a release is ${expected}`, async (t) => {
    const bench = await openEmulatedEncoder(t);
    await acquireBench(bench, { resetsRunControl });
    await bench.root.RunControl.BringUp.exec();
    await bench.root.RunControl.GoTo.exec('unallocated');
    await bench.release();
    t.equal(await bench.root.RunControl.State.get(), expected);
  });
}

t.test('an emulated bench has no recovery file', async (t) => {
  const directory = t.testdir();
  process.env.XDG_STATE_HOME = directory;
  await acquireBench(await openEmulatedEncoder(t), {});
  t.strictSame(readdirSync(directory), []);
});

t.test('the settings of an unresponsive board are not restored', async (t) => {
  const { openBench, words } = await startBoard(t);
  const bench = await openBench();
  bench.boards[0].isUnresponsive = true;
  await acquireBench(bench, {});
  words[0] = MODIFIED_PERIOD;
  await bench.release();
  t.equal(words[0], MODIFIED_PERIOD);
});

for (const [isRestored, stopCount] of [
  [true, 1],
  [false, 0],
]) {
  t.test(
    `a recovery file that is ${isRestored ? 'restored' : 'discarded'} causes ${stopCount} Stop commands`,
    async (t) => {
      const { openBench, simulateKill } = await startBoard(t);
      await simulateKill();
      const bench = await openBench();
      const exec = t.captureFn(async () => {});
      const findChild = bench.root.child.bind(bench.root);
      t.capture(bench.root, 'child', (name) => (name === 'RunControl' ? { node: () => ({ exec }) } : findChild(name)));
      await acquireBench(bench, { onRecoveryFile: async () => isRestored });
      await bench.release();
      t.equal(exec.calls.length, stopCount);
    },
  );
}

t.test('a fixture handles SIGHUP as an interrupt, unless `scamp hil` started it', async (t) => {
  const target = { board: createBlinker(t).map, sim: true };
  const isHangupAnInterrupt = () => process.listeners('SIGHUP').at(-1) === process.listeners('SIGINT').at(-1);
  await benchFixture(t, target);
  t.equal(isHangupAnInterrupt(), true);
  process.env[BENCH_VARIABLE] = JSON.stringify({ target });
  t.after(() => delete process.env[BENCH_VARIABLE]);
  await benchFixture(t);
  t.equal(isHangupAnInterrupt(), false);
});
