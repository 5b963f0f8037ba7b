import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readEvents } from '../../../devices/daq/scripts.ts';
import { open } from '../../../tools/api/open.ts';
import { createDatListing } from '../../../tools/cli/dump/dat-listing.ts';
import { createXtc2Listing } from '../../../tools/cli/dump/xtc2-listing.ts';
import { RefusedError } from '../../../tree/base/errors.ts';
import { WIDE_BASE, defineIndexer } from '../../support/detector-board.ts';

async function openIndexer(t, detector = {}) {
  const root = await open({ board: defineIndexer(detector), sim: true });
  t.teardown(() => root.close());
  await root.node('RunControl.BringUp').exec();
  await root.node('RunControl.Group[0].Rate').set('929kHz');
  return root;
}

/** Records a run, and returns a function that lists the file with the given extension. */
async function recordRun(t, detector = {}) {
  const root = await openIndexer(t, detector);
  const directory = t.testdir();
  await root.node('Recorder').setAll({ Folder: directory, Events: 5, Format: 'both' });
  await root.node('Recorder.Record').exec();
  return (extension: string, mode: string) => {
    const file = readdirSync(directory).find((name) => name.endsWith(extension));
    const lines: string[] = [];
    const createListing = extension === 'dat' ? createDatListing : createXtc2Listing;
    const listing = createListing(join(directory, file), { mode, all: true, emit: (line) => lines.push(line) });
    Array.from(listing.chunks);
    return { lines, ...listing.getResult() };
  };
}

t.test('each event has the sample of its trigger, also with a slow consumer', async (t) => {
  const root = await openIndexer(t);
  const indexes = [];
  await readEvents(root, 'Detector', {
    events(batch) {
      indexes.push(...batch.getColumn('index', 'UINT32').subarray(0, batch.count));
      return root.tree.clock.sleep(3);
    },
  });
  await root.node('RunControl.Step').exec(5000);
  await root.node('RunControl.Stop').exec();
  t.ok(indexes.length >= 5000);
  t.equal(
    indexes.findIndex((index, row) => index !== row),
    -1,
  );
});

t.test('XTC2 and .dat files give the declared columns as CSV', async (t) => {
  const listFile = await recordRun(t, { configure: (board) => board.node('Settings.Level').set(9) });
  const cells = `1,-1 2,${WIDE_BASE + 1n},9`;
  const xtc2 = listFile('xtc2', 'csv').lines;
  t.match(xtc2[0], /,nanoseconds,damage,index,pair,wide,level$/);
  t.equal(xtc2[2].split(',').slice(2).join(), `0,${cells}`);
  const dat = listFile('dat', 'csv').lines;
  t.match(dat[0], /,nanoseconds,position,Detector.index,Detector.pair,Detector.wide,Detector.level$/);
  t.equal(dat[2].split(',').slice(2).join(), `,${cells}`);
  for (const extension of ['xtc2', 'dat']) t.strictSame(listFile(extension, 'check').faults, []);
});

t.test('configValues are recorded in Configure', async (t) => {
  const listFile = await recordRun(t, { configValues: ['Settings', 'Settings.L*', 'AxiVersion.FdSerial'] });
  t.strictSame(JSON.parse(listFile('xtc2', 'json').lines[0]).data[0].values, {
    'Settings.Level': '7',
    'Settings.Mode': 'Fast',
    'Settings.Armed': '1',
    'AxiVersion.FdSerial': '0',
  });
});

t.test('markDamage marks the recorded events', async (t) => {
  const listFile = await recordRun(t, { markDamage: ({ damage, count }) => damage.fill(0x1000, 0, count) });
  const { summary } = listFile('xtc2', 'check');
  t.ok(summary.L1Accept >= 5);
  t.equal(summary.damaged, summary.L1Accept);
});

t.test('checkBeforeRun rejects a run', async (t) => {
  const root = await openIndexer(t, { checkBeforeRun: () => Promise.reject(new RefusedError('Not armed.')) });
  await t.rejects(root.node('RunControl.Start').exec(), /Not armed/);
});

t.test("a run locks the detector's settings", async (t) => {
  const root = await openIndexer(t);
  await root.node('RunControl.Start').exec();
  await t.rejects(root.node('Settings.Level').set(1), RefusedError);
  await root.node('RunControl.Stop').exec();
});
