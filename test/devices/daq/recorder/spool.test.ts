import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { OutputFile } from '../../../../devices/daq/recorder/output-file.ts';
import { Spool, addRecord } from '../../../../devices/daq/recorder/spool.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { wallClock } from '../../../../tree/base/clock.ts';

const BYTE_FRAMING = { noun: 'byte', headerBytes: 1, getRecordSize: () => 1 };
const PAGE_BYTES = 2 ** 18;

async function createSpool(t) {
  const directory = createTemporaryDirectory(t)();
  const getPath = (name) => join(directory, name);
  const spool = await Spool.create([getPath('data'), getPath('index')], BYTE_FRAMING);
  const addText = (data, index = '') => {
    const [dataPage, indexPage] = spool.reserve(Math.max(data.length, index.length));
    addRecord(dataPage, Buffer.from(data));
    addRecord(indexPage, Buffer.from(index));
  };
  const readText = (name) => readFileSync(getPath(name), 'latin1');
  return { spool, getPath, addText, readText, listFiles: () => readdirSync(directory).toSorted() };
}

t.test('flush writes the data and the index under their unfinished names', async (t) => {
  const { spool, addText, readText } = await createSpool(t);
  addText('abc', '1');
  await spool.flush();
  t.strictSame([readText('data.inprogress'), readText('index.inprogress')], ['abc', '1']);
  await spool.close(true);
});

for (const [isComplete, expectedFiles] of [
  [true, ['data', 'index']],
  [false, ['data.inprogress', 'index.inprogress']],
]) {
  t.test(`close(${isComplete}) leaves ${expectedFiles[0]}, with the queued data`, async (t) => {
    const { spool, addText, readText, listFiles } = await createSpool(t);
    addText('abc');
    await spool.close(isComplete);
    t.strictSame(listFiles(), expectedFiles);
    t.equal(readText(expectedFiles[0]), 'abc');
    t.throws(() => spool.reserve(1), /The recording is closed/);
  });
}

t.test('records keep their order across reused and oversized pages', async (t) => {
  const { spool, addText, readText } = await createSpool(t);
  const records = [PAGE_BYTES, 1, 3 * PAGE_BYTES, PAGE_BYTES - 1, 2, PAGE_BYTES, 5].map((size, index) =>
    String(index).repeat(size),
  );
  for (const [index, record] of records.entries()) {
    addText(record, String(index));
    if (index % 2) await spool.flush();
  }
  await spool.close(true);
  t.ok(readText('data') === records.join(''));
  t.equal(readText('index'), '0123456');
});

t.test('continueInFile splits the data after the queued records, and not the index', async (t) => {
  const { spool, getPath, addText, readText } = await createSpool(t);
  addText('ab', '1');
  spool.continueInFile(getPath('next'));
  addText('cd', '2');
  await spool.close(true);
  t.strictSame(['data', 'next', 'index'].map(readText), ['ab', 'cd', '12']);
});

t.test('create removes its other files where one exists', async (t) => {
  const directory = createTemporaryDirectory(t)();
  writeFileSync(join(directory, 'index'), 'previous');
  await t.rejects(Spool.create([join(directory, 'data'), join(directory, 'index')], BYTE_FRAMING), /index exists/);
  t.strictSame(readdirSync(directory), ['index']);
});

t.test('after a failed write, every call rejects and no file is finished', async (t) => {
  const { spool, getPath, addText, listFiles } = await createSpool(t);
  writeFileSync(getPath('next'), 'previous');
  addText('ab');
  spool.continueInFile(getPath('next'));
  await t.rejects(spool.flush(), /next exists/);
  t.throws(() => spool.reserve(1), /next exists/);
  await t.rejects(spool.waitForCapacity(), /next exists/);
  await t.rejects(spool.close(true), /next exists/);
  t.strictSame(listFiles(), ['data.inprogress', 'index.inprogress', 'next']);
});

t.test('after a failed edit, no file is finished', async (t) => {
  const { spool, listFiles } = await createSpool(t);
  await t.rejects(
    spool.editFiles(() => Promise.reject(new Error('injected'))),
    /injected/,
  );
  await t.rejects(spool.close(true), /injected/);
  t.strictSame(listFiles(), ['data.inprogress', 'index.inprogress']);
});

t.test('waitForCapacity blocks behind a stalled disk, and resolves when the writes complete', async (t) => {
  const { spool } = await createSpool(t);
  const disk = Promise.withResolvers();
  t.capture(OutputFile.prototype, 'append', () => disk.promise);
  for (let count = 0; count < 34; count++) spool.reserve(PAGE_BYTES)[0].used = PAGE_BYTES;
  let hasCapacity = false;
  const pending = spool.waitForCapacity().then(() => (hasCapacity = true));
  for (let tick = 0; tick < 3; tick++) await new Promise(setImmediate);
  t.equal(hasCapacity, false);
  disk.resolve();
  await pending;
  await spool.close(false);
});

t.test('reserve returns the same page until a record does not fit', async (t) => {
  const { spool } = await createSpool(t);
  const slab = spool.reserve(1);
  slab[0].used = PAGE_BYTES - 1;
  t.equal(spool.reserve(1), slab);
  t.not(spool.reserve(2), slab);
  await spool.close(false);
});

t.test('a written slab is reused, unless it is oversized', async (t) => {
  const { spool } = await createSpool(t);
  const slab = spool.reserve(PAGE_BYTES);
  await spool.flush();
  spool.reserve(PAGE_BYTES + 1);
  await spool.flush();
  t.equal(spool.reserve(PAGE_BYTES), slab);
  await spool.close(false);
});

t.test('a partial page is written by a 10 ms timer, which restarts during a write', async (t) => {
  const { spool, addText } = await createSpool(t);
  const timers = [];
  const writes = [];
  const disk = Promise.withResolvers();
  t.capture(wallClock, 'after', (delayMs, action) => void timers.push({ delayMs, action }));
  t.capture(OutputFile.prototype, 'append', (pages) => {
    writes.push(String(Buffer.concat(pages)));
    return disk.promise;
  });
  addText('a');
  timers[0].action();
  t.strictSame([timers[0].delayMs, writes], [10, ['a']]);
  addText('b');
  timers[1].action();
  t.equal(timers.length, 3);
  disk.resolve();
  await spool.close(false);
});

t.test('waitForCapacity resolves with 32 unwritten slabs', async (t) => {
  const { spool } = await createSpool(t);
  const disk = Promise.withResolvers();
  t.capture(OutputFile.prototype, 'append', () => disk.promise);
  for (let count = 0; count < 33; count++) spool.reserve(PAGE_BYTES)[0].used = PAGE_BYTES;
  await t.resolves(spool.waitForCapacity());
  disk.resolve();
  await spool.close(false);
});

t.test('the index is not written after its data failed', async (t) => {
  const { spool, addText } = await createSpool(t);
  const listCalls = t.capture(OutputFile.prototype, 'append', () => Promise.reject(new Error('injected')));
  addText('data', 'index');
  await t.rejects(spool.close(true), /injected/);
  t.equal(listCalls().length, 1);
});
