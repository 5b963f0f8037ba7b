import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import t from 'tap';
import { BUILT_IN_RIG } from '../../../devices/rig/built-in-rig.ts';
import { REQUIREMENTS } from '../../../devices/regression/test.ts';
import { Bench } from '../../../tools/hil/bench.ts';
import { acquireBench } from '../../../tools/hil/guard.ts';
import { createBlinker } from '../../support/blinker.ts';

const MAX_RECENT_OPERATIONS = 8;

async function openBench(t, target, options = {}) {
  const bench = await Bench.open({ target, ...options });
  t.after(() => bench.close().catch(() => {}));
  return bench;
}

const listUnmet = (bench) => REQUIREMENTS.filter((requirement) => bench.findMissingRequirement(requirement));
const createRig = (bench, boards = BUILT_IN_RIG.boards) => ({
  ...BUILT_IN_RIG,
  boards,
  bench: { ...BUILT_IN_RIG.bench, ...bench },
});
const listOpenFiles = () =>
  Promise.allSettled(readdirSync('/proc/self/fd').map(async (name) => readlinkSync(`/proc/self/fd/${name}`))).then(
    (results) => results.map(({ value }) => value),
  );

t.test('the built-in rig meets every requirement, and Sim is not a board under test', async (t) => {
  const bench = await openBench(t, { sim: true });
  t.strictSame(listUnmet(bench), []);
  t.strictSame(
    bench.boards.map(({ path }) => path),
    ['Encoder', 'Card', 'Tdet', 'Xpm'],
  );
});

t.test('an emulated map meets only `destructive`', async (t) => {
  const bench = await openBench(t, { board: createBlinker(t).map, sim: true });
  t.strictSame(
    listUnmet(bench),
    REQUIREMENTS.filter((name) => name !== 'destructive'),
  );
  t.equal(bench.findMissingRequirement('events'), 'no board participates in a run');
});

t.test('hardware meets `destructive` only with the option', async (t) => {
  const { file, map } = createBlinker(t);
  const target = { board: map, link: `image:${file('image.json', '{}')}` };
  t.equal((await openBench(t, target)).findMissingRequirement('destructive'), 'it is destructive (--destructive)');
  t.equal((await openBench(t, target, { destructive: true })).findMissingRequirement('destructive'), undefined);
});

t.test('events require timing', async (t) => {
  t.strictSame(listUnmet(await openBench(t, { rig: createRig({ timing: 'none' }) })), ['timing', 'events']);
});

t.test('fiber timing requires an exclusive XPM for events', async (t) => {
  t.strictSame(listUnmet(await openBench(t, { sim: true, exclusive: false })), ['events', 'xpm']);
});

t.test('stand-alone timing requires no XPM for events', async (t) => {
  t.strictSame(listUnmet(await openBench(t, { rig: createRig({ timing: 'stand-alone' }), exclusive: false })), ['xpm']);
});

t.test('an absent XPM is not usable', async (t) => {
  t.strictSame(listUnmet(await openBench(t, { rig: createRig({ absent: ['Xpm'] }) })), ['events', 'xpm']);
});

t.test('the log keeps the last operations, and a muted log writes no trace', async (t) => {
  const { file, map } = createBlinker(t);
  const bench = await openBench(t, { board: map, sim: true, trace: file('trace.jsonl') });
  bench.log.isMuted = true;
  for (let index = 0; index <= MAX_RECENT_OPERATIONS; index++) await bench.root.Period.get();
  t.equal(bench.log.recent.length, MAX_RECENT_OPERATIONS);
  t.equal(readFileSync(file('trace.jsonl'), 'utf8'), '');
});

t.test('a replay returns the traced values, and has no events', async (t) => {
  const { file, map } = createBlinker(t);
  const recorded = await openBench(t, { board: map, sim: true, trace: file('trace.jsonl') });
  await recorded.root.Period.get();
  await recorded.close();
  const replayed = await openBench(t, { board: map, sim: true }, { replay: file('trace.jsonl') });
  t.equal(await replayed.root.Period.get(), 5);
  t.hasStrict(replayed.boards, [{ exclusive: true, link: `replay:${file('trace.jsonl')}` }]);
  t.equal(replayed.findMissingRequirement('events'), 'a trace contains no events');
});

t.test('a replay cannot be traced', async (t) => {
  await t.rejects(Bench.open({ target: { sim: true, trace: 'b' }, replay: 'a' }), /cannot be combined with --replay/);
});

t.test('the trace file is closed if the target cannot be opened', { skip: process.platform !== 'linux' }, async (t) => {
  const trace = createBlinker(t).file('trace.jsonl');
  await t.rejects(Bench.open({ target: { board: 'unknown', sim: true, trace } }), /Unknown board type/);
  t.equal((await listOpenFiles()).includes(trace), false);
});

t.test('release restores the configuration once', async (t) => {
  const bench = await openBench(t, { board: createBlinker(t).map, sim: true });
  await acquireBench(bench, {});
  await bench.root.Period.set(9);
  await bench.release();
  t.equal(await bench.root.Period.get(), 5);
  await bench.root.Period.set(9);
  await bench.release();
  t.equal(await bench.root.Period.get(), 9);
});

t.test('close restores the configuration and closes the links, even if the stimulus fails', async (t) => {
  const bench = await openBench(t, { board: createBlinker(t).map, sim: true });
  await acquireBench(bench, {});
  await bench.root.Period.set(9);
  bench.stimulus = { close: () => Promise.reject(new Error('Stimulus failed')) };
  bench.log.recent = [];
  await t.rejects(bench.close(), /Stimulus failed/);
  t.strictSame(
    bench.log.recent.filter(({ op }) => op === 'write').map(({ data }) => Number(data[0])),
    [5],
  );
  await t.rejects(bench.root.Period.get(), /closed/);
});

t.test('a rig with an enabled readout group is not acquired', async (t) => {
  const bench = await openBench(t, { sim: true });
  await bench.root.RunControl.Start.exec();
  await t.rejects(acquireBench(bench, {}), /acquiring data \(group \d is enabled\)/);
});

t.test('a board that counts triggers is not acquired', async (t) => {
  const bench = await openBench(t, { board: 'encoder-kcu105', sim: true });
  await bench.root.RunControl.BringUp.exec();
  await bench.root.RunControl.Start.exec();
  await t.rejects(acquireBench(bench, {}), /L0Count is counting/);
});

t.test('the transition timeout is overridden only in real time, and if the user has not configured one', async (t) => {
  const target = { board: createBlinker(t).map, sim: true };
  const bench = await openBench(t, target);
  t.equal(bench.transitionTimeoutMs, 3000);
  t.equal((await openBench(t, { ...target, transitionTimeout: 9000 })).transitionTimeoutMs, undefined);
  t.intercept(bench, 'isSimulated', { value: true });
  t.equal(bench.transitionTimeoutMs, undefined);
});

t.test('real-time hardware accepts only a declared speed of 1', async (t) => {
  const { file, map } = createBlinker(t);
  const image = `image:${file('image.json', '{}')}`;
  const getSpeed = async (link, speed) =>
    (await openBench(t, { rig: { boards: { A: { board: map, link } }, bench: { speed } } })).scale.speed;
  t.strictSame([await getSpeed(image, 1), await getSpeed('sim:', 0.5)], [1, 0.5]);
  await t.rejects(getSpeed(image, 0.5), /bench.speed is 0.5, but the boards run in real time/);
});
