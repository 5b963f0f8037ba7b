import t from 'tap';
import { getAxis } from '../../../../devices/blocks/quadrature-counter/axis.ts';
import { LOSSES } from '../../../../devices/blocks/quadrature-counter/losses.ts';
import { beginEncoderRun } from '../../../../devices/encoder/quadrature/encoder-run.ts';
import { BUCKETS_PER_SECOND } from '../../../../devices/timing/buckets.ts';
import { SampleLatch } from '../../../../devices/timing/event-header.ts';
import { createEventBatch } from './event-batch.ts';

const CALIBRATION = { countsPerMicroradian: 10, sign: -1, offsetMicroradians: 0 };
const HOME = { method: 'now', uncertaintyCounts: 2, absoluteAtZero: 100 };
const HOMED = { state: 'homed', home: HOME, calibration: CALIBRATION, isHomingRequired: false };
const NOT_HOMED = { state: 'not homed', cause: 'a restart', calibration: CALIBRATION, isHomingRequired: false };
const SAMPLER = { runWithTriggers: (operation) => operation(), readNextPosition: async () => HOME.absoluteAtZero };

/** Begins a run on a mock counter. The axis reports `status` until CntRst, and `statusAfterReset` afterward. */
async function beginRun({ status = HOMED, statusAfterReset = status, registers = {}, layout = {}, ...context } = {}) {
  const values = { Position: 0, ...registers };
  let currentStatus = status;
  const counter = {
    path: 'Fmc',
    tree: { clock: { isSimulated: true, sleep: async () => {} } },
    node: (name) => ({ get: async () => values[name], exec: async () => (currentStatus = statusAfterReset) }),
  };
  const losses = [];
  const errors = [];
  Object.assign(getAxis(counter), {
    readStatus: async () => currentStatus,
    createLossRecorder: async () => async (loss) => losses.push(loss),
  });
  const defaults = { request: { onAlarm: 'stop' }, warn() {}, abort: (error) => errors.push(error) };
  return { run: await beginEncoderRun(counter, layout, { ...defaults, ...context }), losses, errors };
}

const HOMING_REQUIRED = { ...NOT_HOMED, isHomingRequired: true };

for (const [title, options, message] of [
  ['a latched alarm', { status: HOMING_REQUIRED, registers: { Elatch: true } }, /Elatch.*run Fmc\.LatchClear/],
  ['a required homing', { status: HOMING_REQUIRED }, /^The axis has not been homed since a restart\./],
  ['an unreadable state', { status: { cause: 'No file', isHomingRequired: true } }, /^No file, so an alarm cannot/],
]) {
  t.test(`${title} refuses the run`, (t) => t.rejects(beginRun(options), { kind: 'refused', message }));
}

const HOMED_SUMMARY = { state: 'homed', method: 'now', uncertaintyCounts: 2 };
const NOT_HOMED_SUMMARY = { state: 'not homed', cause: 'a restart' };

for (const [title, options, expected] of [
  ['an axis that is not homed', { status: NOT_HOMED, statusAfterReset: HOMED }, NOT_HOMED_SUMMARY],
  ['a homed axis', {}, HOMED_SUMMARY],
  ['a verified homing', { absoluteSampler: SAMPLER }, { ...HOMED_SUMMARY, checkedAgainstAbsolute: true }],
  ['a homing that is lost at BeginRun', { absoluteSampler: SAMPLER, statusAfterReset: NOT_HOMED }, NOT_HOMED_SUMMARY],
]) {
  t.test(`the summary of ${title} has the state "${expected.state}"`, async (t) => {
    t.strictSame((await beginRun(options)).run.homing, { ...CALIBRATION, checkedAgainstAbsolute: false, ...expected });
  });
}

t.test('a run has a cross-check only with an absolute encoder', async (t) => {
  t.equal((await beginRun()).run.crossCheck, undefined);
  t.type((await beginRun({ absoluteSampler: SAMPLER })).run.crossCheck, 'ResetCheck');
});

for (const [title, event, onAlarm, expectedLosses, abortCount] of [
  ['an alarm', { latches: SampleLatch.E }, 'stop', [LOSSES.alarm], 1],
  ['an alarm', { latches: SampleLatch.E }, 'continue', [LOSSES.alarm], 0],
  ['a quadrature error', { errors: 1 }, 'stop', [LOSSES.quadratureError], 0],
  ['a limit', { latches: SampleLatch.P }, 'stop', [], 0],
]) {
  t.test(
    `${title} with onAlarm ${onAlarm} records ${expectedLosses.length} losses, and ${abortCount} aborts`,
    async (t) => {
      const { run, losses, errors } = await beginRun({ request: { onAlarm } });
      run.markDamage(createEventBatch([event]));
      t.strictSame([losses, errors.length, run.homing.cause], [expectedLosses, abortCount, expectedLosses[0]?.cause]);
    },
  );
}

for (const [maxSpeed, expectedState] of [
  [undefined, 'homed'],
  [101, 'homed'],
  [99, 'not homed'],
]) {
  t.test(`with a maxSpeed of ${maxSpeed}, the axis is ${expectedState} after a move at 100 urad/s`, async (t) => {
    const { run } = await beginRun({ layout: { maxSpeed } });
    run.markDamage(createEventBatch([{}, { pulseId: BUCKETS_PER_SECOND, position: 1000 }]));
    t.equal(run.homing.state, expectedState);
  });
}
