// Regression tests of runs: trigger rates, timestamps, SlowUpdate collisions and recording.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RecordingSummary } from '../../../devices/daq/recorder/recorder.ts';
import { checkXtc2File } from '../../../devices/daq/recorder/xtc2-checker.ts';
import { BUCKETS_PER_SECOND, bucketsToNs, getElapsedNs } from '../../../devices/timing/buckets.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { Bench } from '../bench.ts';
import type { Checks } from '../../../devices/regression/checks.ts';
import { verifyBlockIsConnected } from '../../../devices/regression/safe-fields.ts';
import { type RunSize, type Scale, UNSCALED } from '../../../devices/regression/scale.ts';
import { Skipped, type Test, addTitlePrefix } from '../../../devices/regression/test.ts';
import { TestRun, listSources } from '../../../devices/daq/test-run.ts';

/** Trigger period in buckets, by rate name. */
const SPACINGS = { '1kHz': 910, '10kHz': 91, '71kHz': 13, '929kHz': 1 };
const createExactLimits = (value: number): { min: number; max: number } => ({ min: value, max: value });

type Timestamp = readonly [pulseId: number, seconds: number, nanoseconds: number];

async function collectTimestamps(run: TestRun, source: string, eventCount: number): Promise<Timestamp[]> {
  const timestamps: Timestamp[] = [];
  await run.addConsumer(source, {
    events({ count, pulseId, seconds, nanoseconds }) {
      for (let row = 0; row < count; row++) timestamps.push([pulseId[row], seconds[row], nanoseconds[row]]);
    },
  });
  await run.execCommand('Step', eventCount);
  await run.execCommand('Stop');
  return timestamps;
}

const mapAdjacentPairs = (
  timestamps: readonly Timestamp[],
  getDifference: (a: Timestamp, b: Timestamp) => number,
): number[] => timestamps.slice(1).map((timestamp, index) => getDifference(timestamps[index], timestamp));

const createRateTest = ({ rate, eventCount, durationMs }: RunSize, spacing: number): Test => ({
  name: `Triggers: the ${rate} rate has its divisor`,
  durationMs,
  run: (check) =>
    TestRun.withConfiguredRun(check, { rate }, async (run) => {
      const gaps = mapAdjacentPairs(
        await collectTimestamps(run, listSources(check.root)[0], eventCount),
        (a, b) => b[0] - a[0],
      );
      // Dead time can only increase a gap, so the minimum is the divisor.
      check.measure('trigger rate', BUCKETS_PER_SECOND / Math.min(...gaps), {
        ...createExactLimits(BUCKETS_PER_SECOND / spacing),
        units: 'Hz',
      });
    }),
});

const createSteppedRunTest = (
  name: string,
  verify: (check: Checks, run: TestRun, timestamps: Timestamp[]) => Promise<void>,
  source: string,
  { rate, eventCount, durationMs }: RunSize,
): Test => ({
  name: `${source}: ${name}`,
  durationMs,
  run: (check) =>
    TestRun.withConfiguredRun(check, { rate }, async (run) =>
      verify(check, run, await collectTimestamps(run, source, eventCount)),
    ),
});

function createSourceTests(source: string, size: RunSize): Test[] {
  const assertCounterIsZero = (check: Checks, run: TestRun, name: string): Promise<void> =>
    check.assertNodeValue(run.control.node(`${source}.${name}`), 0);
  return [
    createSteppedRunTest(
      'timestamps rise with the pulse id, and none repeats',
      async (check, run, timestamps) => {
        await assertCounterIsZero(check, run, 'OutOfOrder');
        const pulseIdSteps = mapAdjacentPairs(timestamps, (a, b) => b[0] - a[0]);
        check.measure('smallest pulse id increment', Math.min(...pulseIdSteps), { min: 1 });
        const errors = mapAdjacentPairs(
          timestamps,
          (a, b) => Math.abs(getElapsedNs(b[1], b[2], a[1], a[2])) - bucketsToNs(b[0] - a[0]),
        );
        check.measure('largest error of a timestamp', Math.max(...errors.map(Math.abs)), {
          min: 0,
          max: 2,
          units: 'ns',
        });
      },
      source,
      size,
    ),
    createSteppedRunTest(
      'no frames are lost or damaged',
      async (check, run, timestamps) => {
        for (const name of ['Missing', 'BadFrames', 'WrongGroup']) await assertCounterIsZero(check, run, name);
        check.measure('events', timestamps.length + (await run.readCount(`${source}.OutOfOrder`)), {
          min: size.eventCount,
        });
      },
      source,
      size,
    ),
  ];
}

/** Creates the missed-trigger test. It runs early, since a missing sample stalls the event builder in later tests. */
const createMissedTriggerTest = (missed: Node, { rate, eventCount, durationMs }: RunSize): Test => ({
  name: addTitlePrefix(missed.parent!, 'no triggers are missed'),
  nodes: [missed],
  durationMs,
  async run(check) {
    let hasRun = false;
    await TestRun.withConfiguredRun(check, { rate }, async (run) => {
      hasRun = await run.execCommand('Step', eventCount).then(
        () => true,
        () => false,
      );
      await check.assertNodeValue(missed, 0);
    });
    // This check may write a register, and writes are rejected during a run.
    await verifyBlockIsConnected(check, missed.parent!);
    if (!hasRun) throw new Skipped('the run failed for another reason');
  },
});

