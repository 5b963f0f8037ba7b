import t from 'tap';
import { emulateTargets, selectClock } from '../../../tools/api/emulated-targets.ts';
import { wallClock } from '../../../tree/base/clock.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { device, uint } from '../../../tree/model/index.ts';

const definition = { type: 'a', rootName: 'A', reach: 'card', map: device('A', { Word: uint(0, 'A word') }) };
const createTargets = (...urls) => urls.map((url) => ({ name: '', definition, url }));
const HARDWARE_URL = 'image:a.json';
const SLEEP_MS = 40;

/** A free-running clock completes a sleep before a shorter host timer fires. */
async function isPaced(clock) {
  let hasHostTimerFired = false;
  const timer = setTimeout(() => (hasHostTimerFired = true), SLEEP_MS / 2);
  await clock.sleep(SLEEP_MS);
  clearTimeout(timer);
  return hasHostTimerFired;
}

t.test('real links use the wall clock, also with a schedule', async (t) => {
  t.equal(selectClock(createTargets(HARDWARE_URL), {}), wallClock);
  t.equal(selectClock(createTargets(HARDWARE_URL), { schedule: 'a.dot' }), wallClock);
  t.equal(selectClock([], { schedule: 'a.dot', rig: 'rig.yml' }), wallClock);
});

t.test('emulated boards, replays and a schedule alone use a virtual clock', async (t) => {
  t.type(selectClock(createTargets('sim:'), {}), VirtualClock);
  t.type(selectClock(createTargets('replay:a.jsonl'), {}), VirtualClock);
  t.type(selectClock([], { schedule: 'a.dot' }), VirtualClock);
});

t.test('the virtual clock is paced with realTime or a real link', async (t) => {
  t.equal(await isPaced(selectClock(createTargets('sim:'), { realTime: true })), true);
  t.equal(await isPaced(selectClock(createTargets('sim:', HARDWARE_URL), {})), true);
});

t.test('otherwise the virtual clock runs free', async (t) => {
  const DAY_MS = 86_400_000;
  const clock = selectClock(createTargets('sim:'), {});
  await clock.sleep(DAY_MS);
  t.equal(clock.nowMs(), DAY_MS);
});

t.test('only emulated targets receive a link', async (t) => {
  const targets = createTargets(HARDWARE_URL, 'sim:');
  const emulation = await emulateTargets(targets, new VirtualClock('free'), {});
  t.equal(targets[0].link, undefined);
  t.equal(targets[1].link, emulation.links[0]);
});

t.test('nothing is emulated offline, or with no emulated target', async (t) => {
  t.equal(await emulateTargets(createTargets('sim:'), wallClock, { offline: true }), undefined);
  t.equal(await emulateTargets(createTargets(HARDWARE_URL), wallClock, {}), undefined);
});

t.test('a fault requires an emulated board', async (t) => {
  await t.rejects(
    emulateTargets(createTargets(HARDWARE_URL), wallClock, { faults: ['stuck-bit'] }),
    /requires emulated/,
  );
});

t.test('emulated boards reject the wall clock', async (t) => {
  await t.rejects(emulateTargets(createTargets('sim:'), wallClock, {}), /must be a VirtualClock/);
});
