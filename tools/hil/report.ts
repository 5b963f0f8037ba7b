import { create } from 'xmlbuilder2';
import { stringify } from 'yaml';
import { escapeControlCharacters, escapeXmlText } from '../../tree/base/text.ts';
import { type Origin, appendOrigin, getOrigin } from '../../tree/model/boards.ts';
import type { Measurement } from '../../tree/sequence/action.ts';

export interface Result {
  readonly name: string;
  readonly outcome: 'passed' | 'failed' | 'skipped';
  /** The failure or skip reason. */
  readonly message?: string;
  readonly path?: string;
  readonly expected?: string;
  readonly seen?: string;
  readonly lastOperations?: readonly string[];
  /** The failure count of a test that passed in some iterations and failed in others. */
  readonly flaky?: string;
  readonly measurements: readonly Measurement[];
  /** The standard output of a tap file. */
  readonly output?: string;
  readonly seconds: number;
}

export interface Report {
  /** Bench properties such as `Encoder.gitHash`. */
  readonly properties: Record<string, string>;
  readonly results: Result[];
}

const countResults = ({ results }: Report, outcome: Result['outcome']): number =>
  results.filter((result) => result.outcome === outcome).length;

/** Returns true if at least one test was executed and none failed. */
export const hasPassed = (report: Report): boolean =>
  countResults(report, 'failed') === 0 && countResults(report, 'passed') > 0;

const getReportOrigin = ({ properties }: Report): Origin =>
  getOrigin([{ emulated: properties.emulated === 'true', simulated: properties.simulated === 'true' }]);

export function formatResultLine(report: Report): string {
  const counts = (['passed', 'failed', 'skipped'] as const)
    .map((outcome) => `${countResults(report, outcome)} ${outcome}`)
    .join(', ');
  const emptyNote =
    countResults(report, 'passed') + countResults(report, 'failed') === 0 ? ' No test was executed.' : '';
  return `${appendOrigin(hasPassed(report) ? 'PASS' : 'FAIL', getReportOrigin(report))}: ${counts}.${emptyNote}`;
}

const indentText = (text: string, indent: string): string =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => indent + escapeControlCharacters(line))
    .join('\n');

function formatDetails(
  { outcome, message, path, expected, seen, lastOperations, flaky, measurements }: Result,
  seed: string,
): string {
  const failure = outcome === 'failed' && { message, path, expected, seen, flaky, seed: Number(seed), lastOperations };
  if (!failure && measurements.length === 0) return '';
  return stringify(
    { ...failure, measurements: measurements.length > 0 ? measurements : undefined },
    { lineWidth: 0, aliasDuplicateObjects: false },
  );
}

export function formatTapPoint(result: Result, number: number, seed: string): string {
  const escapeTapText = (text: string): string => escapeControlCharacters(text).replace(/[\\#]/g, '\\$&');
  const { name, outcome, message, output } = result;
  const details = formatDetails(result, seed);
  return [
    output && `# Subtest: ${escapeTapText(name)}\n${indentText(output.replace(/^TAP version.*\n/, ''), '    ')}`,
    `${outcome === 'failed' ? 'not ok' : 'ok'} ${number} - ${escapeTapText(name)}${outcome === 'skipped' ? ` # SKIP ${escapeTapText(message!)}` : ''}`,
    details && indentText(`---\n${details}...`, '  '),
  ]
    .filter(Boolean)
    .join('\n');
}

export function formatJunit(report: Report): string {
  const escapeLines = (text: string): string => text.trimEnd().split('\n').map(escapeXmlText).join('\n');
  const createProperty = (name: string, value: unknown): object => ({
    '@name': escapeXmlText(name),
    '@value': escapeXmlText(String(value)),
  });
  const testcase = report.results.map((result) => {
    const { name, outcome, message = '', measurements, seconds, output } = result;
    return {
      '@name': escapeXmlText(name),
      '@classname': 'scamp.hil',
      '@time': seconds.toFixed(3),
      ...(measurements.length > 0 && {
        properties: {
          property: measurements.map((measurement) =>
            createProperty(measurement.name, `${String(measurement.value)} ${measurement.units ?? ''}`.trim()),
          ),
        },
      }),
      ...(outcome === 'skipped' && { skipped: { '@message': escapeXmlText(message) } }),
      ...(outcome === 'failed' && {
        failure: {
          '@message': escapeXmlText(message),
          '#': escapeLines(formatDetails(result, report.properties.seed)),
        },
      }),
      ...(output && { 'system-out': escapeLines(output) }),
    };
  });
  const testsuite = {
    '@name': report.properties.simulated === 'true' ? 'scamp hil (SIMULATED)' : 'scamp hil',
    '@tests': testcase.length,
    '@failures': countResults(report, 'failed'),
    '@skipped': countResults(report, 'skipped'),
    properties: { property: Object.entries(report.properties).map(([name, value]) => createProperty(name, value)) },
    testcase,
  };
  return `${create({ encoding: 'UTF-8' }, { testsuites: { testsuite } }).end({ prettyPrint: true })}\n`;
}
