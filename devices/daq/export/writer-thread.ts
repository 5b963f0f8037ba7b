// Runs an export's file writer in a worker thread, which writes one batch while the main thread joins the next.
import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Origin } from '../../../tree/model/boards.ts';
import type { StagedFile } from './staged-files.ts';
import { type Attributes, type Table, copyRows, createSharedTable } from './table.ts';

export interface WriterSetup {
  readonly isCsv: boolean;
  readonly files: readonly StagedFile[];
  readonly origin: Origin;
  readonly events: Table;
  readonly slow: Table;
}

export type WriterRequest =
  | { readonly kind: 'events'; readonly rowCount: number }
  | { readonly kind: 'slowUpdates'; readonly rowCount: number; readonly batch: Table }
  | { readonly kind: 'finish'; readonly attributes: Attributes };

const getTableData = ({ columns, capacity }: Table): Table => ({ columns, capacity });

export class WriterThread {
  private readonly setup: WriterSetup;
  private readonly sharedEvents: Table;
  private readonly worker: Worker;
  /** Has one item for each completed request, and throws the worker's error. */
  private readonly replies: AsyncIterator<unknown>;
  private pendingCount = 0;

  /** `setup.events` must have no text column. */
  constructor(setup: WriterSetup) {
    this.setup = setup;
    this.sharedEvents = createSharedTable(setup.events);
    const workerData: WriterSetup = { ...setup, events: this.sharedEvents, slow: getTableData(setup.slow) };
    this.worker = new Worker(new URL(import.meta.resolve('#workers/export-writer')), { workerData, execArgv: [] });
    // After an abort, nothing reads the worker's error, which must not become an uncaught exception.
    this.worker.on('error', () => {});
    this.replies = on(this.worker, 'message', { close: ['exit'] });
  }

  /** Resolves when the batch has been copied, so that the event table may be filled again. */
  async appendEvents(rowCount: number): Promise<void> {
    await this.waitUntilIdle();
    copyRows(this.setup.events, this.sharedEvents, rowCount);
    this.sendRequest({ kind: 'events', rowCount });
  }

  /** SlowUpdates are few and may have text, so the request contains a copy of the batch. */
  appendSlowUpdates(rowCount: number): void {
    this.sendRequest({ kind: 'slowUpdates', rowCount, batch: getTableData(this.setup.slow) });
  }

  /** Writes the run's attributes, and resolves when all data has been written. */
  async finishFiles(attributes: Attributes): Promise<void> {
    this.sendRequest({ kind: 'finish', attributes });
    await this.waitUntilIdle();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.worker.terminate();
  }

  private sendRequest(request: WriterRequest): void {
    this.pendingCount++;
    this.worker.postMessage(request, []);
  }

  private async waitUntilIdle(): Promise<void> {
    for (; this.pendingCount > 0; this.pendingCount--)
      if ((await this.replies.next()).done) throw new Error('The writer thread exited before the export was complete.');
  }
}
