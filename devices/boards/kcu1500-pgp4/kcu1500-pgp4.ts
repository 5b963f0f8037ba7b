import { at, device, inLane, times } from '../../../tree/model/index.ts';
import { dmaBuffer } from '../../blocks/dma-buffer/dma-buffer.ts';
import { type CardModel, getCardModel } from '../../blocks/pcie-core/card-model.ts';
import { CARD_VERSION_ADDRESS, detectLanes, definePcieCore } from '../../blocks/pcie-core/pcie-core.ts';
import { definePgp4 } from '../../blocks/pgp4/pgp4.ts';
import { defineStreamChannels, defineStreamMonitor } from '../../blocks/stream-monitor/stream-monitor.ts';
import { type VariantBoard, defineVariants } from '../../blocks/version/image-variants.ts';
import { createPeripherals } from '../kcu1500-peripherals.ts';

const PGP4_CARD_FIRMWARE = 0x0303_0000;
const MAX_LANES = 8;

const lane = definePgp4({ on: 'card', counterBits: 16, fec: true });
const txMonitor = defineStreamMonitor('Frames sent on this lane, by VC', { Ch: defineStreamChannels(4) });
const rxMonitor = defineStreamMonitor('Frames received on this lane, by VC', { Ch: defineStreamChannels(4) });

const createMap = (card: CardModel, lanes = MAX_LANES) =>
  device('A KCU1500 that carries PGP4 lanes to the host', {
    AxiPcieCore: definePcieCore(lanes, createPeripherals(card)),
    Lane: times(lanes, (i) => at(0x80_0000 + 0x1_0000 * i, lane, inLane(i))),
    PgpTxAxisMon: times(lanes, (i) => at(0x80_3000 + 0x1_0000 * i, txMonitor)),
    PgpRxAxisMon: times(lanes, (i) => at(0x80_4000 + 0x1_0000 * i, rxMonitor)),
    AxiStreamDmaV2Fifo: times(lanes, (i) => at(0x10_0000 + 0x100 * i, dmaBuffer, inLane(i))),
  });

export const kcu1500Pgp4: VariantBoard<ReturnType<typeof createMap>> = {
  rootName: 'PgpMonitor',
  reach: 'card',
  hasPgpLanes: true,
  // oxlint-disable-next-line no-restricted-imports -- Only the emulator calls load().
  model: { role: 'card', load: async () => (await import('./kcu1500-pgp4.model.ts')).CardModel },
  ...defineVariants({
    type: 'kcu1500-pgp4',
    versionBlock: { path: 'AxiPcieCore.AxiVersion', address: CARD_VERSION_ADDRESS },
    defaultImage: { name: 'XilinxKcu1500Pgp4_6Gbps', version: PGP4_CARD_FIRMWARE },
    knownVersions: [PGP4_CARD_FIRMWARE],
    getVariant: getCardModel,
    createMap,
    fitMap: (card, peek) => detectLanes(MAX_LANES, (lanes) => createMap(card, lanes))(peek),
  }),
};
