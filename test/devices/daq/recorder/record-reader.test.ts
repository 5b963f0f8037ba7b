import t from 'tap';
import { readRecords } from '../../../../devices/daq/recorder/record-reader.ts';
import { datFraming } from '../../../../tree/protocol/rogue-dat.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const CHUNK_BYTES = 1 << 20;

function createRecord(size) {
  const record = Buffer.alloc(size);
  record.writeUInt32LE(size - 4);
  return record;
}

function listOffsets(t, ...records) {
  const offsets = [];
  const file = createTemporaryDirectory(t)('run.dat', Buffer.concat(records));
  Array.from(readRecords(file, datFraming, (_view, _start, offset) => offsets.push(offset)));
  return offsets;
}

t.test('records may be empty, cross a chunk boundary, or exceed a chunk', async (t) => {
  const sizes = [CHUNK_BYTES - 3, 20, 2 * CHUNK_BYTES, 8];
  t.strictSame(listOffsets(t, ...sizes.map(createRecord)), [
    0,
    CHUNK_BYTES - 3,
    CHUNK_BYTES + 17,
    3 * CHUNK_BYTES + 17,
  ]);
});

t.test('a truncated record is reported with its offset', async (t) => {
  t.throws(
    () => listOffsets(t, createRecord(12), createRecord(12).subarray(0, 1)),
    /offset 12, the file is truncated, 1 bytes/,
  );
});

t.test('a corrupt record is reported with its offset', async (t) => {
  t.throws(() => listOffsets(t, createRecord(12), Buffer.alloc(8)), /offset 12, the size word is 0/);
});

t.test('a missing file is an input error', async (t) => {
  const file = createTemporaryDirectory(t)('missing');
  t.throws(() => Array.from(readRecords(file, datFraming, () => {})), { name: 'InputError', message: /^Cannot read/ });
});

t.test("the visitor's exception propagates unchanged", async (t) => {
  const file = createTemporaryDirectory(t)('run.dat', createRecord(8));
  t.throws(() => Array.from(readRecords(file, datFraming, () => JSON.parse('{'))), SyntaxError);
});
