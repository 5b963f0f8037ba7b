// scamp as a client of a live Rogue application.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import t from 'tap';
import { open } from '../../tools/api/open.ts';
import { runSequences } from '../../tools/api/sequences.ts';
import { wallClock } from '../../tree/base/clock.ts';
import { pollUntil } from '../../tree/base/deadline.ts';
import { runScamp, runScampJson } from '../support/cli.ts';
import { needsRogue, roguePython } from '../support/paths.ts';
import { findFreePort } from '../support/ports.ts';

async function startRogue(t, port, variant = 'small') {
  const script = join(import.meta.dirname, 'rogue_application.py');
  const child = spawn(roguePython, [script, String(port), variant], {
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: 120_000,
  });
  t.teardown(() => child.kill('SIGKILL'));
  for await (const line of createInterface({ input: child.stdout })) if (line === 'ready') return child;
  throw new Error('Rogue exited before it was ready.');
}

async function attachToRogue(t, options) {
  const port = await findFreePort(3);
  const child = await startRogue(t, port);
  const server = `rogue://127.0.0.1:${port}`;
  const root = await open({ server, ...options });
  t.teardown(() => root.close());
  return { port, child, server, root };
}

t.test('one Rogue application', needsRogue, async (t) => {
  const { root, server } = await attachToRogue(t);

  t.test('values are exact', async (t) => {
    const values = {
      Wide: 0xfedc_ba98_7654_3210_fedc_ba99n,
      Signed: -32_768,
      Gain: Math.fround(0.1),
      Precise: 0.1 + 0.2,
      Mode: 'Fast',
      Flag: true,
      Label: 'abcdefg',
      Table: [1, 2, 3, 4095],
      Long: [1n, 2n ** 64n - 1n],
      Ratio: -1.5,
      Count: 2n ** 70n + 1n,
      Samples: [1, 2.5, -3],
      Options: "{'depth': 2}",
    };
    await root.Board.setAll(values);
    const readings = await root.Board.readAll(Object.keys(values));
    t.strictSame(
      readings.map(({ value, error }) => error ?? value),
      Object.values(values),
    );
    await root.node('Board.Table[2]').set(7);
    t.strictSame(await root.Board.Table.get(), [1, 2, 7, 4095]);
  });

  t.test('the commands fetch their paths', async (t) => {
    await runScampJson(`set Board.Scratch=21 --server ${server}`);
    t.equal((await runScampJson(`get Top.Board.Doubled --server ${server}`))['Board.Doubled'].value, 42);
    t.equal((await runScamp(`exec Board.Increment 41 --server ${server}`)).stdout, '42\n');
    t.match((await runScamp(`ls Board --server ${server}`)).stdout, /Board.Wide +uint96 rw/);
    t.match((await runScamp(`watch Board.Scratch -n 1 --server ${server}`)).stdout, /0x15/);
    t.notMatch((await runScamp(`get Board.* --server ${server}`)).stdout, /Fifo/);
  });

  t.test('a disabled device, an exception and an alarm are reported', async (t) => {
    await t.rejects(root.Spare.Scratch.set(1), /Spare is disabled/);
    await t.rejects(root.Board.Fail.exec(), {
      reason: String.raw`Rogue reported: builtins.ValueError: bad \u001b[2J value`,
    });
    await root.Board.Temperature.set(90);
    t.match(await runScamp(`status --server ${server}`), { status: 1, stdout: /Temperature is 90, above/ });
  });

  t.test('a saved configuration restores its values', async (t) => {
    const file = join(t.testdir(), 'saved.yml');
    await root.Board.Wide.set(2n ** 95n + 1n);
    await runScampJson(['config', 'save', file, '--server', server]);
    await root.Board.Wide.set(0);
    await runScampJson(['config', 'load', file, '--server', server]);
    t.equal(await root.Board.Wide.get(), 2n ** 95n + 1n);
  });

  t.test('a sequence runs on a rig that names the server', async (t) => {
    const steps = 'steps:\n  - set: { Daq.Board.Scratch: 5 }\n  - expect: Daq.Board.Doubled\n    equals: 10\n';
    const directory = t.testdir({ 'steps.yml': steps, 'rig.yml': `servers: { Daq: { url: "${server}" } }\n` });
    const rigFile = join(directory, 'rig.yml');
    await using rig = await open({ rig: rigFile });
    await runSequences(rig, join(directory, 'steps.yml'));
    t.equal((await runScampJson(['get', 'Daq.Board.Scratch', '--rig', rigFile]))['Daq.Board.Scratch'].value, 5);
  });
});

t.test('a command outlasts the heartbeat timeout, and other requests time out meanwhile', needsRogue, async (t) => {
  const { root } = await attachToRogue(t, { timeoutMs: 1500 });
  const result = root.Board.Sleep.exec(6);
  await t.rejects(root.Board.Scratch.get(), { kind: 'no-reply' });
  t.equal(await result, 'done');
  t.equal(await root.Board.Mode.get(), 'Off');
});

t.test('a restart reconnects, and a removed variable is not written', needsRogue, async (t) => {
  const { root, child, port } = await attachToRogue(t);
  await root.Board.Scratch.set(9);
  child.kill('SIGKILL');
  await once(child, 'exit');
  const [stale] = await root.readAll(['Board.Scratch']);
  t.strictSame([stale.value, stale.error.kind], [9, 'link-lost']);
  await startRogue(t, port, 'changed');
  const isReconnected = async () => !(await root.readAll(['Board.Scratch']))[0].error;
  await pollUntil(wallClock, { timeoutMs: 20_000, periodMs: 50 }, isReconnected);
  t.equal(await root.Board.Scratch.get(), 0);
  await t.rejects(root.Board.Removed.set(1), /changed or was removed/);
  t.match((await root.boards())[0].findings, [{ severity: 'warning', message: /different tree/ }]);
});
