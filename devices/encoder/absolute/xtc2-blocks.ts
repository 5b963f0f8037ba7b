// psana selects a detector's class by type, algorithm and version, so those values must not change.
import type { Block } from '../../../tree/protocol/xtc2/format.ts';
import { type DetectorId, createXtcBlock, createScalarField } from '../../daq/recorder/blocks.ts';
import type { Payload } from '../../daq/recorder/source-stream.ts';

const createBlock = (alg: 'raw' | 'interpolated', detector: DetectorId): Block =>
  createXtcBlock(
    detector,
    'encoder',
    alg,
    [3, 0, 0],
    [
      createScalarField('encoderValue', 'UINT32'),
      createScalarField('frameCount', 'UINT16'),
      createScalarField('timing', 'UINT32'),
      createScalarField('scale', 'UINT16'),
      createScalarField('scaleDenom', 'UINT16'),
      createScalarField('mode', 'UINT8'),
      createScalarField('error', 'UINT8'),
    ],
  );

export const createAbsolutePayload = (detector: DetectorId): Payload => ({
  blocks: [createBlock('interpolated', detector), createBlock('raw', detector)],
  columns({ absolute }) {
    const { hasInterpolated, hasRaw, interpolated, raw, ...rest } = absolute!;
    return [
      { present: hasInterpolated, columns: { ...rest, encoderValue: interpolated } },
      { present: hasRaw, columns: { ...rest, encoderValue: raw } },
    ];
  },
});
