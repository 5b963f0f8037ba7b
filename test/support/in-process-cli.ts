// Runs the command line in the test's own process, which is much faster than spawning it.
import { AsyncLocalStorage } from 'node:async_hooks';
import { runScamp } from '../../tools/cli/scamp.ts';

export interface Output {
  stdout: string;
  stderr: string;
}

/** Only writes from the captured operation are diverted, so tap's own output is unaffected. */
const captures = new AsyncLocalStorage<Output>();
for (const name of ['stdout', 'stderr'] as const) {
  const write = process[name].write.bind(process[name]);
  process[name].write = (text, ...rest) => {
    const output = captures.getStore();
    if (!output) return write(text, ...rest);
    output[name] += text;
    return true;
  };
}
// Each invocation adds a SIGHUP listener when the tests run under nohup.
process.setMaxListeners(0);

/** Appends what `operation` prints to `output`, and returns `output`. */
export async function captureOutput(operation: () => unknown, output: Output = { stdout: '', stderr: '' }) {
  await captures.run(output, operation);
  return output;
}

/** A string is split at its spaces. Pass `output` to read it before the command ends. */
export async function runCommand(args: string | string[], output?: Output) {
  const captured = await captureOutput(() => runScamp(typeof args === 'string' ? args.split(' ') : args), output);
  const status = process.exitCode ?? 0;
  process.exitCode = 0;
  return { status, ...captured };
}

export const runJsonCommand = async (args: string) => JSON.parse((await runCommand(`${args} --json`)).stdout);

export const parseJsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
