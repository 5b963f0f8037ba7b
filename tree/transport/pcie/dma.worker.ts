// Maps the card's receive buffers, and copies one destination's frames into shared memory. With the driver's defaults
// the buffers hold about 1 ms of event data, and the main thread is often blocked for longer.
import { parentPort, workerData } from 'node:worker_threads';
import type { FromWorker, ToWorker, WorkerSetup } from './bulk-reader.ts';
import { FramePacker } from './frame-packer.ts';
import { loadLibc } from './libc.ts';
import { mapReceiveBuffers } from './mapped-buffers.ts';
import { Poller } from './poller.ts';
import { FilledBuffers } from './filled-buffers.ts';

/** Maximum number of reads per event-loop tick, which bounds the latency of messages from the main thread. */
const MAX_READS_PER_TICK = 8;

const { fd, geometry, address, backlogBytes, reserveBytes } = workerData as WorkerSetup;
const port = parentPort!;
const postMessage = (message: FromWorker): void => port.postMessage(message);
const libc = await loadLibc();
const mapFailure = mapReceiveBuffers(libc, fd, geometry, address);
const filledBuffers = new FilledBuffers(libc, fd, geometry, address);
const poller = new Poller(libc, fd);
const packer = new FramePacker((memory, count) => postMessage({ kind: 'batch', memory, count }));
/** The number of buffers that may still be copied into the reserve. */
let reserveCredit = 0;
let isStalled = false;

function hasCapacity(): boolean {
  return packer.inUseBytes < backlogBytes + (reserveCredit > 0 ? reserveBytes : 0);
}

function copyFrames(): void {
  for (
    let readCount = 0;
    hasCapacity() && (readCount < MAX_READS_PER_TICK || filledBuffers.hasHeldBuffers);
    readCount++
  ) {
    const count =
      packer.inUseBytes < backlogBytes
        ? filledBuffers.copyBuffers(packer, Infinity, backlogBytes)
        : filledBuffers.copyBuffers(packer, reserveCredit, backlogBytes + reserveBytes);
    reserveCredit = Math.max(0, reserveCredit - count);
    if (filledBuffers.isDrained) break;
  }
  packer.flush();
  // While the reader is stalled, frames remain in the card's buffers. When all are full, the card applies backpressure,
  // so no frame is lost.
  isStalled = !hasCapacity();
  poller.setListener('readable', isStalled ? undefined : copyFrames);
  if (isStalled) postMessage({ kind: 'stalled' });
}

port.on('message', (message: ToWorker) => {
  if (message.kind === 'stop') {
    poller.close();
    packer.flushRemainingFrames();
    port.close();
    return;
  }
  if (message.kind === 'done') packer.recycleBuffer();
  else reserveCredit = message.buffers;
  if (isStalled && hasCapacity()) copyFrames();
});

if (mapFailure === undefined) poller.setListener('readable', copyFrames);
postMessage(mapFailure === undefined ? { kind: 'ready' } : { kind: 'mapFailed', reason: mapFailure });
