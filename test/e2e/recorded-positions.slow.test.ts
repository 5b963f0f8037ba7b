// Each seed is a run. POSITION_SEEDS sets how many there are, and POSITION_FIRST_SEED the first.
import assert from 'node:assert/strict';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import t from 'tap';
import { readEvents } from '../../devices/daq/scripts.ts';
import { COUNTS_PER_MICRORADIAN } from '../../devices/blocks/quadrature-counter/calibration.ts';
import { BUILT_IN_RIG } from '../../devices/rig/built-in-rig.ts';
import {
  TRIGGER_DELAY_NS,
  findWrongAbsolute,
  findWrongQuadrature,
  openWithModels,
  readStream,
} from '../support/recorded-positions.ts';

const SEED_COUNT = Number(process.env.POSITION_SEEDS ?? 80);
const FIRST_SEED = Number(process.env.POSITION_FIRST_SEED ?? 1);
const MAX_DAMAGED_PERIODS = 10;
/** Above 200 Hz, a PLC fault is located only this many slow periods inside the events of an Enable. */
const EDGE_PERIODS = 3;
const MAX_STEP_EVENTS = 40_000;
const TURNAROUND_SECONDS = 0.2;
const SCAN_SPEED = 150;
/** Nothing is connected to it, so it inhibits the groups in its mask. */
const SILENT_LINK = 'Xpm.XPM.XpmApp.Link[5]';
const HEALTHY_VALUES = { 'Sim.Plc.Running': true, [`${SILENT_LINK}.fullMask`]: 0 };

const PERIOD_MS = {
  '929kHz': 14 / 13_000,
  '71kHz': 0.014,
  '10kHz': 0.098,
  '1kHz': 0.98,
  '100Hz': 9.8,
  '10Hz': 98,
  AC120Hz: 1000 / 120,
  code272: 0.98,
};

/** Fast rate, slow rate, and the cycle of a PLC that is faster than the default. */
const RATES = [
  ['929kHz', '100Hz'],
  ['71kHz', '100Hz'],
  ['10kHz', '100Hz'],
  ['1kHz', '100Hz'],
  ['100Hz', '100Hz'],
  ['1kHz', '10Hz'],
  ['929kHz', 'AC120Hz'],
  ['AC120Hz', 'AC120Hz'],
  ['AC120Hz', '100Hz'],
  ['code272', '100Hz'],
  ['code272', 'code272', '250us'],
  ['code272', '1kHz', '250us'],
  ['10kHz', '1kHz', '250us'],
  ['929kHz', '10kHz', '40us'],
];

const MOTIONS = {
  still: {},
  steady: { Speed: 1000, Target: 45_000_000, Motion: 'Move' },
  scan: { Speed: SCAN_SPEED, Span: 10, Motion: 'Scan' },
};

/** Sets `path` to `value` for a time, and then to its healthy value. */
async function setTemporarily({ root }, path, value, durationMs) {
  await root.node(path).set(value);
  await root.tree.clock.sleep(durationMs);
  await root.node(path).set(HEALTHY_VALUES[path]);
}

const PLC_FAULTS = {
  drop: ({ root }) => root.Sim.Plc.Drop.exec(),
  duplicate: ({ root }) => root.Sim.Plc.Duplicate.exec(),
  reorder: ({ root }) => root.Sim.Plc.Reorder.exec(),
  shorten: ({ root }) => root.Sim.Plc.Shorten.exec(),
  missTrigger: (run) => setTemporarily(run, 'Sim.Plc.Running', false, run.slowMs),
  restartCounter: ({ root }) => root.Sim.Plc.FrameCount.set(0),
  advanceCounter: async ({ root }) => root.Sim.Plc.FrameCount.set(((await root.Sim.Plc.FrameCount.get()) + 3) & 0xffff),
};

const OTHER_FAULTS = {
  stopPlc: (run) => setTemporarily(run, 'Sim.Plc.Running', false, 15 * run.slowMs),
  inhibitSlowGroup: (run) => setTemporarily(run, `${SILENT_LINK}.fullMask`, 2, 3 * run.slowMs),
  inhibitBothGroups: (run) => setTemporarily(run, `${SILENT_LINK}.fullMask`, 3, 3 * run.slowMs),
};

const restartBoard = (name) => (run) => run.root.Sim.PowerCycle[name].exec();

