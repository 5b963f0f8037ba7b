import { HARMLESS, RO, bool, choice, device, strobe, times, uint } from '../../../tree/model/index.ts';
import { RESET_COUNTERS } from '../stream-monitor/stream-monitor.ts';

const HERTZ = { ...RO, units: 'Hz' } as const;
const LOOPBACKS = { 0: 'No', 1: 'Near-end PCS', 2: 'Near-end PMA', 4: 'Far-end PMA', 6: 'Far-end PCS' } as const;

/** lcls2-pgp-fw-lib's TimingPhyMonitor. */
export const timingPhy = device(
  'Clocks and resets of the timing transceiver',
  {
    MmcmRst: strobe(0x00, 'Resets the reference clocks for 1 s'),
    MmcmLocked: uint(0x04, 'Mask of the locked reference clocks', { ...RO, bits: 2 }),
    RefRstStatus: uint(0x08, 'Mask of the reference clocks in reset', { ...RO, bits: 2 }),
    Loopback: choice(0x0c, 'Loopback in the transceiver', LOOPBACKS, { bits: 3, reset: 0 }),
    UseMiniTpg: bool(0x10, 'Selects the internal generator instead of the fiber', { reset: 0 }),
    RxUserRst: strobe(0x14, 'Resets the receiver, for 0.8 s'),
    TxUserRst: strobe(0x18, 'Resets the transmitter, for 0.8 s', { bit: 0 }),
    TxPhyReset: strobe(0x18, "Resets the transmitter's data path", { bit: 1 }),
    TxPhyPllReset: strobe(0x18, "Resets the transmitter's PLL", { bit: 2 }),
    TxRstStatus: uint(0x20, 'The transmitter is in reset', { ...RO, bit: 0 }),
    RxRstStatus: uint(0x24, 'The receiver is in reset', { ...RO, bit: 0 }),
    RefClkFreq: times(2, (i) => uint(0x30 + 4 * i, `Reference clock for LCLS-${i ? 'II' : 'I'}`, HERTZ)),
    TxClkFreq: uint(0x38, 'Transmit clock', HERTZ),
    RxClkFreq: uint(0x3c, 'Recovered clock', HERTZ),
    CntRst: strobe(0xfc, 'Resets the counters', HARMLESS),
  },
  RESET_COUNTERS,
);
