// Resolves suite names to tests. A suite is generic, or is declared by the definition of a board.
import type { SuiteDefinition } from '../../devices/regression/suite.ts';
import type { Test } from '../../devices/regression/test.ts';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import type { Registry } from '../../tree/registry/registry.ts';
import { getRegistry } from '../api/registry.ts';
import type { Bench } from './bench.ts';
import { createBoardSuite } from './suites/boards.ts';
import { createLinkSuite } from './suites/links.ts';
import { createRegisterSuite } from './suites/registers.ts';
import { createRunSuite } from './suites/runs.ts';

/** Suites that apply to any board, since they derive their tests from the register maps and run control. */
const GENERIC_SUITES = new Map<string, (bench: Bench) => Test[]>([
  ['boards', createBoardSuite],
  ['registers', createRegisterSuite],
  ['links', createLinkSuite],
  ['runs', createRunSuite],
]);

function listDefaultSuiteNames({ boards }: Bench): string[] {
  const boardSuites = boards.flatMap(({ suites }) => [...suites]);
  const listSuiteNames = (predicate: (suite: SuiteDefinition) => unknown): string[] =>
    boardSuites.filter(([, suite]) => predicate(suite)).map(([name]) => name);
  const beforeRuns = listSuiteNames(({ usesRuns }) => !usesRuns);
  const afterRuns = listSuiteNames(({ usesRuns }) => usesRuns);
  return [...new Set(['boards', 'registers', 'links', ...beforeRuns, 'runs', ...afterRuns])];
}

/** Throws if the suite name is unknown. Any registered board's suite is valid, so one command works on several benches. */
async function checkSuiteName(name: string, benchSuiteNames: readonly string[], registry: Registry): Promise<void> {
  if (benchSuiteNames.includes(name)) return;
  const definitions = await Promise.all(registry.boards.listEntries().map((entry) => entry.load()));
  const names = [
    ...new Set([
      ...benchSuiteNames,
      ...registry.suites.listNames(),
      ...definitions.flatMap(({ suites = {} }) => Object.keys(suites)),
    ]),
  ];
  if (!names.includes(name)) throw new InputError(`Unknown suite ${quoteString(name)}. ${suggestName(name, names)}`);
}

/** Returns the tests of the suites in `names`, in that order. The default is every suite of the bench. */
export async function createSuiteTests(bench: Bench, names?: readonly string[]): Promise<Test[]> {
  const defaultNames = listDefaultSuiteNames(bench);
  const tests: Test[] = [];
  for (const name of names ?? defaultNames) {
    await checkSuiteName(name, defaultNames, getRegistry(bench.root));
    tests.push(...(GENERIC_SUITES.get(name)?.(bench) ?? []));
    for (const { node, suites } of bench.boards) {
      const createTests = await suites.get(name)?.load();
      tests.push(...(createTests?.(node, bench) ?? []).map((test) => ({ board: node, ...test })));
    }
  }
  return tests;
}
