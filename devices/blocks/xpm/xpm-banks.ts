// The XPM's banked registers. Each set is declared once, and appears twice: as a device for each member of its bank,
// and under upstream's unbanked names, which address the currently selected member.
import { formatHexWord } from '../../../tree/base/text.ts';
import {
  type Context,
  type Members,
  RO,
  at,
  check,
  counter,
  derived,
  device,
  numbered,
  uint,
  variable,
} from '../../../tree/model/index.ts';
import { LinkKind } from '../message-aligner/message-aligner.ts';
import { TICKS_PER_BUCKET } from '../../timing/buckets.ts';
import { type Numbering, parseRate, decodeRateWord } from '../../timing/rates.ts';
import { listChangedRoutes, listDisabledLink } from './xpm-resources.ts';
import { type XpmVariant, hasFeature } from './xpm-variant.ts';

/**
 * Maximum L0Delay. Receivers align every group, including unused groups, with a delay line of MAX_L0_DELAY + 1 buckets.
 */
const MAX_L0_DELAY = 119;

const defineInhibit = (selector?: string) =>
  device('Allows maxAcc + 1 accepts in intv + 1 buckets', {
    intv: uint(0, 'Window length in buckets, minus 1', { selector, bits: 12, reset: 0 }),
    maxAcc: uint(0, 'Maximum accepts in the window, minus 1', { selector, bit: 12, bits: 4, reset: 15 }),
    inhEn: uint(0, 'Enables this inhibit', { selector, bit: 31, reset: 0 }),
  });

export const defineGroupRegisters = (selector?: string) => ({
  l0Groups: uint(0x18, "Groups whose dead time inhibits this group's messages", {
    selector,
    bit: 8,
    bits: 8,
    reset: 0,
  }),
  l0En: uint(0x18, 'Enables triggers. The group strobes and the end of a step also change this bit', {
    selector,
    bit: 16,
    volatile: true,
    config: false,
    reset: 0,
  }),
  l0Common: uint(0x18, 'The group triggers whenever a group in l0Groups triggers', { selector, bit: 29, reset: 0 }),
  l0Master: uint(0x18, "This XPM, rather than an upstream XPM, generates the group's triggers", {
    selector,
    bit: 30,
    reset: 0,
  }),
  l0CntEn: uint(0x18, 'Enables the statistics counters', { selector, bit: 31, reset: 1 }),
  l0RateSel: uint(0x1c, 'Rate-select word', { selector, bits: 16, reset: 0 }),
  l0DestSel: uint(0x1c, 'Beam destinations; 0x8000 is any pulse', { selector, bit: 16, bits: 16, reset: 0x8000 }),
  l0RawUpdate: uint(0x20, 'Buckets between events that are flagged to keep raw data', {
    selector,
    bits: 20,
    reset: 0xf_ffff,
  }),
  numL1Acc: uint(0x48, 'Delay line overflow count, despite the register name', { selector, ...RO, bits: 64 }),
  pipelineDepth: uint(0x6c, 'L0Delay in bits 23:16, and as clocks in 15:0. The top byte does not exist', {
    selector,
    max: 0xff_ffff,
    reset: 0x63_4e20,
  }),
  msgHdr: uint(0x70, 'The next message: its header in 6:0, and its mode in 8:7', {
    selector,
    bits: 9,
    reset: 0,
    config: false,
  }),
  ...numbered('inh_', 4, (index) => at(0x80 + 4 * index, defineInhibit(selector))),
});

/**
 * Reads the marker numbering. On an XPM that generates timing internally, marker 0 has the highest rate until bring-up
 * reprograms the dividers.
 */
async function readMarkerNumbering({ get }: Context): Promise<Numbering> {
  const isFastestFirst = !(await get('../usRxEnable')) && (await get('../../TPGMini.FixedRateDiv[0]')) === 1;
  return isFastestFirst ? 'fastest-first' : 'slowest-first';
}

export const group = device('A readout group', {
  Rate: variable<string>('The trigger rate by name: 929kHz, 100Hz, AC60Hz@1+4 or code272', {
    type: 'string',
    config: false,
    validate: (name) => parseRate(name, 'slowest-first'),
    set: async (context, name) => context.set('l0RateSel', parseRate(name, await readMarkerNumbering(context)).word),
    async get(context) {
      const word = await context.get<number>('l0RateSel');
      return decodeRateWord(word, await readMarkerNumbering(context))?.name ?? `select word 0x${word.toString(16)}`;
    },
  }),
  L0Delay: derived('Buckets from a pulse to its L0 decision', ['pipelineDepth'], (depth: number) => depth >>> 16, {
    type: 'uint',
    max: MAX_L0_DELAY,
    write: (buckets) => ({ pipelineDepth: (buckets << 16) | ((TICKS_PER_BUCKET * buckets) & 0xffff) }),
  }),
  ...defineGroupRegisters(),
});

