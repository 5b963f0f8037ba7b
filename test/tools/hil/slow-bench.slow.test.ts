import { readFileSync } from 'node:fs';
import t from 'tap';
import { BUILT_IN_RIG } from '../../../devices/rig/built-in-rig.ts';
import { Bench } from '../../../tools/hil/bench.ts';
import { formatJunit, formatResultLine } from '../../../tools/hil/report.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { getMessages, getNames, runSuites } from '../../support/regression.ts';
import { captureError } from '../../support/trees.ts';

const SPEED = 1e-6;
const REGISTER_SUITES = ['boards', 'registers', 'links', 'counter'];

/** Emulated time that presents itself as a simulator's, with a host clock that is a million times faster. */
class SimulatorClock extends VirtualClock {
  isSimulated = true;

  get host() {
    return Object.create(this, {
      nowNs: { value: () => this.nowNs() / SPEED },
      after: { value: (delayMs, action, options) => this.after(delayMs * SPEED, action, options) },
    });
  }
}

const createRig = (bench) => ({ ...BUILT_IN_RIG, bench: { ...BUILT_IN_RIG.bench, ...bench } });
const createEncoderRig = (bench) => ({
  boards: { Encoder: BUILT_IN_RIG.boards.Encoder, Sim: BUILT_IN_RIG.boards.Sim },
  bench: { timing: 'stand-alone', stimulus: 'sim', ...bench },
});

t.test('on a simulator, the speed is measured and the reports are labeled', async (t) => {
  const report = await runSuites({ rig: createRig(), clock: new SimulatorClock() }, { suites: ['boards'] });
  t.hasStrict(report.properties, { simulated: 'true', speed: '0.000001' });
  t.match(formatResultLine(report), /^PASS \(SIMULATED\)/);
  t.match(formatJunit(report), /<testsuite name="scamp hil \(SIMULATED\)"/);
});

t.test('at one bucket a second, the register suites pass and the runs are skipped with an estimate', async (t) => {
  const realTime = await runSuites({ rig: createRig() }, { suites: REGISTER_SUITES });
  const slow = await runSuites({ rig: createRig(), clock: new SimulatorClock() });
  t.strictSame(getMessages(slow, 'failed'), {});
  t.strictSame(getNames(slow, 'passed'), getNames(realTime, 'passed'));
  t.equal(
    getMessages(slow, 'skipped')['Run: a whole run is recorded, and reads back'],
    'the estimated duration is 1357 s at speed 0.000001, and bench.maxTestSeconds is 600',
  );
});

t.test('the register suites of one encoder need under 1000 accesses and 200 us', async (t) => {
  const trace = createTemporaryDirectory(t)('trace.jsonl');
  const clock = new SimulatorClock();
  await runSuites({ rig: createEncoderRig(), clock, trace }, { suites: REGISTER_SUITES });
  const entries = readFileSync(trace, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const accessCount = entries.filter(({ board }) => board === 'Encoder').length;
  t.ok(accessCount > 100 && accessCount < 1000, `${accessCount} accesses`);
  t.ok(clock.nowMs() < 0.2, `${clock.nowMs()} ms`);
});

t.test('scaled runs pass where maxTestSeconds allows them', async (t) => {
  const report = await runSuites({ rig: createRig({ speed: SPEED, maxTestSeconds: 5000 }) }, { suites: ['runs'] });
  t.strictSame(getMessages(report, 'failed'), {});
  t.strictSame(
    getNames(report, 'skipped').map((name) => name.split(':')[0]),
    Array(3).fill('SlowUpdate'),
  );
});

for (const [fault, testName] of Object.entries({
  'stuck-bit': /no bit is stuck/,
  'aliased-address': /alias/,
  'counts-lost': /no counts are lost/,
  'error-count-wraps': /error count saturates/,
  'wrong-rate-divisor': /1kHz rate has its divisor/,
})) {
  t.test(`the scaled tests still detect ${fault}`, async (t) => {
    const report = await runSuites({ rig: createRig({ speed: SPEED, maxTestSeconds: 5000 }), faults: [fault] });
    t.match(getNames(report, 'failed')[0], testName);
  });
}

t.test('boards that run in real time reject a declared speed', async (t) => {
  const boards = {
    Encoder: { board: 'encoder-kcu105', link: `image:${createTemporaryDirectory(t)('image.json', '{}')}` },
  };
  t.match(await captureError(runSuites({ rig: { boards, bench: { speed: 0.5 } } })), {
    name: 'InputError',
    message: /bench.speed is 0.5, but the boards run in real time/,
  });
});

t.test('only a real-time bench with no configured transition timeout gets a shorter one', async (t) => {
  const getTimeout = async (target) => {
    const bench = await Bench.open({ target: { rig: createRig(), ...target } });
    await bench.close();
    return bench.transitionTimeoutMs;
  };
  t.equal(await getTimeout({}), 3000);
  t.equal(await getTimeout({ transitionTimeout: '30s' }), undefined);
  t.equal(await getTimeout({ clock: new SimulatorClock() }), undefined);
});
