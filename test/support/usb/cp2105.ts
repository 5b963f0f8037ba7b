import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { projectDirectory } from '../paths.ts';
import { spawnProgram, createTemporaryDirectory } from '../programs.ts';

const flags = spawnSync('pkg-config', ['--cflags', '--libs', 'umockdev-1.0'], { encoding: 'utf8' });

export const needsUmockdev = {
  skip: (flags.status !== 0 || process.arch !== 'x64') && "requires x86-64, gcc and umockdev's headers",
};

function compileSource(t, name, options) {
  const output = createTemporaryDirectory(t)(name);
  execFileSync('gcc', ['-o', output, join(projectDirectory, `test/support/usb/${name}.c`), ...options]);
  return output;
}

/** A child process started with its `env` finds the bridge, whose UART is the given terminal. */
export async function startCp2105(t, terminal, ...faults) {
  const bridge = spawnProgram(t, compileSource(t, 'cp2105', flags.stdout.trim().split(/\s+/)), [terminal, ...faults]);
  const [, directory] = await bridge.waitForOutput(/^(\/.*)\n/);
  t.after(() => {
    bridge.child.stdin.end();
    return bridge.exited;
  });
  const preloaded = `${compileSource(t, 'through-libc', ['-shared', '-fPIC'])}:libumockdev-preload.so.0`;
  return Object.assign(bridge, { directory, env: { ...process.env, UMOCKDEV_DIR: directory, LD_PRELOAD: preloaded } });
}
