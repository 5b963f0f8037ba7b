import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { forAll } from '../../support/seeded.ts';
import { captureError } from '../../support/trees.ts';
import { openRig } from './runs.ts';

const SPACINGS = { '929kHz': 1, '71kHz': 13, '10kHz': 91 };
const RUNS = [
  fc.constantFrom(...Object.keys(SPACINGS)),
  fc.integer({ min: 88, max: 97 }),
  fc.integer({ min: 300, max: 1000 }),
  fc.nat(3),
];

/** `deadTime` sets an inhibit of the XPM, which then rejects a fixed fraction of the pulses. */
async function runStep(collision, [rate, delay, slowUpdateHz, deadTime], slowUpdates = true) {
  const cleanups = [];
  const settings = {
    'Group[0].Rate': rate,
    'Group[0].L0Delay': delay,
    SlowUpdate: slowUpdates ? slowUpdateHz : 0,
    Collision: collision,
  };
  const { root, received, control } = await openRig({ after: (cleanup) => cleanups.push(cleanup) }, settings);
  await control.Configure.exec();
  if (deadTime) await root.node('Xpm.XPM.XpmApp.Group[0].inh_0').setAll({ intv: 7 * deadTime, maxAcc: 4, inhEn: 1 });
  await control.Step.exec(rate === '929kHz' ? 20_000 : 3000);
  const lost = await control.LostShots.get();
  await Promise.all(cleanups.map((cleanup) => cleanup()));
  assert.deepEqual(received.Encoder.pulses, received.Tdet.pulses);
  const listTimestamps = ({ slowUpdates: all }) => all.map(({ seconds, nanoseconds }) => [seconds, nanoseconds]);
  assert.deepEqual(listTimestamps(received.Encoder), listTimestamps(received.Tdet));
  return { ...received.Encoder, lost };
}

const listRelativePulses = ({ pulses }) => pulses.map((pulse) => pulse - pulses[0]);

t.test('with merge, the accepted pulses are those of the same run without SlowUpdates', async (t) => {
  let merged = 0;
  await forAll(
    RUNS,
    async (...run) => {
      const merging = await runStep('merge', run);
      const plain = await runStep('merge', run, false);
      assert.deepEqual(listRelativePulses(merging), listRelativePulses(plain));
      assert.equal(merging.lost, 0);
      merged += merging.slowUpdates.filter((update) => update.merged).length;
    },
    12,
  );
  t.ok(merged > 20);
});

t.test('with preempt, each collision loses exactly one shot', async (t) => {
  let collided = 0;
  await forAll(
    RUNS.slice(0, 3),
    async (...run) => {
      const { pulses, slowUpdates, lost } = await runStep('preempt', run);
      const first = pulses[0];
      const last = pulses.at(-1);
      const spacing = SPACINGS[run[0]];
      const accepted = new Set(pulses);
      const missing = Array.from({ length: (last - first) / spacing }, (_, index) => first + index * spacing).filter(
        (pulse) => !accepted.has(pulse),
      );
      const collisions = slowUpdates
        .map(({ pulseId }) => pulseId)
        .filter((pulse) => pulse > first && pulse < last && (pulse - first) % spacing === 0);
      assert.deepEqual(missing, collisions);
      assert.equal(lost, missing.length);
      collided += lost;
    },
    12,
  );
  t.ok(collided > 20);
});

for (const board of ['Encoder', 'Tdet', 'Xpm']) {
  t.test(`with a stock ${board}, the rig falls back to preempt and reports it, and refuses to merge`, async (t) => {
    const { control } = await openRig(t, {}, { faults: [`stock-${board.toLowerCase()}`] });
    const reports = [];
    await control.Configure.exec(undefined, { report: (text) => reports.push(text) });
    t.equal(await control.Policy.get(), 'preempt');
    t.match(reports.join(), new RegExp(board));
    await control.Collision.set('merge');
    t.match((await captureError(control.Configure.exec())).message, new RegExp(board));
  });
}
