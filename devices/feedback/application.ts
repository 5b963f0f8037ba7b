import { createHistogram } from 'node:perf_hooks';
import { type Cancel, type Clock, wallClock } from '../../tree/base/clock.ts';
import { InputError, asScampError } from '../../tree/base/errors.ts';
import { type Timestamp, isBefore, isSamePulse } from '../../tree/base/pulse-time.ts';
import type { Environment } from '../../tree/server/channel-access/environment.ts';
import { Monitors } from '../../tree/server/channel-access/monitors.ts';
import { serveChannelAccess } from '../../tree/server/channel-access/server.ts';
import { type Node, check, device, variable } from '../../tree/model/index.ts';
import { FcomSender, OMITTED } from './fcom-sender.ts';
import { MeasurementPvs } from './measurement-pvs.ts';
import { SLOTS } from './network/data-area.ts';
import { type PulseSender, type SentPulse, createDataArea } from './network/pulse-sender.ts';
import { type BeamPulse, startEmulatedPulses, subscribeToEventPulses } from './pulse-sources.ts';
import { QUALITIES, type Quality, getWorseQuality } from './quality.ts';
import { type DeviceSettings, EMULATED_PULSES, type Settings } from './settings.ts';
import { type Feed, startSource } from './value-sources.ts';

const PULSE_TIMEOUT_MS = 1500;

interface AnnouncedPulse extends BeamPulse {
  readonly shouldSend: boolean;
  readonly timeMs: number;
}

type Measurement = Parameters<Feed['put']>;

/** Receives each device's values, evaluates their quality, and passes them to the network layer. */
export class Application {
  /** Callback that runs after each pulse is sent. */
  onSent = (): void => {};
  readonly area: PulseSender;
  private readonly settings: Settings;
  private readonly clock: Clock;
  private readonly feeds: Feed[] = [];
  private readonly listeners: ((pulse: BeamPulse) => void)[] = [];
  private readonly cleanups: (() => unknown)[] = [];
  /** The last SLOTS pulses, newest first. */
  private readonly recentPulses: AnnouncedPulse[] = [];
  /** Measurements that arrived before their pulse was registered, indexed by device. */
  private readonly earlyMeasurements = new Map<number, Measurement>();
  private readonly latency = createHistogram();
  private unmatchedCount = 0;
  private fcom: FcomSender | undefined;
  private pvs: MeasurementPvs | undefined;
  private cancelExpiry: Cancel | undefined;

  constructor(settings: Settings, clock: Clock = wallClock) {
    const { devices } = settings;
    const elements = devices.reduce((max, entry) => Math.max(max, entry.elements.length), 1);
    this.settings = settings;
    this.clock = clock;
    this.area = createDataArea(
      devices.map(({ name }) => name),
      { clock, elements, send: (pulse) => this.sendPulse(pulse) },
    );
    this.area.setTimeout(settings.timeoutMs);
  }

  /** Device node that exposes the application's counters. */
  get nodes() {
    const { counts } = this.area;
    const createCounter = (description: string, get: () => number) =>
      variable(description, { type: 'uint', counter: 'wraps', get });
    const createLatencyVariable = (description: string, percentile: number) =>
      variable(description, {
        type: 'float',
        units: 'ms',
        format: '.3f',
        get: () => this.latency.percentile(percentile) / 1000,
      });
    const timeSincePulse = variable('Time since the last pulse', {
      type: 'float',
      units: 'ms',
      hidden: true,
      get: () => this.clock.nowMs() - (this.recentPulses[0]?.timeMs ?? 0),
    });
    return device(
      'Sends measurements to the feedbacks',
      {
        Pulses: createCounter('Pulses sent', () => counts.pulses),
        TimedOut: createCounter('Number of pulses sent at the timeout', () => counts.timedOut),
        Sent: createCounter('Number of values received before the timeout', () => counts.sent),
        Missing: createCounter('Number of values missing at the timeout', () => counts.missing),
        Late: createCounter(
          'Number of values received after their pulse was sent, or for an unknown pulse',
          () => this.area.late + this.unmatchedCount,
        ),
        SendFailures: createCounter('Number of datagrams that could not be sent', () => this.fcom?.failures ?? 0),
        LatencyMedian: createLatencyVariable('Median latency from pulse to send', 50),
        Latency99: createLatencyVariable('99th-percentile latency from pulse to send', 99),
        Silence: timeSincePulse,
      },
      {
        health: [
          check('Pulses', ['Silence'], (ms: number) =>
            ms > PULSE_TIMEOUT_MS ? `No pulse was received for ${PULSE_TIMEOUT_MS} ms, so nothing is sent.` : undefined,
          ),
        ],
      },
    );
  }

