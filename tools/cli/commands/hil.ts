import { type Command, Option } from 'commander';
import { ExpectationError, InputError } from '../../../tree/base/errors.ts';
import { assertFileDoesNotExist, writeFileAtomic } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { RegressionOptions } from '../../hil/regression.ts';
import type { Report } from '../../hil/report.ts';
import { promptYesNo } from '../confirm.ts';
import { printDiagnostic, print, printJson, formatTable } from '../output.ts';
import { createIntegerParser } from '../program.ts';
import { runInterruptibleOperation } from '../shutdown.ts';
import { type Target, toOpenOptions, addTargetOptions } from '../target.ts';

interface Options extends Target, Pick<RegressionOptions, 'destructive' | 'fresh' | 'replay' | 'only' | 'repeat'> {
  readonly suite?: RegressionOptions['suites'];
  readonly junit?: string;
  readonly restore?: boolean;
  readonly discard?: boolean;
  readonly compare?: boolean;
}

async function printComparison(files: readonly string[], { json }: Options): Promise<void> {
  if (files.length !== 2)
    throw new InputError(`--compare requires two JUnit reports, the older one first; received ${files.length}.`);
  const { compareReports, isRegression } = await import('../../hil/compare.ts');
  const changes = compareReports(files[0], files[1]);
  if (json) printJson(changes);
  else print(formatTable(changes.map(({ name, before, after }) => [name, before, '->', after])) || 'No differences.');
  if (changes.some(isRegression))
    throw new ExpectationError('The newer report has a test that no longer passes, or a new failure.');
}

function createRecoveryHandler({ restore, discard }: Options): RegressionOptions['onRecoveryFile'] {
  if (restore || discard) return async () => restore === true;
  if (!process.stdin.isTTY) return undefined;
  return (file) => promptYesNo(`A regression was killed before it could restore this bench. Restore ${file} first?`);
}

async function runHil(files: string[], options: Options, signal: AbortSignal): Promise<void> {
  const { junit, json, overwrite, suite = files.length > 0 ? [] : undefined } = options;
  if (junit && !overwrite) assertFileDoesNotExist(junit);
  const [{ runRegression }, { hasPassed, formatJunit, formatTapPoint, formatResultLine }] = await Promise.all([
    import('../../hil/regression.ts'),
    import('../../hil/report.ts'),
  ]);
  const report: Report = { properties: {}, results: [] };
  const printTap = (text: string): void => (json ? undefined : print(text));
  const formatPropertyComments = (): string[] =>
    Object.entries(report.properties).map(([name, value]) => escapeControlCharacters(`# ${name}: ${value}`));
  try {
    await runRegression(
      {
        ...options,
        target: toOpenOptions(options),
        suites: suite,
        files,
        signal,
        onRecoveryFile: createRecoveryHandler(options),
        onStart: () => printTap(['TAP version 14', ...formatPropertyComments()].join('\n')),
        onResult: (result) => printTap(formatTapPoint(result, report.results.length, report.properties.seed)),
      },
      report,
    );
  } catch (error) {
    if (report.results.length > 0) printTap('Bail out! The run did not finish.');
    throw error;
  } finally {
    if (report.properties.needsHoming)
      printDiagnostic('The encoder needs homing: a test invalidated the home position.');
  }
  if (report.properties.needsHoming) printTap('# The encoder needs homing.');
  printTap(`1..${report.results.length}`);
  if (json) printJson({ passed: hasPassed(report), ...report });
  if (junit) writeFileAtomic(junit, formatJunit(report), { overwrite });
  if (!hasPassed(report)) throw new ExpectationError(formatResultLine(report));
  printDiagnostic(formatResultLine(report));
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Run the hardware-in-the-loop regression, and print TAP')
    .argument('[file...]', 'custom tests, instead of the built-in suites: sequences, and tap files named *.test.js')
    .option(
      '--suite <name...>',
      'suites to run: boards, registers, links, runs, or a board-specific suite, such as counter and back-pressure',
    )
    .option('--only <text>', 'run only tests whose name contains this text')
    .option('--destructive', 'also run tests that lose the home position or reset a link')
    .option('--fresh', 'the boards have just been programmed: check the reset values of settings too')
    .option('--repeat <n>', 'repetitions of each test, to detect flaky hardware', createIntegerParser(1, 100_000), 1)
    .option('--junit <file>', 'also write a JUnit report')
    .option('--replay <file>', 'run against the --trace of a previous run, with no boards')
    .option('--restore', 'first load the configuration that a killed run saved')
    .addOption(new Option('--discard', 'delete the configuration that a killed run saved').conflicts('restore'))
    .option('--compare', 'list the differences between two JUnit reports')
    .action((files: string[], options: Options) =>
      options.compare
        ? printComparison(files, options)
        : runInterruptibleOperation((signal) => runHil(files, options, signal)),
    );
}
