import type { Block } from '../../../tree/emulation/block.ts';
import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import {
  type StreamConfig,
  modelStreamMonitor,
  setStreamConfigFields,
} from '../stream-monitor/stream-monitor.model.ts';
import type { Image } from '../version/image-variants.ts';
import { modelVersion } from '../version/version.model.ts';
import { type CardModel, getCardModel } from './card-model.ts';

/** Initial uptime of an emulated card. It is nonzero because the FPGA is configured before the host boots. */
const INITIAL_UP_SECONDS = 60;

export interface CardImage extends Image {
  readonly dmaLanes: number;
  /** The image's DMA_AXIS_CONFIG_G. */
  readonly dmaStream: StreamConfig;
}

const KCU1500_CONSTANTS = {
  Reserved: 1,
  DMA_CLK_FREQ_C: 250e6,
  BOOT_PROM_G: 'SPIx8',
  AXI_PCIE_CONFIG_C_ADDR_WIDTH_C: 64,
  AXI_PCIE_CONFIG_C_DATA_BYTES_C: 32,
  AXI_PCIE_CONFIG_C_ID_BITS_C: 4,
  AXI_PCIE_CONFIG_C_LEN_BITS_C: 8,
  AppClkFreq: 156.25e6,
  PCIE_HW_TYPE_G: 'XilinxKcu1500',
};

const CARD_CONSTANTS: Record<CardModel, Partial<typeof KCU1500_CONSTANTS>> = {
  KCU1500: {},
  C1100: { PCIE_HW_TYPE_G: 'XilinxVariumC1100', BOOT_PROM_G: 'SPIx4' },
  AlveoU200: { PCIE_HW_TYPE_G: 'XilinxAlveoU200', BOOT_PROM_G: 'SPIx4' },
  PgpCardG4: { PCIE_HW_TYPE_G: 'SlacPgpCardG4' },
};

/** The DMA monitors measure the engine's internal stream, of which only the data width depends on the image. */
const INTERNAL_STREAM: Omit<StreamConfig, 'TDATA_BYTES_C'> = {
  TDEST_BITS_C: 8,
  TUSER_BITS_C: 4,
  TID_BITS_C: 3,
  TKEEP_MODE_C: 'TKEEP_COUNT_C',
  TUSER_MODE_C: 'TUSER_FIRST_LAST_C',
};

/** Models the identity registers and build constants of a card's AxiPcieCore. */
export function modelPcieCore(board: EmulatedBoard, core: Block, image: CardImage): void {
  const version = core.getBlock('AxiVersion');
  modelVersion(board, version, image, INITIAL_UP_SECONDS);
  version.onPowerUp(() => {
    version.put('DMA_SIZE_G', image.dmaLanes);
    const constants = { ...KCU1500_CONSTANTS, ...CARD_CONSTANTS[getCardModel(image)] };
    for (const [name, value] of Object.entries(constants)) version.put(name, value);
    setStreamConfigFields(version, 'DMA_AXIS_CONFIG_G', image.dmaStream);
  });
  const internalStream = { ...INTERNAL_STREAM, TDATA_BYTES_C: image.dmaStream.TDATA_BYTES_C };
  for (const name of ['DmaIbAxisMon', 'DmaObAxisMon']) {
    modelStreamMonitor(core.getBlock(name), internalStream, { commonClock: true });
  }
}
