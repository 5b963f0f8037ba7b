import t from 'tap';
import { parse } from 'yaml';
import { type Result, formatJunit, formatResultLine, formatTapPoint, hasPassed } from '../../../tools/hil/report.ts';

const createResult = (outcome: Result['outcome'], fields: Partial<Result> = {}): Result => ({
  name: 'a',
  outcome,
  measurements: [],
  seconds: 0,
  ...fields,
});
const createReport = (outcomes: Result['outcome'][], properties = {}) => ({
  properties,
  results: outcomes.map((outcome) => createResult(outcome)),
});

t.test('a report passes only with a passed test and no failed test', async (t) => {
  t.equal(hasPassed(createReport(['passed', 'skipped'])), true);
  t.equal(hasPassed(createReport(['passed', 'failed'])), false);
  t.equal(hasPassed(createReport(['skipped'])), false);
});

t.test('the result line counts each outcome', async (t) => {
  t.equal(formatResultLine(createReport(['passed', 'passed', 'failed'])), 'FAIL: 2 passed, 1 failed, 0 skipped.');
  t.equal(formatResultLine(createReport(['skipped'])), 'FAIL: 0 passed, 0 failed, 1 skipped. No test was executed.');
});

t.test('the result line marks emulated and simulated boards', async (t) => {
  t.match(formatResultLine(createReport(['passed'], { emulated: 'true' })), /^PASS.*EMULATED/);
  t.match(formatResultLine(createReport(['passed'], { simulated: 'true' })), /^PASS.*SIMULATED/);
});

t.test('a test name cannot inject a TAP directive or line', async (t) => {
  t.equal(formatTapPoint(createResult('passed', { name: 'a # SKIP' }), 3, '1'), 'ok 3 - a \\# SKIP');
  t.notMatch(formatTapPoint(createResult('passed', { name: 'a\nok 4' }), 3, '1'), /\n/);
});

t.test('a skipped point has its reason', async (t) => {
  t.equal(formatTapPoint(createResult('skipped', { message: 'no XPM' }), 1, '1'), 'ok 1 - a # SKIP no XPM');
});

t.test('a failed point has YAML diagnostics with the seed', async (t) => {
  const details = { message: 'mismatch', path: 'A.B', expected: '1', seen: '0', lastOperations: ['read 0x4'] };
  const [point, ...yamlLines] = formatTapPoint(createResult('failed', details), 2, '7').split('\n');
  t.equal(point, 'not ok 2 - a');
  t.strictSame(parse(yamlLines.slice(1, -1).join('\n')), { ...details, seed: 7 });
});

t.test("a tap file's output is an indented subtest", async (t) => {
  const result = createResult('passed', { output: 'TAP version 13\nok 1 - b\n1..1\n' });
  t.equal(formatTapPoint(result, 1, '1'), '# Subtest: a\n    ok 1 - b\n    1..1\nok 1 - a');
});

t.test('the JUnit suite counts tests, failures and skips', async (t) => {
  t.match(formatJunit(createReport(['passed', 'failed', 'skipped', 'skipped'])), 'tests="4" failures="1" skipped="2"');
});

t.test('the JUnit name marks only a simulated bench', async (t) => {
  t.match(formatJunit(createReport(['passed'], { simulated: 'true' })), /name="scamp hil \(SIMULATED\)"/);
  t.match(formatJunit(createReport(['passed'], { simulated: 'false' })), /name="scamp hil"/);
});
