import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { FcomReceiver, FcomSender, createDataArea } from 'scamp';
import { createId } from '../../tree/protocol/fcom.ts';
import { getQuantile } from './measure.ts';

const DEVICES = 1000;
const PERIOD_MS = 1000 / 120;
const TIMEOUT_MS = 4;

/** On every tenth pulse one device puts no data, so that the pulse is sent on its timeout. */
export async function measureFeedback(duration) {
  const receiver = await FcomReceiver.open({ bind: '127.0.0.1:0' });
  const sender = await FcomSender.open({ to: `127.0.0.1:${receiver.port}` });
  const bare = createSocket('udp4');
  await once(bare.bind(0, '127.0.0.1'), 'listening');
  const names = Array.from({ length: DEVICES }, (_, index) => `BPM${index}`);
  const samples = { start: [], send: [], timeout: [], udp: [], timer: [] };
  let dueMs = 0;
  let blobs = 0;
  let mixed = 0;
  const area = createDataArea(names, {
    send(pulse) {
      samples[pulse.timedOut ? 'timeout' : 'start'].push(performance.now() - dueMs);
      sender.send(pulse);
      if (!pulse.timedOut) samples.send.push(performance.now() - dueMs);
    },
  });
  area.setTimeout(TIMEOUT_MS);
  names.forEach((_, index) => sender.add({ index, id: createId(8, 8 + index), type: 'float' }));
  receiver.listeners.add(({ tsLo, values }) => {
    blobs += 1;
    mixed += Number(values[0] !== tsLo);
  });
  const pulses = 120 * duration;
  const startMs = performance.now();
  for (let pulse = 0; pulse < pulses; pulse++) {
    const data = {
      value: [3 * pulse, 1, 2],
      quality: 0,
      timestamp: { seconds: 1, nanoseconds: 3 * pulse },
      timeslot: 1,
    };
    area.announce(data);
    dueMs = performance.now() + TIMEOUT_MS;
    for (let index = 1; index < DEVICES; index++) area.putData(names[index], data);
    if (pulse % 10 < 9) {
      dueMs = performance.now();
      area.putData(names[0], data);
    }
    const beforeMs = performance.now();
    await new Promise((resolve) => bare.send(Buffer.alloc(1472), bare.address().port, '127.0.0.1', resolve));
    samples.udp.push(performance.now() - beforeMs);
    const sleepMs = Math.max(TIMEOUT_MS + 1, Math.round(startMs + (pulse + 1) * PERIOD_MS - performance.now()));
    const wakeMs = performance.now() + sleepMs;
    await sleep(sleepMs);
    samples.timer.push(performance.now() - wakeMs);
  }
  assert.deepEqual([area.counts.pulses, blobs, mixed], [pulses, pulses * DEVICES - pulses / 10, 0]);
  return Object.fromEntries(
    Object.entries(samples).flatMap(([name, times]) => [
      [`${name}_median_ms`, getQuantile(times, 0.5)],
      [`${name}_p99_ms`, getQuantile(times, 0.99)],
    ]),
  );
}
