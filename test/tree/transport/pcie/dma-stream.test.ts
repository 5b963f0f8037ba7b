import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Card } from '../../../../tree/transport/pcie/card.ts';
import { Ioctl } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { DmaStream } from '../../../../tree/transport/pcie/dma-stream.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { BOTH_LINKS_READY, LANE_0_STATUS, createMockLibc } from './mock-libc.ts';

const FRAME = Uint8Array.of(1);
const POLL_INTERVAL_MS = 100;

async function createStream(t, imageName?: string) {
  const clock = new VirtualClock('manual');
  const { driver, libc } = createMockLibc(imageName);
  const card = await Card.open(libc, createTemporaryDirectory(t)('card'), clock);
  const readers = [];
  const stream = new DmaStream(card, { lane: 0, channel: 1 }, 1000, (_, sink) => {
    const reader = { sink, isStopped: false, stop: () => void (reader.isStopped = true) };
    readers.push(reader);
    return reader;
  });
  return { clock, driver, card, stream, readers };
}

for (const [laneStatus, expectedMessage] of [
  [0x10, /lane 0 is down: /],
  [0x8, /down in one direction/],
] as const) {
  t.test(`lane status ${laneStatus} blocks sending until the link is ready`, async (t) => {
    const { clock, driver, stream } = await createStream(t);
    driver.registers.set(LANE_0_STATUS, laneStatus);
    await stream.open();
    t.throws(() => stream.send(FRAME), expectedMessage);
    driver.registers.set(LANE_0_STATUS, BOTH_LINKS_READY);
    await clock.advance(POLL_INTERVAL_MS);
    await stream.send(FRAME);
    t.strictSame([driver.sentFrameCount, driver.claimMasks.length], [1, 1]);
  });
}

t.test('the lane status is ignored in an image without PGP4', async (t) => {
  const { driver, stream } = await createStream(t, 'TDet');
  driver.registers.set(LANE_0_STATUS, 0);
  await stream.open();
  t.equal(stream.status.error, undefined);
});

t.test('a failed claim stops the reader and closes its descriptor', async (t) => {
  const { driver, stream, readers } = await createStream(t);
  driver.results.set(Ioctl.claim, -1);
  await t.rejects(stream.open(), /held by another program/);
  t.strictSame([stream.closed, readers[0].isStopped, driver.openDescriptors.size], [true, true, 1]);
});

t.test('the claim is released while the card is removed, and then reacquired', async (t) => {
  const { clock, driver, stream } = await createStream(t);
  await stream.open();
  driver.isRemoved = true;
  await clock.advance(10 * POLL_INTERVAL_MS);
  t.match(stream.status.error?.reason, /all ones/);
  t.strictSame([driver.openDescriptors.size, stream.bufferBytes], [0, undefined]);
  driver.isRemoved = false;
  await clock.advance(50 * POLL_INTERVAL_MS);
  t.strictSame([stream.status.error, driver.claimMasks.length], [undefined, 2]);
});

t.test('a stream of a removed card opens with its status down', async (t) => {
  const { driver, card, stream } = await createStream(t);
  driver.isRemoved = true;
  card.checkPresence();
  await stream.open();
  t.match(stream.status.error?.reason, /all ones/);
});

t.test('a failed reader is replaced', async (t) => {
  const { clock, stream, readers } = await createStream(t);
  await stream.open();
  readers[0].sink.reportFailure('worker crashed');
  t.equal(stream.status.error?.reason, 'worker crashed');
  await clock.advance(POLL_INTERVAL_MS);
  t.strictSame([stream.status.error, ...readers.map(({ isStopped }) => isStopped)], [undefined, true, false]);
});

t.test('a closed stream neither delivers nor sends', async (t) => {
  const { stream, readers } = await createStream(t);
  const batches = [];
  await stream.open();
  stream.receive((batch) => void batches.push(batch));
  readers[0].sink.deliverBatch('before', () => {});
  await stream.close();
  readers[0].sink.deliverBatch('after', () => {});
  t.strictSame(batches, ['before']);
  t.throws(() => stream.send(FRAME), { reason: 'The link was closed.' });
});

t.test('a card that is lost while the reader starts is not claimed', async (t) => {
  const { card, driver } = await createStream(t);
  const stream = new DmaStream(card, { lane: 0, channel: 1 }, 1000, () => {
    card.status.lose('removed');
    return { stop() {} };
  });
  await Promise.allSettled([stream.open()]);
  t.strictSame(driver.claimMasks, []);
  await stream.close();
});
