import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { FRAME_END_ERROR, FRAME_START } from '../../../../tree/protocol/frame-flags.ts';
import { Footer, HEADER_BYTES, Opcode, readWord } from '../../../../tree/protocol/srp.ts';
import { LinkStatus, type Receiver, createSingleFrameBatch } from '../../../../tree/transport/link.ts';
import { SrpBus } from '../../../../tree/transport/srp/srp-bus.ts';
import { trackRejection } from '../track-rejection.ts';

const TIMEOUT_MS = 1000;
const HINTS = { noReply: 'NO_REPLY', corruptReply: 'CORRUPT_REPLY', firmwareReset: 'FIRMWARE_RESET' };

function createBus(timeoutMs = TIMEOUT_MS) {
  const clock = new VirtualClock('manual');
  const requests: Uint8Array[] = [];
  let receiver: Receiver;
  const stream = {
    status: new LinkStatus(),
    send: (frame: Uint8Array) => void requests.push(frame),
    receive: (callback: Receiver) => void (receiver = callback),
    close: async () => {},
  };
  const timeoutTimesMs: number[] = [];
  const bus = new SrpBus(stream, {
    clock,
    timeoutMs,
    hints: HINTS,
    onUnresponsive: () => timeoutTimesMs.push(clock.nowMs()),
  });
  const sendReply = async (index: number, words: number[], { footer = 0, flags = FRAME_START } = {}) => {
    const body = new Uint8Array(Uint32Array.of(...words, footer).buffer);
    await receiver(createSingleFrameBatch(Buffer.concat([requests[index].subarray(0, HEADER_BYTES), body]), flags));
    await clock.advance(0);
  };
  return { bus, clock, stream, requests, sendReply, timeoutTimesMs };
}

t.test('replies are matched to requests by id', async (t) => {
  const { bus, sendReply } = createBus();
  const reads = [bus.read(0, 1), bus.read(4, 2)];
  await sendReply(1, [2, 3]);
  await sendReply(0, [1]);
  t.strictSame(await Promise.all(reads), [Uint32Array.of(1), Uint32Array.of(2, 3)]);
});

t.test('the firmware timeout is 80% of timeoutMs, at most 255 ticks', async (t) => {
  for (const [timeoutMs, expectedTicks] of [
    [1000, 8],
    [60_000, 255],
  ]) {
    const { bus, requests } = createBus(timeoutMs);
    void bus.read(0, 1);
    t.equal(readWord(requests[0], 0) >>> 24, expectedTicks);
  }
});

t.test('at most depth requests are in flight', async (t) => {
  const { bus, requests, sendReply } = createBus();
  for (let index = 0; index < bus.depth + 2; index++) void bus.read(4 * index, 1);
  t.equal(requests.length, bus.depth);
  await sendReply(0, [0]);
  t.equal(requests.length, bus.depth + 1);
});

t.test('a write is queued until the firmware FIFO has capacity for it', async (t) => {
  const { bus, requests, sendReply } = createBus();
  const words = new Uint32Array(bus.maxWords);
  void bus.write(0, words);
  void bus.write(0, words);
  t.equal(requests.length, 1);
  await sendReply(0, [...words]);
  t.equal(requests.length, 2);
});

t.test('a null request releases the FIFO rows of posted writes', async (t) => {
  const { bus, requests, sendReply } = createBus();
  const words = new Uint32Array(bus.maxWords);
  const getOpcodes = () => requests.map((request) => request[1] & 3);
  await bus.write(0, words, true);
  void bus.write(0, words, true);
  t.strictSame(getOpcodes(), [Opcode.postedWrite, Opcode.null]);
  await sendReply(1, []);
  t.strictSame(getOpcodes(), [Opcode.postedWrite, Opcode.null, Opcode.postedWrite]);
});

t.test('a write times out at timeoutMs, and is not retried', async (t) => {
  const { bus, clock, requests, timeoutTimesMs } = createBus();
  const write = trackRejection(bus.write(0, Uint32Array.of(1)));
  await clock.advance(5 * TIMEOUT_MS);
  t.equal(write.error?.reason, 'No reply in 1000 ms. The write may or may not have happened. NO_REPLY');
  t.strictSame(timeoutTimesMs, [TIMEOUT_MS]);
  t.equal(requests.length, 1);
});

t.test('the timeout starts at the reply to the previous request', async (t) => {
  const { bus, clock, sendReply } = createBus();
  void bus.read(0, 1);
  const read = trackRejection(bus.read(4, 1));
  await clock.advance(600);
  await sendReply(0, [0]);
  await clock.advance(TIMEOUT_MS - 1);
  t.equal(read.error, undefined);
  await clock.advance(1);
  t.equal(read.error?.kind, 'no-reply');
});

t.test('a lost reply times out on schedule, and does not mark the board unresponsive', async (t) => {
  const { bus, clock, sendReply, timeoutTimesMs } = createBus();
  const read = trackRejection(bus.read(0, 1));
  void bus.read(4, 1);
  await clock.advance(600);
  await sendReply(1, [0]);
  await clock.advance(400);
  t.equal(read.error?.kind, 'no-reply');
  t.strictSame(timeoutTimesMs, []);
});

