import packageFile from '../../package.json' with { type: 'json' };
import { ScampError } from '../../tree/base/errors.ts';
import { Bench, type BenchOptions } from './bench.ts';
import { Checks, AssertionFailure } from '../../devices/regression/checks.ts';
import { type GuardOptions, acquireBench } from './guard.ts';
import type { Report, Result } from './report.ts';
import { createSuiteTests } from './select-suites.ts';
import { isTapFile, runTapFile } from './tap-file.ts';
import { Skipped, type Test } from '../../devices/regression/test.ts';
import { createSequenceTest } from './user-tests.ts';

const IDENTITY = { version: 'FpgaVersion', gitHash: 'GitHash', deviceDna: 'DeviceDna', build: 'BuildStamp' };

export interface RegressionOptions extends BenchOptions, GuardOptions {
  /** Names of the suites to run. The default is every suite of the bench. */
  readonly suites?: readonly string[];
  readonly files: readonly string[];
  /** Case-insensitive substring filter on test names. */
  readonly only?: string;
  readonly repeat: number;
  readonly signal: AbortSignal;
  readonly onStart: (report: Report) => void;
  readonly onResult: (result: Result) => void;
}

async function readProperties(bench: Bench): Promise<Report['properties']> {
  const properties: Report['properties'] = {
    scamp: packageFile.version,
    date: new Date().toISOString(),
    seed: String(bench.seed),
    emulated: String(bench.boards.some(({ emulated }) => emulated)),
    simulated: String(bench.isSimulated),
    ...(bench.scale.speed < 1 && { speed: String(bench.scale.speed) }),
    ...(bench.options.replay && { replayOf: bench.options.replay }),
  };
  for (const { node, link, isUnresponsive } of bench.boards) {
    properties[`${node.name}.link`] = link;
    const version = isUnresponsive ? undefined : node.find('**.AxiVersion').at(0);
    for (const [key, name] of Object.entries(IDENTITY)) {
      const [reading] = await node.readAll(bench.absent.filterPresentNodes([version?.child(name) ?? []].flat()));
      if (reading && !reading.error) properties[`${node.name}.${key}`] = reading.display;
    }
  }
  return properties;
}

function createFailureFields(error: unknown, { log }: Bench): Partial<Result> {
  const lastOperations = log.recent.map((entry) =>
    entry.op === 'sleep'
      ? `sleep ${entry.seconds} s`
      : [entry.board, entry.op, entry.addr, entry.data?.slice(0, 4).join(' '), `(${entry.at})`, entry.error?.reason]
          .filter(Boolean)
          .join(' '),
  );
  const path = error instanceof ScampError ? error.path : undefined;
  const { expected, seen } = error instanceof AssertionFailure ? error : ({} as Partial<AssertionFailure>);
  return {
    outcome: 'failed',
    message: error instanceof ScampError ? error.message : String(error),
    path,
    expected,
    seen,
    lastOperations,
  };
}

function getSkipReason(test: Test, bench: Bench): string | undefined {
  const { skip, needs = [], nodes = [], losesHome, board, durationMs } = test;
  const absentReason = bench.absent.getSkipReason(board ? [board, ...nodes] : nodes);
  if (absentReason) return absentReason;
  const requiredBoards = bench.boards.filter(({ node }) => node === board || needs.includes('events'));
  const unresponsiveBoard = requiredBoards.find(({ isUnresponsive }) => isUnresponsive);
  if (unresponsiveBoard) return `${unresponsiveBoard.node.name} does not respond`;
  return (
    skip ||
    [...needs, ...(losesHome ? ['destructive' as const] : [])]
      .map((requirement) => bench.findMissingRequirement(requirement))
      .find(Boolean) ||
    (durationMs === undefined ? undefined : bench.scale.getSkipReason(durationMs))
  );
}

async function runTestOnce(test: Test, bench: Bench, signal: AbortSignal): Promise<Result> {
  const check = new Checks(bench, signal);
  const startMs = performance.now();
  bench.log.recent = [];
  bench.log.isMuted = test.needs?.includes('events') ?? false;
  const outcomeFields = await test.run(check).then(
    (): Partial<Result> => ({}),
    (error): Partial<Result> => {
      const skipReason = error instanceof Skipped ? error.message : bench.absent.getSkipReasonForError(error);
      return skipReason ? { outcome: 'skipped', message: skipReason } : createFailureFields(error, bench);
    },
  );
  bench.log.isMuted = false;
  // Emulated boards never yield to the event loop, so SIGINT would not be handled.
  await bench.root.tree.clock.hold(new Promise(setImmediate));
  signal.throwIfAborted();
  return {
    name: test.name,
    outcome: 'passed',
    measurements: check.measurements,
    seconds: (performance.now() - startMs) / 1000,
    ...outcomeFields,
  };
}

async function repeatTest(repeatCount: number, run: () => Promise<Result>): Promise<Result> {
  let reportedResult: Result | undefined;
  let failureCount = 0;
  let seconds = 0;
  for (let iteration = 0; iteration < repeatCount; iteration++) {
    const result = await run();
    if (failureCount === 0) reportedResult = result;
    if (result.outcome === 'failed') failureCount++;
    seconds += result.seconds;
  }
  return {
    ...reportedResult!,
    seconds,
    flaky:
      failureCount > 0 && failureCount < repeatCount ? `failed ${failureCount} of ${repeatCount} times` : undefined,
  };
}

async function runOnBench(
  bench: Bench,
  options: RegressionOptions,
  report: Report,
  addResult: (result: Result) => void,
): Promise<void> {
  const { suites, files, only = '', signal } = options;
  const allTests = await createSuiteTests(bench, suites);
  for (const file of files) if (!isTapFile(file)) allTests.push(await createSequenceTest(bench, file));
  const tests = allTests.filter(({ name }) => name.toLowerCase().includes(only.toLowerCase()));
  await acquireBench(bench, options);
  try {
    Object.assign(report.properties, await readProperties(bench));
    options.onStart(report);
    await bench.stimulus.open?.();
    for (const test of tests) {
      const reason = getSkipReason(test, bench);
      if (!reason && test.losesHome) report.properties.needsHoming = 'true';
      if (reason) addResult({ name: test.name, outcome: 'skipped', message: reason, measurements: [], seconds: 0 });
      else addResult(await repeatTest(options.repeat, () => runTestOnce(test, bench, signal)));
    }
  } finally {
    await bench.release().catch((error) =>
      addResult({
        name: 'The configuration is restored',
        outcome: 'failed',
        measurements: [],
        seconds: 0,
        ...createFailureFields(error, bench),
      }),
    );
  }
}

/** Updates `report` after each test, so that an interrupted run has partial results. */
export async function runRegression(options: RegressionOptions, report: Report): Promise<void> {
  const addResult = (result: Result): void => {
    report.results.push(result);
    options.onResult(result);
  };
  const bench = await Bench.open(options);
  await runOnBench(bench, options, report, addResult).finally(() => bench.close());
  const { target, destructive, signal } = options;
  for (const file of options.files.filter(isTapFile)) {
    signal.throwIfAborted();
    addResult(await repeatTest(options.repeat, () => runTapFile(file, { target, destructive }, signal)));
  }
}
