import { Events } from '../../../../devices/daq/readout/events.ts';
import { HEADER_BYTES, Header } from '../../../../devices/timing/event-header.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';

/** Returns events of group 0. `columns` maps a column name to its values. */
export function createEvents(pulseIds, columns = {}) {
  const batch = new Events();
  batch.reserve(pulseIds.length);
  batch.count = pulseIds.length;
  batch.pulseId.set(pulseIds);
  batch.groups.fill(1);
  for (const [name, values] of Object.entries(columns)) batch[name].set(values);
  return batch;
}

export const listPulseIds = ({ pulseId, count }) => [...pulseId.subarray(0, count)];

/** Returns a batch of frames that each consist of one header. The timestamp and the count default to the pulse id. */
export function createHeaderFrames(...headers) {
  const bytes = Buffer.alloc(headers.length * HEADER_BYTES);
  for (const [index, header] of headers.entries()) {
    const { pulseId, name = 'L1Accept', control = 0, seconds = 1, groups = 1 } = header;
    const frame = bytes.subarray(index * HEADER_BYTES);
    frame.writeUInt32LE(pulseId, Header.pulseIdLow);
    frame.writeUInt8((header.id ?? Transition[name]) | control, Header.control);
    frame.writeUInt32LE(header.nanoseconds ?? pulseId, Header.nanoseconds);
    frame.writeUInt32LE(seconds, Header.seconds);
    frame.writeUInt32LE(groups, Header.groups);
    frame.writeUInt32LE(header.count ?? pulseId, Header.count);
  }
  return { bytes, count: headers.length };
}

/** The PayloadDecoder of the frames of `createHeaderFrames`. */
export const HEADER_DECODER = {
  hasTimingRecords: false,
  decode({ bytes, count }, headers) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let index = 0; index < count; index++) {
      if (headers.decodeHeader(view, index * HEADER_BYTES) >= 0) headers.finishRow();
    }
  },
};
