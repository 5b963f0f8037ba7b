// The worker of a WriterThread. It replies once to each request, and an error ends it.
import { parentPort, workerData } from 'node:worker_threads';
import { createCsvWriter } from './csv-writer.ts';
import { copyRows } from './table.ts';
import type { WriterRequest, WriterSetup } from './writer-thread.ts';

const port = parentPort!;
const { isCsv, files, origin, events, slow } = workerData as WriterSetup;
const writer = isCsv
  ? createCsvWriter(files, events, slow, origin)
  : await (await import('./hdf5-writer.ts')).createHdf5Writer(files[0], events, slow);

port.on('message', (request: WriterRequest) => {
  if (request.kind === 'events') writer.appendEvents(request.rowCount);
  else if (request.kind === 'finish') writer.finish(request.attributes);
  else {
    copyRows(request.batch, slow, request.rowCount);
    writer.appendSlowUpdates(request.rowCount);
  }
  port.postMessage(undefined, []);
});
