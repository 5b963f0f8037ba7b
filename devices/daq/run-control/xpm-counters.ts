import { waitWithTimeout } from '../../../tree/base/deadline.ts';
import type { Context, Node } from '../../../tree/model/index.ts';
import { MESSAGE_SOURCE, type MonitorPacket } from '../../timing/xpm-status.ts';
import { XPM_REGISTER_CLOCK_HZ } from '../../blocks/xpm/xpm-app.ts';
import { getMaxPacketAgeMs, getMonitorFeed } from '../../blocks/xpm/xpm-monitor-feed.ts';
import type { TriggerCounters, TriggerCounts } from './dead-time.ts';

/** Monitor period while sampling: 1 ms, which exceeds the delay line of the group's enable signal. */
const SAMPLE_PERIOD_CLOCKS = Math.round(XPM_REGISTER_CLOCK_HZ / 1000);
const SAMPLE_TIMEOUT_MS = 500;

function getCounts({ groups }: MonitorPacket, group: number): TriggerCounts {
  const { enabledBuckets, inhibitedBuckets, inputs, inhibitedInputs, inhibitedInputsBySource } = groups[group];
  const lostToMessages = inhibitedInputsBySource[MESSAGE_SOURCE];
  return { enabledBuckets, inhibitedBuckets, inputs, inhibitedInputs: inhibitedInputs - lostToMessages };
}

/** True if packet `number` is later than `reference`, modulo 2^16. */
const isLaterPacketNumber = (number: number, reference: number): boolean =>
  ((number - reference - 1) & 0xffff) < 0x8000;

/** Opens an XPM's counters, which are not registers: they arrive in monitor packets, by default once a second. */
export async function openXpmCounters(
  context: Context,
  app: Node,
  group: number,
): Promise<TriggerCounters | undefined> {
  const { clock } = context;
  const monitor = app.node('../Monitor');
  if (monitor.info.unavailable) return undefined;
  const maxAgeMs = await getMaxPacketAgeMs(app);
  const resetNumber = await app.node<number>('monStreamId').get();
  let received: { packet: MonitorPacket; arrivalMs: number } | undefined;
  let onPacket = (_packet: MonitorPacket): void => {};
  const feed = getMonitorFeed({ ...context, device: monitor, board: context.boardOf(monitor) });
  const unsubscribe = await feed.subscribe((packet) => {
    // A packet that was latched before the counters were reset may still be in flight.
    if (received || isLaterPacketNumber(packet.number, resetNumber)) received = { packet, arrivalMs: clock.nowMs() };
    onPacket(packet);
  });

  /**
   * Shortens the monitor period for one packet. The firmware's timer compares for equality, so it must be restarted.
   */
  async function sampleGroups(): Promise<TriggerCounts[] | undefined> {
    const names = ['monStreamPeriod', 'monStreamEnable'];
    const settings = await Promise.all(names.map(async (name) => [name, await app.node(name).get()] as const));
    let counts: TriggerCounts[] | undefined;
    try {
      await app.node('monStreamEnable').set(0);
      const lastNumber = await app.node<number>('monStreamId').get();
      const arrival = new Promise<void>((resolve) => {
        onPacket = (packet) => {
          if (!isLaterPacketNumber(packet.number, lastNumber)) return;
          counts = packet.groups.map((_, index) => getCounts(packet, index));
          resolve();
        };
      });
      await app.setAll({ monStreamPeriod: SAMPLE_PERIOD_CLOCKS, monStreamEnable: 1 });
      await waitWithTimeout(clock, SAMPLE_TIMEOUT_MS, arrival);
    } finally {
      await app.setAll(settings);
    }
    return counts;
  }

  return {
    get latest() {
      return received && clock.nowMs() - received.arrivalMs <= maxAgeMs ? getCounts(received.packet, group) : undefined;
    },
    sample: async () => (await sampleGroups())?.[group],
    sampleGroups,
    close: unsubscribe,
  };
}
