// From a card's frames to a script or a file, with no emulator.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { AbsoluteEncoderRun } from '../../devices/encoder/absolute/absolute-run.ts';
import { PacketQueue } from '../../devices/encoder/absolute/packet-queue.ts';
import { createFit } from '../../devices/encoder/absolute/polynomial-fit.ts';
import { createAbsolutePayload } from '../../devices/encoder/absolute/xtc2-blocks.ts';
import { createStreamConsumer } from '../../devices/daq/recorder/source-stream.ts';
import { StreamWriter } from '../../devices/daq/recorder/stream-writer.ts';
import { Readout } from '../../devices/daq/readout/readout.ts';
import { Run } from '../../devices/daq/run-control/run.ts';
import { Subscriptions } from '../../devices/daq/subscriptions.ts';
import { EncoderFaultMonitor } from '../../devices/encoder/quadrature/fault-monitor.ts';
import { EncoderDecoder } from '../../devices/encoder/quadrature/payload-decoder.ts';
import { createEncoderPayload } from '../../devices/encoder/quadrature/xtc2-blocks.ts';
import { TdetDecoder } from '../../devices/boards/kcu1500-tdet/payload-decoder.ts';
import { BUCKET_NS } from '../../devices/timing/buckets.ts';
import { Header } from '../../devices/timing/event-header.ts';
import { Transition } from '../../devices/timing/transitions.ts';
import { wallClock } from '../../tree/base/clock.ts';
import { buildSuperFrame } from '../support/super-frames.ts';
import { measureBestTime, runInTemporaryDirectory, measureSeconds } from './measure.ts';

const BATCH = 1000;
/** 5 kHz. */
const EVENTS_PER_PACKET = 186;
/** In buckets. */
const MAX_SAMPLE_DELAY = 37;
const MAX_COUNTS_PER_SECOND = 32e6;
const MAIN = { group: 0, spacing: 1, rate: { hz: 928_571, spacing: 1 } };
const SLOW = {
  group: 1,
  spacing: EVENTS_PER_PACKET,
  rate: { word: 0, hz: 928_571 / EVENTS_PER_PACKET, spacing: EVENTS_PER_PACKET },
};

const ENCODER = {
  frame: buildSuperFrame(
    [
      { dest: 0, data: new Uint8Array(32) },
      { dest: 2, data: new Uint8Array(8) },
    ],
    0,
  ),
  headerOffset: 8,
  kind: 'encoder',
  decoder: new EncoderDecoder(),
  payload: createEncoderPayload({ detName: 'hrencoder', segment: 0 }),
};
const TDET = {
  frame: Buffer.alloc(36),
  headerOffset: 0,
  kind: 'tdet',
  decoder: new TdetDecoder(false),
  payload: createAbsolutePayload({ detName: 'encoder', segment: 0 }),
};

/** Batches of BATCH frames. An encoder's position goes from 0 to 999 and back. */
function createBatches({ frame, headerOffset, kind }, count) {
  const bytes = Buffer.alloc(count * frame.length, frame);
  for (let event = 0, at = headerOffset; event < count; event++, at += frame.length) {
    bytes.writeUInt32LE(event + 1, at + Header.pulseIdLow);
    bytes.writeUInt32LE(Transition.L1Accept << 24, at + Header.pulseIdHigh);
    bytes.writeUInt32LE(10 + Math.floor(event / 1e6), at + Header.seconds);
    bytes.writeUInt32LE(1000 * (event % 1e6), at + Header.nanoseconds);
    bytes.writeUInt32LE(kind === 'tdet' && event % EVENTS_PER_PACKET === 0 ? 3 : 1, at + Header.groups);
    bytes.writeUInt32LE(event & 0xff_ffff, at + Header.count);
    if (kind === 'encoder') bytes.writeInt32LE(Math.min(event % 2000, 1999 - (event % 2000)), at + 40);
  }
  const table = {
    count: BATCH,
    offsets: new Uint32Array(BATCH).map((_, i) => i * frame.length),
    lengths: new Uint32Array(BATCH).fill(frame.length),
    flags: new Uint32Array(BATCH).fill(2),
  };
  return Array.from({ length: count / BATCH }, (_, i) => ({
    ...table,
    bytes: bytes.subarray(i * BATCH * frame.length, (i + 1) * BATCH * frame.length),
  }));
}

const getAbsolutePosition = (event) => Math.round(1e8 + 1e6 * Math.sin(event / 5000));

