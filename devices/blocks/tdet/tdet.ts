import { RO, at, check, device, inLane, numbered, times, uint } from '../../../tree/model/index.ts';
import { BUFFER_IS_FULL } from '../dma-buffer/dma-buffer.ts';

export const TDET_LANES = 4;

/** l2si-drp's TDetSemi. */
export const tdetSemi = device('Sends each header to the host, with its timing record or with simulated data', {
  ...numbered('Length_', TDET_LANES, (lane) =>
    uint(4 * lane, 'Words of simulated data in each event; 0 sends the timing record', {
      ...inLane(lane),
      bits: 23,
      reset: 0,
    }),
  ),
  ...numbered('Clear_', TDET_LANES, (lane) =>
    uint(4 * lane, 'Holds the lane in reset', { ...inLane(lane), bit: 30, effect: 'level', reset: 0 }),
  ),
  ...numbered('Enable_', TDET_LANES, (lane) =>
    uint(4 * lane, 'Forwards headers. While 0, they are discarded', { ...inLane(lane), bit: 31, reset: 0 }),
  ),
  ModPrsL: uint(0x20, '0 if a QSFP module is present', { ...RO, bit: 0 }),
});

const defineBlockField = (offset: number, description: string, bit = 0) =>
  uint(offset, description, { ...RO, bit, bits: 9 });

const checkFreeBlocks = (free: number, queued: number, pauseThreshold: number) =>
  queued > 0 && free <= pauseThreshold ? BUFFER_IS_FULL : undefined;

const channel = device(
  "One lane's buffer in the card's memory",
  {
    BlockSize: uint(0x00, 'Block size code', { bits: 4, reset: 4 }),
    BlocksPause: uint(0x04, 'Free block count at which the lane is paused', { bit: 8, bits: 9, reset: 0x40 }),
    BlocksFree: defineBlockField(0x08, 'Free block count'),
    BlocksQueued: defineBlockField(0x08, 'Blocks queued for the host', 12),
    WriteQueCnt: defineBlockField(0x0c, 'Writes queued for the memory'),
    WriteIndex: defineBlockField(0x10, 'The next block to write'),
    WriteCompleteIndex: defineBlockField(0x14, 'The last block written'),
    ReadIndex: defineBlockField(0x18, 'The next block to read'),
  },
  {
    health: [
      check('DmaPause', ['BlocksFree', 'BlocksQueued', 'BlocksPause'], checkFreeBlocks, {
        stage: 'DMA',
        category: 'back-pressure',
      }),
    ],
  },
);

/** l2si-drp's MigToPcieDma. */
export const migToPcieDma = device("Moves events from the card's memory to the host", {
  MonEnable: uint(0x00, 'Sends statistics of the buffers', { bit: 0 }),
  Channel: times(TDET_LANES, (lane) => at(0x80 + 0x20 * lane, channel, inLane(lane))),
  ...numbered('MonClkRate_', 4, (i) =>
    uint(0x100 + 4 * i, `Frequency of clock ${i}`, { ...RO, bits: 29, units: 'Hz' }),
  ),
});
