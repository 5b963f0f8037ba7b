import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { DAT_REPAIR_FRAME, DatWriter } from '../../../../devices/daq/recorder/dat-writer.ts';
import { createSingleFrameBatch } from '../../../../tree/transport/link.ts';
import { RUN_START } from '../../../devices/daq/recorder/streams.ts';
import { getUnfinishedPath, readFiles, writeRun } from '../../../devices/daq/repair/killed-runs.ts';
import { runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

async function writeKilledRun(t) {
  const state = { firstUnverifiedIndex: 3, spans: [], damage: 0 };
  const { name, chunks } = await writeRun(t, [[...RUN_START, state, 5], RUN_START]);
  const paths = chunks.map(getUnfinishedPath);
  appendFileSync(paths[0], 'partial');
  return { directory: name.directory, chunks, paths };
}

t.test('--dry-run changes nothing, and reports the same result as the repair', async (t) => {
  const { directory, paths } = await writeKilledRun(t);
  const files = readFiles(directory);
  const [planned] = (await runJsonCommand(`repair ${paths[0]} --dry-run`)).runs;
  t.equal(planned.status, 'repairable');
  t.strictSame(readFiles(directory), files);
  const { runs } = await runJsonCommand(`repair ${paths.join(' ')}`);
  t.strictSame(runs, [{ ...planned, status: 'repaired' }]);
  t.equal(readFileSync(planned.streams[0].cuts[0].savedTo, 'utf8'), 'partial');
});

t.test('the report has the kept, marked and cut data, and the result passes dump --check', async (t) => {
  const { chunks, paths } = await writeKilledRun(t);
  const { status, stdout } = await runCommand(['repair', paths[1]]);
  t.equal(status, 0);
  t.match(stdout, /5 events kept\n +Marked 2 events Unverified.*\n +Added Disable, EndStep, EndRun\n +Cut 7 bytes/);
  for (const chunk of chunks) t.equal((await runCommand(['dump', '--check', chunk])).status, 0);
  t.match((await runCommand(['repair', paths[1]])).stdout, /already finished/);
});

t.test('a run that cannot be repaired fails the command, but does not stop the next run', async (t) => {
  const { directory, paths } = await writeKilledRun(t);
  const { status, stdout, stderr } = await runCommand(['repair', `${directory}/test-r0002.dat`, paths[0], '--json']);
  t.not(status, 0);
  t.match(stderr, /has no file of the run test-r0002/);
  t.equal(JSON.parse(stdout).runs[0].status, 'repaired');
});

t.test('a .dat file keeps its complete frames, and ends with the repair frame', async (t) => {
  const writer = await DatWriter.create(createTemporaryDirectory(t)('test-r0001.dat'), 'scamp:\n  Run: 1\n');
  await writer.write(createSingleFrameBatch(Buffer.from('frame'), 0), 1);
  await writer.close(false);
  const path = getUnfinishedPath(writer.path);
  const bytes = readFileSync(path);
  appendFileSync(path, Buffer.alloc(600));
  t.match((await runCommand(['repair', path])).stdout, /1 frames kept\n +Cut 600 bytes/);
  const repaired = readFileSync(writer.path);
  t.strictSame([repaired.subarray(0, bytes.length), repaired.subarray(bytes.length + 8)], [bytes, DAT_REPAIR_FRAME]);
  t.equal((await runCommand(['dump', '--check', writer.path])).status, 0);
});

t.test('an empty .dat file is finished', async (t) => {
  const path = createTemporaryDirectory(t)('test-r0001.dat');
  writeFileSync(getUnfinishedPath(path), '');
  t.match((await runCommand(['repair', path])).stdout, /0 frames kept/);
  t.equal((await runCommand(['dump', '--check', path])).status, 0);
});