/** The pipeline of a card's frames: checks, the fault monitor or the interpolator, counters and the event builder. */
async function runPipeline({ kind, decoder }, batches, consumers) {
  const queue = kind === 'tdet' ? new PacketQueue() : undefined;
  const watch = new EncoderFaultMonitor(MAX_COUNTS_PER_SECOND, assert.fail);
  const subscriptions = new Subscriptions(1);
  for (const consumer of consumers) subscriptions.addConsumer(0, consumer);
  const absoluteOptions = {
    clock: wallClock,
    receiver: { queue },
    fit: await createFit(3, 4),
    group: 1,
    abort: assert.fail,
  };
  const run = new Run({
    plan: {
      main: MAIN,
      groups: [MAIN, SLOW],
      receivers: [{ name: 'Source', definition: { hasPosition: !queue }, group: 0, groupPlan: MAIN }],
    },
    absolute: queue && { carrierSource: 0, createRun: (context) => new AbsoluteEncoderRun(absoluteOptions, context) },
    clock: wallClock,
    subscriptions,
    detectors: [queue ? {} : { markDamage: (batch) => watch.markDamage(batch) }],
    warnings: [],
  });
  const readout = new Readout(
    { payload: decoder, group: 0, groups: 3 },
    { onEvents() {}, onTransition() {}, onFailure: assert.fail },
  );
  readout.consumer = run.inputs[0];
  readout.setMode('backpressure');
  run.absolute?.stream.startMatching();
  run.window?.open(EVENTS_PER_PACKET + 1);
  let packets = 0;
  for (const [index, batch] of batches.entries()) {
    for (; queue && packets * EVENTS_PER_PACKET < (index + 1) * BATCH; packets++) {
      const delay = (7 * packets) % MAX_SAMPLE_DELAY;
      const value = getAbsolutePosition(packets * EVENTS_PER_PACKET + delay);
      queue.addPacket({ majorVersion: 3, frameCount: packets & 0xffff, value, timing: delay * BUCKET_NS, error: 0 }, 0);
    }
    await readout.receive(batch);
  }
  const { events, damaged } = run.shotCounters[0];
  // The first period is outside the window, and the events after the last sample are pending.
  assert(events >= batches.length * BATCH - (queue ? 2 * EVENTS_PER_PACKET : 0));
  assert.equal(damaged, 0);
}

async function writeRunFile(source, batches, directory, checks = []) {
  const { payload } = source;
  const name = { directory: directory, experiment: 'bench', run: 1, stream: 0 };
  const writer = await StreamWriter.create({ ...name, origin: 'emulated', events: payload.blocks });
  const writeTransitions = (names, second) =>
    Promise.all(
      names.map((transition, nanoseconds) =>
        writer.writeTransition(transition, { seconds: second, nanoseconds, env: 1 }),
      ),
    );
  await writeTransitions(['Configure', 'BeginRun', 'BeginStep', 'Enable'], 1);
  await runPipeline(source, batches, [
    ...checks,
    createStreamConsumer(writer, payload, false, (operation) => operation),
  ]);
  await writeTransitions(['Disable', 'EndStep', 'EndRun'], 1000);
  await writer.close();
  assert(statSync(writer.chunks[0]).size > 40 * batches.length * BATCH);
}

async function measureFileRate(source, batches, checks) {
  let best = Infinity;
  for (let iteration = 0; iteration < 5; iteration++)
    best = Math.min(
      best,
      await runInTemporaryDirectory((directory) =>
        measureSeconds(() => writeRunFile(source, batches, directory, checks)),
      ),
    );
  return (batches.length * BATCH) / best;
}

export async function measureEvents(count) {
  const batches = createBatches(ENCODER, count);
  const script = await measureBestTime(3, async () => {
    let sum = 0;
    const addPositions = ({ count: rows, position }) => {
      for (let row = 0; row < rows; row++) sum += position[row];
    };
    await runPipeline(ENCODER, batches, [{ events: addPositions }]);
    assert.equal(sum, count * 499.5);
  });
  return { to_script_per_s: count / script, to_file_per_s: await measureFileRate(ENCODER, batches) };
}

export const measurePinned = async (count) => ({
  to_file_per_s: await measureFileRate(ENCODER, createBatches(ENCODER, count)),
});

export async function measureCubic(count) {
  // Midway between two packets, where linear interpolation would have an error of about 170 counts.
  const checkEvents = ({ count: rows, pulseId, absolute }) => {
    const event = pulseId[rows >> 1] - 1;
    assert(
      event < 3 * EVENTS_PER_PACKET || Math.abs(absolute.interpolated[rows >> 1] - getAbsolutePosition(event)) <= 2,
    );
  };
  return { to_file_per_s: await measureFileRate(TDET, createBatches(TDET, count), [{ events: checkEvents }]) };
}
