import { InputError } from '../../tree/base/errors.ts';
import type { BlockEntry, BlockParameter } from '../../tree/registry/registry.ts';

const defineCount = (description: string, max: number): BlockParameter => ({ type: 'uint', min: 1, max, description });
const defineFlag = (description: string): BlockParameter => ({ type: 'bool', default: false, description });

const DETECTORS = defineCount("the firmware's NUM_DETECTORS_G", 8);

/** The built-in blocks, by name. The default of a parameter is the encoder board's value. */
export const BUILT_IN_BLOCKS: Record<string, BlockEntry> = {
  'axi-version': {
    load: async () => (await import('../../devices/blocks/version/version.ts')).defineAxiVersion('board', {}),
  },
  'dma-buffer': { load: async () => (await import('../../devices/blocks/dma-buffer/dma-buffer.ts')).dmaBuffer },
  'event-builder': {
    parameters: { inputs: defineCount("the firmware's NUM_SLAVES_G", 32) },
    async load({ inputs }) {
      const { defineEventBuilder } = await import('../../devices/blocks/event-builder/event-builder.ts');
      return defineEventBuilder(Array.from({ length: Number(inputs) }, (_, index) => `input ${index}`));
    },
  },
  'evr-triggers': {
    parameters: { channels: defineCount("the firmware's NCHANNELS_G", 16) },
    load: async ({ channels }) =>
      (await import('../../devices/blocks/evr-triggers/evr-triggers.ts')).defineEvrTriggers(Number(channels)),
  },
  'gt-aligner': {
    load: async () => (await import('../../devices/blocks/phase-aligner/phase-aligner.ts')).defineGtAligner(),
  },
  'gth-aligner': { load: async () => (await import('../../devices/blocks/phase-aligner/phase-aligner.ts')).gthAligner },
  'message-aligner': {
    load: async () => (await import('../../devices/blocks/message-aligner/message-aligner.ts')).messageAligner,
  },
  'pattern-generator': {
    load: async () => (await import('../../devices/blocks/pattern-generator/pattern-generator.ts')).patternGenerator,
  },
  'pcie-core': {
    parameters: {
      lanes: defineCount("the firmware's DMA_SIZE_G", 8),
      peripherals: defineFlag("whether the core has the KCU1500's QSFP proxy and system monitor"),
    },
    async load({ lanes, peripherals }) {
      const { cardPeripherals, definePcieCore } = await import('../../devices/blocks/pcie-core/pcie-core.ts');
      return definePcieCore(Number(lanes), peripherals ? cardPeripherals : {});
    },
  },
  pgp4: {
    parameters: {
      card: defineFlag('whether the link is a lane of a PCIe card, which may be unused and has writable controls'),
      counterBits: { type: 'uint', default: 16, description: "the firmware's STATUS_CNT_WIDTH_G" },
      fec: defineFlag('whether the firmware has the registers of surf 2.60 or later'),
    },
    async load({ card, counterBits, fec }) {
      if (counterBits !== 12 && counterBits !== 16)
        throw new InputError(`counterBits must be 12 or 16; received ${Number(counterBits)}.`);
      const { definePgp4 } = await import('../../devices/blocks/pgp4/pgp4.ts');
      return definePgp4({ on: card ? 'card' : 'board', counterBits, fec: fec === true });
    },
  },
  qsfp: { load: async () => (await import('../../devices/blocks/i2c/transceivers.ts')).qsfp },
  'quadrature-counter': {
    load: async () => (await import('../../devices/blocks/quadrature-counter/quadrature-counter.ts')).quadratureCounter,
  },
  sfp: { load: async () => (await import('../../devices/blocks/i2c/transceivers.ts')).sfp },
  'stream-monitor': {
    parameters: { channels: defineCount("the firmware's AXIS_NUM_SLOTS_G", 64) },
    async load({ channels }) {
      const { defineStreamChannels, defineStreamMonitor } =
        await import('../../devices/blocks/stream-monitor/stream-monitor.ts');
      return defineStreamMonitor('Statistics of AXI streams', { Ch: defineStreamChannels(Number(channels)) });
    },
  },
  'system-monitor': {
    load: async () => (await import('../../devices/blocks/system-monitor/system-monitor.ts')).systemMonitor,
  },
  'timing-phy': { load: async () => (await import('../../devices/blocks/timing-phy/timing-phy.ts')).timingPhy },
  'timing-receiver': {
    parameters: { fixedClock: defineFlag('whether the firmware has a fixed timing clock') },
    load: async ({ fixedClock }) =>
      (await import('../../devices/blocks/timing-receiver/timing-receiver.ts')).defineTimingReceiver(
        fixedClock ? 'fixed' : 'selectable',
      ),
  },
  'timing-rx': {
    parameters: {
      detectors: DETECTORS,
      legacy: defineFlag('whether the firmware has GthRxAlignCheck and precedes lcls2-pgp-fw-lib 5.13'),
    },
    load: async ({ detectors, legacy }) =>
      (await import('../../devices/blocks/timing-rx/stock-timing-rx.ts')).defineStockTimingRx(
        Number(detectors),
        legacy === true,
      ),
  },
  'trigger-buffer': {
    load: async () => (await import('../../devices/blocks/trigger-buffer/trigger-buffer.ts')).triggerBuffer,
  },
  'trigger-manager': {
    parameters: { detectors: DETECTORS },
    load: async ({ detectors }) =>
      (await import('../../devices/blocks/trigger-buffer/trigger-buffer.ts')).defineTriggerManager(Number(detectors)),
  },
  'xpm-mini': { load: async () => (await import('../../devices/blocks/xpm-mini/xpm-mini.ts')).xpmMini },
};
