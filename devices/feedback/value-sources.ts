// The sources of a device's values.
import type { Cancel } from '../../tree/base/clock.ts';
import { InputError } from '../../tree/base/errors.ts';
import { type Timestamp, isSamePulse, toTimestamp } from '../../tree/base/pulse-time.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import { importUserModule } from '../../tree/base/user-module.ts';
import type { Monitors } from '../../tree/server/channel-access/monitors.ts';
import type { Node } from '../../tree/model/index.ts';
import type { Sample } from '../../tree/protocol/channel-access/dbr.ts';
import { type Calibration, computeAngle } from '../blocks/quadrature-counter/calibration.ts';
import type { Events } from '../daq/readout/events.ts';
import { readEvents } from '../daq/scripts.ts';
import { SampleLatch } from '../timing/event-header.ts';
import type { BeamPulse } from './pulse-sources.ts';
import { type Quality, convertSeverityToQuality, getWorseQuality } from './quality.ts';
import type { DeviceSettings } from './settings.ts';

/** The interface that is passed to a source or a user's script. */
export interface Feed {
  readonly settings: DeviceSettings;
  readonly root: Node;
  /** While false, the device is sent with the quality notRunning. */
  running: boolean;
  /** Registers a listener for each pulse that is to be sent. */
  onPulse(listener: (pulse: BeamPulse) => void): void;
  /** `pulse` identifies the pulse to send `values` with. `measured` is the timestamp of values that are not pulse-synchronous. */
  put(pulse: Timestamp, values: readonly number[], quality?: Quality, measured?: Timestamp): void;
  onClose(release: Cancel): void;
}

/** Maximum age of a polled value, in poll periods, before it is stale. */
const STALE_PERIODS = 3;
/**
 * Ring buffer length: about 4 ms of events at the full rate, the maximum lag from a sample to its pulse notification.
 */
const RECENT_EVENTS = 4096;

function startPvSource(feed: Feed, getMonitors: () => Monitors): void {
  const { from: names } = feed.settings;
  const samples: (Sample | undefined)[] = names.map(() => undefined);
  feed.running = false;
  names.forEach((name, index) =>
    getMonitors().subscribe(name, (sample) => {
      samples[index] = sample;
      feed.running = samples.every(Boolean);
      const allSamples = samples as Sample[];
      if (!feed.running || !allSamples.every((current) => isSamePulse(current, sample!))) return;
      const values = allSamples.flatMap((current) => current.values) as number[];
      feed.put(
        sample!,
        values,
        allSamples.map(({ severity }) => convertSeverityToQuality(severity)).reduce(getWorseQuality),
      );
    }),
  );
}

function startPathSource(feed: Feed): void {
  const { root, settings } = feed;
  const { clock } = root.tree;
  const nodes = settings.from.map((path) => root.node(path));
  const nonScalar = nodes.find(
    ({ info }) => info.length || info.type === 'string' || info.type === 'enum' || info.kind === 'device',
  );
  if (nonScalar) throw new InputError(`${nonScalar.path} must be a numeric scalar.`);
  let health: Quality = 'stale';
  let isCheckingHealth = false;
  const updateHealth = async (): Promise<void> => {
    isCheckingHealth = true;
    const findings = (
      await Promise.all(Array.from(new Set(nodes.map(({ parent }) => parent!)), (device) => device.health()))
    ).flat();
    health = findings
      .map(({ severity }): Quality => (severity === 'ok' ? 'good' : severity === 'warning' ? 'minor' : 'invalid'))
      .reduce(getWorseQuality, 'good');
    isCheckingHealth = false;
  };
  feed.onClose(root.watch(nodes, () => void (isCheckingHealth || updateHealth()), { periodMs: settings.periodMs }));
  feed.onPulse(({ timestamp }) => {
    const readings = nodes.map((node) => node.last);
    const ageMs = clock.nowMs() - Math.min(...readings.map(({ timeMs }) => timeMs));
    const isFresh = ageMs <= STALE_PERIODS * settings.periodMs && readings.every(({ error }) => !error);
    feed.put(
      timestamp,
      readings.map(({ value }) => Number(value)),
      isFresh ? health : 'stale',
      toTimestamp(Date.now() - (ageMs || 0)),
    );
  });
}

/** Returns an event consumer that supplies `feed` with the angle, in microradians, of each registered pulse. */
export function createAngleConsumer(feed: Feed, calibration: Calibration): (batch: Events) => void {
  const recent = {
    pulseIds: new Float64Array(RECENT_EVENTS),
    angles: new Float64Array(RECENT_EVENTS),
    qualities: [] as Quality[],
    nextIndex: 0,
  };
  let pendingPulse: BeamPulse | undefined;
  const putPendingAngle = (): void => {
    const index = pendingPulse ? recent.pulseIds.indexOf(pendingPulse.longPulseId!) : -1;
    if (index < 0) return;
    feed.put(pendingPulse!.timestamp, [recent.angles[index]], recent.qualities[index]);
    pendingPulse = undefined;
  };
  feed.onPulse((pulse) => {
    pendingPulse = pulse;
    putPendingAngle();
  });
  return ({ count, pulseId, position, damage, errors, latches }) => {
    for (let row = 0; row < count; row++, recent.nextIndex = (recent.nextIndex + 1) % RECENT_EVENTS) {
      recent.pulseIds[recent.nextIndex] = pulseId[row];
      recent.angles[recent.nextIndex] = computeAngle(position[row], calibration);
      recent.qualities[recent.nextIndex] =
        damage[row] || latches[row] & SampleLatch.E ? 'invalid' : errors[row] || latches[row] ? 'minor' : 'good';
      if (pulseId[row] === pendingPulse?.longPulseId) putPendingAngle();
    }
  };
}

async function startEncoderSource(feed: Feed): Promise<void> {
  const { root, settings } = feed;
  const counter = (root.child(settings.from[0]) ?? root).node('App.Fmc');
  const readings = await counter.readAll(['AngleSign', 'CountsPerMicroradian', 'AngleOffset']);
  const [sign, countsPerMicroradian, offsetMicroradians] = readings.map(({ value }) => value as number);
  const events = createAngleConsumer(feed, { sign, countsPerMicroradian, offsetMicroradians });
  feed.onClose(await readEvents(root, settings.from[0], { events }));
}

async function startScriptSource(feed: Feed): Promise<void> {
  const [file] = feed.settings.from;
  try {
    await (await importUserModule<{ default: (feed: Feed) => unknown }>(file)).default(feed);
  } catch (error) {
    throw new InputError(escapeControlCharacters(`Cannot start ${file}: ${String(error)}`));
  }
}

/** Emulates a beam that oscillates with an amplitude of 0.1 mm, with a phase for each monitor. */
function emulateBpm(feed: Feed, index: number): void {
  feed.onPulse(({ timestamp }) => {
    const phase = index + 2 * Math.PI * ((timestamp.seconds % 2) + timestamp.nanoseconds / 1e9) * 0.5;
    feed.put(timestamp, [0.1 * Math.sin(phase), 0.1 * Math.cos(phase), 1.5e9]);
  });
}

export async function startSource(feed: Feed, index: number, getMonitors: () => Monitors): Promise<void> {
  const starters = {
    pv: () => startPvSource(feed, getMonitors),
    path: () => startPathSource(feed),
    encoder: () => startEncoderSource(feed),
    script: () => startScriptSource(feed),
    emulate: () => emulateBpm(feed, index),
  };
  await starters[feed.settings.source]();
}
