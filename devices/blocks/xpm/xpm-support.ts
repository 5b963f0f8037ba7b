// The XPM's blocks that bring-up and diagnosis use.
import { HARMLESS, RO, at, command, device, numbered, times, uint } from '../../../tree/model/index.ts';
import { pulseLevel } from '../common/pulse-level.ts';
import { RELOAD, patternNodes } from '../pattern-generator/pattern-generator.ts';
import { getAcDivisors } from '../../timing/rates.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { XPM_LINK_COUNT } from '../../timing/xpm-status.ts';

export const ringBuffer = device(
  "Captures a link's raw words",
  {
    blen: uint(0x0, 'Words captured', { ...RO, bits: 20 }),
    clear: uint(0x0, 'Clears the buffer while set', { bit: 30, effect: 'level', config: false }),
    start: uint(0x0, 'Enables capture', { bit: 31, config: false }),
    data: times(1023, (index) => uint(4 + 4 * index, 'A captured word', { ...RO, hidden: true })),
    Dump: command('Returns the captured words', async ({ device: buffer, get }) => {
      const readings = await buffer.tree.read(buffer.find('data[*]').slice(0, await get<number>('blen')));
      return readings.map(({ display, error }) => error?.reason ?? display).join(' ');
    }),
  },
  HARMLESS,
);

const sequencerState = device('State of one sequencer', {
  cntReq: uint(0x0, 'Request count', RO),
  cntInv: uint(0x4, 'Invalid instruction count', RO),
  currAddr: uint(0x8, 'Program counter', RO),
  cntCond: times(4, (index) => uint(0xc, `Loop counter ${index}`, { ...RO, bit: 8 * index, bits: 8 })),
});
const sequencerJumps = device("One sequencer's jump table", {
  reg: times(16, (index) => uint(4 * index, 'Jump target', { hidden: true })),
});
const sequencerMemory = device(
  'Program memory of one sequencer. Bulk reads skip it because of its size',
  { mem: uint(0x0, 'Instruction words', { length: 32_768, hidden: true }) },
  { indirect: true },
);

export const sequencers = device(
  'Programs that generate event codes 256 to 287',
  {
    seqAddrLen: uint(0x0, "Width of a sequencer's address", { ...RO, bits: 4 }),
    ctlSeq: uint(0x0, 'Number of control sequencers', { ...RO, bit: 16, bits: 8 }),
    xpmSeq: uint(0x0, 'Number of XPM-local sequencers', { ...RO, bit: 24, bits: 8 }),
    seqEn: uint(0x4, 'Mask of the enabled sequencers', { bits: 8 }),
    seqRestart: uint(0x8, 'Restarts the sequencers in the written mask', { bits: 8, effect: 'strobe' }),
    ...numbered('SeqState_', GROUP_COUNT, (index) => at(0x80 + 0x10 * index, sequencerState)),
    ...numbered('SeqJump_', GROUP_COUNT, (index) => at(0x4000 + 0x40 * index, sequencerJumps)),
    ...numbered('SeqMem_', GROUP_COUNT, (index) => at(0x20_0000 + 0x2_0000 * index, sequencerMemory)),
  },
  { config: false },
);

export const xpmPattern = device(
  'Generates the timing pattern. Unused in an image with upstream timing, and absent from such an image on a PCIe card',
  {
    ClockAdvanceRate: uint(0x0, 'Timestamp increment per clock'),
    ...patternNodes,
    ACRateDiv: getAcDivisors('fastest-first').map((reset, marker) =>
      uint(0x80 + 4 * marker, `Power-line cycles between AC markers ${marker}`, {
        bits: 8,
        appliedBy: 'ACRateReload',
        reset,
      }),
    ),
    ACRateReload: uint(0x98, 'Any write restarts the dividers with ACRateDiv', RELOAD),
  },
  { config: false },
);

const defineFeedbackBit = (bit: number, description: string) => uint(0x0, description, { ...RO, bit });

export const deviceReset = device('Reset and state of the timing logic', {
  clearTimingPhyReset: uint(0x100, '0 holds the timing logic in reset', { bit: 0, reset: 0, config: false }),
  tFbData: uint(0x0, 'The word on the feedback link', { ...RO, bits: 18 }),
  tFbReset: defineFeedbackBit(18, 'The feedback link is in reset'),
  tFbLocked: defineFeedbackBit(19, 'The feedback PLL is locked'),
  tFbResetDone: defineFeedbackBit(20, 'The feedback link is out of reset'),
  tFbBuffBypDone: defineFeedbackBit(21, 'The feedback link buffer bypass has finished'),
  tFbBuffBypErr: defineFeedbackBit(22, 'The feedback link buffer bypass has failed'),
  tFbValid: defineFeedbackBit(23, 'The feedback link is up'),
  simLoopback: uint(0x100, "Loopback of the generator's transceiver", { bit: 1, bits: 3, reset: 0, config: false }),
});

export const pathTimer = device("Measures one group's round trip on each link", {
  latched: uint(0x0, 'Links that have responded', { ...RO, bits: 16 }),
  chan: times(XPM_LINK_COUNT, (link) => uint(4 + 4 * link, `Round-trip clocks on link ${link}`, { ...RO, bits: 16 })),
});

const CONTROLS = 0x20;
const defineLevel = (bit: number, description: string) =>
  uint(CONTROLS, description, { bit, effect: 'level', volatile: true, config: false });

export const upstreamTiming = device(
  'Receives timing from upstream. Rogue writes its controls at an alias, 0x120, and so clears the adjacent bits',
  {
    block: uint(0x0, "The twelve words of a TimingFrameRx's counters and state", { ...RO, bits: 384, hidden: true }),
    RxLinkUp: uint(CONTROLS, 'The link is up', { ...RO, bit: 1 }),
    RxCountReset: { ...defineLevel(0, 'Holds the counters at 0'), hidden: true },
    RxReset: defineLevel(3, 'Holds the receiver in reset'),
    RxDownCTL: uint(CONTROLS, 'The link has been down. Set it to 0 to clear it', {
      bit: 5,
      volatile: true,
      config: false,
    }),
    RxPllReset: defineLevel(7, "Holds the receiver's PLL in reset"),
    C_RxReset: command('Resets the receiver', (context) => pulseLevel(context, 'RxReset', 10)),
    ClearRxCounters: command('Resets the counters', (context) => pulseLevel(context, 'RxCountReset', 1)),
  },
);
