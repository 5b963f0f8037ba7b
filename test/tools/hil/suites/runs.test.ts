import t from 'tap';
import { TestRun } from '../../../../devices/daq/test-run.ts';
import { Scale } from '../../../../devices/regression/scale.ts';
import { Skipped } from '../../../../devices/regression/test.ts';
import { createRunSuite } from '../../../../tools/hil/suites/runs.ts';
import { openBench, runTest } from './benches.ts';

const EVENT_COUNT = 20;
const bench = await openBench(t);
const { root } = bench;
// A low speed selects the smallest runs.
const tests = createRunSuite({ root, scale: new Scale(0.001) });
const runRunTest = (title) => runTest(bench, tests, title);
const listValues = (measurements) => measurements.map(({ name, value }) => [name, value]);

t.test('a tree with no run control has no run tests', async (t) => {
  t.strictSame(createRunSuite({ root: root.Card }), []);
});

t.test('timestamps are compared for every pair of events', async (t) => {
  const [increment, error] = await runRunTest('Encoder: timestamps rise');
  t.strictSame([increment.value, error.value <= 2], [13, true]);
  t.strictSame(listValues(await runRunTest('Encoder: no frames are lost')), [['events', EVENT_COUNT]]);
});

t.test('dead time above 10% fails, and unknown dead time is not measured', async (t) => {
  let deadTime = 11;
  t.capture(TestRun.prototype, 'readCount', async () => deadTime);
  await t.rejects(runRunTest('stuck in dead time'), { seen: '11 %' });
  deadTime = NaN;
  t.strictSame(await runRunTest('stuck in dead time'), []);
});

t.test('the missed-trigger test is skipped only if its run fails', async (t) => {
  await t.resolves(runRunTest('no triggers are missed'));
  t.capture(root.node('RunControl.Step'), 'exec', () => Promise.reject(new Error('injected')));
  t.type(await t.rejects(runRunTest('no triggers are missed'), /the run failed for another reason/), Skipped);
});

for (const [collision, isSupported, expected] of [
  ['merge', false, /^Xpm has stock firmware$/],
  ['merge', true, /^started$/],
  ['yield', false, /^started$/],
]) {
  t.test(`if merge support is ${isSupported}, the ${collision} test reports ${expected}`, async (t) => {
    t.capture(root, 'readAll', async () => [{ node: { path: 'Xpm.Supported' }, value: isSupported }]);
    t.capture(TestRun, 'withConfiguredRun', () => Promise.reject(new Error('started')));
    await t.rejects(runRunTest(`SlowUpdate: ${collision}`), expected);
  });
}

t.test('every stream of a recording has the events of the summary', async (t) => {
  t.strictSame(
    listValues(await runRunTest('is recorded')),
    ['events', 'events in stream 000', 'events in stream 001'].map((name) => [name, EVENT_COUNT]),
  );
});

t.test('a warning or an unfinished file fails the recording test', async (t) => {
  const summary = {
    events: EVENT_COUNT,
    files: [`${t.testdir({ 'a-s000.xtc2': '' })}/a-s000.xtc2`],
    warnings: ['injected'],
  };
  t.capture(TestRun, 'withConfiguredRun', async () => {});
  t.capture(root.node('Recorder.Summary'), 'get', async () => JSON.stringify(summary));
  await t.rejects(runRunTest('is recorded'), /^injected$/);
  summary.warnings = [];
  await t.rejects(runRunTest('is recorded'), /The file is unfinished/);
});

t.test('the SlowUpdate test waits for 200 SlowUpdates, and counts no other transition', async (t) => {
  const consumers = [];
  let slowUpdateCount = 0;
  const sendTransition = (name) => consumers.forEach((consumer) => consumer.transition({ name }));
  const counter = {
    info: {},
    get: async () => '',
    async waitFor(isSatisfied) {
      for (; !isSatisfied(slowUpdateCount); slowUpdateCount++) sendTransition('SlowUpdate');
      return slowUpdateCount;
    },
  };
  const run = {
    control: { node: () => counter },
    addConsumer: async (_source, consumer) => consumers.push(consumer),
    execCommand: async (command) => sendTransition(command === 'Start' ? 'Enable' : 'Disable'),
    readCount: async (path) => (path === 'SlowUpdates' ? slowUpdateCount : 0),
  };
  t.capture(TestRun, 'withConfiguredRun', (_check, _settings, operation) => operation(run));
  t.strictSame(listValues(await runRunTest('SlowUpdate: yield')).slice(2), [
    ['SlowUpdates of Encoder', 200],
    ['SlowUpdates of Tdet', 200],
  ]);
});
