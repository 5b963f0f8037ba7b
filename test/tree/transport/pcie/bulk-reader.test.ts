import { EventEmitter } from 'node:events';
import workerThreads from 'node:worker_threads';
import t from 'tap';
import { startBulkReader } from '../../../../tree/transport/pcie/bulk-reader.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

const GEOMETRY = { bufferBytes: 4096, transmitCount: 1, receiveCount: 2 };

/** Starts a reader on a mock worker whose first message is `startupMessage`. */
function startReader(t, startupMessage) {
  const calls = [];
  const worker = Object.assign(new EventEmitter(), {
    postMessage({ kind }) {
      calls.push(kind);
      if (kind === 'stop') worker.emit('exit');
    },
  });
  replaceBuiltin(t, workerThreads, 'Worker', function createWorker() {
    queueMicrotask(() => worker.emit('message', startupMessage));
    return worker;
  });
  const libc = { getPageBytes: () => 4096, mmap: () => 0, munmapAsync: () => calls.push('munmap') };
  const sink = { deliverBatch: (_, release) => release() };
  const pool = { addStalledReader: (grantReserve) => grantReserve(1), removeStream() {} };
  return { calls, worker, starting: startBulkReader({ libc, fd: 3, geometry: GEOMETRY }, sink, pool, 1) };
}

t.test('a mapping failure stops the worker before the range is unmapped', async (t) => {
  const { calls, starting } = startReader(t, { kind: 'mapFailed', reason: 'ENOMEM' });
  await t.rejects(starting, { kind: 'unavailable', reason: 'ENOMEM' });
  t.strictSame(calls, ['stop', 'munmap']);
});

for (const [message, expectedReply] of [
  [{ kind: 'batch', memory: new SharedArrayBuffer(1 << 22), count: 0 }, 'done'],
  [{ kind: 'stalled' }, 'grantReserve'],
] as const) {
  t.test(`the reply to a ${message.kind} message is ${expectedReply}`, async (t) => {
    const { calls, worker, starting } = startReader(t, { kind: 'ready' });
    const reader = await starting;
    worker.emit('message', message);
    await reader.stop();
    t.strictSame(calls, [expectedReply, 'stop', 'munmap']);
  });
}
