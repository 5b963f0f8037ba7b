import { join } from 'node:path';
import t, { type Test } from 'tap';
import { compareReports, isRegression } from '../../../tools/hil/compare.ts';
import { type Result, formatJunit } from '../../../tools/hil/report.ts';

function createJunit(results: Partial<Result>[], properties = {}): string {
  const defaults = { name: 'a', outcome: 'passed', measurements: [], seconds: 0 } as const;
  return formatJunit({ properties, results: results.map((result) => ({ ...defaults, ...result })) });
}

function compareTexts(t: Test, before: string, after: string) {
  const directory = t.testdir({ before, after });
  return compareReports(join(directory, 'before'), join(directory, 'after'));
}

t.test('the date, speed and durations are ignored', async (t) => {
  t.strictSame(
    compareTexts(t, createJunit([{}], { date: '1', speed: '0.1' }), createJunit([{ seconds: 9 }], { date: '2' })),
    [],
  );
});

t.test('a report without the simulated property counts as not simulated', async (t) => {
  t.strictSame(compareTexts(t, createJunit([{}]), createJunit([{}], { simulated: 'false' })), []);
});

t.test('outcomes are matched by test name', async (t) => {
  const after = createJunit([{ name: 'c', outcome: 'skipped' }, { outcome: 'failed' }]);
  t.strictSame(compareTexts(t, createJunit([{}, { name: 'b' }]), after), [
    { name: 'a', before: 'passed', after: 'failed' },
    { name: 'b', before: 'passed', after: 'absent' },
    { name: 'c', before: 'absent', after: 'skipped' },
  ]);
});

t.test('changed properties and measurements are listed', async (t) => {
  const [before, after] = [1, 2].map((value) =>
    createJunit([{ measurements: [{ name: 'rate', value, units: 'Hz' }] }], { gitHash: `h${value}` }),
  );
  t.strictSame(compareTexts(t, before, after), [
    { name: 'gitHash', before: 'h1', after: 'h2' },
    { name: 'a: rate', before: '1 Hz', after: '2 Hz' },
  ]);
});

t.test('a file that is not a JUnit report is rejected by name', async (t) => {
  t.throws(() => compareTexts(t, createJunit([{}]), '<html/>'), /after is not a report/);
});

for (const [before, after, expected] of [
  ['passed', 'skipped', true],
  ['absent', 'failed', true],
  ['failed', 'passed', false],
  ['1 Hz', '2 Hz', false],
] as const) {
  t.test(`isRegression is ${expected} for ${before} to ${after}`, async (t) => {
    t.equal(isRegression({ name: 'a', before, after }), expected);
  });
}
