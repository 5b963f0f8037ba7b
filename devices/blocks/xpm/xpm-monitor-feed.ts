import { pollUntil } from '../../../tree/base/deadline.ts';
import { type ScampError, UnavailableError, asScampError } from '../../../tree/base/errors.ts';
import { type Context, type Node, perDevice } from '../../../tree/model/index.ts';
import { type FrameBatch, type Stream, getFrame } from '../../../tree/transport/link.ts';
import { BUCKETS_PER_SECOND, NS_PER_SECOND, getElapsedNs } from '../../timing/buckets.ts';
import {
  FIRST_PROGRAMMABLE_SOURCE,
  MESSAGE_SOURCE,
  type MonitorPacket,
  XPM_STATUS_CHANNEL,
  decodeXpmStatus,
} from '../../timing/xpm-status.ts';
import { XPM_REGISTER_CLOCK_HZ } from './xpm-app.ts';
import { formatRemoteId } from './xpm-banks.ts';

type Total = 'enabledBuckets' | 'inhibitedBuckets' | 'inputs' | 'accepts';

/** The counter differences between two consecutive monitor packets. */
export class Interval {
  readonly previous: MonitorPacket;
  readonly current: MonitorPacket;
  private readonly seconds: number;

  constructor(previous: MonitorPacket, current: MonitorPacket) {
    this.previous = previous;
    this.current = current;
    this.seconds =
      getElapsedNs(previous.seconds, previous.nanoseconds, current.seconds, current.nanoseconds) / NS_PER_SECOND;
  }

  getGroupRate(group: number, total: Total): number {
    return this.seconds > 0 ? this.getCounterDelta(group, total) / this.seconds : 0;
  }

  getDeadTime(group: number): number {
    return (
      this.getCounterDelta(group, 'inhibitedBuckets') / (this.getCounterDelta(group, 'enabledBuckets') || Infinity)
    );
  }

  getLinkDeadTime(link: number): number {
    return this.computeTimeFraction(
      Math.max(...this.current.groups.map((_, group) => this.getInhibitedBuckets(group, link))),
    );
  }

  /** The largest fraction of the interval for which one link inhibited `group`, enabled or not. */
  getInhibitedFraction(group: number): number {
    return this.computeTimeFraction(
      Math.max(...this.current.links.map((_, link) => this.getInhibitedBuckets(group, link))),
    );
  }

  private computeTimeFraction(buckets: number): number {
    return this.seconds > 0 ? Math.min(1, buckets / (this.seconds * BUCKETS_PER_SECOND)) : 0;
  }

  getPreemptedPulseCount(group: number): number {
    return this.current.groups[group].inhibitedInputsBySource[MESSAGE_SOURCE];
  }

  getDeadTimeCause(group: number): string {
    const inhibitedBuckets = Array.from(this.current.groups[group].inhibitedBucketsBySource, (_, source) =>
      this.getInhibitedBuckets(group, source),
    );
    const source = inhibitedBuckets.indexOf(Math.max(...inhibitedBuckets));
    if (inhibitedBuckets[source] === 0) return '';
    if (source >= FIRST_PROGRAMMABLE_SOURCE) return `inhibit ${source - FIRST_PROGRAMMABLE_SOURCE}`;
    if (source === MESSAGE_SOURCE) return 'messages';
    const remote = formatRemoteId(this.current.links[source]?.remoteId ?? 0);
    return remote ? `link ${source} (${remote})` : `link ${source}`;
  }

  private wasGroupReset(group: number): boolean {
    return this.current.groups[group].enabledBuckets < this.previous.groups[group].enabledBuckets;
  }

  private getCounterDelta(group: number, total: Total): number {
    return this.current.groups[group][total] - (this.wasGroupReset(group) ? 0 : this.previous.groups[group][total]);
  }

  private getInhibitedBuckets(group: number, source: number): number {
    const before = this.previous.groups[group].inhibitedBucketsBySource[source];
    const after = this.current.groups[group].inhibitedBucketsBySource[source];
    // The 32-bit counters wrap after 77 minutes of dead time. A decrease of less than 2^31 indicates a reset.
    const delta = (after - before) >>> 0;
    return this.wasGroupReset(group) || delta > 2 ** 31 ? after : delta;
  }
}

/** The ATCA XPM sends its status as raw UDP datagrams outside RSSI, which a udp link exposes as lane 1. */
export const getStatusLane = ({ type }: { type: string }): number => (type === 'xpm-atca' ? 1 : 0);

