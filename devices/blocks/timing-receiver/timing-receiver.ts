import {
  type Context,
  HARMLESS,
  RO,
  check,
  choice,
  counter,
  device,
  errorCounter,
  pulse,
  uint,
} from '../../../tree/model/index.ts';
import { NS_PER_SECOND, TICK_NS } from '../../timing/buckets.ts';

/** The prescaler of RxClkCount and TxClkCount. */
export const CLOCKS_PER_COUNT = 16;
export const CLOCK_COUNT_HZ = NS_PER_SECOND / TICK_NS / CLOCKS_PER_COUNT;
const HEX = { format: 'x' } as const;
const ERRORS = { ...HEX, clearedBy: 'ClearRxCounters' } as const;
const CLOCKS = { 0: 'LCLS-I Clock', 1: 'LCLS-II Clock' } as const;
const PROTOCOLS = { 0: 'Lcls1Protocol', 1: 'Lcls2Protocol' } as const;

export const NO_TIMING_LINK =
  'No timing link. Check the timing fiber, that the XPM is up with this link out of reset, and that the board has ' +
  'been brought up.';

function checkLink(up: number, wasDown: number, clock: string): string | { warning: string } | undefined {
  if (!up) return clock === CLOCKS[1] ? NO_TIMING_LINK : 'No timing link. The receiver is set for the LCLS-I clock.';
  return wasDown ? { warning: 'The timing link has been down (RxDown is set). CountReset clears it.' } : undefined;
}

async function resetCounts({ exec, set }: Context): Promise<void> {
  await exec('ClearRxCounters');
  await set('RxDown', 0);
}

/** lcls-timing-core's TimingFrameRx. On TDet the clock and the protocol are fixed. */
export function defineTimingReceiver(clockMode: 'selectable' | 'fixed') {
  const access = clockMode === 'fixed' ? 'ro' : 'rw';
  const note = clockMode === 'fixed' ? '. Fixed in this firmware' : '';
  return device(
    'Decodes the timing stream',
    {
      sofCount: counter(0x00, 'Start-of-frame count', HEX),
      eofCount: counter(0x04, 'End-of-frame count', HEX),
      FidCount: counter(0x08, 'Timing frame count (one frame per bucket)', HEX),
      CrcErrCount: errorCounter(0x0c, 'Timing frames were received with a CRC error', ERRORS),
      RxClkCount: counter(0x10, 'Recovered clocks, divided by 16', HEX),
      RxRstCount: counter(0x14, 'Receiver reset count', HEX),
      RxDecErrCount: errorCounter(0x18, 'The timing link carried invalid codes', ERRORS),
      RxDspErrCount: errorCounter(0x1c, 'The timing link had disparity errors', ERRORS),
      ClearRxCounters: pulse(0x20, 'Resets the counters, except the two bypass counters', { ...HARMLESS, bit: 0 }),
      RxLinkUp: uint(0x20, 'The link is up', { ...RO, bit: 1 }),
      RxPolarity: uint(0x20, 'Inverts the receive polarity', { bit: 2, reset: 0 }),
      C_RxReset: pulse(0x20, 'Resets the receiver', { bit: 3 }),
      ClkSel: choice(0x20, `Reference clock${note}`, CLOCKS, { access, bit: 4, reset: 1 }),
      RxDown: uint(0x20, 'The link has been down. Set it to 0 to clear it', {
        ...HARMLESS,
        bit: 5,
        volatile: true,
        config: false,
        reset: 0,
      }),
      BypassRst: uint(0x20, 'Resets the bypass of the receive buffer', { bit: 6, effect: 'level', reset: 0 }),
      RxPllReset: uint(0x20, "Holds the receiver's PLL in reset. It reads back, though Rogue lists it as write-only", {
        bit: 7,
        effect: 'level',
        reset: 0,
      }),
      VersionErr: uint(0x20, 'The last timing frame had an unsupported version', { ...RO, bit: 8 }),
      ModeSel: choice(0x20, `The protocol, which follows ClkSel unless ModeSelEn is set${note}`, PROTOCOLS, {
        access,
        bit: 9,
        volatile: true,
        reset: 1,
      }),
      ModeSelEn: choice(
        0x20,
        `Source of the protocol selection${note}`,
        { 0: 'UseClkSel', 1: 'UseModeSel' },
        { access, bit: 10, reset: clockMode === 'fixed' ? 1 : 0 },
      ),
      MsgNoDelay: uint(0x20, 'LCLS-I: forwards acquisition data 3 fiducials early', { bit: 24, reset: 0 }),
      MsgDelay: uint(0x24, 'Delay of LCLS-II messages, in timing clocks', { bits: 20, reset: 0 }),
      MsgDelayRst: uint(0x24, '1 resets the delay pipeline, as a change of MsgDelay does. It reads 0', {
        bit: 31,
        effect: 'strobe',
      }),
      TxClkCount: counter(0x28, 'Transmit clocks, divided by 16', HEX),
      BypassDoneCount: counter(0x2c, 'Buffer-bypass completion count', { ...HEX, bits: 16 }),
      BypassResetCount: counter(0x2c, 'Buffer-bypass failure count', { ...HEX, bit: 16, bits: 16 }),
      FrameVersion: uint(0x30, 'Version of the last timing frame; 0xffffffff before the first', RO),
      TsEventCountGray: uint(0x40, 'LCLS-I: timestamp event counter, in Gray code', RO),
    },
    {
      role: 'timing-receiver',
      stage: 'Timing',
      hooks: { HardReset: resetCounts, CountReset: resetCounts },
      health: [check('TimingLink', ['RxLinkUp', 'RxDown', 'ClkSel'], checkLink)],
    },
  );
}
