import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { encodeCommand, encodeGreeting, encodeMessage, encodeProperties } from '../../../../tree/protocol/zmtp.ts';
import { ZmtpSocket } from '../../../../tree/transport/tcp/zmtp-socket.ts';

const HIGH_WATER_BYTES = 1 << 18;
const MESSAGE = encodeMessage([Buffer.from('A')]);
const ERROR = encodeCommand('ERROR', Uint8Array.of(0));
const encodeReady = (type: string) => encodeCommand('READY', encodeProperties({ 'Socket-Type': type }));

function createSocket(type = 'PULL', extraEvents = {}) {
  const events: string[] = [];
  const writes: Buffer[] = [];
  const socket = Object.assign(new EventEmitter(), {
    writable: true,
    writableLength: 0,
    readyState: 'open',
    write: (bytes) => writes.push(bytes),
    resetAndDestroy: () => events.push('reset'),
    destroy: () => events.push('destroy'),
    setNoDelay() {},
    pause() {},
    resume() {},
  });
  const zmtp = new ZmtpSocket(socket, type, {
    onReady: () => events.push('ready'),
    onMessage: ([part]) => events.push(String(part)),
    onClose: (reason) => events.push(reason),
    ...extraEvents,
  });
  writes.length = 0;
  const receiveBytes = (...chunks) => socket.emit('data', Buffer.concat(chunks));
  receiveBytes(encodeGreeting());
  return { zmtp, socket, events, writes, receiveBytes };
}

for (const [type, bytes, expectedReason] of [
  ['PULL', MESSAGE, 'the peer sent data before its handshake'],
  ['PULL', ERROR, 'the peer rejected the handshake'],
  [
    'PULL',
    encodeReady('PULL'),
    `the peer's socket type is "PULL"; expected "PUSH". Specify the lower of the bridge's two ports`,
  ],
  [
    'PUSH',
    encodeReady('PUSH'),
    `the peer's socket type is "PUSH"; expected "PULL". Specify the lower of the bridge's two ports`,
  ],
  ['DEALER', encodeReady('PUSH'), `the peer's socket type is "PUSH"; expected "ROUTER"`],
] as const) {
  t.test(`${type} is reset if ${expectedReason}`, async (t) => {
    const { events, receiveBytes } = createSocket(type);
    receiveBytes(bytes);
    t.strictSame(events, ['reset', expectedReason]);
  });
}

t.test('onRejected replaces onClose for an ERROR command', async (t) => {
  const { events, receiveBytes } = createSocket('PULL', { onRejected: () => events.push('rejected') });
  receiveBytes(ERROR, MESSAGE);
  t.strictSame(events, ['reset', 'rejected']);
});

t.test('a paused socket delivers its messages before it reports a close, once', async (t) => {
  const { zmtp, socket, events, receiveBytes } = createSocket();
  receiveBytes(encodeReady('PUSH'));
  zmtp.pause();
  receiveBytes(MESSAGE);
  socket.readyState = 'closed';
  socket.emit('close');
  t.strictSame(events, ['ready']);
  zmtp.resume();
  zmtp.resume();
  t.strictSame(events, ['ready', 'A', 'destroy', 'the peer closed the connection']);
});

t.test('a PONG returns the context of its PING, unless the send buffer is full', async (t) => {
  const { socket, writes, receiveBytes } = createSocket();
  const ping = encodeCommand('PING', Uint8Array.of(0, 0, 7));
  receiveBytes(encodeReady('PUSH'), ping);
  socket.writableLength = HIGH_WATER_BYTES;
  receiveBytes(ping);
  t.strictSame(writes, [encodeCommand('PONG', Uint8Array.of(7))]);
});

t.test('the messages of one tick are sent in one write', async (t) => {
  const { zmtp, writes } = createSocket('PUSH');
  for (let index = 0; index < 2; index++) t.equal(zmtp.send([Buffer.from('A')]), undefined);
  await setImmediate();
  t.strictSame(writes, [Buffer.concat([MESSAGE, MESSAGE])]);
});

t.test('at the high-water mark, send writes immediately and returns a promise until the drain', async (t) => {
  const { zmtp, socket, writes } = createSocket('PUSH');
  socket.writableLength = HIGH_WATER_BYTES;
  const capacity = zmtp.send([Buffer.alloc(HIGH_WATER_BYTES - 9)]);
  t.type(capacity, Promise);
  socket.emit('drain');
  t.equal(writes.length, 1);
  await capacity;
  await setImmediate();
  t.equal(writes.length, 1);
});
