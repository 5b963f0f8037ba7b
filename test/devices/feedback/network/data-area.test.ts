import { Worker } from 'node:worker_threads';
import t from 'tap';
import { SLOTS, attachDataArea } from '../../../../devices/feedback/network/data-area.ts';
import { PULSE_IDS } from '../../../../tree/base/pulse-time.ts';
import { createData, createPulse, createTestArea, readDeviceData } from './test-area.ts';

t.test('values, quality and the measurement timestamp are stored per device', async (t) => {
  const sent = [];
  const { area } = createTestArea(t, ['A', 'B'], {
    elements: 2,
    send: (pulse) => sent.push(readDeviceData(pulse, 0), readDeviceData(pulse, 1)),
  });
  const measured = { seconds: 7, nanoseconds: 8 };
  area.putData(1, createData(3));
  area.putData('A', { ...createData(3), value: [1, 2], quality: 5, measured });
  t.strictSame(sent, [
    { values: [1, 2], quality: 5, timestamp: measured },
    { values: [3], quality: 0, timestamp: createPulse(3).timestamp },
  ]);
});

t.test('a second value of a device replaces the first, and does not complete the pulse', async (t) => {
  const { area, sent } = createTestArea(t, ['A', 'B']);
  area.putData('A', createData(3));
  area.putData('A', { ...createData(3), value: 4 });
  t.strictSame(sent, []);
  area.putData('B', createData(3));
  t.strictSame(sent, [[3, 4, 3]]);
});

for (const [title, pulseId, seconds] of [
  ['a pulse that was sent', 3, 2],
  ['an older pulse of the same slot', 3 + SLOTS, 1],
  ['an invalid pulse id', PULSE_IDS, 3],
]) {
  t.test(`a value for ${title} is counted as late`, async (t) => {
    const { area, sent } = createTestArea(t, ['A']);
    area.putData('A', createData(3, 2));
    area.putData('A', createData(pulseId, seconds));
    t.strictSame([sent, area.late], [[[3, 3]], 1]);
  });
}

t.test('a value for a newer pulse does not evict an announced pulse', async (t) => {
  const { area, sent } = createTestArea(t, ['A']);
  area.announce(createPulse(3));
  area.putData('A', createData(3 + SLOTS));
  t.strictSame([sent, area.late], [[], 1]);
});

t.test('a value does not modify a slot that is being sent', async (t) => {
  const send = () => area.putData(['A', 'A'], [createData(3), createData(3 + SLOTS)]);
  const { area } = createTestArea(t, ['A'], { send });
  area.putData('A', createData(3));
  t.strictSame([area.counts.pulses, area.late], [1, 2]);
});

t.test('evicted values are counted as late only if their pulse was not sent', async (t) => {
  const { area } = createTestArea(t, ['A', 'B']);
  area.putData(['A', 'B'], [createData(3), createData(3)]);
  area.putData('A', createData(3 + SLOTS));
  t.equal(area.late, 0);
  area.putData('A', createData(3 + 2 * SLOTS));
  t.equal(area.late, 1);
});

t.test('an unused slot is not mistaken for pulse id 0 at time 0', async (t) => {
  const { area, sent } = createTestArea(t, ['A']);
  area.announce(createPulse(0, 0));
  area.putData('A', createData(0, 0));
  t.strictSame(sent, [[0, 0]]);
});

for (const [title, devices, data, message] of [
  ['an unknown name', ['A', 'C'], createData(3), /no device "C"/],
  ['an unused index', ['A', 1], createData(3), /no device "1"/],
  ['too many elements', ['A', 'A'], { ...createData(3), value: [1, 2, 3] }, /at most 2 numbers/],
  ['no timestamp', ['A', 'A'], { value: 1 }, /integer timestamp/],
  ['unequal lengths', ['A'], createData(3), /received 1 devices and 2 entries/],
]) {
  t.test(`a batch with ${title} is rejected before any write`, async (t) => {
    const { area, sent } = createTestArea(t, ['A'], { elements: 2 });
    t.throws(() => area.putData(devices, [createData(3), data]), { message });
    t.strictSame(sent, []);
  });
}

t.test('an attached area resolves the names of the remaining devices', async (t) => {
  const { area } = createTestArea(t, ['A', 'B']);
  area.removeDevice('A');
  const attached = attachDataArea(area.share());
  t.equal(attached.indexOf('B'), 1);
  t.throws(() => attached.indexOf(0), /no device "0"/);
});

t.test('a value from a worker thread completes the pulse', async (t) => {
  const { promise, resolve } = Promise.withResolvers();
  const { area } = createTestArea(t, ['A'], { send: (pulse) => resolve(readDeviceData(pulse, 0).values) });
  area.announce(createPulse(3));
  const code = `import('${import.meta.resolve('../../../../devices/feedback/network/data-area.ts')}').then(({ attachDataArea }) =>
    attachDataArea(require('node:worker_threads').workerData).putData('A', ${JSON.stringify(createData(3))}));
    setInterval(() => {}, 1e6);`;
  const worker = new Worker(code, { eval: true, workerData: area.share() });
  t.teardown(() => worker.terminate());
  t.strictSame(await promise, [3]);
});
