import { join } from 'node:path';
import t from 'tap';
import { ENCODER_BUFFER } from '../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import type { RecordingSummary } from '../../../devices/daq/recorder/recorder.ts';
import { readEvents } from '../../../devices/daq/scripts.ts';
import { MessageMode, Transition } from '../../../devices/timing/transitions.ts';
import { createDatListing } from '../../../tools/cli/dump/dat-listing.ts';
import { createXtc2Listing } from '../../../tools/cli/dump/xtc2-listing.ts';
import { open } from '../../../tools/api/open.ts';
import { bypassClaim } from '../../../tree/access/claim.ts';
import type { Node } from '../../../tree/model/index.ts';

const SEND_TRANSITION = 'App.TimingRx.XpmMiniWrapper.XpmMini.SendTransition';

async function openStandAlone(seed: number, settings: Record<string, unknown> = {}) {
  const root = await open({ sim: true, board: 'encoder-kcu105', seed });
  await root.node('RunControl.BringUp').exec();
  await root.setAll({ 'RunControl.Group[0].Rate': '929kHz', ...settings });
  return root;
}

const getValue = (root: Node, path: string): Promise<number> => root.node<number>(`RunControl.${path}`).get();

/** Returns the result of `dump --check`. */
function checkFile(file: string) {
  const createListing = file.endsWith('.dat') ? createDatListing : createXtc2Listing;
  const listing = createListing(file, { mode: 'check', all: false, emit: () => {} });
  Array.from(listing.chunks);
  return listing.getResult();
}

t.test('200 seeded stand-alone recordings pass dump --check, with each transition recorded once', async (t) => {
  const directory = t.testdir();
  const eventCount = 300;
  let repeatedTransitions = 0;
  let recordingsWithRepeats = 0;
  for (let seed = 0; seed < 200; seed++) {
    await using root = await openStandAlone(seed, {
      'Recorder.Folder': join(directory, `${seed}`),
      'Recorder.Events': eventCount,
      'Recorder.Format': 'both',
      'RunControl.SlowUpdate': 10,
    });
    await root.node('Recorder.Record').exec();
    const summary: RecordingSummary = JSON.parse(await root.node<string>('Recorder.Summary').get());
    const [xtc2, dat] = summary.files.map(checkFile);
    const repeatCount = await getValue(root, 'Encoder.RepeatedTransitions');
    const once = {
      Configure: 1,
      BeginRun: 1,
      BeginStep: 1,
      Enable: 1,
      SlowUpdate: 1,
      Disable: 1,
      EndStep: 1,
      EndRun: 1,
    };
    t.strictSame(
      { xtc2, datFaults: dat.faults, warnings: summary.warnings, jumps: await getValue(root, 'Encoder.Jumps') },
      {
        xtc2: { summary: { emulated: true, simulated: false, L1Accept: eventCount, ...once, damaged: 0 }, faults: [] },
        datFaults: [],
        warnings: [],
        jumps: 0,
      },
      `seed ${seed}`,
    );
    repeatedTransitions += Number(dat.summary.repeatedTransitions);
    if (repeatCount > 0) recordingsWithRepeats++;
  }
  t.ok(recordingsWithRepeats > 120, `${recordingsWithRepeats} recordings had a repeat`);
  t.ok(repeatedTransitions > 180, `the .dat files hold ${repeatedTransitions} repeats`);
});

t.test('a repeated SlowUpdate is forwarded once, and its bucket is a lost shot, not dead time', async (t) => {
  await using root = await openStandAlone(1, { 'RunControl.SlowUpdate': 1000 });
  const gapSizes: number[] = [];
  let previousPulseId: number | undefined;
  let slowUpdateCount = 0;
  await readEvents(root, 'Encoder', {
    events({ count, pulseId }) {
      for (const id of pulseId.subarray(0, count)) {
        if (previousPulseId !== undefined && id > previousPulseId + 1) gapSizes.push(id - previousPulseId - 1);
        previousPulseId = id;
      }
    },
    transition: ({ name }) => void (name === 'SlowUpdate' && slowUpdateCount++),
  });
  await root.node('RunControl.Step').exec(50_000);
  t.strictSame(new Set(gapSizes), new Set([1, 2]));
  t.equal(
    await getValue(root, 'LostShots'),
    gapSizes.reduce((sum, size) => sum + size),
  );
  t.equal(await getValue(root, 'DeadTime'), 0);
  t.equal(await getValue(root, 'Events'), 50_000);
  t.equal(await getValue(root, 'Encoder.Missing'), 0);
  t.equal(await getValue(root, 'SlowUpdates'), slowUpdateCount);
  // The step's first SlowUpdate precedes its events, and one may follow them.
  t.ok([1, 2].includes(slowUpdateCount - gapSizes.length), `${slowUpdateCount} SlowUpdates, ${gapSizes.length} gaps`);
});

