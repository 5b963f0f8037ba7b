// The queue between a writer and its files. A page is written when it is full, or after MAX_WRITE_DELAY_MS.
import type { FileHandle } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { type Cancel, wallClock } from '../../../tree/base/clock.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { toDataView, type Framing } from '../../../tree/protocol/framing.ts';
import { OutputFile } from './output-file.ts';

/** Page size, small enough that a page is still in the CPU cache when the kernel copies it. */
const PAGE_BYTES = 2 ** 18;
/**
 * Maximum delay before a page is written. It is in wall-clock time, since it bounds the data lost if the process is
 * killed.
 */
const MAX_WRITE_DELAY_MS = 10;
/** Number of unwritten slabs above which `waitForCapacity` blocks: about 0.1 s of one encoder at the full beam rate. */
const MAX_UNWRITTEN_SLABS = 32;

export interface Page {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  used: number;
}

/** A data page and an optional index page. The index is written one iteration later, so it never points past the data. */
type Slab = readonly Page[];

function createPage(size: number): Page {
  const bytes = new Uint8Array(size);
  return { bytes, view: toDataView(bytes), used: 0 };
}

export class Spool {
  private readonly files: OutputFile[];
  private readonly framing: Framing;
  /** Pending operations: slabs to write, and paths of new files that replace the first file. */
  private readonly queue: (Slab | string)[] = [];
  private readonly pool: Slab[] = [];
  private unwrittenCount = 0;
  private currentSlab: Slab | undefined;
  private cancelTimer: Cancel | undefined;
  private draining: Promise<void> | undefined;
  private readonly capacityWaiters: (() => void)[] = [];
  private writeBarrier: Promise<void> | undefined;
  private failure: unknown;
  private closing: Promise<void> | undefined;

  private constructor(files: OutputFile[], framing: Framing) {
    this.files = files;
    this.framing = framing;
  }

  /** Creates all of the files or none. */
  static async create(paths: readonly string[], framing: Framing): Promise<Spool> {
    const files: OutputFile[] = [];
    try {
      for (const path of paths) files.push(await OutputFile.create(path, framing));
    } catch (error) {
      await Promise.all(files.map((file) => file.discard()));
      throw error;
    }
    return new Spool(files, framing);
  }

  /** Returns pages that each have `bytes` of free space. Add complete records to them before the next await. */
  reserve(bytes: number): Slab {
    if (this.failure) throw this.failure;
    if (this.closing) throw new InputError('The recording is closed.');
    if (this.currentSlab?.every((page) => page.used + bytes <= page.bytes.length)) return this.currentSlab;
    this.enqueueSlab();
    const pooledSlab = bytes <= PAGE_BYTES ? this.pool.pop() : undefined;
    this.currentSlab = pooledSlab ?? this.files.map(() => createPage(Math.max(bytes, PAGE_BYTES)));
    this.scheduleEnqueue();
    return this.currentSlab;
  }

  /** Finishes the first file after the queued data, and continues in a new file at `path`. */
  continueInFile(path: string): void {
    this.enqueueSlab(path);
  }

  /**
   * Delays writes to the first file until `barrier` resolves, while the queue keeps filling. A rejection is a write
   * failure. `barrier` replaces the previous barrier, so it must not settle before that one.
   */
  setWriteBarrier(barrier: Promise<void>): void {
    this.writeBarrier = barrier;
  }

  /** Resolves when the queue has capacity. Rejects once any write has failed. */
  async waitForCapacity(): Promise<void> {
    // Without an event-loop tick no write completes, and the writer would fill pages that have left the CPU cache.
    if (this.queue.length > 0) await setImmediate();
    while (this.unwrittenCount > MAX_UNWRITTEN_SLABS && !this.failure)
      await new Promise<void>((resolve) => this.capacityWaiters.push(resolve));
    if (this.failure) throw this.failure;
  }

  /** Resolves when all queued data is flushed to the kernel, so that it persists if the process is killed. */
  async flush(): Promise<void> {
    this.enqueueSlab();
    await this.draining;
    if (this.failure) throw this.failure;
  }

  /** Flushes, and calls `operation` on each file. If `operation` fails, no file is finished. */
  async editFiles(operation: (handle: FileHandle, fileIndex: number) => Promise<void>): Promise<void> {
    await this.flush();
    try {
      for (const [fileIndex, file] of this.files.entries())
        await file.editContents((handle) => operation(handle, fileIndex));
    } catch (error) {
      throw (this.failure = error);
    }
  }

  /** Flushes the queue. The files are renamed only if `isComplete` is true and no write failed. */
  close(isComplete: boolean): Promise<void> {
    return (this.closing ??= this.closeFiles(isComplete));
  }

  private async closeFiles(isComplete: boolean): Promise<void> {
    try {
      await this.flush();
      if (isComplete) for (const file of this.files) await file.finish();
    } finally {
      await Promise.all(this.files.map((file) => file.abandon()));
    }
  }

  /**
   * Schedules the current slab to be queued. It keeps filling during a write, so that a low event rate does not exhaust
   * the queue.
   */
  private scheduleEnqueue(): void {
    this.cancelTimer = wallClock.after(MAX_WRITE_DELAY_MS, () =>
      this.draining ? this.scheduleEnqueue() : this.enqueueSlab(),
    );
  }

  /** Queues the slab that was being filled, followed by a switch to the file `path`, if given. */
  private enqueueSlab(path?: string): void {
    this.cancelTimer?.();
    if (this.currentSlab && !this.failure) {
      this.queue.push(this.currentSlab);
      this.unwrittenCount++;
    }
    if (path) this.queue.push(path);
    this.currentSlab = undefined;
    if (this.queue.length > 0) this.draining ??= this.drainQueue();
  }

  private async drainQueue(): Promise<void> {
    const { queue } = this;
    for (let written: Slab[] = []; queue.length > 0 || written.length > 0;) {
      const switchIndex = queue.findIndex((next) => typeof next === 'string');
      const slabs = queue.splice(0, switchIndex < 0 ? queue.length : switchIndex) as Slab[];

      const data = switchIndex === 0 ? this.switchFile(queue.shift() as string) : this.writePages(0, slabs);
      const failed = (await Promise.allSettled([data, this.writePages(1, written)])).find(
        (result) => result.status === 'rejected',
      );
      this.pool.push(...written.filter(([page]) => page.bytes.length === PAGE_BYTES));
      this.unwrittenCount -= written.length;
      written = failed ? [] : slabs;
      if (failed) {
        this.failure = failed.reason;
        queue.length = 0;
      }
      for (const resolve of this.capacityWaiters.splice(0)) resolve();
    }
    this.draining = undefined;
  }

  private async writePages(file: number, slabs: readonly Slab[]): Promise<void> {
    const pages = slabs.flatMap((slab) => slab[file] ?? []);
    if (file === 0 && this.writeBarrier) await this.writeBarrier;
    if (pages.length > 0) await this.files[file].append(pages.map(({ bytes, used }) => bytes.subarray(0, used)));
    for (const page of pages) page.used = 0;
  }

  /** Creates the new file before it finishes the previous file, so that one of the two is always marked as unfinished. */
  private async switchFile(path: string): Promise<void> {
    const [previous] = this.files;
    this.files[0] = await OutputFile.create(path, this.framing);
    await previous.finish();
  }
}

export function addRecord(page: Page, record: Uint8Array): void {
  page.bytes.set(record, page.used);
  page.used += record.length;
}