/** These may fail the run. */
const FATAL_FAULTS = {
  async resetPosition({ root, axis, encoderBoard, resets }) {
    // Straight to the register, as a program that is not scamp would write it.
    await root.Sim.Encoder.Place.get();
    encoderBoard.registers.write(root.Encoder.App.Fmc.PositionReset.info.address, Uint32Array.of(1));
    resets.push({ timeNs: root.tree.clock.nowNs(), origin: axis.currentCounts });
  },
  restartEncoder: restartBoard('Encoder'),
  restartTdet: restartBoard('Tdet'),
  restartCard: restartBoard('Card'),
  restartXpm: restartBoard('Xpm'),
};

const FAULTS = { ...PLC_FAULTS, ...OTHER_FAULTS, ...FATAL_FAULTS };

const SCENARIO = fc.record({
  rates: fc.constantFrom(...RATES),
  motion: fc.constantFrom(...Object.keys(MOTIONS)),
  hasQuadrature: fc.constantFrom(true, true, true, false),
  order: fc.constantFrom(1, 1, 2, 3),
  slowUpdateHz: fc.constantFrom(0, 1, 100),
  collision: fc.constantFrom('merge', 'preempt'),
  chunkBytes: fc.constantFrom(2 ** 40, 2 ** 40, 2 ** 18),
  frameCount: fc.constantFrom(0, 5000, 65_530),
  /** In slow periods. */
  stepLengths: fc.array(fc.constantFrom(0, 0.3, 2, 12, 40), { minLength: 1, maxLength: 3 }),
  /** Each batch holds the consumer for this many slow periods, which causes dead time at a high rate. */
  consumerDelay: fc.constantFrom(0, 0, 0, 0.3, 2.5),
  /** `time` is a percentage of the run. */
  faults: fc.array(fc.record({ name: fc.constantFrom(...Object.keys(FAULTS)), time: fc.nat(100) }), { maxLength: 2 }),
});

function createRig({ rates: [fast, slow, cycleTime], hasQuadrature, order }) {
  const { Encoder, Tdet } = BUILT_IN_RIG.receivers;
  return {
    ...BUILT_IN_RIG,
    groups: { 0: { rate: fast }, 1: { rate: slow } },
    receivers: hasQuadrature ? { Encoder, Tdet } : { Tdet },
    absoluteEncoder: { ...BUILT_IN_RIG.absoluteEncoder, cycleTime, order },
  };
}

/** Records the scenario's steps. Returns their event counts, and what else the files are compared with. */
async function recordScenario(scenario, directory) {
  const { rates, stepLengths, consumerDelay, faults } = scenario;
  const [fastMs, slowMs] = rates.map((rate) => PERIOD_MS[rate]);
  const { root, axis, encoderBoard } = await openWithModels({ rig: createRig(scenario) });
  await using _ = root;
  const { clock } = root.tree;
  await root.Sim.Encoder.Motion.set('Still');
  await root.Sim.Encoder.Step.set(25_000_000);
  const origin = (await root.Sim.Encoder.Place.get()) - (await root.Encoder.App.Fmc.Position.get());
  for (const [name, value] of Object.entries(MOTIONS[scenario.motion])) await root.Sim.Encoder[name].set(value);
  await root.setAll({
    'Recorder.Folder': directory,
    'Recorder.ChunkBytes': scenario.chunkBytes,
    'RunControl.SlowUpdate': scenario.slowUpdateHz,
    'RunControl.Collision': scenario.collision,
    'Sim.Plc.FrameCount': scenario.frameCount,
    [`${SILENT_LINK}.fullEn`]: 1,
  });
  const source = scenario.hasQuadrature ? 'Encoder' : 'Tdet';
  if (consumerDelay) await readEvents(root, source, { events: () => clock.sleep(consumerDelay * slowMs) });
  const eventCounts = stepLengths.map((length) =>
    Math.min(MAX_STEP_EVENTS, 1 + Math.round((length * slowMs) / fastMs)),
  );
  const durationMs = eventCounts.reduce((sum, count) => sum + count * fastMs + 2 * slowMs, 0);
  await root.RunControl.GoTo.exec('starting');
  const resets = [];
  const faultTimesNs = [];
  const injections = faults.map(async ({ name, time }) => {
    await clock.sleep((time / 100) * durationMs);
    faultTimesNs.push(clock.nowNs());
    await FAULTS[name]({ root, slowMs, axis, encoderBoard, resets });
  });
  const takeSteps = async () => {
    for (const count of eventCounts) await root.RunControl.Step.exec(count);
    await root.RunControl.Stop.exec();
  };
  const failure = await takeSteps().catch((error) => error);
  await Promise.all(injections);
  const [warnings, damagedCount] = [await root.RunControl.Warnings.get(), await root.RunControl.Tdet.Damaged.get()];
  return { failure, resets, faultTimesNs, axis, origin, eventCounts, slowMs, warnings, damagedCount };
}

