// Derives a stream's smalldata from its chunks, with the same bytes as the recorder writes.
import { toBytes, toDataView } from '../../../tree/protocol/framing.ts';
import { DatagramDecoder, xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import { encodeDatagram, encodeNames } from '../../../tree/protocol/xtc2/encode.ts';
import { createEventLayout } from '../../../tree/protocol/xtc2/event-encoder.ts';
import { DATAGRAM, type Names, SERVICE_MASK, XTC, getServiceBits } from '../../../tree/protocol/xtc2/format.ts';
import { SMALLDATA_INFO } from '../recorder/blocks.ts';
import { readRecords } from '../recorder/record-reader.ts';
import { RESERVED } from '../recorder/stream-contents.ts';
import type { StreamScan } from './stream-scan.ts';

const L1_ACCEPT = getServiceBits('L1Accept');
const CONFIGURE = getServiceBits('Configure');

const createIndexNames = (stream: number, detId = ''): Names => ({
  ...SMALLDATA_INFO,
  detId,
  namesId: (stream << 8) | RESERVED.smalldata,
});

/** Returns the size of the smalldata of the valid datagrams of `scan`. */
export function getSmalldataSize({ transitionBytes, eventCount }: StreamScan): number {
  if (transitionBytes === 0) return 0;
  const names = createIndexNames(0);
  return transitionBytes + encodeNames(names).length + eventCount * createEventLayout(0, [names]).eventBytes;
}

function encodeIndexConfigure(configure: Buffer, stream: number): Buffer {
  const decoder = new DatagramDecoder();
  decoder.decode(toDataView(configure), 0);
  const names = createIndexNames(stream, decoder.names.at(-1)?.detId);
  return encodeDatagram(decoder, stream, [configure.subarray(DATAGRAM.bytes), encodeNames(names)]);
}

/** Yields the smalldata of the chunks at `chunkPaths`. Each result is valid until the next is requested. */
export function* encodeSmalldata(chunkPaths: readonly string[], stream: number): Generator<Uint8Array> {
  const { template, eventBytes, valueOffsets, damageOffsets } = createEventLayout(0, [createIndexNames(stream)]);
  const entry = template.subarray(0, eventBytes);
  let page = Buffer.alloc(0);
  let usedBytes = 0;
  const appendBytes = (bytes: Uint8Array): void => {
    if (usedBytes + bytes.length > page.length) page = Buffer.concat([page], 2 * (usedBytes + bytes.length));
    page.set(bytes, usedBytes);
    usedBytes += bytes.length;
  };
  const visitRecord = (view: DataView, start: number, offset: number): void => {
    const size = xtc2Framing.getRecordSize(view, start);
    const serviceBits = view.getInt32(start + DATAGRAM.env, true) & SERVICE_MASK;
    if (serviceBits === CONFIGURE) return appendBytes(encodeIndexConfigure(toBytes(view, start, size), stream));
    if (serviceBits !== L1_ACCEPT) return appendBytes(toBytes(view, start, size));
    const entryOffset = usedBytes;
    appendBytes(entry);
    for (let field = 0; field < DATAGRAM.root; field += 4)
      page.writeInt32LE(view.getInt32(start + field, true), entryOffset + field);
    const damage = view.getUint16(start + DATAGRAM.root + XTC.damage, true);
    for (const field of damageOffsets) page.writeUInt16LE(damage, entryOffset + field);
    page.writeUIntLE(offset, entryOffset + valueOffsets[0], 6);
    page.writeUInt32LE(size, entryOffset + valueOffsets[0] + 8);
  };
  for (const path of chunkPaths) {
    for (const _ of readRecords(path, xtc2Framing, visitRecord)) {
      yield page.subarray(0, usedBytes);
      usedBytes = 0;
    }
  }
}
