import t from 'tap';
import { BoardMonitor, hasRestarted } from '../../../../devices/daq/run-control/board-monitor.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { NoReplyError } from '../../../../tree/base/errors.ts';

function createMonitor(getUpSeconds) {
  const clock = new VirtualClock('manual');
  const faults = [];
  const board = { name: 'Card', uptime: { get: async () => getUpSeconds(clock.nowMs()) } };
  const monitor = new BoardMonitor(clock, [board], ({ message }) => faults.push(message));
  return { clock, faults, monitor };
}

t.test('a restart is an uptime that decreased, or that is shorter than the time between samples', async (t) => {
  const cases = [
    [100, 0.1, 100, false],
    [100, 0.1, 0, true],
    [5, 60, 65, false],
    [5, 60, 30, true],
    // A slow counter on a board that has been up for longer than the gap.
    [500, 60, 520, false],
  ];
  for (const [previousSeconds, elapsedSeconds, upSeconds, expected] of cases) {
    const current = { timeMs: 1000 * elapsedSeconds, upSeconds };
    t.equal(hasRestarted({ timeMs: 0, upSeconds: previousSeconds }, current), expected, JSON.stringify(current));
  }
});

t.test('a card that reads all ones is reported once as not responding', async (t) => {
  const { clock, faults, monitor } = createMonitor((nowMs) => (nowMs < 250 ? 7 : 0xffff_ffff));
  await monitor.checkBoards();
  await clock.advance(1000);
  t.strictSame(faults, ['Card stopped responding during the run: its uptime register reads 0xffffffff.']);
  t.equal(monitor.signal.reason, monitor.fault);
});

t.test('a stopped monitor reads nothing', async (t) => {
  let readCount = 0;
  const { clock, monitor } = createMonitor(() => ++readCount);
  await monitor.checkBoards();
  await monitor.stop();
  await clock.advance(1000);
  t.equal(readCount, 1);
});

t.test('a slow uptime is a restart only below the tolerance, and up to the elapsed time', async (t) => {
  const isRestart = (previousSeconds, upSeconds) =>
    hasRestarted({ timeMs: 0, upSeconds: previousSeconds }, { timeMs: 100_000, upSeconds });
  t.strictSame(
    [isRestart(1, 97), isRestart(1, 98), isRestart(50, 100), isRestart(50, 101)],
    [true, false, true, false],
  );
});

for (const [outageMs, faultCount] of [
  [1000, 0],
  [1100, 1],
]) {
  t.test(`repeated outages of ${outageMs} ms cause ${faultCount} faults`, async (t) => {
    const { clock, faults, monitor } = createMonitor((nowMs) => {
      if (nowMs % 2000 > 0 && nowMs % 2000 <= outageMs) throw new NoReplyError('injected');
      return 100 + Math.floor(nowMs / 1000);
    });
    await monitor.checkBoards();
    await clock.advance(4000);
    t.equal(faults.length, faultCount);
  });
}

t.test('a board without an uptime is checked by its settings, and only faulty boards are named', async (t) => {
  const boards = [
    { name: 'A', hasSettings: async () => true },
    { name: 'B', hasSettings: async () => false },
  ];
  let faultCount = 0;
  const monitor = new BoardMonitor(new VirtualClock('manual'), boards, () => faultCount++);
  for (let count = 0; count < 2; count++)
    await t.rejects(monitor.checkBoards(), { path: 'B', reason: /^B restarted .* settings are lost/ });
  t.equal(faultCount, 1);
});

t.test('a poll that is in progress at stop reports no fault', async (t) => {
  const { faults, monitor } = createMonitor(() => {
    void monitor.stop();
    return 0xffff_ffff;
  });
  await monitor.checkBoards();
  t.strictSame(faults, []);
});
