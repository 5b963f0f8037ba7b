// The output columns of each kind of detector. Encoder columns are doubles, so that NaN marks a missing or damaged value.
import type { Names, Values } from '../../../tree/protocol/xtc2/format.ts';
import { ABSOLUTE_FIELDS, type BlockBatch, type StreamBatch, isAbsoluteBlock } from './stream-batch.ts';
import { type Attributes, type Column, createScalarColumn } from './table.ts';

export interface DetectorColumns {
  readonly names: Names;
  readonly columns: readonly Column[];
  /** Set for the quadrature encoder: its calibration and homing state. */
  readonly axis?: Attributes;
  /** Computes the derived columns of the current batch. */
  readonly computeRows?: (rowCount: number) => void;
}

const findField = ({ fields }: BlockBatch, name: string): ArrayLike<number> | undefined =>
  fields.find((field) => field.name === name && field.shape.length === 0)?.values as ArrayLike<number> | undefined;

function readAxis({ cursor }: StreamBatch, { detName, segment }: Names): Attributes {
  const values: Values | undefined = cursor.configure.blocks
    .entries()
    .find(([names]) => names.detName === `${detName}_axis` && names.segment === segment)?.[1];
  if (!values) return { counts_per_microradian: NaN, sign: NaN, offset_microradians: NaN, homing_state: 'unknown' };
  const toSnakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [toSnakeCase(name), value as string | number]),
  );
}

function createQuadratureColumns(stream: StreamBatch, block: BlockBatch, counts: ArrayLike<number>): DetectorColumns {
  const { damage } = stream;
  const axis = readAxis(stream, block.names);
  const sign = Number(axis.sign);
  const countsPerMicroradian = Number(axis.counts_per_microradian);
  const offset = Number(axis.offset_microradians);
  const position = new Float64Array(damage.length);
  const angle = new Float64Array(damage.length);
  return {
    names: block.names,
    axis,
    columns: [
      createScalarColumn('position', position, { units: 'counts' }),
      createScalarColumn('angle', angle, { units: 'urad', ...axis }),
      ...block.fields.map((field) =>
        field.name === 'position' ? { ...field, name: 'recorded_position', attributes: { units: 'counts' } } : field,
      ),
    ],
    computeRows(rowCount) {
      for (let row = 0; row < rowCount; row++) {
        const count = damage[row] === 0 ? counts[row] : NaN;
        position[row] = count;
        angle[row] = (sign * count) / countsPerMicroradian + offset;
      }
    },
  };
}

type AbsoluteArrays = Record<'damage' | 'counts' | 'scale' | 'denominator', ArrayLike<number>> &
  Record<'position' | 'angle', Float64Array>;

function computeAbsoluteRows(arrays: AbsoluteArrays, start: number, end: number): void {
  const { damage, counts, scale, denominator, position, angle } = arrays;
  for (let row = start; row < end; row++) {
    if (damage[row] !== 0) continue;
    position[row] = counts[row];
    if (denominator[row] !== 0) angle[row] = (position[row] * scale[row]) / denominator[row];
  }
}

function createAbsoluteColumns({ damage }: StreamBatch, block: BlockBatch): DetectorColumns {
  const { names } = block;
  // Buffer's indexOf is faster than Uint8Array's, since it calls memchr.
  const isPresent = Buffer.from(block.isPresent.buffer);
  const [counts, scale, denominator] = ABSOLUTE_FIELDS.map((name) => findField(block, name)!);
  const prefix = names.alg === 'raw' ? 'absolute_raw' : 'absolute';
  const position = new Float64Array(damage.length);
  const angle = new Float64Array(damage.length);
  const arrays = { damage, counts, scale, denominator, position, angle };
  return {
    names,
    columns: [
      createScalarColumn(`${prefix}_position`, position, { units: 'counts' }),
      createScalarColumn(`${prefix}_angle`, angle, { units: 'urad' }),
    ],
    computeRows(rowCount) {
      // The raw block is in few events, so the loop visits only the ranges of rows that have the block.
      position.fill(NaN);
      angle.fill(NaN);
      for (let start = isPresent.indexOf(1); start >= 0;) {
        const gap = isPresent.indexOf(0, start);
        const end = gap < 0 ? rowCount : gap;
        computeAbsoluteRows(arrays, start, end);
        start = isPresent.indexOf(1, end);
      }
    },
  };
}

export function createDetectorColumns(stream: StreamBatch, block: BlockBatch): DetectorColumns {
  const { names, fields } = block;
  const counts = names.detType === 'hrencoder' && findField(block, 'position');
  if (counts) return createQuadratureColumns(stream, block, counts);
  if (isAbsoluteBlock(names)) return createAbsoluteColumns(stream, block);
  return { names, columns: fields.filter(({ values }) => values.length > 0) };
}
