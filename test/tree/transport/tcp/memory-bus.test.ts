import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import {
  Access,
  decodeMemoryRequest,
  encodeMemoryReply,
  convertWordsToBytes,
} from '../../../../tree/protocol/tcp-bridge.ts';
import type { Message } from '../../../../tree/protocol/zmtp.ts';
import { ConditionVariable } from '../../../../tree/transport/socket/condition-variable.ts';
import { bindAllPorts } from '../../../../tree/transport/socket/served-board.ts';
import { BridgeListener, type SessionStarter } from '../../../../tree/transport/tcp/bridge-listener.ts';
import { MemoryBus } from '../../../../tree/transport/tcp/memory-bus.ts';
import { trackRejection } from '../track-rejection.ts';

const TIMEOUT_MS = 200;

/** Connects a bus to a loopback bridge that replies only when the test calls `sendReply`. */
async function connectBus(t) {
  const clock = new VirtualClock('manual');
  const requests: Message[] = [];
  const requestReceived = new ConditionVariable();
  let sendMessage: Parameters<SessionStarter>[0];
  const startSession: SessionStarter = (send) => {
    sendMessage = send;
    return {
      onMessage(message) {
        requests.push(message);
        requestReceived.notifyAll();
      },
    };
  };
  const server = await bindAllPorts([(address) => BridgeListener.bind(address, {}, startSession)], {}, String);
  const bus = new MemoryBus(server, { clock, timeoutMs: TIMEOUT_MS, reach: 'srp' }, 'NO_REPLY');
  await bus.connector.start();
  t.after(() => bus.connector.close().then(() => server.close()));
  const waitForRequest = async (index: number) => {
    while (requests.length <= index) await requestReceived.wait();
    return requests[index];
  };
  const sendReply = async (index: number, words: number[], failure?: string) => {
    const request = await waitForRequest(index);
    await sendMessage(encodeMemoryReply(request, convertWordsToBytes(Uint32Array.from(words)), failure));
  };
  return { bus, clock, server, waitForRequest, sendReply };
}

t.test('replies are matched to requests by id', async (t) => {
  const { bus, sendReply } = await connectBus(t);
  const reads = [bus.read(0, 1), bus.read(4, 2)];
  await sendReply(1, [2, 3]);
  await sendReply(0, [1]);
  t.strictSame(await Promise.all(reads), [Uint32Array.of(1), Uint32Array.of(2, 3)]);
});

t.test('a reply of the wrong size is ignored', async (t) => {
  const { bus, sendReply } = await connectBus(t);
  const read = bus.read(0, 2);
  await sendReply(0, [9]);
  await sendReply(0, [1, 2]);
  t.strictSame(await read, Uint32Array.of(1, 2));
});

t.test('a posted write resolves without a reply', async (t) => {
  const { bus, waitForRequest } = await connectBus(t);
  await bus.write(8, Uint32Array.of(1), true);
  t.hasStrict(decodeMemoryRequest(await waitForRequest(0)), { access: Access.postedWrite, address: 8, sizeBytes: 4 });
});

t.test('the failure text determines the error kind', async (t) => {
  const { bus, sendReply } = await connectBus(t);
  const cases = [
    { text: 'SLVERR', expected: { kind: 'bus', axiResponse: 2 } },
    { text: 'Bus lockup', expected: { kind: 'firmware-timeout' } },
    { text: 'Timeout waiting for register transaction', expected: { kind: 'no-reply' } },
    { text: 'other', expected: { kind: 'bus', reason: 'The bridge reports: other' } },
  ];
  for (const [index, { text, expected }] of cases.entries()) {
    await Promise.all([t.rejects(bus.read(0, 1), expected), sendReply(index, [0], text)]);
  }
});

t.test('an invalid address or count is an input error', async (t) => {
  const { bus } = await connectBus(t);
  for (const [address, count] of [
    [2, 1],
    [-4, 1],
    [2 ** 53, 1],
    [0, 0],
    [0, bus.maxWords + 1],
  ]) {
    await t.rejects(bus.read(address, count), { kind: 'input' });
  }
});

t.test('the timeout starts at the reply to the previous request', async (t) => {
  const { bus, clock, sendReply } = await connectBus(t);
  const read = bus.read(0, 1);
  const write = trackRejection(bus.write(4, Uint32Array.of(1)));
  await clock.advance(TIMEOUT_MS / 2);
  await sendReply(0, [0]);
  await read;
  await clock.advance(TIMEOUT_MS - 1);
  t.equal(write.error, undefined);
  await clock.advance(1);
  t.equal(write.error?.reason, 'No reply in 200 ms. The write may or may not have happened. NO_REPLY');
});

t.test('a timeout rejects the requests beyond depth as not sent', async (t) => {
  const { bus, clock } = await connectBus(t);
  const reads = Array.from({ length: bus.depth + 1 }, () => trackRejection(bus.read(0, 1)));
  await clock.advance(TIMEOUT_MS);
  t.equal(reads[bus.depth - 1].error?.reason, 'No reply in 200 ms. NO_REPLY');
  t.equal(reads[bus.depth].error?.reason, 'Not sent: a previous request to the bridge timed out. NO_REPLY');
});

t.test('a disconnection rejects in-flight and queued requests', async (t) => {
  const { bus, server } = await connectBus(t);
  const errors = Array.from({ length: bus.depth + 1 }, () => bus.read(0, 1).catch(({ kind }) => kind));
  await server.close();
  t.strictSame(new Set(await Promise.all(errors)), new Set(['link-lost']));
});

t.test('a lost reply does not reject queued requests while later replies arrive', async (t) => {
  const { bus, clock, sendReply } = await connectBus(t);
  const reads = Array.from({ length: bus.depth + 2 }, () => bus.read(0, 1).catch((error) => error));
  await clock.advance(1);
  await sendReply(1, [1]);
  await reads[1];
  await clock.advance(TIMEOUT_MS - 1);
  t.equal((await reads[0]).kind, 'no-reply');
  await sendReply(bus.depth + 1, [7]);
  t.strictSame(await reads.at(-1), Uint32Array.of(7));
});

t.test('a write of maxWords is not posted by default, and resolves to undefined at its reply', async (t) => {
  const { bus, waitForRequest, sendReply } = await connectBus(t);
  const words = new Uint32Array(bus.maxWords);
  const write = bus.write(8, words);
  t.hasStrict(decodeMemoryRequest(await waitForRequest(0)), { access: Access.write, sizeBytes: 4096 });
  await sendReply(0, [...words]);
  t.equal(await write, undefined);
});