t.test('a timeout rejects queued requests without sending them', async (t) => {
  const { bus, clock, requests } = createBus();
  const reads = Array.from({ length: bus.depth + 1 }, () => trackRejection(bus.read(0, 1)));
  await clock.advance(TIMEOUT_MS);
  t.equal(reads[bus.depth].error?.reason, 'Not sent: a previous request timed out after 1000 ms. NO_REPLY');
  t.equal(requests.length, bus.depth);
});

t.test('a late reply does not resolve the next request', async (t) => {
  const { bus, clock, sendReply } = createBus();
  trackRejection(bus.read(0, 1));
  await clock.advance(TIMEOUT_MS);
  const read = bus.read(0, 1);
  await sendReply(0, [1]);
  await sendReply(1, [2]);
  t.strictSame(await read, Uint32Array.of(2));
});

for (const { name, words, options } of [
  { name: 'with an error flag', words: [1, 2], options: { flags: FRAME_END_ERROR } },
  { name: 'with too few words', words: [1], options: {} },
  { name: 'with an invalid footer', words: [1], options: { footer: 0x1234_0000 } },
]) {
  t.test(`a reply ${name} is discarded, and the timeout reports it`, async (t) => {
    const { bus, clock, sendReply } = createBus();
    const read = trackRejection(bus.read(0, 2));
    await sendReply(0, words, options);
    await clock.advance(TIMEOUT_MS);
    t.equal(read.error?.reason, 'No reply in 1000 ms. A corrupted reply was discarded. CORRUPT_REPLY');
  });
}

for (const { footer, kind } of [
  { footer: Footer.decodeError, kind: 'bus' },
  { footer: Footer.version, kind: 'bus' },
  { footer: Footer.timeout | Footer.locked, kind: 'firmware-timeout' },
]) {
  t.test(`footer 0x${footer.toString(16)} is a ${kind} error`, async (t) => {
    const { bus, sendReply } = createBus();
    const read = trackRejection(bus.read(0, 1));
    await sendReply(0, [], { footer });
    t.equal(read.error?.kind, kind);
  });
}

t.test('a disconnection rejects pending requests, which are not sent after a reconnection', async (t) => {
  const { bus, clock, stream, requests } = createBus();
  const reads = Array.from({ length: bus.depth + 1 }, () => trackRejection(bus.read(0, 1)));
  stream.status.lose('Disconnected.');
  stream.status.regain();
  void bus.read(0, 1);
  await clock.advance(0);
  t.strictSame(new Set(reads.map(({ error }) => error?.kind)), new Set(['link-lost']));
  t.equal(requests.length, bus.depth + 1);
});

t.test('a send error rejects the request', async (t) => {
  const { bus, stream } = createBus();
  stream.send = () => {
    throw new Error('send failed');
  };
  await t.rejects(bus.read(0, 1), { message: 'send failed' });
});

t.test('a closed bus sends nothing', async (t) => {
  const { bus, requests } = createBus();
  bus.close();
  await t.rejects(bus.read(0, 1), { kind: 'link-lost' });
  t.equal(requests.length, 0);
});

t.test('a corrupted reply is reported by the next timeout only', async (t) => {
  const { bus, clock, sendReply } = createBus();
  void bus.read(0, 1);
  await clock.advance(TIMEOUT_MS / 2);
  const secondRead = trackRejection(bus.read(4, 1));
  await sendReply(0, [1]);
  await sendReply(1, [1], { flags: FRAME_START | FRAME_END_ERROR });
  await clock.advance(TIMEOUT_MS);
  t.match(secondRead.error?.reason, /CORRUPT_REPLY/);
  const thirdRead = trackRejection(bus.read(8, 1));
  await clock.advance(TIMEOUT_MS);
  t.equal(thirdRead.error?.reason, 'No reply in 1000 ms. NO_REPLY');
});

t.test('a stream that replies inside send is not reentered', async (t) => {
  const { bus, stream, requests, sendReply } = createBus();
  const reads = Array.from({ length: bus.depth + 3 }, () => trackRejection(bus.read(0, 1)));
  let nestingDepth = 0;
  let maxNestingDepth = 0;
  stream.send = (frame) => {
    maxNestingDepth = Math.max(maxNestingDepth, ++nestingDepth);
    void sendReply(requests.push(frame) - 1, [1]);
    nestingDepth--;
  };
  await sendReply(0, [1]);
  t.strictSame([requests.length, maxNestingDepth], [reads.length, 1]);
});

t.test('a posted write settles with the promise of an asynchronous send', async (t) => {
  const { bus, stream } = createBus();
  stream.send = () => Promise.resolve();
  await t.resolves(bus.write(0, Uint32Array.of(1), true));
  stream.send = () => Promise.reject(new Error('no buffer'));
  await t.rejects(bus.write(0, Uint32Array.of(1), true), { message: 'no buffer' });
});

t.test('a write on an asynchronous stream resolves only at its reply, and with no value', async (t) => {
  const { bus, clock, stream, requests, sendReply } = createBus();
  stream.send = async (frame) => void requests.push(frame);
  const results = [];
  void bus.write(0, Uint32Array.of(7)).then((result) => results.push(result));
  await clock.advance(0);
  t.strictSame(results, []);
  await sendReply(0, [7]);
  t.strictSame(results, [undefined]);
});
