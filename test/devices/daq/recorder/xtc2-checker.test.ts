import { readFileSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { Xtc2Checker, checkXtc2File } from '../../../../devices/daq/recorder/xtc2-checker.ts';
import { RUN_END, RUN_START, createWriter, readDatagrams } from './streams.ts';

const UNFINISHED = 'The file is unfinished: the EndRun transition is missing.';

/** Each of `datagrams` is a service, a timestamp in seconds and a damage. Its offset is its index. */
function checkDatagrams(...datagrams) {
  const decoder = { nanoseconds: 0, blocks: [], blockCount: 0 };
  const checker = new Xtc2Checker(decoder);
  for (const [offset, [service, seconds, damage = 0]] of datagrams.entries()) {
    Object.assign(decoder, { service, seconds, damage });
    checker.countDatagram(offset);
    checker.checkOrder(offset);
  }
  return checker;
}

t.test("Configure's timestamp and SlowUpdate's position are not checked", async (t) => {
  const checker = checkDatagrams(['Configure', 9], ['BeginRun', 1], ['SlowUpdate', 2], ['EndRun', 3]);
  t.strictSame(checker.listFaults(), []);
  t.strictSame(checker.transitionCounts, { Configure: 1, BeginRun: 1, SlowUpdate: 1, EndRun: 1 });
});

t.test('the first order fault is reported with its offset', async (t) => {
  t.strictSame(checkDatagrams(['BeginRun', 2], ['EndRun', 2]).listFaults(), [
    'At offset 1, the timestamp 2.000000000 is not after 2.000000000.',
  ]);
  t.strictSame(checkDatagrams(['Enable', 1], ['EndRun', 2], ['EndRun', 3]).listFaults(), [
    'At offset 1, Enable is followed by L1Accept, SlowUpdate or Disable, not EndRun.',
  ]);
});

t.test('damaged datagrams are counted, with the offset of the first', async (t) => {
  t.strictSame(checkDatagrams(['L1Accept', 1], ['L1Accept', 2, 4], ['L1Accept', 3, 4]).listFaults(), [
    UNFINISHED,
    'Damaged datagrams: 2, the first at offset 1.',
  ]);
});

t.test('a chunk is finished by EndRun or by an Enable with chunkinfo', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t, { chunkBytes: 1 });
  await writeTransitions(RUN_START);
  await writeEvents(3);
  await writeTransitions(RUN_END);
  await writer.close();
  t.strictSame(writer.chunks.map(checkXtc2File), [
    { eventCount: 0, faults: [] },
    { eventCount: 3, faults: [] },
  ]);
  const [firstChunk] = writer.chunks;
  writeFileSync(firstChunk, readFileSync(firstChunk).subarray(0, readDatagrams(firstChunk).at(-1).offset));
  t.strictSame(checkXtc2File(firstChunk).faults, [UNFINISHED]);
});

t.test('a file that ends with a plain Enable is unfinished', async (t) => {
  t.strictSame(checkDatagrams(['Enable', 1]).listFaults(), [UNFINISHED]);
});
