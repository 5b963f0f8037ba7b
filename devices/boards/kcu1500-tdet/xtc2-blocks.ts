// psana selects a detector's class by type, algorithm and version, so these must not change.
import type { Block } from '../../../tree/protocol/xtc2/format.ts';
import { type DetectorId, createXtcBlock, createArrayField, createScalarField } from '../../daq/recorder/blocks.ts';
import type { Payload } from '../../daq/recorder/source-stream.ts';
import { TIMING_RECORD_BYTES } from '../../timing/event-header.ts';

/** Creates the XTC2 timing block, whose layout matches the 153-byte timing record of a TDet frame. */
const createTimingBlock = (detector: DetectorId): Block =>
  createXtcBlock(
    detector,
    'ts',
    'raw',
    [2, 1, 0],
    [
      createScalarField('pulseId', 'UINT64'),
      createScalarField('timeStamp', 'UINT64'),
      createArrayField('fixedRates', 'UINT8', 10),
      createArrayField('acRates', 'UINT8', 6),
      createScalarField('timeSlot', 'UINT8'),
      createScalarField('timeSlotPhase', 'UINT16'),
      createScalarField('ebeamPresent', 'UINT8'),
      createScalarField('ebeamDestn', 'UINT8'),
      createScalarField('ebeamCharge', 'UINT16'),
      createArrayField('ebeamEnergy', 'UINT16', 4),
      createArrayField('xWavelength', 'UINT16', 2),
      createScalarField('dmod5', 'UINT16'),
      createArrayField('mpsLimits', 'UINT8', 16),
      createArrayField('mpsPowerClass', 'UINT8', 16),
      createArrayField('sequenceValues', 'UINT16', 18),
      createArrayField('inhibitCounts', 'UINT32', 8),
    ],
  );

export const createTimingPayload = (detector: DetectorId): Payload => ({
  blocks: [createTimingBlock(detector)],
  columns: ({ timingRecords, count }) => [
    { bytes: timingRecords, offsets: Uint32Array.from({ length: count }, (_, row) => row * TIMING_RECORD_BYTES) },
  ],
});
