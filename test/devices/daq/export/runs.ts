// Writes small runs with chosen events, and reads exports back.
import { readFileSync } from 'node:fs';
import h5wasm from 'h5wasm/node';
import { EventTable } from '../../../../devices/daq/export/event-table.ts';
import { StreamCursor } from '../../../../devices/daq/export/stream-cursor.ts';
import { StreamWriter } from '../../../../devices/daq/recorder/stream-writer.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { BLOCK } from '../recorder/streams.ts';

const createStamp = (seconds, damage) => ({ seconds, nanoseconds: 0, env: 1, damage });

/**
 * Writes a stream of one step, and returns its chunks. `times` are the events' seconds, from 100 to 99,999.
 * By default each event has one field, `value`, which equals its whole seconds.
 */
export async function writeStream(t, options = {}) {
  const { times = [100, 101], blocks, damage, slowValues = [], positions, transitionTimes = {}, ...rest } = options;
  const directory = options.directory ?? createTemporaryDirectory(t)();
  const name = { directory, experiment: 'test', run: 1, stream: 0 };
  const writer = await StreamWriter.create({ ...name, origin: 'emulated', events: [BLOCK], ...rest });
  const writeTransition = (service, seconds, values) =>
    writer.writeTransition(
      service,
      createStamp(transitionTimes[service] ?? seconds, options.transitionDamage?.[service]),
      values,
    );
  await writeTransition('Configure', 1);
  await writeTransition('BeginRun', 2);
  await writeTransition('BeginStep', 3, positions);
  await writeTransition('Enable', 5);
  const seconds = Uint32Array.from(times);
  const nanoseconds = Uint32Array.from(times, (time) => Math.round((time % 1) * 1e9));
  const zeros = new Uint32Array(times.length);
  await writer.writeEvents({
    count: times.length,
    seconds,
    nanoseconds,
    env: zeros,
    damage: damage && Uint16Array.from(damage),
    blocks: blocks ?? [{ columns: { value: seconds } }],
  });
  for (const [index, values] of slowValues.entries()) await writeTransition('SlowUpdate', 100_000 + index, values);
  for (const [index, service] of ['Disable', 'EndStep', 'EndRun'].entries())
    await writeTransition(service, 200_000 + index);
  await writer.close();
  return writer.chunks;
}

/** Writes one stream for each element of `streamOptions`, and returns their chunks. */
async function writeRun(t, ...streamOptions) {
  const directory = createTemporaryDirectory(t)();
  return Promise.all(streamOptions.map((options, stream) => writeStream(t, { directory, stream, ...options })));
}

export function openCursor(t, chunks) {
  const cursor = new StreamCursor(chunks);
  t.after(() => cursor[Symbol.dispose]());
  return cursor;
}

export function readToEnd(cursor) {
  const times = [];
  while (cursor.advanceToEvent()) times.push(cursor.time.seconds);
  return times;
}

/** Joins a new run, and returns all values of each column. */
export async function joinRun(t, ...streamOptions) {
  const table = new EventTable((await writeRun(t, ...streamOptions)).map((chunks) => openCursor(t, chunks)));
  const columns = Object.fromEntries(table.columns.map(({ name }) => [name, []]));
  for (const rowCount of table.readBatches())
    for (const { name, values, shape } of table.columns)
      columns[name].push(...values.slice(0, rowCount * (shape[0] ?? 1)));
  return columns;
}

export async function openHdf5(t, path) {
  await h5wasm.ready;
  const file = new h5wasm.File(path, 'r');
  t.after(() => file.close());
  return file;
}

/** Returns the cells of each column. The file must have no quoted cell. */
export function readCsvColumns(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  return Object.fromEntries(names.map((name, index) => [name, rows.map((row) => row[index])]));
}
