import { PassThrough } from 'node:stream';
import t from 'tap';
import { requireConfirmation, runWithConfirmation } from '../../../tools/cli/confirm.ts';
import { open } from '../../../tools/api/open.ts';
import { command, device } from '../../../tree/model/index.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { captureOutput } from '../../support/in-process-cli.ts';

/** Opens a board that is not emulated. With `response`, standard input is a terminal on which the user types it. */
async function openBoard(t, response) {
  const stdin = Object.assign(new PassThrough(), { isTTY: response !== undefined });
  if (response !== undefined) stdin.write(`${response}\n`);
  t.intercept(process, 'stdin', { value: stdin });
  const board = device('A board', {
    Reboot: command('Reboots', () => 'rebooted', { confirm: 'This reboots the board.' }),
    Script: command('Calls Reboot', () => root.Reboot.exec()),
  });
  const root = await open({ board, link: `image:${createTemporaryDirectory(t)('image.json', '{}')}` });
  t.after(() => root.close());
  return root;
}

for (const response of ['y', ' YES ']) {
  t.test(`"${response}" confirms`, async (t) => {
    const root = await openBoard(t, response);
    const { stderr } = await captureOutput(() => requireConfirmation([root.Reboot], {}));
    t.equal(stderr, 'Reboot: This reboots the board. Proceed? [y/N] ');
  });
}

for (const response of ['', 'yesterday']) {
  t.test(`"${response}" declines`, async (t) => {
    const root = await openBoard(t, response);
    await t.rejects(
      captureOutput(() => requireConfirmation([root.Reboot], {})),
      { name: 'RefusedError', message: 'Nothing was written.' },
    );
  });
}

t.test('with no terminal, the operation does not start', async (t) => {
  const root = await openBoard(t);
  await t.rejects(
    runWithConfirmation([root.Reboot], {}, async () => t.fail('It started')),
    { name: 'InputError', message: /add --yes. Nothing was written/ },
  );
});

t.test('a node that code uses also requires confirmation', async (t) => {
  const root = await openBoard(t);
  await t.rejects(
    runWithConfirmation([root.Script], {}, () => root.Script.exec()),
    /That step was not run/,
  );
});

t.test('--yes confirms both kinds of node', async (t) => {
  const root = await openBoard(t);
  t.equal(await runWithConfirmation([root.Reboot], { yes: true }, () => root.Reboot.exec()), 'rebooted');
  t.equal(await runWithConfirmation([root.Script], { yes: true }, () => root.Script.exec()), 'rebooted');
});
