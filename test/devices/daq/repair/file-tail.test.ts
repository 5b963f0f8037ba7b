import { readFileSync } from 'node:fs';
import t from 'tap';
import { applyCut, planCut, scanValidRecords } from '../../../../devices/daq/repair/file-tail.ts';
import { datFraming } from '../../../../tree/protocol/rogue-dat.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const RECORD_BYTES = 100;

function createFile(t, bytes, state = 'unfinished') {
  const path = createTemporaryDirectory(t)('file', bytes);
  return { path, finalPath: path, state };
}

function encodeRecords(count) {
  const bytes = Buffer.alloc(count * RECORD_BYTES, 1);
  for (let index = 0; index < count; index++) bytes.writeUInt32LE(RECORD_BYTES - 4, index * RECORD_BYTES);
  return bytes;
}

const createCounter = () => ({
  count: 0,
  visitRecord() {
    this.count++;
  },
});

for (const [name, bytes, count, reason] of [
  ['an empty file', Buffer.alloc(0), 0],
  ['complete records', encodeRecords(8), 8],
  ['an incomplete record', encodeRecords(8).subarray(0, 799), 7, /truncated/],
  ['only zeros', Buffer.alloc(800), 0, /size word is 0/],
  ['zeros from a record boundary', encodeRecords(8).fill(0, 600), 6, /size word is 0/],
  ['zeros from a sector boundary in a record', encodeRecords(8).fill(0, 512), 5, /zeros replace the end/],
]) {
  t.test(`${name}: ${count} records are valid`, async (t) => {
    const { visitor, validBytes, cut } = await scanValidRecords(createFile(t, bytes), datFraming, createCounter);
    t.strictSame([visitor.count, validBytes], [count, count * RECORD_BYTES]);
    t.equal(cut?.bytes, reason && bytes.length - validBytes);
    if (reason) t.match(cut.reason, reason);
  });
}

t.test('a malformed record in a finished file is an error', async (t) => {
  const file = createFile(t, encodeRecords(2).subarray(0, 150), 'finished');
  await t.rejects(scanValidRecords(file, datFraming, createCounter), /at offset 100, the file is truncated/);
});

t.test('two cuts at one offset save their bytes in different files', async (t) => {
  const file = createFile(t, 'keptfirst');
  const first = await planCut(file, 4, '');
  await applyCut(first);
  t.equal(await planCut(file, 4, ''), undefined);
  const second = await planCut({ ...createFile(t, 'keptsecond'), finalPath: file.finalPath }, 4, '');
  await applyCut(second);
  t.strictSame(
    [file.path, first.savedTo, second.savedTo].map((path) => readFileSync(path, 'utf8')),
    ['kept', 'first', 'second'],
  );
});
