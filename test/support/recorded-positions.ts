// Reads positions back from finished XTC2 files, and compares them with the emulated axis.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { ABSOLUTE_OFFSET } from '../../devices/encoder/absolute/plc.model.ts';
import { readRecords } from '../../devices/daq/recorder/record-reader.ts';
import { FIRST_SECOND } from '../../devices/blocks/pattern-generator/pattern-generator.model.ts';
import { ReadHead } from '../../devices/blocks/quadrature-counter/read-head.model.ts';
import { bucketsToNs } from '../../devices/timing/buckets.ts';
import { open } from '../../tools/api/open.ts';
import { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import { DatagramDecoder, xtc2Framing } from '../../tree/protocol/xtc2/decode.ts';

/** From a pulse to each encoder's trigger, with the default L0Delay and trigger delay. */
export const TRIGGER_DELAY_NS = { absolute: bucketsToNs(91), quadrature: 105_765 };

/** Opens an emulated rig, and also returns the models of its axis and of its first board. */
export async function openWithModels(options) {
  const scans = mock.method(ReadHead.prototype, 'startScan').mock;
  const links = mock.method(EmulatedBoard.prototype, 'createLink').mock;
  try {
    return { root: await open(options), axis: scans.calls[0].this, encoderBoard: links.calls[0].this };
  } finally {
    mock.reset();
  }
}

/** The L1Accepts in every finished chunk of a stream. `timeNs` is emulated time. */
export function readStream(directory, stream) {
  const decoder = new DatagramDecoder();
  const events = [];
  let step = -1;
  let enable = -1;
  const visit = (view, offset) => {
    decoder.decode(view, offset);
    if (decoder.service === 'BeginStep') step++;
    if (decoder.service === 'Enable') enable++;
    if (decoder.service !== 'L1Accept') return;
    const event = {
      step,
      enable,
      timeNs: (decoder.seconds - FIRST_SECOND) * 1e9 + decoder.nanoseconds,
      damage: decoder.damage,
    };
    for (const block of decoder.blocks.slice(0, decoder.blockCount)) {
      const { detType, alg } = block.names;
      event[detType === 'hrencoder' ? 'quadrature' : alg] = decoder.readValues(block)[0];
    }
    events.push(event);
  };
  const pattern = new RegExp(`-s00${stream}-c\\d+(\\.smd)?\\.xtc2$`);
  for (const name of readdirSync(directory)
    .filter((file) => pattern.test(file))
    .toSorted()) {
    Array.from(readRecords(join(directory, name), xtc2Framing, visit));
  }
  return events;
}

/** The undamaged events whose absolute position is absent, or off by more than `tolerance` counts. */
export const findWrongAbsolute = (events, axis, tolerance) =>
  events.filter(({ timeNs, damage, interpolated }) => {
    const expected = ABSOLUTE_OFFSET + axis.getCounts(timeNs + TRIGGER_DELAY_NS.absolute);
    return damage === 0 && !(Math.abs(interpolated - expected) <= tolerance);
  });

/** `origin` is the position of the axis at which the count is 0. */
export const findWrongQuadrature = (events, axis, origin) =>
  events.filter(({ timeNs, damage, quadrature }) => {
    const expected = axis.getCounts(timeNs + TRIGGER_DELAY_NS.quadrature) - origin;
    return damage === 0 && !(Math.abs(quadrature - expected) <= 1);
  });