/** Rounding, and the error of a line across a trigger that a SlowUpdate took. */
function getTolerance({ motion }, slowMs) {
  const acceleration = motion === 'scan' ? (2 * SCAN_SPEED * COUNTS_PER_MICRORADIAN) / TURNAROUND_SECONDS : 0;
  return 2 + (acceleration * ((2.2 * slowMs) / 1000) ** 2) / 8;
}

const countDamaged = (events) => events.filter(({ damage }) => damage !== 0).length;

function isInsideEnable(events, timeNs, marginNs) {
  const before = events.findLast((event) => event.timeNs <= timeNs - marginNs);
  const after = events.find((event) => event.timeNs >= timeNs + marginNs);
  return before !== undefined && before.enable === after?.enable;
}

async function checkScenario(scenario) {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'scamp-positions-'));
  const result = await recordScenario(scenario, directory.path);
  const { failure, resets, axis, eventCounts, slowMs, warnings, damagedCount } = result;
  const { hasQuadrature, faults, rates } = scenario;
  const absolute = readStream(directory.path, hasQuadrature ? 1 : 0);
  const quadrature = hasQuadrature ? readStream(directory.path, 0) : [];
  const smalldata = readStream(join(directory.path, 'smalldata'), hasQuadrature ? 1 : 0);
  const getColumn = (events, name) => events.map((event) => event[name]).join();
  // The axis is not homed, so a reset before the run's first event only chooses the origin.
  const { origin } =
    resets.findLast(({ timeNs }) => timeNs < quadrature[0]?.timeNs + TRIGGER_DELAY_NS.quadrature) ?? result;

  assert.deepEqual(findWrongAbsolute(absolute, axis, getTolerance(scenario, slowMs)).slice(0, 3), []);
  assert.deepEqual(findWrongQuadrature(quadrature, axis, origin).slice(0, 3), []);
  if (faults.some(({ name }) => name in FATAL_FAULTS)) return;
  assert.ifError(failure);
  assert.deepEqual(
    eventCounts.map((_, index) => absolute.filter(({ step }) => step === index).length),
    eventCounts,
  );
  assert(!hasQuadrature || getColumn(absolute, 'timeNs') === getColumn(quadrature, 'timeNs'), 'the streams differ');
  assert(getColumn(absolute, 'damage') === getColumn(smalldata, 'damage'), 'the smalldata has other damage');
  assert.equal(damagedCount, countDamaged(absolute));
  if (faults.length === 0) assert.deepEqual([damagedCount + countDamaged(quadrature), warnings], [0, '']);
  const isDetectable = !rates[2] || isInsideEnable(absolute, result.faultTimesNs[0], 1e6 * EDGE_PERIODS * slowMs);
  if (faults.length === 1 && faults[0].name in PLC_FAULTS && isDetectable) {
    const damagedMs = damagedCount * PERIOD_MS[rates[0]];
    assert(damagedMs <= MAX_DAMAGED_PERIODS * slowMs, `${damagedMs / slowMs} slow periods are damaged`);
  }
}

t.setTimeout(30_000 + 1000 * SEED_COUNT);

t.test('no undamaged position is wrong, a healthy run has no damage, and a PLC fault is confined', async (t) => {
  const failures = [];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; seed++) {
    const [scenario] = await fc.sample(SCENARIO, { seed, numRuns: 1, unbiased: true });
    await checkScenario(scenario).catch((error) => {
      failures.push(`seed ${seed}: ${JSON.stringify(scenario)}: ${error.message.replaceAll(/\s+/g, ' ')}`);
    });
  }
  t.strictSame(failures, []);
});