  async start(root: Node, env: Environment = process.env): Promise<void> {
    const { settings, clock, cleanups } = this;
    let monitors: Monitors | undefined;
    cleanups.push(
      () => this.area.close(),
      () => this.cancelExpiry?.(),
      () => monitors?.close(),
    );
    if (settings.fcom) {
      const fcom = await FcomSender.open(settings.fcom);
      this.fcom = fcom;
      cleanups.push(() => fcom.close());
    }
    if (settings.epics) {
      this.pvs = new MeasurementPvs(settings.epics.prefix, settings.devices);
      const server = await serveChannelAccess(this.pvs.findPv, env);
      cleanups.push(() => server.close());
    }
    for (const [index, entry] of settings.devices.entries()) {
      if (entry.id !== undefined) this.fcom!.add({ index, id: entry.id, type: entry.type });
      this.feeds.push(this.createFeed(root, entry, index));
      await startSource(this.feeds[index], index, () => (monitors ??= new Monitors(env))).catch((error) => {
        throw new InputError(`${entry.location}: ${asScampError(error).message}`);
      });
    }
    const onPulse = (pulse: BeamPulse, ageMs: number): void => this.registerPulse(pulse, ageMs);
    if (settings.pulses === EMULATED_PULSES)
      return void cleanups.unshift(startEmulatedPulses(clock, settings.timeslots, onPulse));
    cleanups.unshift(await subscribeToEventPulses(root, settings.pulses, settings.timeslots, onPulse));
    // A read-head alarm lowers the encoder's quality, but must not stop the run, which supplies every device's pulses.
    await root.setAll({ 'RunControl.OnAlarm': 'continue', 'RunControl.SlowUpdate': 0 });
    await root.node('RunControl.Start').exec();
  }

  async close(): Promise<void> {
    for (const cleanup of this.cleanups.splice(0)) await cleanup();
  }

  registerPulse(pulse: BeamPulse, ageMs: number): void {
    const shouldSend = pulse.hasBeam || this.settings.send === 'every';
    const announced = { ...pulse, shouldSend, timeMs: this.clock.nowMs() - ageMs };
    if (this.recentPulses.unshift(announced) > SLOTS) this.recentPulses.pop();
    if (shouldSend) this.area.announce(pulse, ageMs);
    for (const [index, measurement] of this.earlyMeasurements) {
      const [timestamp] = measurement;
      if (!isSamePulse(timestamp, pulse.timestamp) && isBefore(pulse.timestamp, timestamp)) continue;
      this.earlyMeasurements.delete(index);
      this.matchPulse(index, measurement);
    }
    if (!shouldSend) return;
    for (const [index, feed] of this.feeds.entries()) {
      if (!feed.running) this.putMeasurement(index, announced, [pulse.timestamp, [], 'notRunning']);
    }
    for (const listener of this.listeners) listener(pulse);
  }

  private createFeed(root: Node, settings: DeviceSettings, index: number): Feed {
    const feed: Feed = {
      root,
      settings,
      running: true,
      put: (...measurement) => this.matchPulse(index, measurement),
      onPulse: (listener) => void this.listeners.push((pulse) => feed.running && listener(pulse)),
      onClose: (release) => void this.cleanups.unshift(release),
    };
    return feed;
  }

  private matchPulse(index: number, measurement: Measurement): void {
    const [timestamp] = measurement;
    const pulse = this.recentPulses.find((entry) => isSamePulse(entry.timestamp, timestamp));
    if (pulse) return void (pulse.shouldSend && this.putMeasurement(index, pulse, measurement));
    const isEarly = !this.recentPulses[0] || isBefore(this.recentPulses[0].timestamp, timestamp);
    if (!isEarly || this.earlyMeasurements.has(index)) this.unmatchedCount++;
    if (isEarly) this.earlyMeasurements.set(index, measurement);
  }

  private putMeasurement(
    index: number,
    { timestamp, timeslot, hasBeam, destination }: AnnouncedPulse,
    [, values, reportedQuality = 'good', measured]: Measurement,
  ): void {
    const { devices, deflected, notRunning } = this.settings;
    const { elements, destinations, source } = devices[index];
    const isComplete = values.length === elements.length;
    const isDeflected = destinations !== undefined && destination !== undefined && !destinations.includes(destination);
    // Encoder and path values are valid without beam.
    const isBeamMissing = isDeflected || (!hasBeam && source !== 'encoder' && source !== 'path');
    let quality: Quality = Object.hasOwn(QUALITIES, reportedQuality) ? reportedQuality : 'invalid';
    if (quality !== 'notRunning' && quality !== 'stale' && !(isComplete && values.every(Number.isFinite)))
      quality = 'invalid';
    if (isBeamMissing) quality = getWorseQuality(quality, 'noBeam');
    const isOmitted = (isDeflected && deflected === 'omit') || (quality === 'notRunning' && notRunning === 'omit');
    const value = isComplete ? values : elements.map(() => (devices[index].type.includes('int') ? 0 : NaN));
    this.area.putData(index, {
      value,
      quality: isOmitted ? OMITTED : QUALITIES[quality].status,
      timestamp,
      timeslot,
      measured: measured as Timestamp,
    });
  }

  private sendPulse(pulse: SentPulse): void {
    const { clock, pvs } = this;
    this.fcom?.send(pulse);
    const announced = this.recentPulses.find(({ timestamp }) => isSamePulse(timestamp, pulse.timestamp));
    if (announced) this.latency.record(Math.max(1, Math.round(1000 * (clock.nowMs() - announced.timeMs))));
    pvs?.publishPulse(pulse);
    this.cancelExpiry?.();
    this.cancelExpiry = pvs && clock.after(PULSE_TIMEOUT_MS, () => pvs.invalidateAll(), { background: true });
    this.onSent();
  }
}
