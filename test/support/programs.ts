import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withoutTestLoader, scampProgram } from './paths.ts';

/** tap options for a test that runs another program. */
export const needsProgram = (name) => ({
  skip: spawnSync('sh', ['-c', 'command -v "$0"', name]).status !== 0 && `${name} is not on the PATH`,
});

/** Spawns a child process, which is killed when the test ends. */
export function spawnProgram(t, program, args, options = {}) {
  const child = spawn(...withoutTestLoader(program, args), options);
  const running = { child, stdout: '', stderr: '', exited: once(child, 'close') };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => {
      running[name] += text;
      child.emit('output');
    });
  }
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return running.exited;
  };
  t.after(() => stop('SIGKILL'));
  return Object.assign(running, {
    stop,
    /** Waits until stdout or stderr matches `pattern`, and returns the match. */
    async waitForOutput(pattern) {
      for (let hasEnded = false; ;) {
        const match = pattern.exec(running.stdout) ?? pattern.exec(running.stderr);
        if (match) return match;
        if (hasEnded) throw new Error(`${program} ended without ${pattern}:\n${running.stdout}${running.stderr}`);
        hasEnded = await Promise.race([once(child, 'output').then(() => false), running.exited.then(() => true)]);
      }
    },
  });
}

export const spawnScamp = (t, args, options) =>
  spawnProgram(t, process.execPath, [scampProgram, ...(typeof args === 'string' ? args.split(' ') : args)], options);

/** Starts `scamp sim` or `scamp serve`, and returns the process with the fields of its first JSON line. */
export async function startService(t, args, options) {
  const running = spawnScamp(t, `${args} --json`, options);
  return Object.assign(running, JSON.parse((await running.waitForOutput(/^\{.*\}\n/))[0]));
}

/** Returns a function that maps `name` to a path in a new directory, and writes `text` to it if provided. */
export function createTemporaryDirectory(t) {
  const directory = mkdtempSync(join(tmpdir(), 'scamp-test-'));
  t.after(() => rmSync(directory, { recursive: true, force: true }));
  return (name = '', text) => {
    if (text !== undefined) writeFileSync(join(directory, name), text);
    return join(directory, name);
  };
}