export function defineLinkRegisters(variant: XpmVariant, selector?: string) {
  const held = { selector, effect: 'level', reset: 1 } as const;
  return {
    fullMask: uint(0x08, 'Groups to which this link may apply dead time', {
      selector,
      bits: 8,
      reset: 0,
      resources: listChangedRoutes,
    }),
    txPllReset: uint(0x08, "Holds the transmitter's PLL in reset", { ...held, bit: 18 }),
    rxPllReset: uint(0x08, "Holds the receiver's PLL in reset", { ...held, bit: 19 }),
    loopback: uint(0x08, 'Loops the link back', { selector, bit: 28, reset: 0 }),
    txReset: uint(0x08, 'Holds the transmitter in reset', { ...held, bit: 29 }),
    rxReset: uint(0x08, 'Holds the receiver in reset', { ...held, bit: 30 }),
    fullEn: uint(0x08, "Enables the link's pause input. A link that is down then counts as paused", {
      selector,
      bit: 31,
      reset: 0,
      resources: listDisabledLink,
      // The firmware would accept a 0, read it back, and ignore it.
      ...(hasFeature(variant, 'forcedFullEnable') && { min: 1, reset: undefined }),
    }),
  };
}

export function formatRemoteId(id: number): string {
  if (id === 0 || id === 0xffff_ffff) return '';
  const kind = Object.entries(LinkKind).find(([, byte]) => byte === id >>> 24)?.[0];
  if (kind === 'xpm') return `xpm ${(id >> 16) & 0xff}`;
  // psdaq stores the last octets of the host's IP address in the low bytes.
  return !kind ? formatHexWord(id) : id & 0xff00 ? `${kind} at .${(id >> 8) & 0xff}.${id & 0xff}` : kind;
}

const defineStatusBit = (bit: number, description: string) => uint(0x50, description, { ...RO, bit });

const checkLink = (ready: number, isPauseEnabled: number, groups: number): string | undefined =>
  !ready && isPauseEnabled && groups
    ? 'This link is down, and so holds its groups in dead time. Check its fiber.'
    : undefined;

export const defineLink = (variant: XpmVariant) =>
  device(
    'A link to a detector, or to another XPM',
    {
      Remote: derived('Remote device', ['remoteId'], formatRemoteId, { type: 'string' }),
      ...defineLinkRegisters(variant),
      txResetDone: defineStatusBit(0, 'The transmitter is out of reset'),
      txReady: defineStatusBit(1, 'Transmitter ready'),
      rxResetDone: defineStatusBit(2, 'The receiver is out of reset'),
      rxReady: defineStatusBit(3, 'Receiver ready'),
      rxErr: defineStatusBit(4, 'Receive error'),
      rxIsXpm: defineStatusBit(5, 'The remote peer is an XPM'),
      rxCdrLock: defineStatusBit(6, 'The clock has been recovered'),
      powerGood: defineStatusBit(7, 'The transceiver has power'),
      rxPmaResetDone: defineStatusBit(8, "The receiver's PMA is out of reset"),
      txPmaResetDone: defineStatusBit(9, "The transmitter's PMA is out of reset"),
      rxErrCnt: counter(0x54, 'Errors received'),
      rxWordCnt: counter(0x58, 'Words received'),
      remoteId: uint(0x5c, 'Remote link ID', RO),
    },
    { health: [check('XpmLink', ['rxReady', 'fullEn', 'fullMask'], checkLink)] },
  );

const definePllField = (bit: number, bits: number, description: string) =>
  uint(0, description, { selector: '../amc', bit, bits });

export const defineUnimplementedField = (offset: number, bit: number, bits: number) =>
  uint(offset, 'Rogue lists it, but the firmware has no such register: it reads 0', { ...RO, bit, bits, hidden: true });

export const jitterCleaner = device('The Si5317 of the AMC that `amc` selects', {
  ...(numbered('bwSel', 2, (i) => definePllField(2 * i, 2, `Bandwidth select pin ${i}`)) as Members),
  ...(numbered('rate', 2, (i) => definePllField(16 + 2 * i, 2, `Reference rate select pin ${i}`)) as Members),
  frqTbl: definePllField(4, 2, 'Frequency table select'),
  ...(numbered('frqSel', 4, (i) => definePllField(8 + 2 * i, 2, `Frequency select pin ${i}`)) as Members),
  inc: definePllField(20, 1, 'Increments the phase'),
  dec: definePllField(21, 1, 'Decrements the phase'),
  bypass: definePllField(22, 1, 'Bypasses the PLL'),
  rstn: definePllField(23, 1, 'Active-low reset'),
  lolCnt: defineUnimplementedField(0, 24, 3),
  lol: defineUnimplementedField(0, 27, 1),
  losCnt: defineUnimplementedField(0, 28, 3),
  los: defineUnimplementedField(0, 31, 1),
});
