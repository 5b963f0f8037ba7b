// A custom detector board whose sample holds the trigger number.
import { type DetectorBoardOptions, defineDetectorBoard } from '../../devices/daq/detector-board.ts';
import { DetectorModel } from '../../devices/rig/detector-model.ts';
import { axiVersion, defineEventBuilder, timingRx } from '../../tools/entries/blocks.ts';
import { at, bool, choice, device, uint } from '../../tree/model/index.ts';

const SAMPLE = {
  bytes: 19,
  columns: {
    index: { offset: 1, type: 'UINT32' },
    pair: { offset: 5, type: 'INT16', length: 2 },
    wide: { offset: 9, type: 'UINT64' },
    level: { offset: 17, type: 'UINT16' },
  },
} as const;
export const WIDE_BASE = 2n ** 63n;

class IndexModel extends DetectorModel {
  private triggerCount = 0;
  private readonly level;

  constructor(board, wiring) {
    super(board, wiring);
    this.level = board.getBlock().getField('Settings.Level');
  }

  protected writeSample(sample: DataView): void {
    const index = this.triggerCount++;
    sample.setUint32(1, index, true);
    sample.setInt16(5, -1, true);
    sample.setInt16(7, 2, true);
    sample.setBigUint64(9, WIDE_BASE + BigInt(index), true);
    sample.setUint16(17, this.level.get(), true);
  }
}

export const BOARD_OPTIONS = {
  type: 'indexer',
  map: device('Numbers its triggers', {
    AxiVersion: axiVersion,
    Settings: at(
      0x1_0000,
      device('Settings', {
        Level: uint(0, 'Level', { bits: 16, reset: 7 }),
        Mode: choice(4, 'Mode', { 0: 'Slow', 1: 'Fast' }, { bits: 1, reset: 1 }),
        Armed: bool(8, 'Armed', { reset: 1 }),
      }),
    ),
    Timing: at(0x10_0000, timingRx),
    Builder: at(0x20_0000, defineEventBuilder(['header', 'sample', 'message'])),
  }),
  firmware: { axiVersion: 'AxiVersion', name: 'Indexer', version: 3 },
  pipeline: { timingRx: 'Timing', eventBuilder: 'Builder', channel: 2 },
  detector: { name: 'indexer', sample: SAMPLE },
  model: { load: async () => IndexModel },
} satisfies DetectorBoardOptions<never>;

export const defineIndexer = (detector = {}) =>
  defineDetectorBoard({ ...BOARD_OPTIONS, detector: { ...BOARD_OPTIONS.detector, ...detector } });
