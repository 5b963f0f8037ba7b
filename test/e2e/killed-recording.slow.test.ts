// Each seed is a recording that is killed and repaired. SCAMP_KILL_COUNT sets how many there are, and
// SCAMP_KILL_FIRST_SEED the first.
import { globSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as fc from 'fast-check';
import t from 'tap';
import { BUILT_IN_RIG } from '../../devices/rig/built-in-rig.ts';
import { runCommand } from '../support/in-process-cli.ts';
import { createTemporaryDirectory, spawnScamp } from '../support/programs.ts';

const KILL_COUNT = Number(process.env.SCAMP_KILL_COUNT ?? 6);
const FIRST_SEED = Number(process.env.SCAMP_KILL_FIRST_SEED ?? 1);
const POLL_INTERVAL_MS = 1;
const CHUNK_PATTERN = '*.xtc2{,.inprogress}';
const SHARED_TRANSITIONS = [
  'Configure',
  'BeginRun',
  'BeginStep',
  'Enable',
  'SlowUpdate',
  'Disable',
  'EndStep',
  'EndRun',
];

const scenarios = fc.record({
  command: fc.constantFrom('record', 'scan'),
  rate: fc.constantFrom('100Hz', '1kHz', '10kHz', '71kHz', '929kHz'),
  slowUpdate: fc.constantFrom('off', '1Hz', '10Hz', '100Hz'),
  chunkBytes: fc.constantFrom(65_536, 100_000, 1_000_000_000),
  stepEvents: fc.constantFrom(1, 20, 300, 2000),
  // The smallest limit kills the recorder as soon as it has created a file.
  killBytes: fc.constantFrom(0, 5000, 50_000, 300_000, 600_000).chain((max) => fc.nat(max)),
});

function createRecorderArguments({ command, rate, slowUpdate, chunkBytes, stepEvents }, directory, rigPath) {
  if (command === 'record')
    return `record --sim --rate ${rate} --slow-update ${slowUpdate} --chunk-bytes ${chunkBytes} --out ${directory}`;
  writeFileSync(rigPath, JSON.stringify({ ...BUILT_IN_RIG, recorder: { chunkBytes } }));
  return (
    `run configure home scan --rig ${rigPath} -p rate=${rate} -p slowUpdate=${slowUpdate} -p steps=10000 -p events=${stepEvents} ` +
    `-p node=Sim.Encoder.Step -p from=1 -p to=10000 -p out=${directory}`
  );
}

const sumNumbers = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

const listFiles = (directory, pattern) =>
  globSync(pattern, { cwd: directory })
    .toSorted()
    .map((file) => join(directory, file));

/** Resolves when a chunk exists, and all chunks together have at least `byteCount` bytes. */
async function waitForBytes(recorder, directory, byteCount) {
  while (recorder.child.exitCode === null) {
    const sizes = listFiles(directory, CHUNK_PATTERN).map(
      (file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0,
    );
    if (sizes.length > 0 && sumNumbers(sizes) >= byteCount) return;
    await setTimeout(POLL_INTERVAL_MS);
  }
  throw new Error(`The recorder exited before it wrote ${byteCount} bytes: ${recorder.stderr}`);
}

async function runJsonCommand(t, ...args) {
  const { status, stdout, stderr } = await runCommand([...args, '--json']);
  t.equal(status, 0, `${args[0]} accepts ${basename(args[1])}`, { stderr });
  return JSON.parse(stdout || '{}');
}

/** Checks `files`, and returns their total number of datagrams of each service. */
async function countDatagrams(t, files) {
  const counts = Object.fromEntries(['L1Accept', ...SHARED_TRANSITIONS].map((service) => [service, 0]));
  for (const file of files) {
    const summary = await runJsonCommand(t, 'dump', file, '--check');
    for (const service of Object.keys(counts)) counts[service] += summary[service] ?? 0;
  }
  return counts;
}

/** Returns the number of complete events in unfinished `files`, which a listing prints before any truncation error. */
async function countCompleteEvents(files) {
  let eventCount = 0;
  for (const file of files) {
    const { stdout } = await runCommand(['dump', file, '--json']);
    eventCount += stdout.match(/"service":"L1Accept"/g)?.length ?? 0;
  }
  return eventCount;
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + KILL_COUNT; seed++) {
  const [scenario] = await fc.sample(fc.noBias(scenarios), { seed, numRuns: 1 });
  t.test(`seed ${seed}: a killed recording is repaired, ${JSON.stringify(scenario)}`, async (t) => {
    const getPath = createTemporaryDirectory(t);
    const directory = getPath();
    const recorder = spawnScamp(
      t,
      `${createRecorderArguments(scenario, directory, getPath('rig.yml'))} --seed ${seed}`,
    );
    await waitForBytes(recorder, directory, scenario.killBytes);
    t.strictSame(await recorder.stop('SIGKILL'), [null, 'SIGKILL']);
    const unfinishedChunks = listFiles(directory, '*.inprogress');
    const completeEventCount = await countCompleteEvents(listFiles(directory, CHUNK_PATTERN));

    const [report] = (await runJsonCommand(t, 'repair', unfinishedChunks[seed % unfinishedChunks.length])).runs;
    t.equal(report.status, 'repaired');
    t.strictSame(listFiles(directory, '**/*.inprogress'), []);
    t.strictSame(listFiles(directory, '**/*.xtc2'), report.streams.flatMap(({ files }) => files).toSorted());
    const eventCounts = report.streams.map(({ events }) => events);
    t.equal(sumNumbers(eventCounts), completeEventCount, 'every complete event is kept');

    let firstStreamCounts;
    for (const { files, events } of report.streams) {
      const counts = await countDatagrams(t, files.slice(0, -1));
      firstStreamCounts ??= counts;
      t.strictSame(
        counts,
        { ...firstStreamCounts, L1Accept: events, EndRun: 1 },
        'the streams share their transitions',
      );
      t.strictSame(await countDatagrams(t, files.slice(-1)), counts, 'the smalldata indexes every datagram');
    }

    const exported = await runJsonCommand(t, 'export', report.streams[0].files[0], '--out', getPath('run.csv'));
    t.equal(exported.events, Math.max(...eventCounts));
    t.equal(exported.steps, firstStreamCounts.BeginStep);
  });
}
