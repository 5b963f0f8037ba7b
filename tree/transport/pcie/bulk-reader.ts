import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { UnavailableError } from '../../base/errors.ts';
import type { Geometry } from './datadev-abi.ts';
import type { Descriptor } from './descriptor.ts';
import type { Reader, ReaderSink } from './dma-stream.ts';
import { createBatchView } from './frame-packer.ts';
import { reserveAddressRange } from './mapped-buffers.ts';
import type { ReceivePool } from './receive-pool.ts';

const RESERVE_PER_BACKLOG = 3;

export interface WorkerSetup {
  readonly fd: number;
  readonly geometry: Geometry;
  /** The start address of the reserved range in which the worker maps the receive buffers. */
  readonly address: number;
  /** The consumer's maximum backlog before backpressure is applied to the card. */
  readonly backlogBytes: number;
  /** Size of the reserve memory, which is used only to unblock register replies. */
  readonly reserveBytes: number;
}

export type ToWorker = { kind: 'done' } | { kind: 'grantReserve'; buffers: number } | { kind: 'stop' };
export type FromWorker =
  | { kind: 'ready' }
  | { kind: 'mapFailed'; reason: string }
  | { kind: 'batch'; memory: SharedArrayBuffer; count: number }
  | { kind: 'stalled' };

/**
 * Reads a data stream in a worker thread. The calling thread owns the address range, and releases it even if the worker
 * crashes.
 */
export async function startBulkReader(
  { libc, fd, geometry }: Descriptor,
  sink: ReaderSink,
  pool: ReceivePool,
  backlogBytes: number,
): Promise<Reader> {
  await using cleanup = new AsyncDisposableStack();
  const range = await reserveAddressRange(libc, geometry);
  cleanup.defer(() => range.release());
  const reserveBytes = RESERVE_PER_BACKLOG * backlogBytes;
  const workerData: WorkerSetup = { fd, geometry, address: range.address, backlogBytes, reserveBytes };
  // The main script's Node options, such as --input-type, are invalid for the worker.
  const worker = new Worker(new URL(import.meta.resolve('#workers/dma')), { workerData, execArgv: [] });
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  const postMessage = (message: ToWorker): void => worker.postMessage(message);
  const grantReserve = (buffers: number): void => postMessage({ kind: 'grantReserve', buffers });
  const releaseBatch = (): void => postMessage({ kind: 'done' });
  cleanup.defer(async () => {
    postMessage({ kind: 'stop' });
    await exited;
    pool.removeStream(grantReserve);
  });
  const [startup] = (await once(worker, 'message')) as [FromWorker];
  if (startup.kind === 'mapFailed') throw new UnavailableError(startup.reason);
  worker.on('error', (error: Error) => sink.reportFailure(error.message));
  worker.on('message', (message: FromWorker) => {
    if (message.kind === 'batch') sink.deliverBatch(createBatchView(message.memory, message.count), releaseBatch);
    else pool.addStalledReader(grantReserve);
  });
  const resources = cleanup.move();
  return { stop: () => resources.disposeAsync() };
}
