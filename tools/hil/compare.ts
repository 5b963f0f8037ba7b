import { create } from 'xmlbuilder2';
import { InputError } from '../../tree/base/errors.ts';
import { readText } from '../../tree/base/files.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';

const MAX_REPORT_BYTES = 16 << 20;

interface Element {
  readonly '@name': string;
  readonly '@value': string;
  readonly properties?: { readonly property?: Element | Element[] };
  readonly testcase?: Element | Element[];
  readonly failure?: unknown;
  readonly skipped?: unknown;
}

/** Each property, outcome and measurement of a JUnit report, by name. */
function readReportEntries(file: string): Map<string, string> {
  const text = readText(file, MAX_REPORT_BYTES);
  const listProperties = (element: Element, prefix: string): [string, string][] =>
    [element.properties?.property ?? []].flat().map((child) => [prefix + child['@name'], child['@value']]);
  try {
    const suite = (create(text).toObject() as unknown as { testsuites: { testsuite: Element } }).testsuites.testsuite;
    const cases = [suite.testcase ?? []]
      .flat()
      .flatMap((child): [string, string][] => [
        [child['@name'], child.failure ? 'failed' : child.skipped ? 'skipped' : 'passed'],
        ...listProperties(child, `${child['@name']}: `),
      ]);
    return new Map([['simulated', 'false'], ...listProperties(suite, ''), ...cases]);
  } catch {
    throw new InputError(`${escapeControlCharacters(file)} is not a report of \`scamp hil --junit\`.`);
  }
}

export interface Change {
  readonly name: string;
  readonly before: string;
  readonly after: string;
}

export function compareReports(oldReportFile: string, newReportFile: string): Change[] {
  const before = readReportEntries(oldReportFile);
  const after = readReportEntries(newReportFile);
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, before: before.get(name) ?? 'absent', after: after.get(name) ?? 'absent' }))
    .filter((change) => change.before !== change.after && !['date', 'speed'].includes(change.name));
}

/** True if a test no longer passes, or newly fails. */
export const isRegression = ({ before, after }: Change): boolean => before === 'passed' || after === 'failed';