const POLL_MS = 20;
/** Maximum age of a monitor packet, in monitor periods, before the packet is stale. */
const MAX_PERIODS = 3;

/** Returns the age at which a monitor packet becomes stale. `app` is the XpmApp node. */
export async function getMaxPacketAgeMs(app: Node): Promise<number> {
  const periodMs = (1000 * (await app.node<number>('monStreamPeriod').get())) / XPM_REGISTER_CLOCK_HZ;
  return MAX_PERIODS * periodMs + POLL_MS;
}

/** Keeps the XPM's status stream open from the first read until the tree closes, and while a subscriber exists. */
class MonitorFeed {
  private readonly context: Context;
  private opening: Promise<Stream> | undefined;
  private isHeldForReads = false;
  private readonly listeners = new Set<(packet: MonitorPacket) => void>();
  private pendingInterval: Promise<Interval> | undefined;
  private packet: MonitorPacket | undefined;
  private interval: Interval | undefined;
  private failure: ScampError | undefined;
  private arrivalMs = -Infinity;
  private maxAgeMs = 0;

  constructor(context: Context) {
    this.context = context;
  }

  /** Registers a listener for the status stream, and returns the function that unsubscribes it. */
  async subscribe(listener: (packet: MonitorPacket) => void): Promise<() => Promise<void>> {
    await this.openStream();
    this.listeners.add(listener);
    return async () => {
      this.listeners.delete(listener);
      await this.closeStreamIfUnused();
    };
  }

  async getLatestInterval(): Promise<Interval> {
    return (
      this.getCurrentInterval() ??
      (this.pendingInterval ??= this.waitForInterval().finally(() => (this.pendingInterval = undefined)))
    );
  }

  private getCurrentInterval(): Interval | undefined {
    return this.context.clock.nowMs() - this.arrivalMs <= this.maxAgeMs ? this.interval : undefined;
  }

  private async waitForInterval(): Promise<Interval> {
    const { device, clock, signal } = this.context;
    const app = device.node('../XpmApp');
    if (!(await app.node('monStreamEnable').get())) {
      throw new UnavailableError('The monitor stream is disabled. Run BringUp, or set XpmApp.monStreamEnable to 1.');
    }
    this.maxAgeMs = await getMaxPacketAgeMs(app);
    if (!this.isHeldForReads) {
      this.isHeldForReads = true;
      this.context.onClose(() => {
        this.isHeldForReads = false;
        return this.closeStreamIfUnused();
      });
    }
    await this.openStream();
    const interval = await pollUntil(clock, { timeoutMs: this.maxAgeMs, periodMs: POLL_MS, signal }, () => {
      const current = this.getCurrentInterval();
      if (!current && this.failure) throw this.failure;
      return current;
    });
    if (interval) return interval;
    throw new UnavailableError('No monitor packets are being received. Check that the XPM has timing.');
  }

  private openStream(): Promise<Stream> {
    const board = this.context.board!;
    return (this.opening ??= board.openStream(XPM_STATUS_CHANNEL, getStatusLane(board)).then(
      (stream) => {
        stream.receive((batch) => this.receiveBatch(batch));
        return stream;
      },
      (error) => {
        this.opening = undefined;
        throw error;
      },
    ));
  }

  private async closeStreamIfUnused(): Promise<void> {
    if (this.listeners.size > 0 || this.isHeldForReads) return;
    const { opening } = this;
    this.opening = undefined;
    this.packet = undefined;
    this.interval = undefined;
    await opening?.then((stream) => stream.close(), asScampError);
  }

  private receiveBatch(batch: FrameBatch): void {
    for (let index = 0; index < batch.count; index++) {
      try {
        const packet = decodeXpmStatus(getFrame(batch, index));
        if (packet?.kind !== 'monitor') continue;
        const isConsecutive = this.packet && ((packet.number - this.packet.number) & 0xffff) === 1;
        this.interval = isConsecutive ? new Interval(this.packet!, packet) : undefined;
        this.packet = packet;
        this.arrivalMs = this.context.clock.nowMs();
        this.failure = undefined;
        for (const listener of this.listeners) listener(packet);
      } catch (error) {
        this.failure = asScampError(error);
      }
    }
  }
}

/** Returns the MonitorFeed of the context's device, which must be an XPM's Monitor. */
export const getMonitorFeed = perDevice((context) => new MonitorFeed(context));
