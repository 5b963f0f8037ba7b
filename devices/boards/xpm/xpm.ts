import { RO, at, check, device, numbered, stub, uint } from '../../../tree/model/index.ts';
import { defineSwitchedI2cDevices } from '../../blocks/i2c/kcu1500-i2c.ts';
import { type CardModel, getCardModel, requireKcu1500I2c } from '../../blocks/pcie-core/card-model.ts';
import { CARD_VERSION_ADDRESS, definePcieCore } from '../../blocks/pcie-core/pcie-core.ts';
import { gthAligner } from '../../blocks/phase-aligner/phase-aligner.ts';
import { systemMonitor } from '../../blocks/system-monitor/system-monitor.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { XPM_LINK_COUNT } from '../../timing/xpm-status.ts';
import { type VariantBoard, defineVariants } from '../../blocks/version/image-variants.ts';
import { defineAxiVersion } from '../../blocks/version/version.ts';
import { defineXpmApp } from '../../blocks/xpm/xpm-app.ts';
import { atcaBringUp, defineCardBringUp } from '../../blocks/xpm/xpm-bring-up.ts';
import { defineXpmMonitor } from '../../blocks/xpm/xpm-monitor.ts';
import {
  deviceReset,
  pathTimer,
  ringBuffer,
  sequencers,
  upstreamTiming,
  xpmPattern,
} from '../../blocks/xpm/xpm-support.ts';
import {
  XPM_FIRMWARE,
  XPM_KNOWN_VERSIONS,
  type XpmVariant,
  getXpmVariant,
  requireFeature,
} from '../../blocks/xpm/xpm-variant.ts';
import type { TriggerMasterDefinition } from '../../daq/run-control/trigger-master.ts';
import type { ModelDefinition } from '../../wiring/model-definition.ts';

const XPM_CARD_LINKS = 8;

const createPathTimers = (offset: number, variant: XpmVariant) =>
  numbered('XpmPathTimer_', GROUP_COUNT, (g) =>
    at(offset + 0x1000 * g, pathTimer, requireFeature(variant, 'pathTimers')),
  );

const startedCheck = check(
  'XpmStarted',
  ['DevReset.clearTimingPhyReset'],
  (running: number) =>
    running ? undefined : 'The XPM holds its timing in reset, as after power-on. Run `scamp run bringup`.',
  { category: 'start-up' },
);

const upstreamCheck = check(
  'UpstreamTiming',
  ['XpmApp.usRxEnable', 'UsTiming.RxLinkUp'],
  (isEnabled: number, up: number) =>
    isEnabled && !up ? "No timing link from upstream. Check the XPM's timing input fiber." : undefined,
  { stage: 'Timing' },
);

/** Software-only devices, which pyxpm adds to a card so that its tree matches that of the ATCA board. */
const ATCA_PLACEHOLDERS = [
  'CuTiming',
  'CuGenerator',
  'CuGthRx',
  'CuToScPhase',
  'AxiSy56040',
  ...[70, 119, 130, 186].map((megahertz) => `MmcmPL${megahertz}`),
];

interface CardVariant extends XpmVariant {
  readonly card: CardModel;
}

/** On a C1100, 0x70000 is not the I2C switch but the command register of a proxy. */
function createI2cNodes(card: CardModel) {
  const { QSFP, Qsfp, Si570 } = defineSwitchedI2cDevices(0x7_0000, 'I2cMux');
  const options = requireKcu1500I2c(card);
  const I2cMux = uint(0x7_0000, 'Mask of the selected I2C branches', {
    bits: 8,
    volatile: true,
    config: false,
    ...(card !== 'KCU1500' && { ...RO, hidden: true }),
  });
  return { I2cMux, QSFP, Qsfp: Qsfp.map((module) => ({ ...module, ...options })), Si570: { ...Si570, ...options } };
}

