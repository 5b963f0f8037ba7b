// XTC2 block names. psana selects a detector's class by type, algorithm and version, so these must not change.
import type { Block, Field, FieldType } from '../../../tree/protocol/xtc2/format.ts';

export const createScalarField = (name: string, type: FieldType): Field => ({ name, type, rank: 0 });
export const createTextField = (name: string): Field => ({ name, type: 'CHARSTR', rank: 1 });
export const createArrayField = (name: string, type: FieldType, length: number): Field => ({
  name,
  type,
  rank: 1,
  shape: [length],
});

/** A detector's name and segment in XTC2. */
export interface DetectorId {
  readonly detName: string;
  readonly segment: number;
}

export function createXtcBlock(
  detector: string | DetectorId,
  detType: string,
  alg: string,
  version: Block['version'],
  fields: Field[],
): Block {
  const { detName, segment } = typeof detector === 'string' ? { detName: detector, segment: 0 } : detector;
  return { detName, detType, detId: '', segment, alg, version, fields };
}

export const RUN_INFO = createXtcBlock(
  'runinfo',
  'runinfo',
  'runinfo',
  [0, 0, 1],
  [createTextField('expt'), createScalarField('runnum', 'UINT32')],
);

export const CHUNK_INFO = createXtcBlock(
  'chunkinfo',
  'chunkinfo',
  'chunkinfo',
  [0, 0, 1],
  [createTextField('filename'), createScalarField('chunkid', 'UINT32')],
);

export const SMALLDATA_INFO = createXtcBlock(
  'smdinfo',
  'offset',
  'offsetAlg',
  [0, 0, 0],
  [createScalarField('intOffset', 'UINT64'), createScalarField('intDgramSize', 'UINT64')],
);
