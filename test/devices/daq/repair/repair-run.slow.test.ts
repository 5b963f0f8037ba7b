import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import t from 'tap';
import { checkXtc2File } from '../../../../devices/daq/recorder/xtc2-checker.ts';
import { repairRun } from '../../../../devices/daq/repair/repair-run.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { SEED, createRandomIntegers } from '../../../support/seeded.ts';
import { RUN_END, RUN_START, createWriter, readDatagrams, readL1Accepts } from '../recorder/streams.ts';
import { getUnfinishedPath, undoRename } from './killed-runs.ts';

const getRunName = (writer) => ({ directory: dirname(writer.chunks[0]), experiment: 'test', run: 1 });

t.test('a stream that is truncated at 100 seeded offsets keeps its complete events', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  await writeEvents(200);
  await writeTransitions(RUN_END);
  await writer.close();
  const paths = [writer.chunks[0], writer.smalldata];
  const [data, index] = paths.map((path) => readFileSync(path));
  const datagrams = readDatagrams(paths[0]);
  const getRandomInteger = createRandomIntegers(SEED);
  const repairTruncated = (size) => {
    for (const path of paths) undoRename(path);
    writeFileSync(getUnfinishedPath(paths[0]), data.subarray(0, size));
    writeFileSync(getUnfinishedPath(paths[1]), index.subarray(0, getRandomInteger(index.length)));
    return repairRun(getRunName(writer));
  };
  for (let trial = 0; trial < 100; trial++) {
    const size = getRandomInteger(data.length);
    await repairTruncated(size);
    const eventCount = datagrams.filter(
      ({ service }, row) => service === 'L1Accept' && datagrams[row + 1].offset <= size,
    ).length;
    const expected = { eventCount, faults: [] };
    t.strictSame(paths.map(checkXtc2File), [expected, expected], `at offset ${size}`);
  }
  await repairTruncated(data.length);
  t.ok(readFileSync(paths[1]).equals(index), "the rebuilt smalldata equals the recorder's");
});

t.test('the journal selects the marked events, and an open file is refused', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  writer.recordPendingDamage({
    firstUnverifiedIndex: 2,
    spans: [{ firstIndex: 0, count: 1 }],
    damage: DAMAGE.OutOfSynch,
  });
  await writeEvents(4);
  await t.rejects(repairRun(getRunName(writer)), /open for writing in pid/);
  await writer.close();
  await repairRun(getRunName(writer), { dryRun: true });
  t.equal(existsSync(writer.chunks[0]), false);
  await repairRun(getRunName(writer));
  const damage = readL1Accepts(writer.chunks[0]).map((event) => event.damage);
  t.strictSame(damage, [DAMAGE.OutOfSynch, 0, DAMAGE.Unverified, DAMAGE.Unverified]);
  t.match(checkXtc2File(writer.chunks[0]).faults, [/^Damaged datagrams: 1,/]);
});
