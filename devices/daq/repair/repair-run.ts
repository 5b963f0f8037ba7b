// Finishes the files of an interrupted run. Every step leaves a state that an interrupted recording could also have
// left, and the renames come last, so an interrupted repair is completed by the next.
import { open, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { RefusedError, UnavailableError } from '../../../tree/base/errors.ts';
import { describeHolder, tryHostLock } from '../../../tree/base/host-lock.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { syncDirectory } from '../recorder/output-file.ts';
import { getRunStem } from '../recorder/run-files.ts';
import { planDatRepair } from './dat-repair.ts';
import { applyCut } from './file-tail.ts';
import { assertNoWriter } from './open-writers.ts';
import type { RepairPlan, RepairReport } from './repair-plan.ts';
import { type RunFile, type RunInventory, type RunName, listRunFiles } from './run-inventory.ts';
import { planStreamRepair } from './stream-repair.ts';
import { type StreamScan, scanStream } from './stream-scan.ts';

export interface RunRepairReport extends RunName {
  readonly status: 'repaired' | 'repairable' | 'finished';
  /** One report for each XTC2 stream and unfinished `.dat` file. Empty if the status is `finished`. */
  readonly streams: readonly RepairReport[];
}

const needsRepair = ({ streams, unfinishedPaths }: RunInventory): boolean =>
  unfinishedPaths.length > 0 || streams.some(({ journal, smalldata }) => journal || smalldata.state === 'missing');

async function lockRun(name: RunName): Promise<Disposable> {
  const { dev, ino } = await stat(name.directory);
  const key = `repair:${dev}:${ino}:${getRunStem(name)}`;
  const release = await tryHostLock(key);
  if (!release) throw new RefusedError(`${getRunStem(name)} is being repaired by ${await describeHolder(key)}.`);
  return { [Symbol.dispose]: release };
}

async function planRepairs({ streams, dat }: RunInventory): Promise<RepairPlan[]> {
  const scans: StreamScan[] = [];
  for (const stream of streams) scans.push(await scanStream(stream));
  const plans: RepairPlan[] = [];
  for (const scan of scans) plans.push(await planStreamRepair(scan, scans));
  if (dat.state === 'unfinished') plans.push(await planDatRepair(dat));
  return plans;
}

async function finishFile({ path, finalPath }: RunFile): Promise<void> {
  {
    await using file = await open(path);
    await file.datasync();
  }
  await rename(path, finalPath);
  await syncDirectory(dirname(finalPath));
}

async function applyRepairs(plans: readonly RepairPlan[]): Promise<void> {
  for (const cut of plans.flatMap(({ report }) => report.cuts)) await applyCut(cut);
  for (const plan of plans) await plan.completeFiles();
  for (const file of plans.flatMap(({ files }) => files)) if (file.state !== 'finished') await finishFile(file);
}

/** Validates all files of the run before it changes any. With `dryRun`, it changes none. */
export async function repairRun(name: RunName, { dryRun = false } = {}): Promise<RunRepairReport> {
  try {
    // Reports a missing run or directory before the lock needs the directory.
    await listRunFiles(name);
    using _lock = await lockRun(name);
    await assertNoWriter((await listRunFiles(name)).unfinishedPaths);
    // A recorder may have finished files since the previous listing.
    const inventory = await listRunFiles(name);
    if (!needsRepair(inventory)) return { ...name, status: 'finished', streams: [] };
    const plans = await planRepairs(inventory);
    await assertNoWriter(inventory.unfinishedPaths);
    if (!dryRun) await applyRepairs(plans);
    return { ...name, status: dryRun ? 'repairable' : 'repaired', streams: plans.map(({ report }) => report) };
  } catch (error) {
    if (!('syscall' in (error as Error))) throw error;
    throw new UnavailableError(
      escapeControlCharacters(
        `Cannot repair ${getRunStem(name)}: ${(error as Error).message}. Remove the cause, and repair it again.`,
      ),
    );
  }
}
