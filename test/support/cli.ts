import { execFile } from 'node:child_process';
import { withoutTestLoader, scampProgram } from './paths.ts';

/** Runs dist/scamp.js. A string `args` is split at its spaces. */
export function runScamp(args, options = {}) {
  const list = typeof args === 'string' ? args.split(' ') : args;
  return new Promise((resolve) => {
    execFile(
      ...withoutTestLoader(process.execPath, [scampProgram, ...list]),
      { maxBuffer: 1 << 28, ...options },
      (error, stdout, stderr) => resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
  });
}

export async function runScampJson(args, options) {
  const { status, stdout, stderr } = await runScamp(
    typeof args === 'string' ? `${args} --json` : [...args, '--json'],
    options,
  );
  if (status !== 0) throw new Error(`scamp exited with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
