// The output and exit status of record, for results of a mock RunControl.Submit.
import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { Interrupted } from '../../../../tools/cli/shutdown.ts';
import { runCommand } from '../../../support/in-process-cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const outputDirectory = createTemporaryDirectory(t)();
const root = await open({ sim: true });
t.after(() => root.close());
await root.Recorder.setAll({ Folder: outputDirectory, Events: 2 });
await root.Recorder.Record.exec();
const SUMMARY = JSON.parse(await root.Recorder.Summary.get());

/** Runs record with a recording that rejects with `error`, and whose stored summary has `overrides`. */
function runRecord(t, { options = '', error, overrides }) {
  let summary;
  t.capture(Object.getPrototypeOf(root.RunControl.Submit), 'exec', async (submission) => {
    summary = JSON.stringify({ ...SUMMARY, requestId: JSON.parse(submission).id, ...overrides });
    return error ? Promise.reject(error) : summary;
  });
  const prototype = Object.getPrototypeOf(root);
  const { readAll } = prototype;
  t.capture(prototype, 'readAll', async function (paths) {
    return paths?.[0] === 'Recorder.Summary' ? [{ value: summary }] : readAll.call(this, paths);
  });
  return runCommand(`record --sim --out ${outputDirectory}${options}`);
}

for (const [options, expected] of [
  ['', 0],
  [' --events 5', 130],
  [' --seconds 5', 130],
]) {
  t.test(`an interrupted "record${options}" prints its summary, and exits with status ${expected}`, async (t) => {
    const { status, stdout } = await runRecord(t, { options, error: new Interrupted() });
    t.equal(status, expected);
    t.match(stdout, /^Events +2 in /m);
  });
}

for (const overrides of [{ requestId: 'other' }, { events: 0 }]) {
  t.test(`a summary with ${JSON.stringify(overrides)} is not printed`, async (t) => {
    t.equal((await runRecord(t, { error: new Interrupted(), overrides })).stdout, '');
  });
}

t.test('incomplete events have a row, and a run with no positions has no plot', async (t) => {
  const { status, stdout } = await runRecord(t, { overrides: { incompleteEvents: 1, positions: [] } });
  t.equal(status, 0);
  t.match(stdout, /^Incomplete +1 events are missing a source$/m);
  t.notMatch(stdout, /Position in counts/);
});
