import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import t from 'tap';
import { runScamp, runScampJson } from '../../support/cli.ts';
import { scampProgram } from '../../support/paths.ts';
import { spawnProgram, spawnScamp, needsProgram, createTemporaryDirectory } from '../../support/programs.ts';
import { captureError } from '../../support/trees.ts';
import { listGaps, openRig } from './runs.ts';

const FAST = 'record --sim --rate 929kHz --slow-update 100Hz';

/** Returns each event's offset from the first event in buckets, computed from the timestamps. */
async function readBucketOffsets(file) {
  const rows = (await runScamp(`dump --csv ${file}`)).stdout
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(',', 2).map(Number));
  return rows.map(([seconds, nanoseconds]) =>
    Math.round((((seconds - rows[0][0]) * 1e9 + nanoseconds - rows[0][1]) * 13) / 14_000),
  );
}

t.test('a recording at 929 kHz has every pulse, and with preempt lacks just the collided ones', async (t) => {
  const getPath = createTemporaryDirectory(t);
  const merged = await runScampJson(`${FAST} --events 100000 --out ${getPath()}`);
  t.hasStrict(merged, { events: 100_000, policy: 'merge', shotsLostToSlowUpdates: 0, emulated: true, run: 1 });
  for (const stream of merged.files) t.strictSame(new Set(listGaps(await readBucketOffsets(stream))), new Set([1]));
  const preempted = await runScampJson(`${FAST} --events 100000 --collision preempt --out ${getPath()}`);
  t.hasStrict(preempted, { run: 2, shotsLostToSlowUpdates: 10 });
  t.equal((await readBucketOffsets(preempted.files[0])).at(-1), 100_000 - 1 + 10);
  const { status, stderr } = await runScamp(`${FAST} --events 1 --run 1 --out ${getPath()}`);
  t.equal(status, 2);
  t.match(stderr, /Run 1 exists/);
});

t.test('experiments in one directory never share a run number', async (t) => {
  const record = `record --sim --events 5 --out ${createTemporaryDirectory(t)()}`;
  t.strictSame([(await runScampJson(record)).run, (await runScampJson(`${record} --experiment other`)).run], [1, 2]);
});

t.test('each step begins with a SlowUpdate, however short it is', async (t) => {
  const { control, received } = await openRig(t);
  for (let step = 0; step < 3; step++) await control.Step.exec(10);
  t.equal(received.Encoder.slowUpdates.length, 3);
});

t.test("a damaged event has its damage in the detector's block too, where psana reads it", async (t) => {
  const { root } = await openRig(t);
  await root.setAll({ 'Recorder.Folder': createTemporaryDirectory(t)(), 'Recorder.Events': 1000 });
  await root.Sim.Plc.Drop.exec();
  await root.Recorder.Record.exec();
  const { files } = JSON.parse(await root.Recorder.Summary.get());
  const bytes = readFileSync(files[1]);
  const pairs = [];
  // A datagram has 12 bytes before its root, and a container has its damage at 4 and its extent at 8.
  for (let offset = 0; offset < bytes.length; offset += 12 + bytes.readUInt32LE(offset + 20))
    if ((bytes[offset + 11] & 0xf) === 12 && bytes.readUInt32LE(offset + 20) > 12)
      pairs.push([bytes.readUInt16LE(offset + 16), bytes.readUInt16LE(offset + 28)]);
  t.ok(pairs.some(([root]) => root === 0) && pairs.some(([root]) => root !== 0));
  t.ok(pairs.every(([root, block]) => root === block));
});

t.test('chunks each pass the check, and together hold every event', async (t) => {
  const { files } = await runScampJson(
    `${FAST} --events 200000 --chunk-bytes 4000000 --out ${createTemporaryDirectory(t)()}`,
  );
  const chunks = files.filter((name) => name.includes('-s000-'));
  const checks = await Promise.all(chunks.map((chunk) => runScampJson(`dump --check ${chunk}`)));
  t.ok(chunks.length > 1);
  t.equal(
    checks.reduce((sum, { L1Accept }) => sum + L1Accept, 0),
    200_000,
  );
});

