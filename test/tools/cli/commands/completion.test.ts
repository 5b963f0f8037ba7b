import t from 'tap';
import { createBlinker } from '../../../support/blinker.ts';
import { runCommand } from '../../../support/in-process-cli.ts';

const { target } = createBlinker(t);

for (const [title, line, expected] of [
  ['a command', 'sc', ['schedule', 'schema']],
  ['a board type', 'get --board xp', ['xpm', 'xpm-atca']],
  ['an option', 'get --rea', ['--read-only']],
  ['a readable path', `get ${target} Pe`, ['Period']],
  ['a writable path, with an equals sign', `set ${target} Pe`, ['Period=']],
  ['an enum label', `set ${target} Mode=S`, ['Slow']],
  ['a command path', `exec ${target} F`, ['Fire']],
  ['no value for exec', `exec ${target} Pe`, []],
  ['no path as the value of an option', `get ${target} --trace Pe`, []],
  ['no path for a command that has none', `dump ${target} Pe`, []],
  ['no path for an invalid target', 'get --board unknown Pe', []],
]) {
  t.test(`it completes ${title}`, async (t) => {
    const stdout = expected.map((word) => `${word}\n`).join('');
    t.strictSame(await runCommand(`completion words -- ${line}`), { status: 0, stdout, stderr: '' });
  });
}

t.test('each shell has its own script', async (t) => {
  t.match((await runCommand('completion bash')).stdout, /^complete -o default -F _scamp scamp$/m);
  t.match((await runCommand('completion zsh')).stdout, /^compdef _scamp scamp$/m);
});
