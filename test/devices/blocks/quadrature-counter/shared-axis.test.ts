import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Axis } from '../../../../devices/blocks/quadrature-counter/axis.ts';
import { FileStore } from '../../../../devices/blocks/quadrature-counter/file-store.ts';
import { LOSSES } from '../../../../devices/blocks/quadrature-counter/losses.ts';
import { wallClock } from '../../../../tree/base/clock.ts';

const DNA = 0x4002_0000_0123n;

/** A mock board with a unique DeviceDna, so that each Axis uses the same state file, as separate processes do. */
function createBoard(t) {
  const directory = t.testdir();
  process.env.SCAMP_STATE_DIRECTORY = join(directory, 'state');
  process.env.SCAMP_NOTICE_DIRECTORY = join(directory, 'records');
  const registers = {
    DeviceDna: DNA,
    UpTimeCnt: 100,
    Position: 0,
    Phase: 0,
    Polarity: false,
    Elatch: false,
    EncErrCnt: 0,
  };
  const openAxis = (board = {}, clock = wallClock) => {
    const counter = {
      board,
      info: {},
      tree: { clock },
      child: () => counter,
      node: (name) => ({ get: async () => registers[name], exec: async () => {} }),
    };
    return new Axis(counter);
  };
  const homeAxis = (axis = openAxis(), duringHoming = () => {}) => {
    return axis.runHoming(async () => {
      await axis.recordLoss(LOSSES.reset);
      await duringHoming();
      return { method: 'now', uncertaintyCounts: 0 };
    });
  };
  return { registers, openAxis, homeAxis, store: new FileStore(DNA) };
}

t.test('a homing is shared, except with a link to a recording', async (t) => {
  const { openAxis, homeAxis } = createBoard(t);
  await homeAxis();
  t.equal((await openAxis().readStatus()).state, 'homed');
  t.equal((await openAxis({ url: 'image:a.json' }).readStatus()).state, 'not homed');
});

for (const [changes, loss] of [
  [{ Elatch: true }, LOSSES.alarm],
  [{ UpTimeCnt: 99 }, LOSSES.restart],
  [{ Polarity: true }, LOSSES.polarity],
  [{ EncErrCnt: 1 }, LOSSES.quadratureError],
  [{ Phase: 1 }, LOSSES.foreignReset],
]) {
  t.test(`${JSON.stringify(changes)} is detected, and stored unless the tree is read-only`, async (t) => {
    const { registers, openAxis, homeAxis, store } = createBoard(t);
    await homeAxis();
    Object.assign(registers, changes);
    t.hasStrict(await openAxis({ readOnly: true }).readStatus(), { state: 'not homed', cause: loss.cause });
    t.equal(store.load().cause, '');
    await openAxis().readStatus();
    t.equal(store.load().cause, loss.cause);
  });
}

t.test('the checkpoint is renewed when the uptime has doubled', async (t) => {
  const { registers, openAxis, homeAxis, store } = createBoard(t);
  await homeAxis();
  for (const [upSeconds, expected] of [
    [199, 100],
    [200, 200],
  ]) {
    registers.UpTimeCnt = upSeconds;
    await openAxis().readStatus();
    t.equal(store.load().home.boot.upSeconds, expected);
  }
});

t.test('a read-only tree cannot change the shared calibration', async (t) => {
  const { openAxis, store } = createBoard(t);
  await t.rejects(openAxis({ readOnly: true }).setCalibration('sign', -1), { kind: 'refused' });
  t.equal(existsSync(store.file), false);
});

t.test('a corrupt state remains unknown after a loss, until a homing replaces it', async (t) => {
  const { openAxis, homeAxis, store } = createBoard(t);
  await homeAxis();
  writeFileSync(store.file, '{');
  await openAxis().recordLoss(LOSSES.reset);
  t.hasStrict(await openAxis().readStatus(), { state: 'unknown', isHomingRequired: true, calibration: undefined });
  await homeAxis();
  t.hasStrict(await openAxis().readStatus(), { state: 'homed', isHomingRequired: false });
});

t.test('with an unwritable state, only a loss that changes the state throws', async (t) => {
  const { openAxis } = createBoard(t);
  // A dangling link reads as a missing state, and cannot be created as a directory.
  symlinkSync('missing/state', process.env.SCAMP_STATE_DIRECTORY);
  await t.resolves(openAxis().recordLoss(LOSSES.reset));
  await t.rejects(openAxis().recordLoss(LOSSES.alarm), { kind: 'unavailable' });
});

t.test("an HDL simulator's homing is not shared, and does not depend on its uptime", async (t) => {
  const { registers, openAxis, homeAxis, store } = createBoard(t);
  registers.UpTimeCnt = 0;
  const axis = openAxis({}, { isSimulated: true, hold: (operation) => operation });
  await homeAxis(axis);
  t.strictSame([(await axis.readStatus()).state, existsSync(store.file)], ['homed', false]);
});

