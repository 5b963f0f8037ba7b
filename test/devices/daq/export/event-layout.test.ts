import { readFileSync } from 'node:fs';
import t from 'tap';
import { EventLayout } from '../../../../devices/daq/export/event-layout.ts';
import { toDataView } from '../../../../tree/protocol/framing.ts';
import { DatagramDecoder } from '../../../../tree/protocol/xtc2/decode.ts';
import { DATAGRAM } from '../../../../tree/protocol/xtc2/format.ts';
import { readL1Accepts } from '../recorder/streams.ts';
import { writeStream } from './runs.ts';

t.test('a layout matches an event whose value changes, and no event whose container headers change', async (t) => {
  const [file] = await writeStream(t);
  const [{ offset: start }] = readL1Accepts(file);
  const bytes = readFileSync(file);
  const view = toDataView(bytes);
  const decoder = new DatagramDecoder();
  for (const offset of [0, start]) decoder.decode(view, offset);
  const layout = new EventLayout(decoder, start);
  const [[field]] = layout.blocks.values();
  const ignoredOffsets = [];
  for (let offset: number = DATAGRAM.root; offset < layout.byteCount; offset++) {
    bytes[start + offset] ^= 1;
    if (layout.countEvents(view, start, start + layout.byteCount) === 1) ignoredOffsets.push(offset - field.offset);
    bytes[start + offset] ^= 1;
  }
  t.strictSame(ignoredOffsets, [0, 1, 2, 3]);
});
