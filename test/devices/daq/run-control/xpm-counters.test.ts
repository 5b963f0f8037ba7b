import t from 'tap';
import { getMonitorFeed } from '../../../../devices/blocks/xpm/xpm-monitor-feed.ts';
import { openXpmCounters } from '../../../../devices/daq/run-control/xpm-counters.ts';
import { MESSAGE_SOURCE } from '../../../../devices/timing/xpm-status.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { device, local } from '../../../../tree/model/index.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';

/** Maximum packet age for a monitor period of 0. */
const MAX_AGE_MS = 20;

/** Opens the counters of group 0 after packet `lastNumber`. The `inputs` count of each packet equals its number. */
async function openCounters(t, lastNumber) {
  const root = await createSoftwareTree(t, {
    XpmApp: device('', {
      monStreamId: local('', lastNumber),
      monStreamPeriod: local('', 0),
      monStreamEnable: local('', 0),
    }),
    Monitor: device('', {}),
  });
  const clock = new VirtualClock('manual');
  const context = { clock, boardOf() {} };
  let listener;
  t.capture(getMonitorFeed({ device: root.Monitor }), 'subscribe', async (callback) => void (listener = callback));
  const counters = await openXpmCounters(context, root.XpmApp, 0);
  const sendPacket = (number) => {
    const counts = { enabledBuckets: 9, inhibitedBuckets: 4, inputs: number, inhibitedInputs: 3 };
    listener({ number, groups: [{ ...counts, inhibitedInputsBySource: { [MESSAGE_SOURCE]: 1 } }] });
  };
  return { app: root.XpmApp, clock, counters, sendPacket };
}

for (const [lastNumber, number, isAccepted] of [
  [10, 9, false],
  [10, 10, false],
  [10, 11, true],
  [0xffff, 0, true],
  [0, 0x8000, true],
  [0, 0x8001, false],
]) {
  t.test(
    `after a reset at packet ${lastNumber}, packet ${number} is ${isAccepted ? 'accepted' : 'ignored'}`,
    async (t) => {
      const { counters, sendPacket } = await openCounters(t, lastNumber);
      sendPacket(number);
      t.equal(counters.latest?.inputs, isAccepted ? number : undefined);
    },
  );
}

t.test('packets remain valid when their number wraps past the number of the reset', async (t) => {
  const { counters, sendPacket } = await openCounters(t, 10);
  for (const number of [11, 9]) sendPacket(number);
  t.equal(counters.latest.inputs, 9);
});

t.test('the counts exclude inputs that messages inhibited, and expire after the maximum age', async (t) => {
  const { clock, counters, sendPacket } = await openCounters(t, 10);
  sendPacket(11);
  await clock.advance(MAX_AGE_MS);
  t.strictSame(counters.latest, { enabledBuckets: 9, inhibitedBuckets: 4, inputs: 11, inhibitedInputs: 2 });
  await clock.advance(1);
  t.equal(counters.latest, undefined);
});

t.test('a sample ignores a packet that was latched before the request', async (t) => {
  const { app, counters, sendPacket } = await openCounters(t, 10);
  const sample = counters.sample();
  await app.monStreamEnable.waitFor(1, { timeoutMs: 1000 });
  for (const number of [11, 10]) sendPacket(number);
  t.equal((await sample).inputs, 11);
});

t.test('an XPM whose monitor is unavailable has no counters', async (t) => {
  t.equal(await openXpmCounters({}, { node: () => ({ info: { unavailable: 'The board is shared' } }) }, 0), undefined);
});
