import t from 'tap';
import { Skipped } from '../../../devices/regression/test.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { getMessages, getNames, runSuites } from '../../support/regression.ts';

const map = device('A test board', { Period: uint(0, 'Period', { reset: 7, format: 'd' }) });
const passTest = async () => {};

/** Runs `tests` as the only suite of an emulated board. */
function runTests(tests, options = {}) {
  const suites = { own: { load: async () => () => tests } };
  return runSuites(
    { board: { type: 'a', rootName: 'A', reach: 'srp', map, suites }, sim: true, seed: 3 },
    { suites: ['own'], ...options },
  );
}

t.test('a failure has the path, both values and the bus operations of that test only', async (t) => {
  const run = (check) => check.assertNodeValue(check.root.Period, 8);
  const { results } = await runTests([
    { name: 'first', run },
    { name: 'second', run },
  ]);
  t.hasStrict(results[1], { outcome: 'failed', path: 'Period', expected: '8', seen: '7' });
  t.equal(results[1].lastOperations.length, 1);
  t.match(results[1].lastOperations[0], /^read .*Period/);
});

t.test('an unexpected exception fails only its test', async (t) => {
  const report = await runTests([
    { name: 'a', run: () => Promise.reject(new TypeError('Defect')) },
    { name: 'b', run: passTest },
  ]);
  t.strictSame(getMessages(report, 'failed'), { a: 'TypeError: Defect' });
  t.strictSame(getNames(report, 'passed'), ['b']);
});

t.test('each kind of skip has its reason', async (t) => {
  const report = await runTests([
    { name: 'declared', skip: 'not applicable', run: passTest },
    { name: 'thrown', run: () => Promise.reject(new Skipped('no lane')) },
    { name: 'requirement', needs: ['destructive', 'xpm'], run: passTest },
    { name: 'long', durationMs: 601_000, run: passTest },
    { name: 'at the limit', durationMs: 600_000, run: passTest },
  ]);
  t.strictSame(getMessages(report, 'skipped'), {
    declared: 'not applicable',
    thrown: 'no lane',
    requirement: 'the bench has no exclusive XPM',
    long: 'the estimated duration is 601 s at speed 1, and bench.maxTestSeconds is 600',
  });
});

t.test('`only` selects tests by a case-insensitive substring', async (t) => {
  const report = await runTests(
    ['Link up', 'Counter'].map((name) => ({ name, run: passTest })),
    { only: 'lINK' },
  );
  t.strictSame(getNames(report, 'passed'), ['Link up']);
});

for (const [failures, outcome, flaky] of [
  [[false, false, false], 'passed', undefined],
  [[false, true, false], 'failed', 'failed 1 of 3 times'],
  [[true, true, true], 'failed', undefined],
]) {
  t.test(`repetitions with the failures ${failures} are ${flaky ? 'flaky' : outcome}`, async (t) => {
    let runCount = 0;
    const run = async (check) => check.measure('failure', Number(failures[runCount++]), { max: 0 });
    const { results } = await runTests([{ name: 'a', run }], { repeat: failures.length });
    t.hasStrict(results, [{ outcome, flaky }]);
    t.equal(runCount, failures.length);
  });
}

t.test('needsHoming is set only if a test that loses the home position ran', async (t) => {
  const getNeedsHoming = async (fields) =>
    (await runTests([{ name: 'a', run: passTest, ...fields }])).properties.needsHoming;
  t.equal(await getNeedsHoming({ losesHome: true }), 'true');
  t.equal(await getNeedsHoming({ losesHome: true, skip: 'not applicable' }), undefined);
  t.equal(await getNeedsHoming({}), undefined);
});

t.test('the properties of a real-time bench have no speed', async (t) => {
  const { scamp: _version, date: _date, ...properties } = (await runTests([])).properties;
  t.strictSame(properties, { seed: '3', emulated: 'true', simulated: 'false', 'A.link': 'sim:' });
});

t.test('a failure to restore the configuration is a failed test', async (t) => {
  const report = await runTests([{ name: 'a', run: (check) => check.root.close() }]);
  t.strictSame(getNames(report, 'failed'), ['The configuration is restored']);
});

t.test('an abort stops the regression before the next test', async (t) => {
  const controller = new AbortController();
  const tests = [
    { name: 'a', run: async () => controller.abort(new Error('Stopped')) },
    { name: 'b', run: async () => t.fail('It ran') },
  ];
  await t.rejects(runTests(tests, { signal: controller.signal }), /Stopped/);
});

t.test('a sequence with an unknown requirement is rejected', async (t) => {
  const file = createTemporaryDirectory(t)('a.yml', 'needs: [timng]\nsteps:\n  - { expect: Period, max: 7 }');
  await t.rejects(runTests([], { files: [file] }), /timng.*timing/s);
});

t.test('a sequence that resets the position requires homing afterwards', async (t) => {
  const file = createTemporaryDirectory(t)('a.yml', 'steps:\n  - exec: App.Fmc.PositionReset');
  const { properties } = await runSuites({ board: 'encoder-kcu105', sim: true }, { suites: [], files: [file] });
  t.equal(properties.needsHoming, 'true');
});

for (const [fault, testName] of Object.entries({
  'wrong-firmware-version': 'Encoder: it has the expected firmware image and version',
  overheating: 'Card: the FPGA is not overheating',
  'pgp-link-down': 'Encoder: the board answers over its PGP link',
})) {
  t.test(`the boards suite detects ${fault}`, async (t) => {
    t.strictSame(getNames(await runSuites({ sim: true, faults: [fault] }, { suites: ['boards'] }), 'failed'), [
      testName,
    ]);
  });
}

t.test('a failure that is not an assertion has its message, and no path or values of a foreign error', async (t) => {
  const error = Object.assign(new Error('Defect'), { path: '/a', expected: 1, seen: 2 });
  const { results } = await runTests([
    { name: 'foreign', run: () => Promise.reject(error) },
    { name: 'expectation', run: () => Promise.reject(new ExpectationError('No lock.')) },
  ]);
  t.strictSame(
    results.map(({ message, path, expected, seen }) => [message, path ?? expected ?? seen]),
    [
      ['Error: Defect', undefined],
      ['No lock.', undefined],
    ],
  );
});
