// Creates the files that a killed recording leaves.
import { appendFileSync, readFileSync, readdirSync, renameSync, statSync, truncateSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { mock } from 'node:test';
import { listRunFiles } from '../../../../devices/daq/repair/run-inventory.ts';
import { scanStream } from '../../../../devices/daq/repair/stream-scan.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { BLOCK, createWriter } from '../recorder/streams.ts';

{
  // Syncs dominate the time of a repair, and no test can observe their effect.
  await using file = await open(import.meta.filename);
  for (const method of ['sync', 'datasync']) mock.method(Object.getPrototypeOf(file), method, async () => {});
}

export const getUnfinishedPath = (path) => `${path}.inprogress`;
export const undoRename = (path) => renameSync(path, getUnfinishedPath(path));

/**
 * Writes one stream for each list of `streams`. An item is a transition name, an event count, or a pending damage state.
 * `options` has the StreamWriter options of each stream.
 */
export async function writeRun(t, streams, options = []) {
  const name = { directory: createTemporaryDirectory(t)(), experiment: 'test', run: 1 };
  const writers = [];
  for (const [stream, items] of streams.entries()) {
    const { writer, writeTransition, writeEvents } = await createWriter(t, { ...name, stream, ...options[stream] });
    const { motors, events: [{ fields }] = [BLOCK] } = options[stream] ?? {};
    const positions = motors && Object.fromEntries(motors.map((motor) => [motor, 1]));
    const createBlock = (count) => ({
      columns: Object.fromEntries(fields.map((field) => [field.name, new Uint32Array(count).fill(0xffff_ffff)])),
    });
    for (const item of items) {
      if (typeof item === 'string') await writeTransition(item, item === 'BeginStep' ? positions : undefined);
      else if (typeof item === 'number') await writeEvents(item, { blocks: [createBlock(item)] });
      else writer.recordPendingDamage(item);
    }
    await writer.close();
    writers.push(writer);
  }
  return { name, writers, chunks: writers.map(({ chunks }) => chunks[0]) };
}

export async function scanRun(name) {
  return Promise.all((await listRunFiles(name)).streams.map(scanStream));
}

/** Returns the contents of each file under `directory`, by relative path. */
export const readFiles = (directory) =>
  Object.fromEntries(
    readdirSync(directory, { recursive: true })
      .filter((file) => statSync(join(directory, file)).isFile())
      .map((file) => [file, readFileSync(join(directory, file), 'base64')]),
  );

/** Replaces the bytes of `path` from `offset` on with zeros, as a power failure can. */
export function zeroTail(path, offset) {
  const { size } = statSync(path);
  truncateSync(path, offset);
  appendFileSync(path, Buffer.alloc(size - offset));
}
