import { at, device, inLane, times, uint } from '../../../tree/model/index.ts';
import { defineEventBuilder } from '../../blocks/event-builder/event-builder.ts';
import { type CardModel, getCardModel } from '../../blocks/pcie-core/card-model.ts';
import { CARD_VERSION_ADDRESS, detectLanes, definePcieCore } from '../../blocks/pcie-core/pcie-core.ts';
import { definePgp4 } from '../../blocks/pgp4/pgp4.ts';
import { defineGtAligner } from '../../blocks/phase-aligner/phase-aligner.ts';
import { defineStreamChannels, defineStreamMonitor } from '../../blocks/stream-monitor/stream-monitor.ts';
import { defineTimingRx } from '../../blocks/timing-rx/timing-rx.ts';
import { defineTriggerManager } from '../../blocks/trigger-buffer/trigger-buffer.ts';
import { type VariantBoard, defineVariants } from '../../blocks/version/image-variants.ts';
import { createPeripherals } from '../kcu1500-peripherals.ts';

const MAX_LANES = 4;

const link = definePgp4({ on: 'card', counterBits: 12 });
const txMonitor = defineStreamMonitor('Frames sent on this lane, by VC', { Ch: defineStreamChannels(4) });
const rxMonitor = defineStreamMonitor('Frames received on this lane, by VC', { Ch: defineStreamChannels(4) });

const appLane = device(
  "Combines one lane's data with its timestamps",
  {
    EventBuilder: defineEventBuilder(['the header', "the detector's data", 'the timing message']),
    VcDataTap: uint(0x1_0100, 'The VC that carries the data', { bits: 2 }),
    XpmPauseThresh: uint(0x1_0104, 'Fill level at which dead time starts', { bits: 9 }),
  },
  { upstreamOnly: ['ClinkDecaMode'] },
);

const createHsio = (lanes: number) =>
  device('High-speed I/O: PGP4 lanes and timing', {
    PgpMon: times(lanes, (i) => at(0x1_0000 * i, link, inLane(i))),
    PgpRxVcMon: times(lanes, (i) => at(0x2000 + 0x1_0000 * i, rxMonitor)),
    PgpTxVcMon: times(lanes, (i) => at(0x4000 + 0x1_0000 * i, txMonitor)),
    TimingRx: at(
      0x10_0000,
      defineTimingRx({
        aligners: { GtRxAlignCheck: times(2, (i) => at(0x1_0000 * i, defineGtAligner())) },
        triggers: defineTriggerManager(lanes, { isLongerInRogue: true }),
        resetsUserLogic: true,
      }),
    ),
  });

const createMap = (card: CardModel, lanes = MAX_LANES) =>
  device(
    'A KCU1500 with PGP4 lanes, and its own timing receiver and event builders',
    {
      DevPcie: device('The card', {
        AxiPcieCore: definePcieCore(lanes, createPeripherals(card)),
        Application: at(
          0xc0_0000,
          device('Event building', { AppLane: times(lanes, (i) => at(0x8_0000 * i, appLane, inLane(i))) }),
        ),
        Hsio: at(0x80_0000, createHsio(lanes)),
      }),
    },
    { upstreamOnly: ['RunState'] },
  );

export const kcu1500Lcls2Pgp4: VariantBoard<ReturnType<typeof createMap>> = {
  rootName: 'DevRoot',
  reach: 'card',
  hasPgpLanes: true,
  // oxlint-disable-next-line no-restricted-imports -- Only the emulator calls load().
  model: { role: 'card', load: async () => (await import('./kcu1500-pgp4.model.ts')).CardModel },
  ...defineVariants({
    type: 'kcu1500-lcls2-pgp4',
    versionBlock: { path: 'DevPcie.AxiPcieCore.AxiVersion', address: CARD_VERSION_ADDRESS },
    defaultImage: { name: 'Lcls2XilinxKcu1500Pgp4_6Gbps', version: 0x0303_0000 },
    getVariant: getCardModel,
    createMap,
    fitMap: (card, peek) => detectLanes(MAX_LANES, (lanes) => createMap(card, lanes))(peek),
  }),
};
