// Runs the `sh` blocks of each page in order, in a directory with the files that its other blocks name in their first line.
// Each command must match its entry in docs-expectations.ts. A `text` block right after an `sh` block is its exact output.
import { chmodSync, existsSync, globSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { EXPECTATIONS } from '../support/docs-expectations.ts';
import { projectDirectory, scampProgram } from '../support/paths.ts';
import { spawnProgram, createTemporaryDirectory } from '../support/programs.ts';

const SHELL_BLOCK = /^```sh\n([^]*?)^```\n(?:\n```text\n([^]*?)^```)?/gm;
const FILE_BLOCK = /^```\w+\n((?:#|\/\/) ([\w-]+\.\w+)\n[^]*?)^```/gm;

function createWorkingDirectory(t, text) {
  const file = createTemporaryDirectory(t);
  mkdirSync(file('node_modules'));
  symlinkSync(projectDirectory, file('node_modules/scamp'));
  symlinkSync(join(projectDirectory, 'examples'), file('examples'));
  chmodSync(file('scamp', `#!/bin/sh\nexec '${process.execPath}' '${scampProgram}' "$@"`), 0o755);
  for (const [, code, name] of text.matchAll(FILE_BLOCK)) file(name, code);
  return file;
}

/** Runs the commands of a block in one shell, and returns the exit status and the output of each. */
async function runBlock(t, file, code) {
  const commands = code
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => /^[^#\s]/.test(line));
  const script = commands.map((command, index) => {
    // The status is that of the command itself, also where the page ignores it or runs it in the background.
    const [, foreground, background = ''] = /^(.*?)(?: \|\| true|( &))?$/.exec(command);
    return `{ ${foreground}\necho $? > ${index}.status; } > ${index}.stdout 2> ${index}.stderr${background}`;
  });
  const env = { ...process.env, PATH: `${file()}:${process.env.PATH}` };
  await spawnProgram(t, 'bash', ['-uo', 'pipefail', '-c', script.join('\n')], { cwd: file(), env }).exited;
  const readOutput = (name) => readFileSync(file(name), 'utf8');
  return commands.map((command, index) => ({
    command,
    status: Number(readOutput(`${index}.status`)),
    printed: readOutput(`${index}.stdout`),
    stdout: readOutput(/ > (\S+)/.exec(command)?.[1] ?? `${index}.stdout`),
    stderr: readOutput(`${index}.stderr`),
  }));
}

function checkResult(t, file, result) {
  const { command } = result;
  const [, expected] = EXPECTATIONS.find(([pattern]) => pattern.test(command)) ?? [];
  if (!expected) return void t.fail(`test/support/docs-expectations.ts has no entry for: ${command}`);
  t.equal(result.status, expected.status ?? 0, `${command}: exit status`, { stderr: result.stderr });
  for (const stream of ['stdout', 'stderr'])
    if (expected[stream]) t.match(result[stream], expected[stream], `${command}: ${stream}`);
  for (const [name, pattern] of Object.entries(expected.files ?? {}))
    t.match(readFileSync(file(name), 'utf8'), pattern, `${command}: ${name}`);
}

for (const page of globSync(['README.md', 'docs/*.md'], { cwd: projectDirectory }).toSorted()) {
  t.test(page, async (t) => {
    const text = readFileSync(join(projectDirectory, page), 'utf8');
    const links = Array.from(text.matchAll(/\]\((?!http)([^)#]+)/g), ([, target]) => target);
    t.strictSame(
      links.filter((target) => !existsSync(join(projectDirectory, dirname(page), target))),
      [],
      'every link target exists',
    );
    const file = createWorkingDirectory(t, text);
    for (const [, code, shownOutput] of text.matchAll(SHELL_BLOCK)) {
      const results = await runBlock(t, file, code);
      for (const result of results) checkResult(t, file, result);
      if (shownOutput)
        t.equal(results.map(({ printed }) => printed).join(''), shownOutput, 'the page shows the output');
    }
  });
}
