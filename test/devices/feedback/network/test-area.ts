import { Cell } from '../../../../devices/feedback/network/data-area.ts';
import { createDataArea } from '../../../../devices/feedback/network/pulse-sender.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

export const createPulse = (pulseId, seconds = 1) => ({ timestamp: { seconds, nanoseconds: pulseId }, timeslot: 1 });
/** The value equals `pulseId`. */
export const createData = (pulseId, seconds = 1) => ({ ...createPulse(pulseId, seconds), value: pulseId, quality: 0 });

/** Copies the data of device `index` from a sent pulse. Returns undefined if the device is missing. */
export function readDeviceData(pulse, index) {
  const row = pulse.rowOf(index);
  if (row < 0) return undefined;
  const { cells, values, elements } = pulse.area;
  const cell = cells.subarray(row * Cell.words);
  return {
    values: [...values.subarray(row * elements, row * elements + cell[Cell.count])],
    quality: cell[Cell.quality],
    timestamp: { seconds: cell[Cell.seconds], nanoseconds: cell[Cell.nanoseconds] },
  };
}

/** Each entry of `sent` is the pulse id, followed by the first value of each device. */
export function createTestArea(t, names, options = {}) {
  const clock = new VirtualClock('manual');
  const sent = [];
  const send = (pulse) =>
    sent.push([pulse.timestamp.nanoseconds, ...names.map((_, index) => readDeviceData(pulse, index)?.values[0])]);
  const area = createDataArea(names, { clock, send, ...options });
  t.teardown(() => area.close());
  return { area, clock, sent };
}
