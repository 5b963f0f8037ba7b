import { RO, at, bool, choice, command, counter, device, pulse, uint } from '../../../tree/model/index.ts';

export const MINI_MESSAGE_STROBE = 0x8000;
/** Statistics refresh period, in timing clock cycles (4.9 ms). */
export const MINI_REFRESH_TICKS = 910_000;

const RATES = {
  0: '929 kHz',
  1: '71 kHz',
  2: '10 kHz',
  3: '1 kHz',
  4: '100 Hz',
  5: '10 Hz',
  6: '1 Hz',
  0x8000: 'Undefined',
} as const;

const defineResetLevel = (bit: number, subject: string) =>
  bool(0x04, `Holds ${subject} in reset`, { bit, effect: 'level', reset: 0 });
const defineResetCommand = (level: string) =>
  command(`Pulses ${level}`, ({ set }) => set(level, true).finally(() => set(level, false)));
const defineStatistic = (offset: number, description: string) => counter(offset, description, { bits: 40 });

/** l2si-core's XpmMini. It has one link, so its registers are not banked. */
const miniRegisters = device('One readout group, for standalone operation', {
  AxilRdEn: bool(0x14, 'Enables the refresh of the statistics, every 910,000 timing clocks', { bit: 31, reset: 1 }),
  Link: uint(0x00, 'Selects a link. Only link 0 exists', { bits: 4, max: 0, format: 'd', reset: 0 }),
  TxPllRst: defineResetLevel(18, "the transmitter's PLL"),
  RxPllRst: defineResetLevel(19, "the receiver's PLL"),
  Loopback: bool(0x04, 'Loops the link back', { bit: 28, reset: 0 }),
  TxRst: defineResetLevel(29, 'the transmitter'),
  RxRst: defineResetLevel(30, 'the receiver'),
  HwEnable: bool(0x04, "Enables the link's pause input. While false, there is no dead time", { bit: 31, reset: 0 }),
  RxErrorCnts: counter(0x08, 'Link error count', { bits: 16 }),
  TxResetDone: bool(0x08, 'The transmitter is out of reset', { ...RO, bit: 16 }),
  TxReady: bool(0x08, 'Transmitter ready', { ...RO, bit: 17 }),
  RxResetDone: bool(0x08, 'The receiver is out of reset', { ...RO, bit: 18 }),
  RxReady: bool(0x08, 'Receiver ready', { ...RO, bit: 19 }),
  RxIsXpm: bool(0x08, 'The remote peer is an XPM', { ...RO, bit: 20 }),
  RxId: uint(0x0c, 'Remote link ID', RO),
  RxRcvCnts: counter(0x10, 'Words received', { format: 'x' }),
  Config_L0Select_Reset: pulse(0x14, "Resets the group's counters", { bit: 0 }),
  Config_L0Select_Enabled: bool(0x14, 'Enables triggers', { bit: 16, reset: 0 }),
  Config_L0Select_RateSel: choice(0x18, 'Trigger rate', RATES, { bits: 16, reset: 0 }),
  Config_L0Select_DestSel: uint(0x18, 'Beam destinations that trigger; 0x8000 is any pulse', {
    bit: 16,
    bits: 16,
    reset: 0x8000,
  }),
  Status_L0Select_Enabled: defineStatistic(0x20, 'Number of buckets with triggers enabled'),
  Status_L0Select_Inhibited: defineStatistic(0x28, 'Dead time, in buckets'),
  Status_L0Select_Num: defineStatistic(0x30, 'Pulses selected'),
  Status_L0Select_NumInh: defineStatistic(0x38, 'Number of pulses lost to dead time'),
  Status_L0Select_NumAcc: defineStatistic(0x40, 'Pulses accepted'),
  Pipeline_Depth_Clks: uint(0x48, 'L0Delay, in timing clocks', { bits: 16, format: 'd', reset: 20_000 }),
  Pipeline_Depth_Fids: uint(0x48, 'L0Delay, in buckets', { bit: 16, bits: 8, format: 'd', reset: 99 }),
  PartitionMessage_Hdr: uint(0x4c, 'Bit 15 sends the message in the low bits', {
    bits: 16,
    access: 'wo',
    effect: 'strobe',
    hidden: true,
  }),
  SendTransition: command(
    'Sends a transition',
    ({ set }, header: number) => set('PartitionMessage_Hdr', MINI_MESSAGE_STROBE + header),
    { argument: { type: 'uint', bits: 8, description: 'the id of the transition' } },
  ),
  TxPllReset: defineResetCommand('TxPllRst'),
  RxPllReset: defineResetCommand('RxPllRst'),
  TxReset: defineResetCommand('TxRst'),
  RxReset: defineResetCommand('RxRst'),
});

export const xpmMini = at(0, miniRegisters, { role: 'xpm-mini' });
