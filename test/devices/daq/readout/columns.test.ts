import t from 'tap';
import { MAX_SAMPLE_BYTES, checkSampleLayout } from '../../../../devices/daq/readout/columns.ts';
import { Events } from '../../../../devices/daq/readout/events.ts';

const WORD = { offset: 0, type: 'UINT32' } as const;

for (const [bytes, columns, expected] of [
  [0, { a: WORD }, /sample.bytes must be an integer from 1 to 8192; received 0/],
  [MAX_SAMPLE_BYTES + 1, { a: WORD }, /sample.bytes must be/],
  [4, {}, /at least one column/],
  [4, { '1a': WORD }, /A column name must match .*; received "1a"/],
  [4, { a: { ...WORD, type: 'CHARSTR' } }, /a.type must be one of UINT8, .*; received "CHARSTR"/],
  [4, { a: { ...WORD, length: 0 } }, /a.length must be/],
  [4, { a: { ...WORD, offset: -1 } }, /a.offset must be/],
  [4, { a: { ...WORD, offset: 1 } }, /a ends at byte 5, but sample.bytes is 4/],
]) {
  t.test(`rejects ${bytes} bytes with ${JSON.stringify(columns)}`, async (t) => {
    t.throws(() => checkSampleLayout({ bytes, columns }), expected);
  });
}

t.test('accepts a column that ends at the last byte of the largest sample', async (t) => {
  const columns = { a: { ...WORD, length: MAX_SAMPLE_BYTES / 4 } };
  t.doesNotThrow(() => checkSampleLayout({ bytes: MAX_SAMPLE_BYTES, columns }));
});

t.test('declared columns keep their rows through reserve and removeFirstRows', async (t) => {
  const batch = new Events({ pair: { type: 'INT16', length: 2 } });
  batch.reserve(3);
  batch.count = 3;
  batch.getColumn('pair', 'INT16').set([1, 2, 3, 4, -5, 6]);
  batch.reserve(100);
  batch.removeFirstRows(1);
  t.strictSame([...batch.getColumn('pair', 'INT16').subarray(0, 4)], [3, 4, -5, 6]);
});

t.test('getColumn rejects an unknown name and a different type', async (t) => {
  const batch = new Events({ charge: WORD });
  t.throws(() => batch.getColumn('charg', 'UINT32'), /Unknown column "charg".*charge/);
  t.throws(() => batch.getColumn('charge', 'INT32'), /has the type UINT32; received "INT32"/);
});
