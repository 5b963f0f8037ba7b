import { appendFileSync, cpSync, statSync, truncateSync } from 'node:fs';
import fs from 'node:fs/promises';
import { join } from 'node:path';
import t from 'tap';
import { DatWriter } from '../../../../devices/daq/recorder/dat-writer.ts';
import { repairRun } from '../../../../devices/daq/repair/repair-run.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';
import { RUN_START } from '../recorder/streams.ts';
import { getUnfinishedPath, readFiles, writeRun } from './killed-runs.ts';

const PENDING = { firstUnverifiedIndex: 2, spans: [{ firstIndex: 0, count: 1 }], damage: 4 };
const LAGGING = [...RUN_START, 200, 'Disable', 'Enable', PENDING, 4];
const LEADING = [...LAGGING, 'SlowUpdate', 'Disable', 'EndStep', 'BeginStep', 'Enable', PENDING, 3];

/** Writes a run whose repair has every kind of step. */
async function writeKilledRun(t) {
  const { name, writers } = await writeRun(t, [LAGGING, LEADING], [{ chunkBytes: 12_000 }]);
  const chunk = getUnfinishedPath(writers[0].chunks[1]);
  truncateSync(chunk, statSync(chunk).size - 1);
  const dat = await DatWriter.create(join(name.directory, 'test-r0001.dat'), 'scamp:\n');
  await dat.close(false);
  appendFileSync(getUnfinishedPath(dat.path), 'x');
  return name;
}

/** Returns the files of a run, without the saved cuts, which also hold the incomplete writes of an interrupted repair. */
const readRecording = (directory) => Object.entries(readFiles(directory)).filter(([file]) => !file.endsWith('.cut'));

t.test('a repair that is interrupted at any step is completed by the next, with the same bytes', async (t) => {
  const name = await writeKilledRun(t);
  const file = createTemporaryDirectory(t);
  const copyRun = (label) => {
    cpSync(name.directory, file(label), { recursive: true });
    return { ...name, directory: file(label) };
  };
  let stepCount = 0;
  let failingStep = 0;
  for (const operation of ['writeFile', 'appendFile', 'rename', 'truncate', 'rm']) {
    const original = fs[operation];
    replaceBuiltin(t, fs, operation, async (path, ...args) => {
      if (++stepCount !== failingStep) return original(path, ...args);
      if (operation.endsWith('File')) {
        await original(path, ...args);
        truncateSync(path, Math.max(0, statSync(path).size - 5));
      }
      throw Object.assign(new Error(`${operation} failed`), { syscall: operation });
    });
  }
  await repairRun(copyRun('expected'));
  const expected = readRecording(file('expected'));
  const totalSteps = stepCount;
  t.ok(totalSteps >= 20, `the repair has ${totalSteps} steps`);
  for (failingStep = 1; failingStep <= totalSteps; failingStep++) {
    const copy = copyRun(`step-${failingStep}`);
    stepCount = 0;
    await t.rejects(repairRun(copy), /failed. Remove the cause, and repair it again/);
    await repairRun(copy);
    t.strictSame(readRecording(copy.directory), expected, `step ${failingStep}`);
  }
});

t.test('one of two concurrent repairs is refused', async (t) => {
  const name = await writeKilledRun(t);
  const results = await Promise.allSettled([repairRun(name), repairRun(name)]);
  const outcomes = results.map(({ value, reason }) => value?.status ?? reason.message).toSorted();
  t.equal(outcomes[0], 'repaired');
  t.match(outcomes[1], `test-r0001 is being repaired by pid ${process.pid}`);
});
