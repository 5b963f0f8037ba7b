import t from 'tap';
import { DAT_CONFIG_CHANNEL, DatWriter } from '../../../../devices/daq/recorder/dat-writer.ts';
import { readRecords } from '../../../../devices/daq/recorder/record-reader.ts';
import { datFraming, decodeDatRecord } from '../../../../tree/protocol/rogue-dat.ts';
import { FRAME_END_ERROR, FRAME_START, createSingleFrameBatch } from '../../../../tree/transport/link.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

t.test('the YAML precedes the frames, and a bad frame has an error byte', async (t) => {
  const path = createTemporaryDirectory(t)('run.dat');
  const writer = await DatWriter.create(path, 'a: 1');
  await writer.write(createSingleFrameBatch(Buffer.from('good'), FRAME_START), 1);
  await writer.write(createSingleFrameBatch(Buffer.from('bad'), FRAME_END_ERROR), 2);
  await writer.close(true);
  const records = [];
  Array.from(readRecords(path, datFraming, (view, start) => records.push(decodeDatRecord(view, start))));
  t.strictSame(
    records.map(({ channel, error, data }) => [channel, error, String(data)]),
    [
      [DAT_CONFIG_CHANNEL, 0, 'a: 1'],
      [1, 0, 'good'],
      [2, 0x80, 'bad'],
    ],
  );
});
