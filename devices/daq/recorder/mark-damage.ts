import type { FileHandle } from 'node:fs/promises';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import { DATAGRAM, SERVICE_MASK, XTC, getServiceBits } from '../../../tree/protocol/xtc2/format.ts';
import type { DamagedSpan } from '../readout/events.ts';

const BUFFER_BYTES = 1 << 20;
const L1_ACCEPT = getServiceBits('L1Accept');

/** Adds `damage` to an event's root container and to each block in it. */
function markEvent(view: DataView, start: number, end: number, damage: number): void {
  const markContainer = (offset: number): void =>
    view.setUint16(offset + XTC.damage, view.getUint16(offset + XTC.damage, true) | damage, true);
  markContainer(start + DATAGRAM.root);
  for (let offset = start + DATAGRAM.bytes; offset < end; offset += view.getUint32(offset + XTC.extent, true)) {
    markContainer(offset);
  }
}

/** Adds `damage` to the L1Accepts of `spans`, which are sorted and indexed from the datagram at `startOffset`. */
export async function markDamage(
  file: FileHandle,
  startOffset: number,
  spans: readonly Pick<DamagedSpan, 'firstIndex' | 'count'>[],
  damage: number,
): Promise<void> {
  let bytes = new Uint8Array(BUFFER_BYTES);
  let eventIndex = 0;
  let spanIndex = 0;
  for (let fileOffset = startOffset; spanIndex < spans.length;) {
    const { bytesRead } = await file.read(bytes, 0, bytes.length, fileOffset);
    const view = toDataView(bytes);
    let offset = 0;
    let isModified = false;
    while (spanIndex < spans.length && offset + DATAGRAM.bytes <= bytesRead) {
      const end = offset + xtc2Framing.getRecordSize(view, offset);
      if (end > bytesRead) break;
      if ((view.getInt32(offset + DATAGRAM.env, true) & SERVICE_MASK) === L1_ACCEPT) {
        const { firstIndex, count } = spans[spanIndex];
        if (eventIndex >= firstIndex) {
          markEvent(view, offset, end, damage);
          isModified = true;
        }
        if (++eventIndex === firstIndex + count) spanIndex++;
      }
      offset = end;
    }
    if (offset === 0 && bytesRead < bytes.length)
      throw new Error(`the file ends after ${eventIndex} events of the step`);
    if (offset === 0) bytes = new Uint8Array(2 * bytes.length);
    for (let written = 0; isModified && written < offset;) {
      written += (await file.write(bytes, written, offset - written, fileOffset + written)).bytesWritten;
    }
    fileOffset += offset;
  }
}