for (const [event, causeLoss, message] of [
  ['an alarm', ({ registers }) => (registers.Elatch = true), /during the homing, .*alarm/],
  ['a quadrature error', ({ registers }) => (registers.EncErrCnt = 1), /during the homing, .*quadrature error/],
  ["another process's reset", ({ openAxis }) => openAxis().recordLoss(LOSSES.reset), /another command reset/],
  ['a restart', ({ registers }) => (registers.UpTimeCnt = 50), /restarted during the homing \(UpTimeCnt is 50\)/],
]) {
  t.test(`${event} during a homing fails it`, async (t) => {
    const board = createBoard(t);
    await t.rejects(
      board.homeAxis(board.openAxis(), () => causeLoss(board)),
      { kind: 'expectation', message },
    );
    t.equal(board.store.load().home, undefined);
  });
}

/** A clock whose sleep returns immediately, and sets the board's uptime to `upSecondsAfterSleep`. */
function createSleepClock(registers, upSecondsAfterSleep: number) {
  const delaysMs: number[] = [];
  async function sleep(delayMs: number) {
    delaysMs.push(delayMs);
    registers.UpTimeCnt = upSecondsAfterSleep;
  }
  return { delaysMs, sleep, hold: (operation) => operation };
}

for (const [upSeconds, expected] of [
  [1, [2001]],
  [3, []],
]) {
  t.test(`a homing at an uptime of ${upSeconds} s stores a checkpoint at 3 s`, async (t) => {
    const { registers, openAxis, homeAxis, store } = createBoard(t);
    t.capture(Date, 'now', () => 1000);
    registers.UpTimeCnt = upSeconds;
    const clock = createSleepClock(registers, 3);
    await homeAxis(openAxis({}, clock));
    t.strictSame([clock.delaysMs, store.load().home.boot], [expected, { upSeconds: 3, timeMs: 1000 }]);
  });
}

t.test('a homing fails if the uptime is below 3 s after the wait', async (t) => {
  const { registers, openAxis, homeAxis } = createBoard(t);
  registers.UpTimeCnt = 1;
  await t.rejects(homeAxis(openAxis({}, createSleepClock(registers, 2))), /restarted during the homing/);
});

t.test('a board with no unique DeviceDna does not share its homing', async (t) => {
  const { registers, openAxis, homeAxis } = createBoard(t);
  registers.DeviceDna = 0n;
  await homeAxis();
  t.equal((await openAxis().readStatus()).state, 'not homed');
});

for (const [readOnly, expectedCount] of [
  [true, 0],
  [false, 1],
]) {
  t.test(`with readOnly ${readOnly}, a detected alarm publishes ${expectedCount} alarm records`, async (t) => {
    const { registers, openAxis, homeAxis } = createBoard(t);
    await homeAxis();
    registers.Elatch = true;
    await openAxis({ readOnly }).readStatus();
    const names = readdirSync(process.env.SCAMP_NOTICE_DIRECTORY);
    t.equal(names.filter((name) => name.endsWith('.alarm')).length, expectedCount);
  });
}

t.test('a homing with no phase offset is not invalidated by the phase', async (t) => {
  const { registers, openAxis, homeAxis, store } = createBoard(t);
  await homeAxis();
  await store.update((state) => ({ ...state, home: { ...state.home, phaseOffset: undefined } }));
  registers.Phase = 1;
  t.equal((await openAxis().readStatus()).state, 'homed');
});

t.test('an alarm test that raises no alarm keeps the homing', async (t) => {
  const { openAxis, homeAxis, store } = createBoard(t);
  await homeAxis();
  await openAxis().runAlarmTest(async () => {});
  t.hasStrict(store.load(), { cause: '', home: { method: 'now' } });
});

t.test('an alarm test on an axis that was never homed stores no cause', async (t) => {
  const { openAxis, store } = createBoard(t);
  await openAxis().runAlarmTest(() => openAxis().recordLoss(LOSSES.alarm));
  t.hasStrict(store.load(), { cause: '', isHomingRequired: false });
});

for (const [key, changeState] of Object.entries({
  generation: (state) => ({ ...state, generation: state.generation + 1 }),
  homedAtMs: (state) => ({ ...state, home: { ...state.home, homedAtMs: 1 } }),
})) {
  t.test(`a detected loss is not stored if ${key} changed during the check`, async (t) => {
    const { registers, openAxis, homeAxis, store } = createBoard(t);
    await homeAxis();
    t.intercept(registers, 'EncErrCnt', { get: () => store.update(changeState).then(() => 1) });
    t.equal((await openAxis().readStatus()).state, 'not homed');
    t.hasStrict(store.load(), { cause: '', home: { method: 'now' } });
  });
}
