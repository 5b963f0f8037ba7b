// The CSV columns of an XTC2 stream.
import { RESERVED_DETECTOR_NAMES } from '../../../devices/daq/layout.ts';
import type { DatagramDecoder } from '../../../tree/protocol/xtc2/decode.ts';
import type { Names, Value } from '../../../tree/protocol/xtc2/format.ts';
import { formatCsvLine } from '../../../tree/base/csv.ts';

export interface CsvColumns {
  readonly header: string;
  /** Formats the cells of the decoder's current event. A missing value is an empty cell. */
  formatCells(decoder: DatagramDecoder): string;
}

const positionIndexes = new WeakMap<Names, number>();

/** Returns the index of the field that holds a block's position, or -1. */
function findPositionIndex({ detType, fields }: Names): number {
  const fieldName = detType === 'hrencoder' ? 'position' : detType === 'encoder' && 'encoderValue';
  return fields.findIndex(({ name, rank }) => name === fieldName && rank === 0);
}

/** The quadrature, interpolated and raw positions, in counts. */
const POSITION_COLUMNS: CsvColumns = {
  header: 'position,absolute_interpolated,absolute_raw',
  formatCells(decoder) {
    let position: number | string = '';
    let interpolated: number | string = '';
    let raw: number | string = '';
    for (const block of decoder.blocks.slice(0, decoder.blockCount)) {
      const { names } = block;
      const value = decoder.readValues(block)[positionIndexes.getOrInsertComputed(names, findPositionIndex)];
      if (typeof value !== 'number') continue;
      if (names.detType === 'hrencoder') position = value;
      else if (names.alg === 'interpolated') interpolated = value;
      else raw = value;
    }
    return `${position},${interpolated},${raw}`;
  },
};

const formatCsvCells = (cells: readonly unknown[]): string => formatCsvLine(cells).slice(0, -1);

/** Formats one cell. The elements of an array are separated by spaces. */
const formatValue = (value: Value): string =>
  typeof value === 'object' ? Array.prototype.join.call(value.elements, ' ') : formatCsvCells([value]);

/** Returns one column for each field of `eventBlocks`. Names are qualified if there are several blocks. */
function createFieldColumns(eventBlocks: readonly Names[]): CsvColumns {
  const labels = eventBlocks.flatMap(({ detName, segment, alg, fields }) =>
    fields.map(({ name }) => (eventBlocks.length > 1 ? `${detName}[${segment}].${alg}.${name}` : name)),
  );
  return {
    header: formatCsvCells(labels),
    formatCells(decoder) {
      const blocks = decoder.blocks.slice(0, decoder.blockCount);
      const formatBlockCells = ({ namesId, fields }: Names): string[] => {
        const block = blocks.find(({ names }) => names.namesId === namesId);
        const values = block ? decoder.readValues(block) : [];
        return fields.map((_, index) => (index < values.length ? formatValue(values[index]) : ''));
      };
      return eventBlocks.flatMap(formatBlockCells).join();
    },
  };
}

/** Selects the columns of a stream. The decoder's current datagram must be the stream's Configure. */
export function selectCsvColumns({ names: declared, blocks, blockCount }: DatagramDecoder): CsvColumns {
  const constantIds = new Set(blocks.slice(0, blockCount).map(({ names }) => names.namesId));
  const eventBlocks = declared.filter(
    ({ namesId, detName }) => !constantIds.has(namesId) && !RESERVED_DETECTOR_NAMES.includes(detName),
  );
  const hasPosition = eventBlocks.some((names) => findPositionIndex(names) >= 0);
  return hasPosition || eventBlocks.length === 0 ? POSITION_COLUMNS : createFieldColumns(eventBlocks);
}
