import t from 'tap';
import { assertSameRunEnd, assertSameRunStart } from '../../../../devices/daq/export/same-run.ts';
import { openCursor, readToEnd, writeStream } from './runs.ts';

async function compareStreams(t, options) {
  const cursors = [await writeStream(t), await writeStream(t, { stream: 1, ...options })].map((chunks) =>
    openCursor(t, chunks),
  );
  assertSameRunStart(cursors);
  cursors.forEach(readToEnd);
  assertSameRunEnd(cursors);
}

t.test('streams with equal transitions are accepted', (t) => t.resolves(compareStreams(t, { times: [105] })));

for (const [options, message] of [
  [{ run: 2 }, /the run differs \(test run 1 and test run 2\)/],
  [{ stream: 0 }, /both are stream 0/],
  [{ transitionTimes: { Configure: 0, BeginRun: 1 } }, /BeginRun differs/],
  [{ transitionTimes: { BeginStep: 4 } }, /step 1 differs/],
  [{ transitionTimes: { EndRun: 300_000 } }, /EndRun differs/],
])
  t.test(`${JSON.stringify(options)} is another run`, (t) => t.rejects(compareStreams(t, options), message));
