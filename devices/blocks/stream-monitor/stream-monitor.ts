import {
  type Members,
  HARMLESS,
  RO,
  at,
  bool,
  choice,
  counter,
  derived,
  device,
  int,
  strobe,
  times,
  uint,
} from '../../../tree/model/index.ts';

const RATE = { ...RO, units: 'Hz' } as const;
const SIZE = { ...RO, units: 'Byte' } as const;
const defineRawBandwidth = (offset: number, description: string) =>
  uint(offset, `${description}, in bytes per second`, { ...RO, bits: 64, hidden: true });
const defineBandwidth = (raw: string, description: string) =>
  derived(description, [raw], (bytes: bigint) => Number(bytes) * 8e-6, { units: 'Mbps', format: '.1f' });

const channel = device('Traffic of one stream', {
  FrameCnt: counter(0x04, 'Frame count. Its two words are not read atomically', { bits: 64, format: 'x' }),
  FrameRate: int(0x0c, 'Number of frames in the last second', RATE),
  FrameRateMax: int(0x10, 'Maximum frame rate', RATE),
  FrameRateMin: int(0x14, 'Minimum frame rate', RATE),
  RawBandwidth: defineRawBandwidth(0x18, 'Bandwidth in the last second'),
  Bandwidth: defineBandwidth('RawBandwidth', 'Bandwidth in the last second'),
  RawBandwidthMax: defineRawBandwidth(0x20, 'Maximum bandwidth'),
  BandwidthMax: defineBandwidth('RawBandwidthMax', 'Maximum bandwidth'),
  RawBandwidthMin: defineRawBandwidth(0x28, 'Minimum bandwidth'),
  BandwidthMin: defineBandwidth('RawBandwidthMin', 'Minimum bandwidth'),
  FrameSize: int(0x30, 'Size of the last frame', SIZE),
  FrameSizeMax: int(0x34, 'Maximum frame size', SIZE),
  FrameSizeMin: int(0x38, 'Minimum frame size', SIZE),
});

export const defineStreamChannels = (count: number, offset = 0) => times(count, (i) => at(offset + 0x40 * i, channel));

const KEEP = { 0: 'TKEEP_NORMAL_C', 1: 'TKEEP_COMP_C', 2: 'TKEEP_FIXED_C', 3: 'TKEEP_COUNT_C', 15: 'UNDEFINED' };
const USER = { 0: 'TUSER_NORMAL_C', 1: 'TUSER_FIRST_LAST_C', 2: 'TUSER_LAST_C', 3: 'TUSER_NONE_C', 15: 'UNDEFINED' };

/** The fields that report an AXI stream's build configuration. */
export function defineStreamConfig(prefix: string, offset: number, hidden: boolean): Members {
  const createNibbleOptions = (bit: number) => ({ ...RO, hidden, bit, bits: 4 });
  return {
    [`${prefix}_TDATA_BYTES_C`]: uint(offset, 'Width of the data', {
      ...createNibbleOptions(24),
      bits: 8,
      format: 'd',
    }),
    [`${prefix}_TDEST_BITS_C`]: uint(offset, 'Width of the destination', { ...createNibbleOptions(20), format: 'd' }),
    [`${prefix}_TUSER_BITS_C`]: uint(offset, 'Width of the user flags', { ...createNibbleOptions(16), format: 'd' }),
    [`${prefix}_TID_BITS_C`]: uint(offset, 'Width of the stream id', createNibbleOptions(12)),
    [`${prefix}_TKEEP_MODE_C`]: choice(offset, 'Encoding of valid bytes (TKEEP mode)', KEEP, createNibbleOptions(8)),
    [`${prefix}_TUSER_MODE_C`]: choice(
      offset,
      'Bytes that carry user flags (TUSER mode)',
      USER,
      createNibbleOptions(4),
    ),
    [`${prefix}_TSTRB_EN_C`]: bool(offset, 'The stream has byte strobes', { ...RO, hidden, bit: 1 }),
  };
}

/** Lifecycle hooks, each of which resets the counters, as in most surf blocks. */
export const RESET_COUNTERS = { hooks: { Initialize: 'CntRst', HardReset: 'CntRst', CountReset: 'CntRst' } } as const;

const common = {
  CntRst: strobe(0x0, 'Resets the counters of every channel', { ...HARMLESS, effect: 'anyWrite' }),
  ...(defineStreamConfig('AXIS_CONFIG_G', 0x0, true) as {}),
  COMMON_CLK_G: bool(0x0, 'The stream uses the register clock', { ...RO, hidden: true }),
};

/** surf's AxiStreamMonAxiL. */
export const defineStreamMonitor = <N extends Members>(description: string, channels: N) =>
  device(description, { ...common, ...channels }, RESET_COUNTERS);
