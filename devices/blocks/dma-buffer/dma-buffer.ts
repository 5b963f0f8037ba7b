import { HARMLESS, RO, check, device, strobe, uint } from '../../../tree/model/index.ts';
import { RESET_COUNTERS } from '../stream-monitor/stream-monitor.ts';

const defineGeneric = (offset: number, bit: number, description: string) =>
  uint(offset, description, { ...RO, bit, bits: 8, format: 'd', hidden: true });

export const BUFFER_IS_FULL = {
  warning: "The card's DMA buffer is full: the host is not reading events fast enough. Check the readout process.",
};

const checkPause = (pause: number) => (pause ? BUFFER_IS_FULL : undefined);

/** surf's AxiStreamDmaV2Fifo. */
export const dmaBuffer = device(
  "One lane's buffer in the card's memory",
  {
    Version: uint(0x00, 'Version of this block', { ...RO, bits: 4 }),
    AXI_BASE_ADDR_G: uint(0x04, 'Base address of the buffer memory', { ...RO, bits: 64 }),
    AXI_CACHE_G: uint(0x0c, 'Cache mode of the memory bus', { ...RO, bits: 4, hidden: true }),
    AXI_BURST_G: uint(0x0c, 'Burst type of the memory bus', { ...RO, bit: 4, bits: 2, hidden: true }),
    AXI_LEN_BITS_C: defineGeneric(0x10, 0, 'Width of a burst length'),
    AXI_ID_BITS_C: defineGeneric(0x10, 8, 'Width of a transaction id'),
    AXI_DATA_BYTES_C: defineGeneric(0x10, 16, 'Width of the memory bus'),
    AXI_ADDR_WIDTH_C: defineGeneric(0x10, 24, 'Width of a memory address'),
    AXIS_TDEST_BITS_C: defineGeneric(0x14, 0, "Width of the stream's destination"),
    AXIS_TID_BITS_C: defineGeneric(0x14, 8, "Width of the stream's id"),
    AXIS_TUSER_BITS_C: defineGeneric(0x14, 16, "Width of the stream's user flags"),
    AXIS_TDATA_BYTES_C: defineGeneric(0x14, 24, "Width of the stream's data"),
    BUFF_FRAME_WIDTH_G: defineGeneric(0x18, 0, 'Log2 of the slot size'),
    AXI_BUFFER_WIDTH_G: defineGeneric(0x18, 8, 'Log2 of the total buffer size'),
    BURST_BYTES_G: defineGeneric(0x18, 16, 'Bytes in a burst'),
    QueueBufferCnt: uint(0x1c, 'Buffers queued for the host', { ...RO, bits: 16 }),
    FreeListBufferCnt: uint(0x1c, 'Free slot count', { ...RO, bit: 16, bits: 16 }),
    FreeListPauseCnt: uint(0x20, 'Link pause count', { ...RO, bits: 16 }),
    FreeListPause: uint(0x20, 'Link pause is asserted', { ...RO, bit: 16 }),
    FreeListPauseThresh: uint(0x24, 'Free slot count at which the link is paused', { bits: 16 }),
    CntRst: strobe(0xfc, 'Resets the pause count', HARMLESS),
  },
  {
    ...RESET_COUNTERS,
    health: [check('DmaPause', ['FreeListPause'], checkPause, { stage: 'DMA', category: 'back-pressure' })],
  },
);
