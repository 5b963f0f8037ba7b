import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { checkXtc2File } from '../../../../devices/daq/recorder/xtc2-checker.ts';
import { repairRun } from '../../../../devices/daq/repair/repair-run.ts';
import { BLOCK, RUN_END, RUN_START, readDatagrams, readL1Accepts } from '../recorder/streams.ts';
import { getUnfinishedPath, readFiles, undoRename, writeRun, zeroTail } from './killed-runs.ts';

/** Most sector boundaries in its events are inside the values. */
const WIDE_BLOCK = {
  ...BLOCK,
  fields: Array.from({ length: 100 }, (_, index) => ({ ...BLOCK.fields[0], name: `v${index}` })),
};
const TWO_CHUNKS = [...RUN_START, 200, 'Disable', 'Enable'];
const CHUNK_OPTIONS = [{ chunkBytes: 12_000 }];

t.test(
  'after zeros from any sector boundary in the events, each value is correct or its event is marked',
  async (t) => {
    const { name, writers, chunks } = await writeRun(t, [[...RUN_START, 8]], [{ events: [WIDE_BLOCK] }]);
    const path = getUnfinishedPath(chunks[0]);
    const bytes = readFileSync(path);
    const events = readL1Accepts(path);
    const eventBytes = events[1].offset - events[0].offset;
    const firstBoundary = Math.floor(events[0].offset / 512) * 512;
    for (let boundary = firstBoundary; boundary < bytes.length; boundary += 512) {
      const recordEnd = events.find(({ offset }) => offset > boundary)?.offset ?? bytes.length;
      for (const size of [bytes.length, recordEnd]) {
        writeFileSync(path, bytes.subarray(0, size));
        zeroTail(path, boundary);
        await repairRun(name);
        const repaired = readL1Accepts(chunks[0]);
        const intact = events.filter(({ offset }) => offset + eventBytes <= boundary);
        t.strictSame(
          repaired.filter(({ damage }) => damage === 0),
          intact,
          `zeros from ${boundary} to ${size}`,
        );
        t.strictSame(checkXtc2File(chunks[0]).faults, []);
        for (const file of [chunks[0], writers[0].smalldata]) rmSync(file);
      }
    }
  },
);

t.test('a last BeginStep that ends in zeros gets unknown motor positions', async (t) => {
  const motors = Array.from({ length: 70 }, (_, index) => `motor${index}`);
  const { name, chunks } = await writeRun(t, [RUN_START.slice(0, 3), RUN_START], [{ motors }]);
  const path = getUnfinishedPath(chunks[0]);
  zeroTail(path, Math.floor((readFileSync(path).length - 1) / 512) * 512);
  await repairRun(name);
  t.strictSame(readDatagrams(chunks[0])[2].values.scan.map(Number), [...motors.map(() => NaN), 1]);
});

for (const [state, prepareFiles] of Object.entries({
  'before the next chunk is created': ([first, second]) => {
    undoRename(first);
    rmSync(getUnfinishedPath(second));
  },
  'before the previous chunk is renamed': ([first]) => undoRename(first),
  'before the next chunk has data': () => {},
})) {
  t.test(`a kill ${state} gives two finished chunks`, async (t) => {
    const { name, writers } = await writeRun(t, [TWO_CHUNKS], CHUNK_OPTIONS);
    const [{ chunks, smalldata }] = writers;
    prepareFiles(chunks);
    await repairRun(name);
    t.strictSame(
      [...chunks, smalldata].map(checkXtc2File),
      [200, 0, 200].map((eventCount) => ({ eventCount, faults: [] })),
    );
    t.strictSame(
      readDatagrams(chunks[1]).map(({ service }) => service),
      RUN_END,
    );
  });
}

t.test('an empty chunk whose link was lost is removed', async (t) => {
  const { name, chunks } = await writeRun(t, [TWO_CHUNKS], CHUNK_OPTIONS);
  truncateSync(chunks[0], readDatagrams(chunks[0]).at(-1).offset);
  undoRename(chunks[0]);
  await repairRun(name);
  t.strictSame(
    Object.keys(readFiles(name.directory)).filter((file) => file.includes('c001')),
    [],
  );
  t.strictSame(checkXtc2File(chunks[0]), { eventCount: 200, faults: [] });
});

for (const [state, prepareFiles] of Object.entries({
  'before the first rename': ({ chunks, smalldata }) => [chunks[1], smalldata].forEach(undoRename),
  'between the renames': ({ smalldata }) => undoRename(smalldata),
  'before the journal is removed': ({ smalldata }) =>
    writeFileSync(smalldata.replace('smd.xtc2', 'journal.inprogress'), ''),
})) {
  t.test(`a kill after EndRun, ${state}, gives the recorder's files`, async (t) => {
    const { name, writers } = await writeRun(t, [[...TWO_CHUNKS, 5, ...RUN_END]], CHUNK_OPTIONS);
    const expected = readFiles(name.directory);
    prepareFiles(writers[0]);
    t.equal((await repairRun(name)).status, 'repaired');
    t.strictSame(readFiles(name.directory), expected);
    t.equal((await repairRun(name)).status, 'finished');
  });
}
