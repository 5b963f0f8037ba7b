import t from 'tap';
import { runDevGui } from '../../../tools/cli/dev-gui.ts';
import { createBlinker } from '../../support/blinker.ts';
import { captureOutput } from '../../support/in-process-cli.ts';

const { target } = createBlinker(t);

/** Returns the error message of devGui on an emulated board that is not an encoder. */
async function getErrorMessage(t, options, { stdin = true, stdout = true, term = 'xterm' } = {}) {
  t.intercept(process.stdin, 'isTTY', { value: stdin });
  t.intercept(process.stdout, 'isTTY', { value: stdout });
  process.env.TERM = term;
  const { stderr } = await captureOutput(() => runDevGui(`${target} ${options}`.split(' ')));
  process.exitCode = 0;
  return stderr;
}

t.test('--lane cannot be combined with a target', async (t) => {
  t.match(await getErrorMessage(t, '--standAloneMode --lane 0'), /--dev and --lane cannot be combined/);
});

for (const terminal of [{ stdin: false }, { stdout: false }, { term: 'dumb' }]) {
  t.test(`the terminal ${JSON.stringify(terminal)} is rejected`, async (t) => {
    t.match(await getErrorMessage(t, '--standAloneMode', terminal), /devGui needs a terminal/);
  });
}

t.test('--standAloneMode requires an encoder', async (t) => {
  t.match(await getErrorMessage(t, '--standAloneMode'), /requires exactly one encoder; found 0/);
});
