import t from 'tap';
import { PacketQueue } from '../../../../devices/encoder/absolute/packet-queue.ts';

/** A frame count, or a frame count and a value. */
function fillQueue(...packets) {
  const queue = new PacketQueue();
  queue.open();
  for (const [frameCount, value = frameCount] of packets.map((packet) => [packet].flat()))
    queue.addPacket({ frameCount, value, timing: 0 }, 0);
  return { queue, sequences: queue.entries.map(({ sequence }) => sequence) };
}

t.test('the counter is unwrapped, and a loss leaves a gap', async (t) => {
  t.strictSame(fillQueue(65_534, 65_535, 0, 2).sequences, [0, 1, 2, 4]);
});

t.test('reordered packets are sorted, also the first', async (t) => {
  t.strictSame(fillQueue(8, 7, 10, 9).sequences, [-1, 0, 1, 2]);
});

t.test('a duplicate is counted and dropped', async (t) => {
  const { queue, sequences } = fillQueue(5, 6, 6, 5);
  t.strictSame([sequences, queue.counts.duplicates], [[0, 1], 2]);
});

t.test('a packet whose successor has been removed is late', async (t) => {
  const { queue } = fillQueue(5, 7);
  queue.dequeuePackets(2);
  queue.addPacket({ frameCount: 6 }, 0);
  t.strictSame([queue.entries, queue.counts.late], [[], 1]);
});

for (const [name, packets] of Object.entries({
  'a step back': [5000, 5001, 1],
  'a repeated count with another value': [1, 2, [1, 99]],
  'a large step to 1': [65_000, 65_001, 1],
})) {
  t.test(`${name} is a restart`, async (t) => {
    const restarts = fillQueue(...packets).queue.entries.map(({ isRestart }) => isRestart);
    t.strictSame(restarts, [false, false, true]);
  });
}

for (const [frameCounts, isRestart] of [
  [[10, 1034], false],
  [[10, 1035], true],
  [[65_521, 1], false],
  [[65_520, 1], true],
  [[65_520, 2], false],
  [[10, 7], false],
  [[10, 6], true],
  [[10, 100, 37], false],
  [[10, 100, 36], true],
  [[10, 11, 5000, 4999], true],
]) {
  t.test(`the frame counts ${frameCounts} end with ${isRestart ? 'a' : 'no'} restart`, async (t) => {
    const { queue } = fillQueue(...frameCounts.slice(0, -1));
    const previousCount = queue.counts.restarts;
    queue.addPacket({ frameCount: frameCounts.at(-1) }, 0);
    t.equal(queue.counts.restarts - previousCount, Number(isRestart));
  });
}

t.test('a restart advances the sequence by 1', async (t) => t.strictSame(fillQueue(10, 5000).sequences, [0, 1]));

t.test('a packet more than 3 behind the newest is late', async (t) => {
  const { queue, sequences } = fillQueue(10, 15, 12, 11);
  t.strictSame([sequences, queue.counts.late], [[0, 2, 5], 1]);
});

t.test('a repeated count and value with another timing is no duplicate', async (t) => {
  const { queue } = fillQueue(5);
  queue.addPacket({ frameCount: 5, value: 5, timing: 1 }, 0);
  t.hasStrict(queue.counts, { duplicates: 0, restarts: 1 });
});

t.test('a closed queue counts packets and malformed datagrams, and queues neither', async (t) => {
  const { queue } = fillQueue();
  queue.close();
  queue.addPacket({ frameCount: 5 }, 0);
  queue.addPacket(undefined, 0);
  t.strictSame([queue.counts.received, queue.counts.malformed, queue.entries], [1, 1, []]);
});
