import { createScalarField, createXtcBlock } from '../../../../devices/daq/recorder/blocks.ts';
import { readRecords } from '../../../../devices/daq/recorder/record-reader.ts';
import { StreamWriter } from '../../../../devices/daq/recorder/stream-writer.ts';
import { createChunkDecoder } from '../../../../devices/daq/recorder/xtc2-checker.ts';
import { xtc2Framing } from '../../../../tree/protocol/xtc2/decode.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

export const BLOCK = createXtcBlock('probe', 'probe', 'raw', [1, 0, 0], [createScalarField('value', 'UINT32')]);
export const RUN_START = ['Configure', 'BeginRun', 'BeginStep', 'Enable'];
export const RUN_END = ['Disable', 'EndStep', 'EndRun'];

/** Returns a StreamWriter, with functions that give each datagram a timestamp 1 s after the previous one. */
export async function createWriter(t, options = {}) {
  const name = { directory: createTemporaryDirectory(t)(), experiment: 'test', run: 1, stream: 0 };
  const writer = await StreamWriter.create({ ...name, origin: 'emulated', events: [BLOCK], ...options });
  t.after(() => writer.close().catch(() => {}));
  let lastSeconds = 0;
  const writeTransition = (service, values) =>
    writer.writeTransition(service, { seconds: ++lastSeconds, nanoseconds: 0, env: 1 }, values);
  const writeTransitions = async (services) => {
    for (const service of services) await writeTransition(service);
  };
  const writeEvents = (count, columns = {}) => {
    const seconds = Uint32Array.from({ length: count }, () => ++lastSeconds);
    const zeros = new Uint32Array(count);
    return writer.writeEvents({
      count,
      seconds,
      nanoseconds: zeros,
      env: zeros,
      blocks: [{ columns: { value: seconds } }],
      ...columns,
    });
  };
  return { writer, writeTransition, writeTransitions, writeEvents };
}

/** `values` has the field values of each block, by detector name. */
export function readDatagrams(file, withValues = true) {
  const decoder = createChunkDecoder(file);
  const datagrams = [];
  const addDatagram = (view, start, offset) => {
    decoder.decode(view, start);
    const blocks = withValues ? decoder.blocks.slice(0, decoder.blockCount) : [];
    const values = Object.fromEntries(blocks.map((block) => [block.names.detName, decoder.readValues(block)]));
    datagrams.push({ service: decoder.service, damage: decoder.damage, offset, values });
  };
  Array.from(readRecords(file, xtc2Framing, addDatagram));
  return datagrams;
}

export const readL1Accepts = (file, withValues) =>
  readDatagrams(file, withValues).filter(({ service }) => service === 'L1Accept');
