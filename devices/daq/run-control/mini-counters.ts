import type { Cancel, Clock } from '../../../tree/base/clock.ts';
import type { Node } from '../../../tree/model/index.ts';
import { TICK_NS } from '../../timing/buckets.ts';
import { MINI_REFRESH_TICKS } from '../../blocks/xpm-mini/xpm-mini.ts';
import type { TriggerCounters, TriggerCounts } from './dead-time.ts';

/** Time for the counters to update: one refresh period, plus a margin for the enable signal's delay line. */
const REFRESH_MS = (MINI_REFRESH_TICKS * TICK_NS) / 1e6 + 1;
const POLL_PERIOD_MS = 250;
const INPUTS = ['AxilRdEn', ...['Enabled', 'Inhibited', 'NumInh', 'NumAcc'].map((name) => `Status_L0Select_${name}`)];

/** XpmMini does not count its rejects by source, so `getPreemptedPulseCount` returns the readout's count of preempted shots. */
export function openMiniCounters(clock: Clock, mini: Node, getPreemptedPulseCount: () => number): TriggerCounters {
  let latest: TriggerCounts | undefined;
  let polling: Promise<void> | undefined;

  async function readCounts(): Promise<TriggerCounts | undefined> {
    const readings = await mini.tree.read(INPUTS.map((name) => mini.node(name)));
    const [isRefreshing, enabledBuckets, inhibitedBuckets, rejects, accepts] = readings.map(({ value }) =>
      Number(value),
    );
    if (readings.some(({ error }) => error) || !isRefreshing) return undefined;
    const inhibitedInputs = Math.max(0, rejects - getPreemptedPulseCount());
    return { enabledBuckets, inhibitedBuckets, inputs: rejects + accepts, inhibitedInputs };
  }

  async function pollCounts(): Promise<void> {
    latest = await readCounts();
    cancelPoll = schedulePoll();
  }

  const schedulePoll = (): Cancel =>
    clock.after(POLL_PERIOD_MS, () => void (polling = pollCounts()), { background: true });
  let cancelPoll = schedulePoll();

  return {
    get latest() {
      return latest;
    },
    async sample() {
      await clock.sleep(REFRESH_MS);
      return (latest = await readCounts());
    },
    async close() {
      cancelPoll();
      await polling;
      cancelPoll();
    },
  };
}
