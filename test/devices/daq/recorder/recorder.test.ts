import { readFileSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { openRig } from '../runs.ts';
import { readDatagrams, readL1Accepts } from './streams.ts';

const EVENT_COUNT = 300;
const XTC2_FILES = ['scamp-r0001-s000-c000.xtc2', 'scamp-r0001-s001-c000.xtc2'];

async function recordRun(t, settings = {}) {
  const { root } = await openRig(t);
  const getPath = createTemporaryDirectory(t);
  await root.Recorder.setAll({ Folder: getPath(), Events: EVENT_COUNT, ...settings });
  await root.Recorder.Record.exec();
  return { root, getPath, summary: JSON.parse(await root.Recorder.Summary.get()) };
}

for (const [format, expected] of Object.entries({
  xtc2: XTC2_FILES,
  dat: ['scamp-r0001.dat'],
  both: [...XTC2_FILES, 'scamp-r0001.dat'],
})) {
  t.test(`the format ${format} produces ${expected.length} finished files`, async (t) => {
    const { summary, getPath } = await recordRun(t, { Format: format });
    t.strictSame(
      summary.files.map((file) => basename(file)),
      expected,
    );
    t.strictSame(
      readdirSync(getPath())
        .filter((name) => name !== 'smalldata')
        .toSorted(),
      expected,
    );
  });
}

t.test("the summary has the rate, the encoder's homing and positions, and the interpolation error", async (t) => {
  const { summary } = await recordRun(t);
  t.strictSame([Math.round(summary.rateHz / 1000), Object.keys(summary.homing)], [10, ['Encoder']]);
  t.equal(summary.positions.length, EVENT_COUNT);
  t.strictSame(Object.keys(summary.interpolationError), ['rms', 'largest']);
});

t.test('only the first stream has slow values, and only the carrier has absolute positions', async (t) => {
  const { summary } = await recordRun(t);
  const listBlocks = (file, service) =>
    Object.keys(readDatagrams(file).find((datagram) => datagram.service === service).values);
  t.strictSame(
    summary.files.map((file) => listBlocks(file, 'SlowUpdate')),
    [['epics'], []],
  );
  t.strictSame(
    summary.files.map((file) => listBlocks(file, 'L1Accept')),
    [['hrencoder'], ['encoder']],
  );
});

t.test('a .dat file records its origin', async (t) => {
  const { summary } = await recordRun(t, { Format: 'dat' });
  t.match(readFileSync(summary.files[0], 'latin1'), /Emulated: True\n {2}Run: 1\n {2}Simulated: False\n/);
});

t.test('a requested run number applies to one run', async (t) => {
  const { root, summary } = await recordRun(t, { NextRun: 12 });
  t.strictSame([summary.run, await root.Recorder.NextRun.get()], [12, 0]);
});

t.test('the exposure list has a row for each exposure', async (t) => {
  const { summary, getPath } = await recordRun(t, { Exposures: true });
  const [header, ...rows] = readFileSync(getPath('scamp-r0001-exposures.csv'), 'utf8').trimEnd().split('\n');
  t.equal(header, 'end pulse id (EMULATED),shots,lost');
  t.strictSame(
    rows.map((row) => row.replace(/^\d+,/, '')),
    ['100,0', '100,0'],
  );
  t.strictSame(summary.exposures, { count: 2, lostShots: 0 });
});

t.test('a full chunk is followed by another, and no event is lost', async (t) => {
  const { summary } = await recordRun(t, { ChunkBytes: 1 << 16, Events: 2000 });
  const chunks = summary.files.filter((file) => file.includes('-s000-'));
  t.ok(chunks.length > 1);
  t.equal(chunks.flatMap((file) => readL1Accepts(file, false)).length, 2000);
});

t.test('a run without an output directory has no summary', async (t) => {
  const { root, control } = await openRig(t);
  await control.Step.exec(1);
  t.strictSame([await root.Recorder.Recording.get(), await root.Recorder.Summary.get()], [false, 'null']);
});

t.test('a file that cannot be finished fails the run', async (t) => {
  const { root, control } = await openRig(t);
  const getPath = createTemporaryDirectory(t);
  await root.Recorder.Folder.set(getPath());
  await control.Step.exec(1);
  getPath(XTC2_FILES[0], 'other');
  await control.Stop.exec();
  t.match(await control.Failure.get(), /final name already exists/);
});

t.test('without dead time, only a recorded run is rejected', async (t) => {
  const { root, control } = await openRig(t);
  t.capture((await findDaq(root)).control.hardware, 'isDeadTimeEnabled', async () => false);
  await t.resolves(control.Step.exec(1));
  await control.Stop.exec();
  await root.Recorder.Folder.set(createTemporaryDirectory(t)());
  await t.rejects(control.Step.exec(1), /Dead time is off/);
});

for (const { limit, expected } of [
  { limit: { Events: 3000 }, expected: /^\d+ of 3000 events, 10\.2 kHz, dead time / },
  { limit: { Seconds: 0.3 }, expected: /^\d+ events, 10\.2 kHz, dead time / },
]) {
  t.test(`the progress of a recording limited by ${Object.keys(limit)} has the event count and the rate`, async (t) => {
    const { root } = await openRig(t);
    const reports = [];
    await root.Recorder.setAll({ Folder: createTemporaryDirectory(t)(), ...limit });
    await root.Recorder.Record.exec(undefined, { report: (text, kind) => kind === 'progress' && reports.push(text) });
    t.match(reports.at(-1), expected);
  });
}

t.test('the owner of a recorded run is described by its run number', async (t) => {
  const { root, control } = await openRig(t);
  await root.Recorder.setAll({ Folder: createTemporaryDirectory(t)(), NextRun: 12 });
  await control.Step.exec(1);
  t.match(await (await findDaq(root)).control.ownership.describeOwner(), /^run 12 of pid/);
});
