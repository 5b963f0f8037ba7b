import t from 'tap';
import { DAT_CONFIG_CHANNEL } from '../../../../devices/daq/recorder/dat-writer.ts';
import { createDatListing } from '../../../../tools/cli/dump/dat-listing.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const PREVIEW_BYTES = 32;

function encodeRecord({ channel = 1, error = 0, flags = 0, data = Buffer.from([0xab]) } = {}) {
  const header = Buffer.from([0, 0, 0, 0, flags, 0, error, channel]);
  header.writeUInt32LE(data.length + 4);
  return Buffer.concat([header, data]);
}

const encodeConfiguration = (text) => encodeRecord({ channel: DAT_CONFIG_CHANNEL, data: Buffer.from(text) });

function listFile(file, mode, all = false) {
  const lines = [];
  const listing = createDatListing(file, { mode, all, emit: (line) => lines.push(line) });
  Array.from(listing.chunks);
  return { lines, ...listing.getResult() };
}

const listRecords = (t, records, ...options) =>
  listFile(createTemporaryDirectory(t)('a.dat', Buffer.concat(records)), ...options);

t.test('a line has the offset, channel, size, flags, error and data', async (t) => {
  t.strictSame(listRecords(t, [encodeRecord({ flags: 0x12 }), encodeRecord({ error: 3 })], 'list').lines, [
    '         0  channel 1  1 bytes  flags 0x12  ab',
    '         9  channel 1  1 bytes  flags 0x0  ERROR 3  ab',
  ]);
});

t.test('data is truncated unless `all` is set', async (t) => {
  const records = [encodeRecord({ data: Buffer.alloc(PREVIEW_BYTES + 1, 0xee) })];
  t.match(listRecords(t, records, 'list').lines[0], / (ee){32}$/);
  t.match(listRecords(t, records, 'list', true).lines[0], / (ee){33}$/);
});

t.test('a configuration record is listed as text', async (t) => {
  t.match(listRecords(t, [encodeConfiguration('a: 1')], 'list').lines[0], / "a: 1"$/);
});

t.test('JSON has one object for each record', async (t) => {
  t.strictSame(
    listRecords(t, [encodeRecord()], 'json').lines.map((line) => JSON.parse(line)),
    [{ file: 'a.dat', offset: 0, size: 1, flags: 0, error: 0, channel: 1, data: 'ab' }],
  );
});

t.test('CSV has one header, and no row for a frame that is not an encoder event', async (t) => {
  t.strictSame(listRecords(t, [encodeRecord(), encodeRecord()], 'csv').lines, ['seconds,nanoseconds,position']);
});

t.test('the summary counts records by channel, and errors', async (t) => {
  t.strictSame(listRecords(t, [encodeRecord(), encodeRecord({ error: 1 }), encodeRecord({ channel: 2 })], 'check'), {
    lines: [],
    summary: { emulated: false, simulated: false, 'channel 1': 2, 'channel 2': 1, errors: 1 },
    faults: [],
  });
});

t.test('only a configuration at the start of the file sets the origin', async (t) => {
  const simulated = encodeConfiguration('scamp:\n  Simulated: True\n');
  t.hasStrict(listRecords(t, [simulated], 'check').summary, { simulated: true });
  t.hasStrict(listRecords(t, [encodeRecord(), simulated], 'check').summary, { simulated: false });
});

t.test('frames are checked only in a scamp recording, and only if they have no error', async (t) => {
  const header = encodeConfiguration('scamp:\n  Run: 1\n');
  const data = Buffer.alloc(32, 0xff);
  const invalid = encodeRecord({ data });
  t.match(listRecords(t, [header, invalid, invalid], 'check').faults.join('|'), /^At offset 24, on channel 1, [^|]+$/);
  t.strictSame(listRecords(t, [invalid], 'check').faults, []);
  t.strictSame(listRecords(t, [header, invalid], 'list').faults, []);
  t.strictSame(listRecords(t, [header, encodeRecord({ data, error: 1 })], 'check').faults, []);
});

t.test('a name that ends in .1 selects the consecutive parts', async (t) => {
  const file = createTemporaryDirectory(t);
  for (const part of [1, 2, 4]) file(`a.dat.${part}`, encodeRecord());
  const listNames = (name) => listFile(file(name), 'json').lines.map((line) => JSON.parse(line).file);
  t.strictSame(listNames('a.dat.1'), ['a.dat.1', 'a.dat.2']);
  t.strictSame(listNames('a.dat.4'), ['a.dat.4']);
});
