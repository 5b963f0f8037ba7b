import { appendFileSync, renameSync, rmSync, truncateSync } from 'node:fs';
import t from 'tap';
import { readTransitions } from '../../../../devices/daq/repair/stream-scan.ts';
import { RUN_START } from '../recorder/streams.ts';
import { getUnfinishedPath, scanRun, undoRename, writeRun } from './killed-runs.ts';

t.test('transitions are read from either side of a checkpoint, across chunks', async (t) => {
  const slowUpdates = Array(200).fill('SlowUpdate');
  const items = [...RUN_START, ...slowUpdates, 'Disable', 'Enable', ...slowUpdates];
  const [scan] = await scanRun((await writeRun(t, [items], [{ chunkBytes: 6000 }])).name);
  t.equal(scan.chunks.length, 2);
  for (const firstIndex of [0, 255, 256, 257, items.length]) {
    t.strictSame(
      Array.from(readTransitions(scan, firstIndex), ({ seconds }) => seconds - 1),
      [...items.keys()].slice(firstIndex),
    );
  }
});

for (const [corruptFiles, message] of [
  [([first]) => rmSync(first), /c000.xtc2 is missing/],
  [([, second]) => rmSync(getUnfinishedPath(second)), /c001.xtc2 is missing/],
  [([, second]) => renameSync(getUnfinishedPath(second), second), /has no EndRun/],
  [
    ([first]) => {
      appendFileSync(first, 'x');
      undoRename(first);
    },
    /has data after its link/,
  ],
  [
    ([first]) => {
      truncateSync(first, 0);
      undoRename(first);
    },
    /does not link to it/,
  ],
]) {
  t.test(`files that no kill leaves are refused: ${message.source}`, async (t) => {
    const { name, writers } = await writeRun(
      t,
      [[...RUN_START, 200, 'Disable', 'Enable', 1]],
      [{ chunkBytes: 12_000 }],
    );
    corruptFiles(writers[0].chunks);
    await t.rejects(scanRun(name), message);
  });
}
