import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, createReadStream, mkdtempDisposableSync, openSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { scampProgram } from '../support/paths.ts';

export async function measureSeconds(job) {
  const startMs = performance.now();
  await job();
  return (performance.now() - startMs) / 1000;
}

export async function measureBestTime(times, job) {
  let best = Infinity;
  for (let iteration = 0; iteration < times; iteration++) best = Math.min(best, await measureSeconds(job));
  return best;
}

export const getQuantile = (samples, fraction) =>
  samples.toSorted((a, b) => a - b)[Math.floor(fraction * (samples.length - 1))];

export const getPeakMegabytes = () => process.resourceUsage().maxRSS / 1024;

export async function runInTemporaryDirectory(job) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'scamp-bench-'));
  return await job(directory.path);
}

const MAX_OUTPUT_CHARACTERS = 50e6;
const PRINT_PEAK_MEMORY =
  "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

/** Runs a command that must succeed, with its output going to a file. `output` has its messages, and then the start of that file. */
export function timeScamp(args, cwd) {
  return runInTemporaryDirectory(async (directory) => {
    const path = join(directory, 'output');
    const file = openSync(path, 'w');
    const command = ['--import', PRINT_PEAK_MEMORY, scampProgram, ...args.split(' ')];
    const options = {
      cwd,
      env: benchEnvironment,
      stdio: ['ignore', file, 'pipe'],
      encoding: 'utf8',
      maxBuffer: Infinity,
    };
    let result;
    const time_s = await measureSeconds(() => (result = spawnSync(process.execPath, command, options)));
    closeSync(file);
    const [, messages, peakKb] = /^(.*?)(\d+)\n$/s.exec(result.stderr);
    assert.equal(result.status, 0, `${args}: ${messages}`);
    let output = messages;
    let lines = 0;
    for await (const chunk of createReadStream(path, 'latin1')) {
      if (output.length < MAX_OUTPUT_CHARACTERS) output += chunk;
      lines += chunk.split('\n').length - 1;
    }
    return { time_s, peak_mb: peakKb / 1024, output, lines };
  });
}

/** Loading certificates would add tens of milliseconds to every start of Node. */
export const benchEnvironment = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
