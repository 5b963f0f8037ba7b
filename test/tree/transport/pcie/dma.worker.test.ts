// Runs the worker's module on the main thread, with a mock message port and a mock driver.
import { EventEmitter } from 'node:events';
import workerThreads from 'node:worker_threads';
import t from 'tap';
import { ReadStruct } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';
import { replaceSystemCalls } from './mock-libc.ts';

const GEOMETRY = { bufferBytes: 16, transmitCount: 0, receiveCount: 2 };

/** With the default `backlogBytes`, one unreleased batch fills the backlog. */
async function startWorker(t, { backlogBytes = 1, mmap = () => 0 } = {}) {
  const driver = { frameCount: 0, readCount: 0, isPolled: false, isClosed: false, listener: undefined };
  const handle = {
    start: () => (driver.isPolled = true),
    stop: () => (driver.isPolled = false),
    close: () => (driver.isClosed = true),
  };
  await replaceSystemCalls(t, {
    mmap,
    ioctl: () => 0,
    getErrnoName: () => 'ENOMEM',
    createView: (_, bytes) => new ArrayBuffer(bytes),
    read(_, structs) {
      const count = Math.min(driver.frameCount, GEOMETRY.receiveCount);
      for (let slot = 0; slot < count; slot++) structs[slot * ReadStruct.words + ReadStruct.length] = 8;
      driver.frameCount -= count;
      driver.readCount++;
      return count;
    },
    poll(_, __, listener) {
      driver.listener = listener;
      handle.start();
      return handle;
    },
  });
  const messages = [];
  const postMessage = ({ kind, count }) => messages.push(kind === 'batch' ? `batch of ${count}` : kind);
  const parentPort = Object.assign(new EventEmitter(), { postMessage, close: () => messages.push('closed') });
  const workerData = { fd: 3, geometry: GEOMETRY, address: 0, backlogBytes, reserveBytes: 2 ** 30 };
  replaceBuiltin(t, workerThreads, 'parentPort', parentPort);
  replaceBuiltin(t, workerThreads, 'workerData', workerData);
  await import(`../../../../tree/transport/pcie/dma.worker.ts?${crypto.randomUUID()}`);
  return {
    driver,
    startupMessages: messages.splice(0),
    /** Signals POLLIN for `frameCount` new frames. Returns the messages that the worker posts in response. */
    receiveFrames: (frameCount: number) => {
      driver.frameCount += frameCount;
      driver.listener(0, { readable: true });
      return messages.splice(0);
    },
    /** Returns the messages that the worker posts in response to `message`. */
    sendMessage: (message) => {
      parentPort.emit('message', message);
      return messages.splice(0);
    },
  };
}

t.test('the worker reports that it is ready, and polls', async (t) => {
  t.hasStrict(await startWorker(t), { startupMessages: ['ready'], driver: { isPolled: true } });
});

t.test('a mapping failure is reported, and nothing is polled', async (t) => {
  t.hasStrict(await startWorker(t, { mmap: () => -1 }), {
    startupMessages: ['mapFailed'],
    driver: { isPolled: false },
  });
});

t.test('reading continues until the driver is drained', async (t) => {
  const { driver, receiveFrames } = await startWorker(t, { backlogBytes: 2 ** 30 });
  t.strictSame(receiveFrames(5), ['batch of 5']);
  t.hasStrict(driver, { readCount: 3, isPolled: true });
});

t.test('one tick has at most 8 reads, and a released batch causes none', async (t) => {
  const { driver, receiveFrames, sendMessage } = await startWorker(t, { backlogBytes: 2 ** 30 });
  t.strictSame(receiveFrames(100), ['batch of 16']);
  t.strictSame(sendMessage({ kind: 'done' }), []);
  t.equal(driver.readCount, 8);
});

t.test('a full backlog leaves frames in the driver until a batch is released', async (t) => {
  const { driver, receiveFrames, sendMessage } = await startWorker(t);
  t.strictSame(receiveFrames(1), ['batch of 1', 'stalled']);
  t.equal(driver.isPolled, false);
  t.strictSame(receiveFrames(3), []);
  t.strictSame(sendMessage({ kind: 'grantReserve', buffers: 0 }), []);
  t.strictSame(sendMessage({ kind: 'done' }), ['batch of 3', 'stalled']);
});

t.test('a reserve grant copies exactly that number of buffers, and stop flushes them', async (t) => {
  const { driver, receiveFrames, sendMessage } = await startWorker(t);
  receiveFrames(1);
  receiveFrames(10);
  t.strictSame(sendMessage({ kind: 'grantReserve', buffers: 3 }), ['stalled']);
  t.strictSame(sendMessage({ kind: 'stop' }), ['batch of 3', 'closed']);
  t.equal(driver.isClosed, true);
});
