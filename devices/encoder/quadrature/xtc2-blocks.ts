// psana selects a detector's class by type, algorithm and version, so those values must not change.
import type { Block, Values } from '../../../tree/protocol/xtc2/format.ts';
import { type DetectorId, createXtcBlock, createScalarField, createTextField } from '../../daq/recorder/blocks.ts';
import type { Payload } from '../../daq/recorder/source-stream.ts';
import type { HomingSummary } from '../../blocks/quadrature-counter/homing-summary.ts';

/** Creates the raw block, whose layout matches the first 7 bytes of the board's sample. */
const createRawBlock = (detector: DetectorId): Block =>
  createXtcBlock(
    detector,
    'hrencoder',
    'raw',
    [0, 1, 0],
    [
      createScalarField('position', 'INT32'),
      createScalarField('error_cnt', 'UINT8'),
      createScalarField('missedTrig_cnt', 'UINT8'),
      createScalarField('latches', 'UINT8'),
    ],
  );

export const createConfigBlock = (detector: DetectorId): Block =>
  createXtcBlock(
    detector,
    'hrencoder',
    'config',
    [0, 1, 0],
    [
      createScalarField('user.delay_ns', 'UINT32'),
      createScalarField('expert.PauseThreshold', 'UINT8'),
      createScalarField('expert.TriggerDelay', 'UINT32'),
      createScalarField('firmwareVersion', 'UINT32'),
    ],
  );

export const createEncoderPayload = (detector: DetectorId): Payload => ({
  blocks: [createRawBlock(detector)],
  columns: ({ position, errors, missedTriggers, latches }) => [
    { columns: { position, error_cnt: errors, missedTrig_cnt: missedTriggers, latches } },
  ],
});

/** The calibration and homing state at BeginRun. They form a separate detector, so the encoder's blocks keep psana's layout. */
export function describeAxis(
  { detName, segment }: DetectorId,
  homing: HomingSummary,
): { block: Block; values: Values } {
  const { countsPerMicroradian, sign, offsetMicroradians, state, method = '', cause = '' } = homing;
  const fields = [
    createScalarField('countsPerMicroradian', 'DOUBLE'),
    createScalarField('sign', 'INT32'),
    createScalarField('offsetMicroradians', 'DOUBLE'),
    createTextField('homingState'),
    createTextField('homingMethod'),
    createTextField('homingCause'),
    createScalarField('uncertaintyCounts', 'UINT32'),
    createScalarField('checkedAgainstAbsolute', 'UINT8'),
  ];
  return {
    block: createXtcBlock({ detName: `${detName}_axis`, segment }, 'axisinfo', 'axisinfo', [1, 0, 0], fields),
    values: {
      countsPerMicroradian,
      sign,
      offsetMicroradians,
      homingState: state,
      homingMethod: method,
      homingCause: cause,
      uncertaintyCounts: homing.uncertaintyCounts ?? 0,
      checkedAgainstAbsolute: Number(homing.checkedAgainstAbsolute),
    },
  };
}