t.test('a truncated or corrupt file is reported with the offset and the cause', async (t) => {
  const getPath = createTemporaryDirectory(t);
  const bytes = readFileSync((await runScampJson(`record --sim --events 50 --out ${getPath()}`)).files[0]);
  t.match(
    (await runScamp(`dump --check ${getPath('cut.xtc2', bytes.subarray(0, -5))}`)).stderr,
    /offset \d+, the file is truncated/,
  );
  t.match(
    (await runScamp(`dump --check ${getPath('bad.xtc2', Buffer.from(bytes).fill(0xff, 20, 24))}`)).stderr,
    /offset \d+, the datagram size of \d+ bytes exceeds/,
  );
});

const getFirstStreamPath = (getPath) => getPath(readdirSync(getPath()).find((name) => name.includes('-s000-')));

t.test('Ctrl-C ends the run in order; after a kill the file is reported as unfinished', async (t) => {
  for (const signal of ['SIGINT', 'SIGKILL']) {
    const getPath = createTemporaryDirectory(t);
    const recording = spawnScamp(t, `record --sim --real-time --out ${getPath()}`);
    await recording.waitForOutput(/\d+ events/);
    await recording.stop(signal);
    const { status, stdout, stderr } = await runScamp(`dump --check ${getFirstStreamPath(getPath)}`);
    t.strictSame(
      [status === 0, getFirstStreamPath(getPath).endsWith('.xtc2')],
      [signal === 'SIGINT', signal === 'SIGINT'],
      stderr,
    );
    t.match(stdout, /[1-9]\d{3,}/);
  }
});

t.test('a full disk stops the run, and the complete events before it read back', async (t) => {
  const getPath = createTemporaryDirectory(t);
  const limited = spawnProgram(t, 'sh', [
    '-c',
    'trap "" XFSZ; ulimit -f 4000; exec "$@"',
    'sh',
    process.execPath,
    scampProgram,
    ...`${FAST} --events 500000 --out ${getPath()}`.split(' '),
  ]);
  t.equal((await limited.exited)[0], 1, limited.stderr);
  const { stdout, stderr } = await runScamp(`dump --check ${getFirstStreamPath(getPath)}`);
  t.match(stdout, /[1-9]\d{3,}/);
  t.match(stderr, /unfinished/);
});

t.test('recording is refused if dead time is off', async (t) => {
  const { root, control } = await openRig(t);
  await control.Configure.exec();
  await root.setAll({ 'Xpm.XPM.XpmApp.Link[0].fullMask': 0, 'Recorder.Folder': createTemporaryDirectory(t)() });
  t.match((await captureError(control.Start.exec())).message, /Dead time is off/);
});

t.test(
  "upstream's xtcreader reads each stream, with the values that dump prints",
  needsProgram('xtcreader'),
  async (t) => {
    const { files } = await runScampJson(
      `record --sim --events 300 --slow-update 100Hz --out ${createTemporaryDirectory(t)()}`,
    );
    const runXtcreader = (name) =>
      execFileSync('xtcreader', ['-d', '-f', name], { encoding: 'utf8', maxBuffer: 1 << 26 });
    for (const name of [...files, files[0].replace(/([^/]*)\.xtc2$/, 'smalldata/$1.smd.xtc2')])
      t.equal(runXtcreader(name).match(/L1Accept transition/g).length, 300);
    const positions = (await runScamp(`dump --csv ${files[0]}`)).stdout
      .trim()
      .split('\n')
      .slice(1)
      .map((row) => row.split(',')[3]);
    t.strictSame(
      Array.from(runXtcreader(files[0]).matchAll(/'position': (-?\d+)/g), ([, value]) => value),
      positions,
    );
  },
);
