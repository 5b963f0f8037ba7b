import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Poller } from '../../../../tree/transport/pcie/poller.ts';
import { Transmitter } from '../../../../tree/transport/pcie/transmitter.ts';

const TIMEOUT_MS = 1000;

function createTransmitter() {
  const driver = { freeCount: 0, sent: [], isPolled: false, raiseWritable: undefined };
  const handle = { start: () => (driver.isPolled = true), stop: () => (driver.isPolled = false) };
  const poll = (fd, events, listener) => {
    driver.raiseWritable = () => listener(0, { writable: true });
    handle.start();
    return handle;
  };
  const send = (destination, frame) => {
    if (driver.freeCount === 0) return false;
    driver.freeCount--;
    driver.sent.push(frame[0]);
    return true;
  };
  const descriptor = { geometry: { bufferBytes: 4096 }, poller: new Poller({ poll }, 3), send };
  const clock = new VirtualClock('free');
  return { driver, clock, transmitter: new Transmitter(descriptor, { lane: 0, channel: 0 }, clock, TIMEOUT_MS) };
}

t.test('POLLOUT sends queued frames in order, and is polled only while some remain', async (t) => {
  const { driver, transmitter } = createTransmitter();
  const sending = [1, 2, 3].map((byte) => transmitter.send(Uint8Array.of(byte), 2));
  driver.freeCount = 2;
  driver.raiseWritable();
  t.strictSame([driver.sent, driver.isPolled], [[1, 2], true]);
  driver.freeCount = 2;
  driver.raiseWritable();
  t.strictSame([driver.sent, driver.isPolled], [[1, 2, 3], false]);
  await t.resolves(Promise.all(sending));
});

t.test('a queued frame is a copy', async (t) => {
  const { driver, transmitter } = createTransmitter();
  const frame = Buffer.of(1);
  const sending = transmitter.send(frame, 2);
  frame[0] = 9;
  driver.freeCount = 1;
  driver.raiseWritable();
  await sending;
  t.strictSame(driver.sent, [1]);
});

t.test('a frame that is queued for half the timeout fails, and is never sent', async (t) => {
  const { driver, clock, transmitter } = createTransmitter();
  const startMs = clock.nowMs();
  await t.rejects(transmitter.send(Uint8Array.of(1), 2), { name: 'NoReplyError', message: /^Not sent/ });
  t.equal(clock.nowMs() - startMs, TIMEOUT_MS / 2);
  driver.freeCount = 1;
  await transmitter.send(Uint8Array.of(2), 2);
  t.strictSame([driver.sent, driver.isPolled], [[2], false]);
});

t.test('a frame must have 1 to bufferBytes bytes', async (t) => {
  const { driver, transmitter } = createTransmitter();
  driver.freeCount = 3;
  for (const length of [0, 4097])
    t.throws(() => transmitter.send(new Uint8Array(length), 2), /must be 1 to 4096 bytes/);
  await transmitter.send(new Uint8Array(4096).fill(7), 2);
  t.strictSame(driver.sent, [7]);
});
