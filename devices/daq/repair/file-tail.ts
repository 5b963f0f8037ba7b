// Finds the end of a file's valid records, and moves the bytes after it to another file.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, rename, stat, truncate, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Framing } from '../../../tree/protocol/framing.ts';
import { syncDirectory } from '../recorder/output-file.ts';
import { MalformedRecordError, readRecords } from '../recorder/record-reader.ts';
import type { RunFile } from './run-inventory.ts';

/** The smallest unit in which a disk loses data. */
const SECTOR_BYTES = 512;

export interface Cut {
  readonly file: string;
  readonly offset: number;
  readonly bytes: number;
  readonly reason: string;
  /** Path of the file that holds the cut bytes. */
  readonly savedTo: string;
}

/** Consumes the records of a file. `visitRecord` throws a MalformedDataError to reject a record and all that follow. */
export interface RecordVisitor {
  visitRecord(view: DataView, start: number, offset: number): void;
}

/**
 * Describes the cut of `file` at `offset`; undefined if no bytes follow. The name of the saved file has a hash of its
 * contents, so that a repeated repair never replaces other bytes.
 */
export async function planCut(file: RunFile, offset: number, reason: string): Promise<Cut | undefined> {
  const bytes = file.state === 'missing' ? 0 : (await stat(file.path)).size - offset;
  if (bytes <= 0) return undefined;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file.path, { start: offset })) hash.update(chunk);
  const savedTo = `${file.finalPath}.${offset}-${hash.digest('hex').slice(0, 8)}.cut`;
  return { file: file.path, offset, bytes, reason, savedTo };
}

/** Saves the cut bytes durably, and then truncates the file. */
export async function applyCut({ file, offset, savedTo }: Cut): Promise<void> {
  const temporaryPath = `${savedTo}.tmp`;
  await writeFile(temporaryPath, createReadStream(file, { start: offset }), { flush: true });
  await rename(temporaryPath, savedTo);
  await syncDirectory(dirname(savedTo));
  await truncate(file, offset);
}

export interface RecordScan<T> {
  readonly visitor: T;
  readonly validBytes: number;
  readonly cut: Cut | undefined;
  /** Offset of the last record, if the file ends with zeros in it that may be either its values or lost data. */
  readonly suspectOffset?: number;
}

/** Returns true if zeros extend from a sector boundary inside the record through the next header, or to the end of the file. */
async function overlapsZeroFill(path: string, start: number, end: number, { headerBytes }: Framing): Promise<boolean> {
  const boundary = Math.floor((end - 1) / SECTOR_BYTES) * SECTOR_BYTES;
  if (boundary < start) return false;
  await using file = await open(path);
  const { buffer } = await file.read({
    buffer: Buffer.alloc(end + headerBytes - boundary),
    position: boundary,
  });
  return buffer.every((byte) => byte === 0);
}

/**
 * Passes the valid records of `file` to a visitor from `createVisitor`, which is called again if the scan restarts.
 * A malformed record in a finished file is a MalformedRecordError.
 */
export async function scanValidRecords<T extends RecordVisitor>(
  file: RunFile,
  framing: Framing,
  createVisitor: () => T,
  endOffset = Infinity,
): Promise<RecordScan<T>> {
  const visitor = createVisitor();
  if (file.state === 'missing') return { visitor, validBytes: 0, cut: undefined };
  let lastOffset = 0;
  let validBytes = 0;
  let reason = `zeros replace the end of a ${framing.noun}`;
  const visitRecord = (view: DataView, start: number, offset: number): void => {
    visitor.visitRecord(view, start, offset);
    lastOffset = offset;
    validBytes = offset + framing.getRecordSize(view, start);
  };
  try {
    for (const _ of readRecords(file.path, framing, visitRecord, { endOffset })) await setImmediate();
  } catch (error) {
    if (!(error instanceof MalformedRecordError) || file.state === 'finished') throw error;
    // After a power failure, a record can have valid headers and zeros in place of its values.
    if (await overlapsZeroFill(file.path, lastOffset, validBytes, framing))
      return scanValidRecords(file, framing, createVisitor, lastOffset);
    reason = error.fault;
  }
  const cut = await planCut(file, validBytes, reason);
  const isSuspect =
    !cut && file.state === 'unfinished' && (await overlapsZeroFill(file.path, lastOffset, validBytes, framing));
  return { visitor, validBytes, cut, suspectOffset: isSuspect ? lastOffset : undefined };
}
