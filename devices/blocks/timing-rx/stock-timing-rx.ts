import { type DeviceDefinition, at, times } from '../../../tree/model/index.ts';
import { defineGtAligner, gthAligner } from '../phase-aligner/phase-aligner.ts';
import { defineTriggerManager } from '../trigger-buffer/trigger-buffer.ts';
import { defineTimingRx } from './timing-rx.ts';

/** The `timing-rx` block. `isLegacy` selects the encoder board's version, and otherwise that of the LCLS-II PGP4 card. */
export function defineStockTimingRx(detectorCount: number, isLegacy: boolean): DeviceDefinition {
  const aligner: DeviceDefinition = isLegacy ? gthAligner : defineGtAligner();
  return defineTimingRx({
    aligners: { [isLegacy ? 'GthRxAlignCheck' : 'GtRxAlignCheck']: times(2, (index) => at(0x1_0000 * index, aligner)) },
    triggers: defineTriggerManager(detectorCount),
    resetsUserLogic: !isLegacy,
  });
}
