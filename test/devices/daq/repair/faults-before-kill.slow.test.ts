// Copies the files of an emulated run at intervals after a fault, repairs each copy, and compares it with the axis.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import t from 'tap';
import { StreamWriter } from '../../../../devices/daq/recorder/stream-writer.ts';
import { repairRun } from '../../../../devices/daq/repair/repair-run.ts';
import { BUILT_IN_RIG } from '../../../../devices/rig/built-in-rig.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import {
  findWrongAbsolute,
  findWrongQuadrature,
  openWithModels,
  readStream,
} from '../../../support/recorded-positions.ts';

const RATES = [
  { fast: '1kHz', slow: '100Hz', slowMs: 9.8 },
  { fast: '10Hz', slow: '10Hz', slowMs: 98 },
  { fast: '10kHz', slow: '1kHz', slowMs: 0.98, cycleTime: '250us' },
];
/** Delays from the fault to each kill, in slow periods. The last exceeds the timeout of a packet's verification. */
const KILL_DELAYS = [1, 3, 9, 30, 80];
const FAULT_DELAY = 40;

const missTriggers = async ({ root }, durationMs) => {
  await root.Sim.Plc.Running.set(false);
  await root.tree.clock.sleep(durationMs);
  await root.Sim.Plc.Running.set(true);
};

const FAULTS = {
  'no fault': () => {},
  'a missed trigger': (rig, slowMs) => missTriggers(rig, slowMs),
  'a missed trigger in every 5': async (rig, slowMs) => {
    for (let count = 0; count < 15; count++) {
      await missTriggers(rig, slowMs);
      await rig.root.tree.clock.sleep(4 * slowMs);
    }
  },
  'a frame counter restart': ({ root }) => root.Sim.Plc.FrameCount.set(30_000),
  'a position reset': async ({ root, encoderBoard }) => {
    await root.Sim.Encoder.Place.get();
    encoderBoard.registers.write(root.Encoder.App.Fmc.PositionReset.info.address, Uint32Array.of(1));
  },
  'an alarm': ({ root }) => root.Sim.Encoder.Alarm.set(true),
  'an encoder board restart': ({ root }) => root.Sim.PowerCycle.Encoder.exec(),
};

/** Returns one directory for each of KILL_DELAYS, and the ground truth. */
async function recordKilledRuns(t, { fast, slow, slowMs, cycleTime }, injectFault) {
  const file = createTemporaryDirectory(t);
  const groups = { 0: { rate: fast }, 1: { rate: slow } };
  const absoluteEncoder = { ...BUILT_IN_RIG.absoluteEncoder, cycleTime };
  const rig = await openWithModels({ rig: { ...BUILT_IN_RIG, groups, absoluteEncoder } });
  await using root = rig.root;
  const { clock } = root.tree;
  const { Encoder } = root.Sim;
  await Encoder.Motion.set('Still');
  await Encoder.Step.set(20_000);
  const origin = (await Encoder.Place.get()) - (await root.Encoder.App.Fmc.Position.get());
  // 15 counts in each slow period: a wrong pairing exceeds the tolerance, and a reset exceeds the travel.
  for (const [name, value] of Object.entries({ Speed: 100 / slowMs, Target: 45_000_000, Motion: 'Move' }))
    await Encoder[name].set(value);
  await root.setAll({ 'Recorder.Folder': file('run'), 'RunControl.SlowUpdate': 10 });
  const creations = mock.method(StreamWriter, 'create').mock;
  await root.RunControl.Step.exec(3);
  const writers = await Promise.all(creations.calls.map(({ result }) => result));
  mock.reset();
  await root.RunControl.GoTo.exec('running');
  await clock.sleep(FAULT_DELAY * slowMs);
  const copyFiles = async (directory) => {
    await Promise.all(writers.map((writer) => writer.flush()));
    // The journal is copied after the chunks, since it is written before them.
    cpSync(file('run'), directory, { recursive: true, filter: (path) => !path.includes('smalldata') });
    cpSync(file('run/smalldata'), join(directory, 'smalldata'), { recursive: true });
    return directory;
  };
  const copies = KILL_DELAYS.map(async (delay) => {
    await clock.sleep(delay * slowMs);
    return clock.hold(copyFiles(file(`kill-${delay}`)));
  });
  const [directories] = await Promise.all([Promise.all(copies), injectFault(rig, slowMs)]);
  return { directories, axis: rig.axis, origin };
}

t.setTimeout(120_000);

for (const rates of RATES) {
  for (const [fault, injectFault] of Object.entries(FAULTS)) {
    t.test(`${fault} at ${rates.fast} and ${rates.slow}: each value is correct or marked`, async (t) => {
      const { directories, axis, origin } = await recordKilledRuns(t, rates, injectFault);
      for (const directory of directories) {
        await repairRun({ directory, experiment: 'scamp', run: 1 });
        const [quadrature, absolute] = [0, 1].map((stream) => readStream(directory, stream));
        t.ok(Math.min(quadrature.length, absolute.length) > FAULT_DELAY / 2, 'the events are kept');
        t.strictSame(findWrongAbsolute(absolute, axis, 2).slice(0, 3), []);
        t.strictSame(findWrongQuadrature(quadrature, axis, origin).slice(0, 3), []);
        if (fault !== 'no fault') continue;
        const getExpectedDamage = ({ enable }) => (rates.cycleTime && enable > 0 ? DAMAGE.Unverified : 0);
        const unexpected = [
          ...quadrature.filter(({ damage }) => damage !== 0),
          ...absolute.filter((event) => event.damage !== getExpectedDamage(event)),
        ];
        t.strictSame(unexpected.slice(0, 3), []);
      }
    });
  }
}
