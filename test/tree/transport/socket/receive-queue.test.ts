import t from 'tap';
import { getFrame } from '../../../../tree/transport/link.ts';
import { ReceiveQueue } from '../../../../tree/transport/socket/receive-queue.ts';

const FULL_FRAME_BYTES = (1 << 20) - 128;

t.test('queued frames form one batch, at offsets that are multiples of 8', async (t) => {
  const queue = new ReceiveQueue(() => {});
  const batches = [];
  queue.addFrame(Uint8Array.of(1, 2, 3), 2);
  queue.addFrame(Uint8Array.of(4), 0x102);
  queue.setReceiver((batch) => void batches.push(batch));
  t.equal(batches.length, 1);
  t.strictSame([...batches[0].offsets, ...batches[0].flags], [0, 8, 2, 0x102]);
  t.strictSame([...getFrame(batches[0], 0), ...getFrame(batches[0], 1)], [1, 2, 3, 4]);
});

for (const [frameBytes, isFull] of [
  [FULL_FRAME_BYTES - 1, false],
  [FULL_FRAME_BYTES, true],
] as const) {
  t.test(`with a frame of ${frameBytes} bytes, isFull and the onCapacity call are ${isFull}`, async (t) => {
    let hasReportedCapacity = false;
    const queue = new ReceiveQueue(() => (hasReportedCapacity = true));
    queue.addFrame(new Uint8Array(frameBytes), 2);
    t.equal(queue.isFull, isFull);
    queue.setReceiver(() => {});
    t.strictSame([hasReportedCapacity, queue.isFull], [isFull, false]);
  });
}
