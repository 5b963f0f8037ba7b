import { readFileSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { StreamCursor } from '../../../../devices/daq/export/stream-cursor.ts';
import { readL1Accepts } from '../recorder/streams.ts';
import { openCursor, readToEnd, writeStream } from './runs.ts';

t.test('events continue in the next chunk, which must exist', async (t) => {
  const chunks = await writeStream(t, { chunkBytes: 1 });
  t.strictSame(readToEnd(openCursor(t, chunks)), [100, 101]);
  t.throws(
    () => readToEnd(openCursor(t, chunks.slice(0, 1))),
    /the next chunk, "test-r0001-s000-c001.xtc2", is missing/,
  );
});

t.test('a chunk after EndRun is an error', async (t) => {
  const [file] = await writeStream(t);
  t.throws(() => readToEnd(openCursor(t, [file, file])), /the run ends in the previous chunk/);
});

for (const [subject, editFile, message] of [
  ['an empty file', (bytes) => bytes.subarray(0, 0), /unfinished.*scamp repair/],
  ['a missing EndRun', (bytes) => bytes.subarray(0, -24), /EndRun transition is missing.*scamp repair/],
  ['a truncated datagram', (bytes) => bytes.subarray(0, -1), /truncated.*scamp repair/],
  ['a missing Configure', (bytes) => bytes.subarray(-24), /must start with Configure/],
  ['a second run', (bytes) => Buffer.concat([bytes, bytes]), /Configure follows EndRun/],
  ['a repeated timestamp', (bytes, offset) => bytes.fill(100, offset + 4, offset + 5), /100.000000000 is not after/],
  [
    'a corrupt block header',
    (bytes, offset) => bytes.fill(9, offset + 24, offset + 25),
    /no Names with id.*scamp repair/,
  ],
]) {
  t.test(`${subject} is an error`, async (t) => {
    const [file] = await writeStream(t);
    writeFileSync(file, editFile(readFileSync(file), readL1Accepts(file)[1].offset));
    t.throws(() => readToEnd(new StreamCursor([file])), { name: 'InputError', message });
  });
}

for (const [nanoseconds, message] of [
  [0, /is not after/],
  [1e9, /has 1000000000 nanoseconds/],
  [2 ** 31, /has 2147483648 nanoseconds/],
]) {
  t.test(`a timestamp with ${nanoseconds} nanoseconds inside a range of events is an error`, async (t) => {
    const [file] = await writeStream(t, { times: Array.from({ length: 20_000 }, (_, index) => 100 + index * 1e-6) });
    const bytes = readFileSync(file);
    bytes.writeUInt32LE(nanoseconds, readL1Accepts(file).at(-10).offset);
    writeFileSync(file, bytes);
    const cursor = openCursor(t, [file]);
    let maxRangeCount = 0;
    t.throws(() => {
      while (cursor.advanceToEvent(cursor.rangeCount)) maxRangeCount = Math.max(maxRangeCount, cursor.rangeCount);
    }, message);
    t.ok(maxRangeCount > 1000);
  });
}
