import t from 'tap';
import { isTapFile, runTapFile } from '../../../tools/hil/tap-file.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const runSource = (t, source, options = { target: {} }) =>
  runTapFile(createTemporaryDirectory(t)('a.test.mjs', source), options, new AbortController().signal);

t.test('a tap file is recognized by its extension', async (t) => {
  t.strictSame(['a.test.js', 'a.TAP.mjs', 'a.js', 'a.test.yml'].map(isTapFile), [true, true, false, false]);
});

for (const [output, status, outcome] of [
  ['ok 1\nok 2 # SKIP', 0, 'passed'],
  ['ok 1\nnot ok 2', 0, 'failed'],
  ['ok 1', 3, 'failed'],
  ['ok 1 # skip', 0, 'skipped'],
]) {
  t.test(`${JSON.stringify(output)} with exit status ${status} is ${outcome}`, async (t) => {
    const result = await runSource(t, `console.log(${JSON.stringify(output)}); process.exitCode = ${status};`);
    t.hasStrict(result, { name: 'a.test.mjs', outcome, output: `${output}\n` });
  });
}

t.test('the child receives the bench options, without the trace', async (t) => {
  const { output } = await runSource(t, 'console.log(process.env.SCAMP_BENCH)', {
    target: { sim: true, trace: 'a' },
    destructive: true,
  });
  t.strictSame(JSON.parse(output), { target: { sim: true }, destructive: true });
});
