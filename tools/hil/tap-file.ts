import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import type { BenchOptions } from './bench.ts';
import type { Result } from './report.ts';

export const BENCH_VARIABLE = 'SCAMP_BENCH';

export const isTapFile = (file: string): boolean => /\.(test|tap)\.[cm]?js$/i.test(file);

/** Runs `file` in a child process. Its fixture acquires the bench, so the caller must not hold the bench lock. */
export async function runTapFile(file: string, options: BenchOptions, signal: AbortSignal): Promise<Result> {
  const startMs = performance.now();
  const bench = JSON.stringify({ ...options, target: { ...options.target, trace: undefined } });
  const child = spawn(process.execPath, ['--test-reporter=tap', file], {
    env: { ...process.env, [BENCH_VARIABLE]: bench },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const interruptChild = (): boolean => child.kill('SIGINT');
  signal.addEventListener('abort', interruptChild);
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  signal.removeEventListener('abort', interruptChild);
  const points = output.match(/^(not )?ok\b.*/gm) ?? [];
  const executedPoints = points.filter((line) => !/# SKIP/i.test(line));
  const failed = status !== 0 || executedPoints.some((line) => line.startsWith('not'));
  const outcome = failed ? 'failed' : executedPoints.length > 0 ? 'passed' : 'skipped';
  const message = {
    failed: `The test process exited with status ${status}.`,
    skipped: 'it ran no test',
    passed: undefined,
  }[outcome];
  return {
    name: basename(file),
    outcome,
    message,
    output,
    measurements: [],
    seconds: (performance.now() - startMs) / 1000,
  };
}