const createDeadTimeTest = ({ rate, eventCount, durationMs }: RunSize): Test => ({
  name: 'Triggers: no link is stuck in dead time',
  durationMs,
  run: (check) =>
    TestRun.withConfiguredRun(check, { rate }, async (run) => {
      await run.execCommand('Step', eventCount);
      const deadTime = await run.readCount('DeadTime');
      // If the dead-time counters are unreadable, completion of the step confirms that triggers were sent.
      if (!Number.isNaN(deadTime)) check.measure('dead time', deadTime, { min: 0, max: 10, units: '%' });
    }),
});

const POLICIES = {
  merge: ['keeps both the SlowUpdate and the L1Accept', { lost: createExactLimits(0), merged: { min: 1 } }],
  preempt: [
    'costs the shots that it collides with',
    { lost: { min: 1, max: 2 * UNSCALED.slowUpdateCount }, merged: createExactLimits(0) },
  ],
  yield: ['waits for a free bucket', { lost: createExactLimits(0), merged: createExactLimits(0) }],
} as const;

const createSlowUpdateTest = (collision: keyof typeof POLICIES, scale: Scale): Test => ({
  name: `SlowUpdate: ${collision} ${POLICIES[collision][0]}`,
  needs: ['xpm'],
  durationMs: scale.slowUpdateRunMs,
  async run(check) {
    const unsupported = (await check.root.readAll(['**.SlowUpdateAndL1.Supported'])).find(({ value }) => !value);
    if (collision === 'merge' && unsupported)
      throw new Skipped(`${unsupported.node.path.split('.')[0]} has stock firmware`);
    await TestRun.withConfiguredRun(
      check,
      { rate: '71kHz', slowUpdateHz: UNSCALED.slowUpdateHz, collision },
      async (run) => {
        const receivedCounts = listSources(check.root).map((source) => ({ source, count: 0 }));
        for (const received of receivedCounts)
          await run.addConsumer(received.source, {
            events() {},
            transition: ({ name }) => name === 'SlowUpdate' && received.count++,
          });
        await run.execCommand('Start');
        // SlowUpdates are dropped during dead time, so a slow host takes longer. Fail only if the count stops increasing.
        for (let slowUpdateTotal = 0; slowUpdateTotal < UNSCALED.slowUpdateCount;) {
          slowUpdateTotal = await run.control.node<number>('SlowUpdates').waitFor((count) => count > slowUpdateTotal, {
            timeoutMs: UNSCALED.slowUpdateTimeoutMs,
            signal: check.signal,
          });
        }
        await run.execCommand('Stop');
        const { lost, merged } = POLICIES[collision][1];
        check.measure('shots lost to SlowUpdates', await run.readCount('LostShots'), lost);
        check.measure('merged SlowUpdates', await run.readCount('SlowUpdatesAndL1'), merged);
        for (const { source, count } of receivedCounts)
          check.measure(`SlowUpdates of ${source}`, count, createExactLimits(await run.readCount('SlowUpdates')));
        await check.assertNodeValue(run.control.node('Warnings'), '');
      },
    );
  },
});

function verifyRecordedFile(check: Checks, file: string, events: number): void {
  const { eventCount, faults } = checkXtc2File(file);
  if (faults.length > 0) throw new ExpectationError(faults.join(' '));
  check.measure(`events in stream ${/-s(\d+)/.exec(file)![1]}`, eventCount, createExactLimits(events));
}

const createRecordingTest = ({ rate, eventCount, durationMs }: RunSize): Test => ({
  name: 'Run: a whole run is recorded, and reads back',
  durationMs,
  async run(check) {
    const outputDirectory = mkdtempSync(join(tmpdir(), 'scamp-hil-'));
    const recorder = check.root.node('Recorder');
    try {
      await TestRun.withConfiguredRun(check, { rate, slowUpdateHz: 10 }, async () => {
        await recorder.setAll({ Folder: outputDirectory, Events: eventCount });
        await recorder.node('Record').exec(undefined, { signal: check.signal });
      });
      const { events, files, warnings }: RecordingSummary = JSON.parse(await recorder.node<string>('Summary').get());
      if (warnings.length > 0) throw new ExpectationError(warnings.join(' '));
      check.measure('events', events, { min: eventCount });
      for (const file of files.filter((name) => name.endsWith('.xtc2'))) verifyRecordedFile(check, file, events);
    } finally {
      rmSync(outputDirectory, { recursive: true });
    }
  },
});

export function createRunSuite({ root, scale }: Bench): Test[] {
  if (!root.child('RunControl')) return [];
  return [
    ...root.find('**.MissedTrigCnt').map((missed) => createMissedTriggerTest(missed, scale.dataRun)),
    createDeadTimeTest(scale.deadTimeRun),
    ...listSources(root).flatMap((source) => createSourceTests(source, scale.dataRun)),
    ...Object.entries(SPACINGS).map(([rate, spacing]) => createRateTest(scale.getDivisorRun(rate), spacing)),
    ...(['merge', 'preempt', 'yield'] as const).map((collision) => createSlowUpdateTest(collision, scale)),
    createRecordingTest(scale.recordingRun),
  ].map((test) => ({ ...test, needs: ['events', ...(test.needs ?? [])] }));
}
