import t from 'tap';
import { openMiniCounters } from '../../../../devices/daq/run-control/mini-counters.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const REFRESH_MS = 4.9;

t.test('a sample waits for the next refresh of the statistics, and excludes shots lost to messages', async (t) => {
  const clock = new VirtualClock();
  const refreshed = { Enabled: 1000, Inhibited: 300, NumInh: 32, NumAcc: 68 };
  const readValue = (name) =>
    name === 'AxilRdEn' || (clock.nowMs() < REFRESH_MS ? 0 : refreshed[name.replace('Status_L0Select_', '')]);
  const mini = {
    node: (name) => name,
    tree: { read: async (names) => names.map((name) => ({ value: readValue(name) })) },
  };
  const counters = openMiniCounters(clock, mini, () => 2);
  t.after(() => counters.close());
  t.strictSame(await counters.sample(), {
    enabledBuckets: 1000,
    inhibitedBuckets: 300,
    inputs: 100,
    inhibitedInputs: 30,
  });
});

for (const [fault, readings] of Object.entries({
  'a failed read': [{ value: true }, { value: 1, error: new Error() }],
  'frozen statistics': [{ value: false }, { value: 1 }],
})) {
  t.test(`there are no counts after ${fault}`, async (t) => {
    const counters = openMiniCounters(new VirtualClock(), { node() {}, tree: { read: async () => readings } }, () => 0);
    t.after(() => counters.close());
    t.equal(await counters.sample(), undefined);
  });
}
