import { createAxiLiteProxy } from '../../../tree/model/axi-lite-proxy.ts';
import {
  type DeviceDefinition,
  type Members,
  RO,
  at,
  bool,
  choice,
  device,
  stub,
  uint,
} from '../../../tree/model/index.ts';
import { createEnumLabels } from '../../../tree/model/value.ts';
import { qsfp } from '../i2c/transceivers.ts';
import { defineStreamChannels, defineStreamMonitor, defineStreamConfig } from '../stream-monitor/stream-monitor.ts';
import { systemMonitor } from '../system-monitor/system-monitor.ts';
import { defineAxiVersion } from '../version/version.ts';

const CARD_NAMES =
  'Undefined AlphaDataKu3 BittWareXupVv8Vu13p SlacPgpCardG3 SlacPgpCardG4 XilinxAc701 XilinxAlveoU50 ' +
  'XilinxAlveoU200 XilinxAlveoU250 XilinxAlveoU280 XilinxKc705 XilinxKcu105 XilinxKcu116 XilinxKcu1500 XilinxVcu128 ' +
  'XilinxAlveoU55c XilinxVariumC1100 AbacoPc821Ku085 AbacoPc821Ku115 BittWareXupVv8Vu9p XilinxAlveoV80';
const CARDS: Record<number, string> = {
  ...createEnumLabels(CARD_NAMES.split(' ')),
  0x100d: 'XilinxKcu1500Extended',
  0x1010: 'XilinxVariumC1100Extended',
};
const FAMILIES = { 0: 'ULTRASCALE', 1: '7SERIES', 2: 'ULTRASCALE_PLUS', 3: 'VERSAL', 0xffff_ffff: 'ERROR' };
const FLASH = { 0: 'BPI', 1: 'SPIx8', 2: 'SPIx4', 3: 'PS', 0xffff_ffff: 'UNDEFINED' };

const defineBusWidth = (bit: number, subject: string) =>
  uint(0x41c, `Width of ${subject}`, { ...RO, bit, bits: 8, format: 'd' });

export const CARD_VERSION_ADDRESS = 0x2_0000;

const cardVersion = defineAxiVersion('card', {
  DMA_SIZE_G: uint(0x400, 'Number of DMA lanes', RO),
  Reserved: uint(0x404, 'Not used', RO),
  DRIVER_TYPE_ID_G: uint(0x408, 'Index of this PCIe endpoint on the card', RO),
  XIL_DEVICE_G: choice(0x40c, 'Family of the FPGA', FAMILIES, RO),
  DMA_CLK_FREQ_C: uint(0x410, 'DMA engine clock frequency', { ...RO, units: 'Hz' }),
  BOOT_PROM_G: choice(0x414, 'Boot flash type', FLASH, RO),
  ...(defineStreamConfig('DMA_AXIS_CONFIG_G', 0x418, false) as {}),
  AppReset: bool(0x418, 'The application is in reset', RO),
  AXI_PCIE_CONFIG_C_ADDR_WIDTH_C: defineBusWidth(24, 'a DMA address'),
  AXI_PCIE_CONFIG_C_DATA_BYTES_C: defineBusWidth(16, 'the DMA bus'),
  AXI_PCIE_CONFIG_C_ID_BITS_C: defineBusWidth(8, 'a DMA transaction id'),
  AXI_PCIE_CONFIG_C_LEN_BITS_C: defineBusWidth(0, 'a DMA burst length'),
  AppClkFreq: uint(0x420, 'Measured application clock frequency', { ...RO, units: 'Hz' }),
  PCIE_HW_TYPE_G: choice(0x424, 'Target card of the image', CARDS, RO),
  DataGpuEn: bool(0x428, 'The image supports DMA directly to a GPU', RO),
});

const bridge = createAxiLiteProxy(0x7_0000);
export const bridgeStub = stub(0x7_0000, "AXI-Lite proxy for the card's I2C bus", { hidden: true });

/** The peripherals that the PGP4 images add to the core. */
export const cardPeripherals = {
  AxilBridge: bridgeStub,
  Qsfp: [0x7_4000, 0x7_1000].map((address) => at(address, qsfp, { via: bridge })),
  AxiSysMonUltraScale: at(0x2_4000, systemMonitor),
};

/** axi-pcie-core's AxiPcieCore. */
export const definePcieCore = <N extends Members>(lanes: number, extraNodes: N) =>
  device(
    "The card's PCIe interface and DMA engine",
    {
      AxiVersion: at(CARD_VERSION_ADDRESS, cardVersion, { upstreamOnly: ['GenSysmon', 'MemMapVersion'] }),
      DmaIbAxisMon: at(
        0x6_0000,
        defineStreamMonitor('Per-lane statistics of frames sent to the host', { Ch: defineStreamChannels(lanes) }),
      ),
      DmaObAxisMon: at(
        0x6_8000,
        defineStreamMonitor('Per-lane statistics of frames received from the host', {
          Ch: defineStreamChannels(lanes),
        }),
      ),
      AxiPciePhy: stub(0x1_0000, 'The PCIe transceiver'),
      ...extraNodes,
    },
    // axi-pcie-core 21ff0fc added a direct path to the oscillator, after every supported image.
    { role: 'pcie-core', upstreamOnly: ['Si570'] },
  );

const DMA_SIZE_ADDRESS = 0x2_0400;

/** Returns the register map for the lane count that the card reports, falling back to `maxLanes`. */
export const detectLanes =
  (maxLanes: number, createMap: (lanes: number) => DeviceDefinition) =>
  async (readWord: (address: number) => Promise<number | undefined>): Promise<DeviceDefinition> =>
    createMap(Math.min((await readWord(DMA_SIZE_ADDRESS)) || maxLanes, maxLanes));