t.test('each step of a scan has its exact event count', async (t) => {
  await using root = await openStandAlone(2, { 'RunControl.Scan.Steps': 20, 'RunControl.Scan.Events': 7 });
  const eventCounts: number[] = [];
  await readEvents(root, 'Encoder', {
    events: ({ count }) => void (eventCounts[eventCounts.length - 1] += count),
    transition: ({ name }) => void (name === 'BeginStep' && eventCounts.push(0)),
  });
  await root.node('RunControl.RunScan').exec();
  t.strictSame(eventCounts, Array(20).fill(7));
  t.ok((await getValue(root, 'Encoder.RepeatedTransitions')) > 0);
});

t.test('a repeated ClearReadout reaches the receiver twice, and the next run is valid', async (t) => {
  await using root = await openStandAlone(3);
  await root.node('RunControl.Configure').exec();
  const [transitionCount] = root.find('App.**.TransitionCount') as Node<number>[];
  const increments = new Set<number>();
  for (let attempt = 0; attempt < 40 && !increments.has(2); attempt++) {
    const before = await transitionCount.get();
    await root.node('RunControl.ClearReadout').exec();
    increments.add((await transitionCount.get()) - before);
  }
  t.ok(increments.has(2));
  await root.node('RunControl.Step').exec(100);
  t.equal(await getValue(root, 'Events'), 100);
  t.equal(await root.node('RunControl.Warnings').get(), '');
});

t.test('a second Enable in a later bucket is reported, and fails dump --check of the .dat file', async (t) => {
  const directory = t.testdir();
  await using root = await openStandAlone(4, { 'Recorder.Folder': directory, 'Recorder.Format': 'dat' });
  await root.node('RunControl.Start').exec();
  await root.tree.clock.sleep(1);
  await bypassClaim(root.tree, () => root.node(SEND_TRANSITION).exec(Transition.Enable));
  await root.node('RunControl.Stop').exec();
  const reason = 'L1Accept is followed by L1Accept, SlowUpdate or Disable, not Enable';
  t.equal(await getValue(root, 'Encoder.UnexpectedTransitions'), 1);
  t.match(await root.node('RunControl.Warnings').get(), new RegExp(`^Encoder: .* At pulse \\d+, ${reason}\\.$`));
  t.match(checkFile(join(directory, 'scamp-r0001.dat')).faults.join(), new RegExp(`on channel 1, ${reason}`));
});

t.test('XpmMini drops a message with header bit 7 although there is no dead time, and skips a count', async (t) => {
  await using root = await openStandAlone(5, { 'RunControl.SlowUpdate': 0 });
  await root.node('RunControl.Start').exec();
  await bypassClaim(root.tree, () => root.node(SEND_TRANSITION).exec(Transition.SlowUpdate | MessageMode.drop));
  await root.node('RunControl.Stop').exec();
  t.equal(await getValue(root, 'SlowUpdates'), 0);
  t.equal(await getValue(root, 'Encoder.Jumps'), 1);
});

t.test('SlowUpdates do not overflow the trigger buffer while a consumer is stalled', async (t) => {
  await using root = await openStandAlone(6, { 'RunControl.SlowUpdate': 1000 });
  const stall = Promise.withResolvers<void>();
  await readEvents(root, 'Encoder', { events: () => stall.promise });
  await root.node('RunControl.Start').exec();
  await root.tree.clock.sleep(200);
  const buffer = root.node(ENCODER_BUFFER);
  t.equal(await buffer.node('XpmPause').get(), true);
  t.equal(await buffer.node('XpmOverflow').get(), false);
  stall.resolve();
  await root.node('RunControl.Stop').exec();
  t.equal(await root.node('RunControl.Warnings').get(), '');
});
