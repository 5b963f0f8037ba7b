import { Command } from 'commander';
import t from 'tap';
import { addTargetOptions, printBoardWarnings, runWithTarget, toOpenOptions } from '../../../tools/cli/target.ts';
import { captureOutput } from '../../support/in-process-cli.ts';
import { createBlinker } from '../../support/blinker.ts';

t.test('each target option reaches `open`, and --json and --yes do not', async (t) => {
  const args =
    '--board b --link l --rig r --sim --server s --schedule d --dialect v8 --key k --server-key p --server-user u ' +
    '--fault f --fault g --seed 3 --read-only --exclusive --force --timeout 2s --transition-timeout 4s --retries 0 ' +
    '--trace t --plugin a --plugin b --overwrite --json --yes';
  t.strictSame(toOpenOptions(addTargetOptions(new Command()).parse(args.split(' '), { from: 'user' }).opts()), {
    board: 'b',
    link: 'l',
    rig: 'r',
    sim: true,
    server: 's',
    schedule: 'd',
    dialect: 'v8',
    key: 'k',
    serverKey: 'p',
    serverUser: 'u',
    faults: ['f', 'g'],
    plugins: ['a', 'b'],
    seed: 3,
    readOnly: true,
    exclusive: true,
    force: true,
    timeoutMs: 2000,
    transitionTimeout: '4s',
    retries: 0,
    trace: 't',
    overwrite: true,
  });
});

t.test('the target is closed after the operation succeeds', async (t) => {
  const { field } = await runWithTarget({ board: createBlinker(t).map, sim: true }, async (root) => ({
    field: root.Period,
  }));
  await t.rejects(field.get(), /closed/);
});

t.test('the target is closed after the operation fails', async (t) => {
  const error = await runWithTarget({ board: createBlinker(t).map, sim: true }, (root) =>
    Promise.reject({ field: root.Period }),
  ).catch((reason) => reason);
  await t.rejects(error.field.get(), /closed/);
});

const captureWarnings = async (target, path) =>
  (await captureOutput(() => runWithTarget(target, (root) => printBoardWarnings([root.node(path)])))).stderr;

t.test('only the board of the node is labeled as emulated', async (t) => {
  t.equal(await captureWarnings({ sim: true }, 'Encoder.App'), 'EMULATED: Encoder\n');
});

t.test('a firmware warning is printed with its board', async (t) => {
  t.match(
    await captureWarnings({ sim: true, fault: ['wrong-firmware-version'] }, 'Encoder'),
    /^EMULATED: Encoder\nEncoder: .*version/,
  );
});

t.test('a link failure is left to the operation to report', async (t) => {
  t.equal(await captureWarnings({ sim: true, fault: ['pgp-link-down'] }, 'Encoder'), 'EMULATED: Encoder\n');
});
