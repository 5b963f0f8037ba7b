import t from 'tap';
import { BufferPool, DmaDestination } from '../../../tree/emulation/dma-destination.ts';
import { LinkStatus } from '../../../tree/transport/link.ts';

const BUFFER_COUNT = 4;

function createFixture(getDeliveryResult = (): unknown => undefined) {
  const pool = Object.assign(new BufferPool(), { free: BUFFER_COUNT });
  const destination = new DmaDestination(pool, () => {});
  const stream = destination.open(new LinkStatus());
  const batches: number[][] = [];
  stream.receive(({ count, bytes, offsets }) => {
    batches.push(Array.from(offsets.subarray(0, count), (offset) => bytes[offset]));
    return getDeliveryResult();
  });
  const queueFrames = (...values: number[]): void => {
    for (const value of values) {
      const index = destination.allocateFrames(2);
      destination.words[index] = value;
    }
  };
  return { destination, stream, batches, queueFrames };
}

t.test('queued frames are delivered as one batch, and their buffers are freed', async (t) => {
  const { destination, batches, queueFrames } = createFixture();
  queueFrames(1, 2, 3);
  t.hasStrict(destination, { freeFrameCount: 1, ready: true });
  queueFrames(4);
  t.hasStrict(destination, { freeFrameCount: 0, ready: false });
  destination.deliver();
  destination.deliver();
  t.strictSame(batches, [[1, 2, 3, 4]]);
  t.hasStrict(destination, { freeFrameCount: BUFFER_COUNT, frames: 4, bytes: 32, lastFrameBytes: 8 });
});

t.test('the arrays of a batch grow for large frames and for many frames', async (t) => {
  const { destination, batches } = createFixture();
  destination.allocateFrames(1, 0, 4);
  destination.allocateFrames(100);
  t.ok(destination.words.length >= 104);
  destination.allocateFrames(1, 0, 20);
  destination.deliver();
  t.equal(batches[0].length, 25);
});

t.test('an asynchronous receiver holds its buffers, and delays the next batch', async (t) => {
  const { promise, resolve } = Promise.withResolvers<void>();
  const { destination, queueFrames } = createFixture(() => promise);
  queueFrames(1);
  destination.deliver();
  queueFrames(2);
  t.hasStrict(destination, { canDeliver: false, freeFrameCount: BUFFER_COUNT - 2 });
  resolve();
  await promise;
  t.hasStrict(destination, { canDeliver: true, freeFrameCount: BUFFER_COUNT - 1 });
});

t.test('a closed destination counts and drops frames, without backpressure', async (t) => {
  const { destination, stream, queueFrames } = createFixture();
  await stream.close();
  queueFrames(1);
  t.hasStrict(destination, { frames: 1, ready: true, freeFrameCount: Infinity, canAcceptBatch: false });
  destination.open(new LinkStatus());
  t.equal(destination.freeFrameCount, BUFFER_COUNT);
});

t.test('while the link is down, frames are neither queued nor counted', async (t) => {
  const { destination, batches, queueFrames } = createFixture();
  queueFrames(1, 2, 3, 4);
  destination.isLinkDown = true;
  queueFrames(5);
  t.hasStrict(destination, { frames: 4, ready: true, freeFrameCount: Infinity });
  destination.deliver();
  t.strictSame(batches, [[1, 2, 3, 4]]);
});

t.test('lossInterval drops every nth frame, and disables bulk allocation', async (t) => {
  const { destination, batches, queueFrames } = createFixture();
  destination.lossInterval = 2;
  queueFrames(1, 2, 3, 4);
  destination.deliver();
  t.strictSame(batches, [[1, 3]]);
  t.equal(destination.freeFrameCount, 0);
});

t.test('counting no frames keeps lastFrameBytes', async (t) => {
  const { destination } = createFixture();
  destination.countFrames(1, 8);
  destination.countFrames(0, 16);
  t.equal(destination.lastFrameBytes, 8);
});

t.test('a destination has one stream, and a second close does not affect its successor', async (t) => {
  const { destination, stream } = createFixture();
  t.throws(() => destination.open(new LinkStatus()), { kind: 'unavailable' });
  await stream.close();
  destination.open(new LinkStatus());
  await stream.close();
  t.equal(destination.isOpen, true);
});