const createCard = (variant: CardVariant) =>
  device(
    'The XPM',
    {
      AxiPcieCore: definePcieCore(2, createI2cNodes(variant.card)),
      XpmApp: at(0x80_0000, defineXpmApp(XPM_CARD_LINKS, variant), requireFeature(variant, 'application')),
      Monitor: at(0, defineXpmMonitor(XPM_CARD_LINKS), requireFeature(variant, 'monitorPacket')),
      AxiLiteRingBuffer: at(0x81_0000, ringBuffer),
      SeqEng_0: at(0xc0_0000, sequencers, requireFeature(variant, 'sequencers')),
      TPGMini: at(0x83_0000, xpmPattern, requireFeature(variant, 'patternGenerator')),
      DevReset: at(0x82_0000, deviceReset),
      ...createPathTimers(0x87_0000, variant),
      UsGthRx: at(0x88_0000, gthAligner, { config: false }),
      UsTiming: at(0x8c_0000, upstreamTiming),
      BringUp: defineCardBringUp(variant.card),
    },
    { role: 'xpm', stage: 'XPM', health: [startedCheck, upstreamCheck], upstreamOnly: ATCA_PLACEHOLDERS },
  );

const createCardMap = (variant: CardVariant) =>
  device(
    `The XPM on a ${variant.card}, which generates the triggers of eight readout groups`,
    { XPM: createCard(variant) },
    { upstreamOnly: ['RunState'] },
  );

// oxlint-disable-next-line no-restricted-imports -- Only the emulator calls load().
const model: ModelDefinition = { role: 'xpm', load: async () => (await import('./xpm.model.ts')).XpmModel };

const triggerMaster: TriggerMasterDefinition = {
  scope: 'rig',
  load: async () => (await import('./xpm.trigger-master.ts')).XpmMaster,
};

export const xpm: VariantBoard<ReturnType<typeof createCardMap>> = {
  rootName: 'DevRoot',
  reach: 'card',
  model,
  triggerMaster,
  ...defineVariants({
    type: 'xpm',
    versionBlock: { path: 'XPM.AxiPcieCore.AxiVersion', address: CARD_VERSION_ADDRESS },
    defaultImage: { name: 'xpmGenKcu1500', version: XPM_FIRMWARE },
    knownVersions: XPM_KNOWN_VERSIONS,
    getVariant: (image) => ({ ...getXpmVariant(image.version), card: getCardModel(image) }),
    createMap: createCardMap,
  }),
};

const createAtcaDevice = (variant: XpmVariant) =>
  device(
    'The XPM',
    {
      AxiVersion: defineAxiVersion('board', {}),
      AxiSysMonUltraScale: at(0x100_0000, systemMonitor),
      MicronN25Q: stub(0x200_0000, 'The boot flash', { hidden: true }),
      AxiSy56040: stub(0x300_0000, 'The timing crossbar'),
      AxiCdcm6208: stub(0x500_0000, "The carrier's clock generator"),
      UsTiming: at(0x800_0000, upstreamTiming),
      CuTiming: stub(0x840_0000, 'Receives copper-linac timing'),
      CuGenerator: stub(0x880_0000, 'Generates LCLS-II timing from copper-linac timing'),
      TPGMini: at(0x888_0000, xpmPattern, requireFeature(variant, 'patternGenerator')),
      UsGthRx: at(0xb00_0000, gthAligner, { config: false }),
      XpmApp: at(0x8000_0000, defineXpmApp(XPM_LINK_COUNT, variant), requireFeature(variant, 'application')),
      Monitor: at(0, defineXpmMonitor(XPM_LINK_COUNT), requireFeature(variant, 'monitorPacket')),
      AxiLiteRingBuffer: at(0x8001_0000, ringBuffer),
      ...createPathTimers(0x8007_0000, variant),
      SeqEng_0: at(0x8040_0000, sequencers, requireFeature(variant, 'sequencers')),
      BringUp: atcaBringUp,
    },
    { role: 'xpm', stage: 'XPM', health: [upstreamCheck] },
  );

const createCrateMap = (variant: XpmVariant) =>
  device('The XPM in an ATCA crate, which generates the triggers of eight readout groups', {
    XPM: createAtcaDevice(variant),
  });

export const xpmAtca: VariantBoard<ReturnType<typeof createCrateMap>> = {
  rootName: 'DevRoot',
  reach: 'srp',
  model,
  triggerMaster,
  ...defineVariants({
    type: 'xpm-atca',
    versionBlock: { path: 'XPM.AxiVersion', address: 0 },
    defaultImage: { name: 'xpmGen', version: XPM_FIRMWARE },
    knownVersions: XPM_KNOWN_VERSIONS,
    getVariant: (image) => getXpmVariant(image.version),
    usesImageName: false,
    createMap: createCrateMap,
  }),
};
