import { mkdir, open, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { markDamage } from '../recorder/mark-damage.ts';
import { planCut } from './file-tail.ts';
import { encodeMissingTransitions, listMissingTransitions } from './missing-transitions.ts';
import { type PendingMarks, planMarks } from './pending-marks.ts';
import type { RepairPlan } from './repair-plan.ts';
import { encodeSmalldata, getSmalldataSize } from './smalldata.ts';
import type { StreamScan } from './stream-scan.ts';

/** Syncs the marks before it appends a Disable, since a later repair marks only events that have no Disable. */
async function completeChunk(scan: StreamScan, scans: readonly StreamScan[], { marks }: PendingMarks): Promise<void> {
  const { path, state } = scan.chunks[scan.chunks.length - 1];
  if (state === 'finished') return;
  if (scan.openEnable && state === 'unfinished') {
    await using file = await open(path, 'r+');
    for (const { spans, damage } of marks) await markDamage(file, scan.openEnable.offset, spans, damage);
    await file.datasync();
  }
  await writeFile(path, encodeMissingTransitions(scan, scans), { flag: 'a', flush: true });
}

/** Plans the repair of `scan`, which is one of the run's `scans`. */
export async function planStreamRepair(scan: StreamScan, scans: readonly StreamScan[]): Promise<RepairPlan> {
  const { smalldata, journal, name } = scan.files;
  const files = [...scan.chunks, smalldata];
  const marks = await planMarks(scan, scans);
  const addedTransitions: Record<string, number> = {};
  for (const { service } of listMissingTransitions(scan, scans))
    addedTransitions[service] = (addedTransitions[service] ?? 0) + 1;
  const isIndexFinished = smalldata.state === 'finished';
  const indexCut = isIndexFinished
    ? undefined
    : await planCut(smalldata, getSmalldataSize(scan), 'the index extends past the valid data');
  return {
    files,
    report: {
      files: files.map(({ finalPath }) => finalPath),
      events: scan.eventCount,
      unverified: marks.unverifiedCount,
      rejected: marks.rejectedCount,
      addedTransitions,
      cuts: [scan.cut, indexCut].filter((cut) => cut !== undefined),
    },
    async completeFiles() {
      for (const path of scan.orphanPaths) await rm(path);
      await completeChunk(scan, scans, marks);
      if (!isIndexFinished) {
        const chunkPaths = scan.chunks.map(({ path }) => path);
        await mkdir(dirname(smalldata.path), { recursive: true });
        await writeFile(smalldata.path, encodeSmalldata(chunkPaths, name.stream));
      }
      if (journal) await rm(journal);
    },
  };
}
